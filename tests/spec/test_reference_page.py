"""docs/spec-reference.md and the JSON Schema stay true to the reader."""

import dataclasses
import json
import re

import jsonschema
import pytest
import yaml

from grader.key.build import build_key
from grader.model.spec import Case, Compare, Deadline, Generate, Limits, Spec, Task
from grader.spec.keys import SECTIONS, spec_schema
from grader.spec.load import find_specs, load_spec
from tests.fuzz.spec_reader import SEED_SPEC
from tests.helpers.commands import ROOT

PAGE = (ROOT / "docs/spec-reference.md").read_text(encoding="utf-8")
PARTS = dict(re.findall(r"^## (.*)\n((?:(?!## ).*\n)*)", PAGE, re.M))
EXAMPLES = re.findall(r"```yaml\n(.*?)```", PAGE, re.S)
HEADINGS = {
    "the top level": ["Top level", "Inherited keys"],
    "a task": ["Tasks", "Inherited keys", "Cases"],
    "a case": ["Cases", "Inherited keys"],
    '"limits"': ["Limits"],
    '"compare"': ["Compare"],
    "a tolerance": ["Compare"],
    '"rules"': ["Rules"],
    "a rule": ["Rules"],
    "a rubric item": ["Rubrics"],
    '"lint"': ["Style"],
    '"own_tests"': ["Tasks made of tests"],
    '"deadline"': ["Deadline"],
}
REFERENCE = """
def total(items):
    return sum(items)

def remove_triplets(a_list):
    del a_list[:3]
"""


def rows(*headings):
    """By the key in its first cell, the other cells of each row of a table of keys."""
    tables = [table for heading in headings for table in re.findall(r"^\| Key.*\n(?:\|.*\n)+", PARTS[heading], re.M)]
    return {key: rest for table in tables for key, rest in re.findall(r"^\| `(\w+)` \| (.*)", table, re.M)}


@pytest.mark.parametrize("section", SECTIONS, ids=lambda section: section.name)
def test_every_key_and_choice_is_documented(section):
    documented = rows(*HEADINGS[section.name])
    for name, (shape, _) in section.keys.items():
        if section.name in ("a tolerance", "a rule"):
            assert f"`{name}`" in "".join(documented.values())
        else:
            assert name in documented
        choices = shape.schema.get("enum", [True])
        assert True in choices or all(f"`{choice}`" in documented[name] for choice in choices)


def test_every_documented_key_exists():
    assert set(rows(*PARTS)) <= {name for section in SECTIONS for name in section.keys}


@pytest.mark.parametrize(
    ("heading", "kind"),
    [
        ("Top level", Spec),
        ("Tasks", Task),
        ("Cases", Case),
        ("Cases", Generate),
        ("Limits", Limits),
        ("Compare", Compare),
        ("Deadline", Deadline),
    ],
)
def test_defaults_are_as_documented(heading, kind):
    documented = rows(heading)
    defaults = {each.name: each.default for each in dataclasses.fields(kind) if each.name in documented}
    plain = {name: value for name, value in defaults.items() if value != "" and re.fullmatch(r"[\w.]+", str(value))}
    stated = {name: value for name, value in plain.items() if value is not None}
    assert stated
    for name, value in stated.items():
        assert documented[name].startswith(f"`{str(value).lower().removesuffix('.0')}`"), name


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example[:30])
def test_every_example_makes_a_key(write, sandbox, example):
    head = "" if "format:" in example else "format: 1\nfile: lists.py\nreference: ../reference/lists.py\n"
    folder = write({"specs/a.yaml": head + example, "reference/lists.py": REFERENCE})
    [task] = build_key(load_spec(folder / "specs/a.yaml"), sandbox).tasks
    assert task.cases
    jsonschema.validate(yaml.safe_load(head + example), spec_schema())


def test_the_printed_schema_accepts_real_specs(run):
    schema = json.loads(run("schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    texts = [path.read_text(encoding="utf-8") for path in find_specs(ROOT / "specs")]
    for text in [*texts, SEED_SPEC]:
        jsonschema.validate(yaml.safe_load(text), schema)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("hidden: yes", "hiden: yes"),
        ("format: 1\n", ""),
        ("format: 1", "format: 2"),
        ("marks: 3", "marks: lots"),
        ("in_place", "inplace"),
        ("absolute", "abs"),
        ("any:", "either:"),
        ("count: 20", "count: 0"),
    ],
)
def test_the_schema_refuses_mistakes(old, new):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(SEED_SPEC.replace(old, new)), spec_schema())
