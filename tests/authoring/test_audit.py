"""`grader audit`"""

import json
import textwrap

import pytest

from grader.authoring.audit import audit
from grader.authoring.audit_report import audit_json, audit_text
from grader.key.build import build_key
from grader.spec.load import load_spec

HEAD = "format: 1\nfile: work.py\nreference: reference.py\ntasks:\n"
GRADE = """
def grade(score):
    if score >= 50:
        return "pass"
    return "fail"
"""


@pytest.fixture
def audited(write, sandbox):
    """The audit of one task. Its suggestions are then pasted in, and must catch what they were suggested for."""

    def once(text):
        folder = write({"spec.yaml": text})
        return json.loads(audit_json("spec", audit(build_key(load_spec(folder / "spec.yaml"), sandbox), sandbox)))

    def audited(task, reference, files=None):
        write({"reference.py": reference} | (files or {}))
        text = HEAD + textwrap.dedent(task).strip() + "\n"
        first = once(text)
        second = once(text + "".join(textwrap.indent(each["yaml"], "  ") for each in first["suggested_cases"]))
        uncaught = [each["diff"] for each in first["survivors"] if not each["suggested_case"]]
        assert [each["diff"] for each in second["survivors"]] == uncaught
        return first

    return audited


def suggested(found):
    return [each["yaml"] for each in found["suggested_cases"]]


def test_the_command_shows_diffs_and_yaml_to_paste(write, run, tmp_path):
    spec = HEAD + "- function: grade\n  cases:\n  - call: grade(80)\n  - call: grade(20)\n- {id: style, manual: true}"
    write({"spec.yaml": spec, "reference.py": GRADE})
    done = run("audit", "spec.yaml", "--json", "out/audit.json")
    found = json.loads((tmp_path / "out/audit.json").read_text(encoding="utf-8"))
    assert done.returncode == 0
    assert (found["format"], found["mutants"] - found["caught"], len(found["survivors"])) == (1, 3, 3)
    assert sorted(suggested(found)) == ["- call: grade(49)\n", "- call: grade(50)\n"]
    assert all(each["derived"] for each in found["suggested_cases"])
    assert "    -    if score >= 50:\n    +    if score > 50:\n" in done.stdout
    assert "Check that the task allows this input.\n  - call: grade(50)\n" in done.stdout
    assert 'Task "style" was not audited' in done.stdout


@pytest.mark.parametrize("margin", [2, 4, 8])
def test_what_is_printed_can_be_pasted_however_the_spec_is_indented(write, sandbox, margin):
    spec = HEAD + "- function: grade\n  cases:\n" + textwrap.indent("-   code: |\n      grade(80)\n", " " * margin)
    path = write(
        {"spec.yaml": spec + " " * margin + "-\n" + " " * margin + "  call: grade(20)\n", "reference.py": GRADE}
    )
    key = build_key(load_spec(path / "spec.yaml"), sandbox)
    pasted = audit_text(key.spec, audit(key, sandbox)).split("\n\n")[-2]
    write({"spec.yaml": spec + pasted})
    assert len(load_spec(path / "spec.yaml").tasks[0].cases) == 3


def test_a_generator_bounds_what_is_suggested(audited):
    task = """
        - function: f
          cases:
          - generate:
              n: integers(1, 300)
            count: 2
            may_raise: ValueError
    """
    reference = """
        def f(n):
            if n == 77:
                raise ValueError
            return abs(n)
    """
    found = audited(task, reference)
    assert "- call: f(77)\n  raises: ValueError\n" in suggested(found)
    assert not any(each["derived"] for each in found["suggested_cases"])
    assert [each["kind"] for each in found["survivors"] if not each["suggested_case"]] == ["dropped call"]


def test_a_program_and_its_typed_lines(audited):
    reference = "age = int(input('Age: '))\nif age < 18:\n    print('child')\n"
    found = audited("- id: p\n  cases:\n  - input: [30]\n  - input: [4]", reference)
    assert sorted(suggested(found)) == ["- input: [17]\n", "- input: [18]\n"]


def test_snippets_keep_their_own_files_and_comparison(audited):
    task = """
        - id: account
          cases:
          - code: |
              account = Account({'cash': 5})
              print(account.take(2), open('a.txt').read())
            files:
              - a.txt
            compare: {text: loose}
    """
    reference = """
        class Account:
            def __init__(self, funds):
                self.cash = sum(funds.values())
            def take(self, amount):
                return amount <= self.cash
    """
    [yaml] = suggested(audited(task, reference, {"a.txt": "text"}))
    assert yaml.endswith("  files:\n    - a.txt\n  compare: {text: loose}\n")


def test_a_variant_that_is_another_reading_is_not_held_against_the_spec(audited):
    task = (
        "- function: grade\n  reference: [reference.py, strict.py]\n  cases:\n  - call: grade(80)\n  - call: grade(20)"
    )
    found = audited(task, GRADE, {"strict.py": GRADE.replace(">=", ">")})
    assert "- call: grade(49)\n" in suggested(found)
    assert "- call: grade(50)\n" not in suggested(found)


def test_a_dropped_copy_needs_a_contract(audited):
    task = "- function: least\n  cases:\n  - call: least([2, 1, 3])"
    reference = "def least(items):\n    own = items[:]\n    own.sort()\n    return own[0]\n"
    [survivor] = audited(task, reference)["survivors"]
    assert (survivor["kind"], survivor["suggested_contract"]) == ("dropped copy", {"items": "unchanged"})
    assert audited(task + "\n  arguments: {items: unchanged}", reference)["survivors"] == []


def test_variants_that_never_end_are_caught_without_waiting_for_the_limit(audited):
    task = "- function: down\n  limits: {seconds: 600}\n  cases:\n  - call: down(3)"
    found = audited(task, "def down(n):\n    while n:\n        n -= 1\n    return n\n")
    assert found["caught"] >= 3


def test_a_reference_that_loses_marks_is_refused(write, run):
    write({"spec.yaml": HEAD + "- function: grade\n  rules: {require: [loop]}\n  cases:\n  - call: grade(1)"})
    write({"reference.py": GRADE})
    done = run("audit", "spec.yaml")
    assert done.returncode == 2
    assert "grader verify" in done.stderr


def test_a_template_that_passes_one_list_twice(audited):
    task = """
        - function: both
          arguments: {a: in_place, b: free}
          cases:
          - call: both(x, x)
            generate:
              x: lists(just(0), max_size=9)
            count: 1
    """
    found = audited(task, "def both(a, b):\n    a.append(1)\n    return len(b) > 6\n")
    assert "- call: |\n    (lambda x: both(x, x))([0, 0, 0, 0, 0, 0])\n" in suggested(found)


def test_an_example_spec_needs_no_more_cases(sandbox, request):
    found = audit(build_key(load_spec(request.config.rootpath / "specs/lists.yaml"), sandbox), sandbox)
    assert found.caught > 0.9 * found.mutants
    assert not any(each.suggestion or each.contract for each in found.survivors)


def test_the_margin_is_that_of_the_list_of_cases(write, sandbox):
    task = "- function: grade\n  cases: &cases\n      -\n        call: grade(80)\n      -   call: grade(20)\n"
    spec = load_spec(write({"spec.yaml": HEAD + task, "reference.py": GRADE}) / "spec.yaml")
    assert "\n      - call: grade(50)\n" in audit_text(spec, audit(build_key(spec, sandbox), sandbox))
