"""Whatever is typed is read as meant or refused, and the remedy that is offered works."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from grader.formats.literals import read_literal, write_literal
from grader.model.errors import InputError
from tests.fuzz.spec_reader import SEED_FILES, SEED_SPEC, fuzz

quick = settings(
    max_examples=80, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
AWKWARD = st.text("ab1 ,:#&*!|>'\"[]{}()-?%\\é", max_size=8)
ATOMS = st.none() | st.booleans() | st.integers() | st.floats() | AWKWARD | st.text(max_size=3) | st.binary(max_size=3)
VALUES = st.recursive(
    ATOMS,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.lists(inner, max_size=3).map(tuple)
        | st.dictionaries(AWKWARD | st.integers(), inner, max_size=3)
        | st.sets(st.integers() | AWKWARD, max_size=3)
    ),
    max_leaves=6,
)


@quick
@given(VALUES)
def test_a_value_is_never_misread(load_case, value):
    literal = write_literal(value)
    assert load_case(f"call: f()\nreturns: |\n  {literal}").stated.returns == literal
    try:
        read = load_case(f"call: f()\nreturns: {literal}").stated.returns
    except InputError as error:
        assert [problem.place.line for problem in error.problems] == [9]
    else:
        assert write_literal(read_literal(read)) == literal


@quick
@given(AWKWARD.map(str.strip).filter(lambda text: text and text[0] not in "'\"|>" and "  #" not in text))
def test_text_is_never_misread(load_case, text):
    assert load_case(f"call: f()\nprints: {json.dumps(text)}").stated.prints == text
    try:
        read = load_case(f"call: f()\nprints: {text}").stated.prints
    except InputError as error:
        assert [problem.place.line for problem in error.problems] == [9]
    else:
        assert read == text


@quick
@given(VALUES)
def test_a_call_is_never_misread(load_case, value):
    call = f"f({write_literal(value)})"
    try:
        assert load_case(f"call: {call}").source == call
    except InputError as error:
        assert f"call: |\n      {call[:199]}" in str(error)


def test_the_fuzzer_starts_from_a_sound_spec(load):
    assert len(load(SEED_SPEC, SEED_FILES).tasks) == 4


@pytest.mark.usefixtures("each_parser")
def test_damaged_specs_give_placed_errors(tmp_path):
    accepted, refused = fuzz(tmp_path, seed=1, runs=150, seconds=60)
    assert accepted > 5
    assert refused > 50
