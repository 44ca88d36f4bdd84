import textwrap

import pytest
import yaml

from grader.model.errors import InputError
from grader.spec import parsing, unparsable
from grader.spec.load import load_spec

HEAD = "format: 1\nfile: work.py\nreference: reference.py\ntasks:\n  - id: t\n    function: f\n    cases:\n"


@pytest.fixture(params=["CSafeLoader", "SafeLoader"])
def each_parser(request, monkeypatch):
    """PyYAML comes without its C parser on some machines."""
    for module in (parsing, unparsable):
        monkeypatch.setattr(module, "LOADER", getattr(yaml, request.param))


@pytest.fixture
def load(write):
    def load(text, files=None):
        return load_spec(write({"spec.yaml": text, "reference.py": "def f(a): pass\n"} | (files or {})) / "spec.yaml")

    return load


@pytest.fixture
def load_case(load):
    """The case that these lines make. The first is line 8 of its spec, and starts in column 9."""

    def load_case(lines):
        return load(HEAD + "      - " + textwrap.indent(lines, " " * 8).lstrip() + "\n").tasks[0].cases[0]

    return load_case


@pytest.fixture
def problems():
    """`problems(load, text)` gives each of the errors as "line:column: message"."""

    def problems(load, *arguments):
        with pytest.raises(InputError) as raised:
            load(*arguments)
        return [f"{each.place.line}:{each.place.column}: {each.message}" for each in raised.value.problems]

    return problems
