"""A task's keys, with what it inherits from the spec, to a Task."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import PurePosixPath
from typing import Any

from grader.formats.outline import outline
from grader.formats.text import did_you_mean
from grader.model.files import Source
from grader.model.spec import Compare, Limits, OwnTests, RubricItem, Rules, Task
from grader.spec.cases import FROM_THE_TASK, make_case
from grader.spec.lint import check_lint_task
from grader.spec.paths import Attachment
from grader.spec.scalars import quoted
from grader.spec.sessions import check_without_reference
from grader.spec.shapes import Fields

_INHERITED = ("file", "reference", "starter", "setup", "echo", "checks", "now", "show_steps", "find_line")
_ABOUT_CALLS = ("arguments", "result", "parameters")
_PLOT_LIMITS = {"seconds": 10.0}
"""seaborn takes seconds over a figure of several plots."""


def make_task(fields: Fields, spec: Fields) -> Task:
    inherited = spec.pick(*_INHERITED) | fields.pick(*_INHERITED)
    compare = Compare(**(spec.section("compare") | fields.section("compare")))
    listed = fields.get("cases", ())
    now = inherited.get("now", "")
    cases = tuple(make_case(case, position, fields, compare, now) for position, case in enumerate(listed, 1))
    refuse_repeated_ids(zip(listed, (case.id for case in cases), strict=True), "case")
    wanted, starter = inherited.get("file", ""), inherited.pop("starter", None)
    limits: dict[str, Any] = _PLOT_LIMITS if any(case.draws == "plot" for case in cases) else {}
    task = Task(
        id=fields.get("id", fields.get("function", "")),
        marks=fields.get("marks", Fraction(1)),
        references=tuple(each.as_reference(wanted) for each in inherited.pop("reference", ())),
        starter=starter.as_starter(wanted) if starter else None,
        checks=_source(inherited.pop("checks", None)),
        cases=cases,
        files=tuple(each.file for each in _laid(spec, fields).values()),
        limits=Limits(**(limits | spec.section("limits") | fields.section("limits"))),
        rules=_rules(fields),
        lint=fields.get("lint"),
        pytest=_source(fields.get("pytest")),
        own_tests=_own_tests(fields.get("own_tests")),
        place=fields.node.place,
        **inherited,
        **fields.pick("title", "description", "function", "all_or_nothing", "manual", "rubric_start", *_ABOUT_CALLS),
        rubric=tuple(RubricItem(**each.values) for each in fields.get("rubric", ()) if len(each.values) == 3),
    )
    _check_task(task, fields, spec)
    for levels in ([], *([case] for case in listed if "files" in case)):
        _check_laid(_laid(spec, fields, *levels), task.file)
    return task


def refuse_repeated_ids(named: Iterable[tuple[Fields, str]], noun: str) -> None:
    seen: dict[str, Fields] = {}
    for fields, name in named:
        if "id" in fields.values and (not name.strip() or "\n" in name or len(name) > 200):
            fields.report("id", "an id is one line of 1 to 200 characters. Put longer text in a hint or description.")
        elif name and seen.setdefault(name, fields) is not fields:
            line = seen[name].node.place.line
            fields.report("id", f"duplicate id {quoted(name)}: the {noun} on line {line} has it. Give each its own.")


def _laid(*levels: Fields) -> dict[str, Attachment]:
    """The files of the scratch folder. A lower level's file takes the place of one of the same name."""
    laid: dict[str, Attachment] = {}
    for level in levels:
        own: dict[str, Attachment] = {}
        for each in level.get("files", ()):
            if own.setdefault(each.file.name, each) is not each:
                each.node.report(f'two files would be laid as {quoted(each.file.name)}. Use a map of "name: path".')
        laid |= own
    return laid


def _check_laid(laid: dict[str, Attachment], handed_in: str) -> None:
    for name, each in laid.items():
        if name == handed_in:
            each.node.report(f"{quoted(name)} is what students hand in, so it can't be given too. Rename or remove it.")
        for folder in map(str, PurePosixPath(name).parents):
            if folder in laid:
                each.node.report(f"{quoted(folder)} would be both a file and a folder. Rename one of them.")


def _source(attachment: Attachment | None) -> Source | None:
    return attachment.source if attachment else None


def _rules(fields: Fields) -> Rules:
    values = fields.section("rules")
    return Rules(fixed=_source(values.pop("fixed", None)), **values)


def _own_tests(fields: Fields | None) -> OwnTests | None:
    if fields is None:
        return None
    module = fields.get("module", "")
    faulty = fields.get("faulty", ())
    if len({each.path.stem for each in faulty}) < len(faulty):
        fields.report("faulty", "two of these files have the same name, which is their case's id. Rename one.")
    return OwnTests(module if module.endswith(".py") else f"{module}.py", tuple(each.source for each in faulty))


def _check_task(task: Task, fields: Fields, spec: Fields) -> None:
    if "id" not in fields and "function" not in fields:
        fields.node.report('a task needs "id", its name in the results.')
    if "lint" in fields:
        check_lint_task(fields)
    refuse_repeated_ids(((each, each.get("id", "")) for each in fields.get("rubric", ())), "rubric item")
    for item in fields.get("rubric", ()):
        if not item.get("text", "?").strip():
            item.report("text", "this item has no text. Write what the student should read.")
    if "manual" not in fields or fields.get("manual") is False:
        fields.refuse(["rubric", "rubric_start"], 'is for a task that a person marks. Add "manual: true".')
    if task.manual:
        fields.refuse(
            ["cases", "pytest", "own_tests", "rules"] if task.cases else ["pytest", "own_tests", "rules"],
            'can\'t go with "manual: true", where a person gives the mark. Move it to a task of its own.',
        )
        return
    if "manual" in fields and "manual" not in fields.values:
        return
    if "file" not in fields and "file" not in spec:
        fields.node.report('this task needs "file", the name of what students hand in. Add it here or at the top.')
    if "function" not in fields:
        fields.refuse(_ABOUT_CALLS, 'needs "function", to say whose they are. Add "function: NAME" to the task.')
    if len(set(task.parameters)) < len(task.parameters):
        fields.report("parameters", "a parameter is named twice. Give each its own name.")
    if "pytest" in fields or "own_tests" in fields:
        _check_test_task(fields)
    elif "lint" not in fields:
        _check_cases(task, fields)
    level = fields if "reference" in fields else spec
    if "reference" not in level or level.get("reference") == ():
        _check_without_reference(fields)
    _check_rules(task, fields.get("rules"))
    for level in (fields, *fields.get("cases", ())):
        if level.get("reply") and (task.checks or not ("checks" in fields or "checks" in spec)):
            _check_reply(level, task.checks)


def _check_reply(level: Fields, checks: Source | None) -> None:
    name = level.get("reply")
    if checks is None:
        level.refuse(["reply"], 'names a function in "checks". Add "checks: FILE" to the task or at the top.')
    elif name not in (known := {each for statement in outline(checks.text) for each in statement.binds}):
        level.report("reply", f"{checks.name} does not define `{name}`.{did_you_mean(name, known)}")


def _check_test_task(fields: Fields) -> None:
    if "pytest" in fields:
        fields.refuse(["own_tests"], 'can\'t share a task with "pytest". Move it to a task of its own.')
    fields.refuse(
        [*FROM_THE_TASK, "compare", *_ABOUT_CALLS],
        'has no effect in a task with "pytest" or "own_tests", where the tests decide. Remove it.',
    )
    listed = fields.get("cases", ())
    named = [(case, case.get("test", "")) for case in listed]
    if any("id" in case for case in listed):
        refuse_repeated_ids(named, "case")


def _check_cases(task: Task, fields: Fields) -> None:
    if "cases" not in fields or fields.get("cases") == ():
        fields.report("cases", 'this task has no cases. List some under "cases", or make it "manual: true".')
    elif task.cases and task.marks and not task.all_or_nothing and not any(case.weight for case in task.cases):
        fields.report("cases", "every case has weight 0, so nothing earns the marks. Weight one, or set marks to 0.")


def _check_without_reference(fields: Fields) -> None:
    for level in (fields, *fields.get("cases", ())):
        check_without_reference(level)
        level.refuse(
            ["generate", "check", "writes", "draws", "pytest", "own_tests"],
            'needs a "reference". Add one here or at the top.',
        )


def _check_rules(task: Task, rules: Fields | None) -> None:
    if rules is None:
        return
    for alternatives in task.rules.require:
        if set(alternatives) <= set(task.rules.forbid):
            rules.report("require", f"{quoted(alternatives[0])} is both required and forbidden. Keep one of the two.")
    if task.rules.scope == "function" and not task.function:
        rules.report("scope", '"scope: function" needs "function", to say whose body. Add that to the task.')
    if "forbid" not in rules and "require" not in rules:
        rules.refuse(["scope"], 'has no effect without "forbid" or "require". Add one, or remove it.')
    if not any(name in rules for name in ("forbid", "require", "fixed")):
        rules.refuse(["cost"], 'needs a rule to go with it. Add "forbid", "require" or "fixed".')
