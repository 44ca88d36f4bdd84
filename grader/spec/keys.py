"""Every key that a spec may have. The reader and the JSON Schema both come from this table."""

from dataclasses import replace
from itertools import chain
from pathlib import PurePosixPath
from typing import Any

from grader.model.spec import Contract, ResultRule, Tolerance
from grader.spec import lint, paths, scalars, settings
from grader.spec.paths import Attachment
from grader.spec.sessions import read_session
from grader.spec.shapes import (
    CODE,
    DOTTED_NAME,
    EXPRESSION,
    LINES,
    NAME,
    PROSE,
    SWITCH,
    TEXT,
    TIME,
    VALUE,
    WORD,
    Schema,
    Section,
    Shape,
    choice,
    list_of,
    map_of,
    map_or,
    number,
    placed,
    then,
)

FORMAT = 1
SECTIONS: list[Section] = []
_OTHER_WORDS = {
    "args": "call argv arguments",
    "color": "colour",
    "expect": "returns prints",
    "expected": "returns prints",
    "name": "id title",
    "output": "prints returns",
    "points": "marks weight",
    "score": "marks weight",
    "solution": "reference",
    "stdin": "input",
    "stdout": "prints",
    "tests": "cases tasks",
    "timeout": "seconds limits",
    "version": "format",
}


def _section(name: str, keys: dict[str, tuple[Shape, str]], **options: Any) -> Section:
    def homes(key: str) -> list[str]:
        # Each of a rubric item's keys is also another section's, for which it is more likely meant.
        return [section.name for section in SECTIONS if key in section.keys and section is not _RUBRIC_ITEM]

    SECTIONS.append(Section(name, keys, homes=homes, other_words=_OTHER_WORDS, **options))
    return SECTIONS[-1]


def _flatten(groups: tuple[tuple[Any, ...], ...]) -> tuple[Any, ...]:
    return tuple(chain.from_iterable(groups))


def _renamed(pairs: tuple[tuple[str, tuple[Attachment, ...]], ...]) -> tuple[Attachment, ...]:
    return tuple(
        replace(each, file=replace(each.file, name="/".join((name, *PurePosixPath(each.file.name).parts[1:]))))
        for name, found in pairs
        for each in found
    )


_STRING = {"type": "string"}
_MARKS = number(0, 1_000_000)
_PERCENT = number(0, 100)
_MODULE = Shape(paths.read_module, _STRING)
_SCRATCH_NAME = Shape(paths.read_scratch_name, _STRING)
_PATH = Shape(paths.read_files, _STRING)
_FILES = map_or(then(map_of(_SCRATCH_NAME, _PATH), _renamed), then(list_of(_PATH, or_one=True), _flatten))
_PATTERNS = Shape(settings.read_patterns, {})
_CODE = number(0, 255, int)
_EXIT_CODE = Shape(
    lambda node: "nonzero" if scalars.read_word(node) == "nonzero" else _CODE.read(node),
    {"anyOf": [{"const": "nonzero"}, _CODE.schema]},
)

_LIMITS = _section(
    '"limits"',
    {
        "seconds": (number(0.001, 3600, float), "CPU seconds for one case or generated input."),
        "wall_seconds": (number(0.001, 36_000, float), "Seconds by the clock, for code that sleeps or waits."),
        "memory_mb": (number(16, 1_048_576, int), "Memory, in MB."),
        "output_kb": (number(1, 65_536, int), "Printed text, in kB."),
        "scratch_mb": (number(1, 65_536, int), "The total size of the scratch folder, in MB."),
        "scratch_files": (number(1, 1_000_000, int), "Files and folders in the scratch folder."),
        "threads": (number(1, 4096, int), "Threads at one time."),
        "result_kb": (number(1, 65_536, int), "The size of a result and its arguments, in kB."),
        "result_depth": (number(1, 100_000, int), "How deeply a result may be nested."),
        "iterator_items": (number(1, 10_000_000, int), "How many items are drawn from a returned iterator."),
        "source_kb": (number(1, 65_536, int), "The size of a student's source file, in kB."),
        "after_timeout": (choice("short", "full"), "Whether a task's cases get less time after its first timeout."),
    },
)

_BOUND = number(0, 1_000_000_000, float)
_BOUNDS = _section(
    "a tolerance",
    {
        "absolute": (_BOUND, "The largest difference."),
        "relative": (_BOUND, "The largest difference, as a share of the value."),
    },
)
_TOLERANCE = map_or(then(_BOUNDS.shape, lambda fields: Tolerance(**fields.values)), then(_BOUND, Tolerance))

_COMPARE = _section(
    '"compare"',
    {
        "tolerance": (_TOLERANCE, "How far apart two floats may be, at any depth."),
        "types": (choice("equal", "strict"), "strict tells True from 1 from 1.0."),
        "order": (choice("same", "any"), "any ignores a sequence's order."),
        "text": (
            choice("trimmed", "exact", "loose", "contains", "numbers", "ignored"),
            "How closely printed text must match.",
        ),
        "prompts": (choice("compared", "ignored"), "ignored leaves out each prompt and the line that is typed."),
        "integer_tolerance": (number(0, 1_000_000_000, int), "How far apart two integers, or two pixels, may be."),
        "index": (choice("compared", "ignored"), "ignored leaves out the row labels of a data frame or series."),
        "columns": (choice("same", "any"), "any ignores the order of a data frame's columns."),
        "colour": (choice("compared", "ignored"), "Whether the colours of a drawing count."),
        "size": (choice("compared", "ignored"), "Whether the widths of lines and the sizes of markers count."),
        "position": (choice("same", "any"), "any lets a turtle's picture stand anywhere on the screen."),
        "dict_order": (choice("any", "same"), "same also compares the order of a dict's keys."),
        "sharing": (choice("any", "separate"), "separate fails rows that are one object where the reference's aren't."),
        "printed_tolerance": (_TOLERANCE, "Compare the numbers in printed text as numbers, within this."),
        "fields": (list_of(NAME, or_one=True), "The attributes by which students' own objects are compared."),
    },
)

_RULE = Shape(settings.read_rule, _STRING)
_ANY = _section(
    "a rule", {"any": (list_of(_RULE, filled=True), "Names or constructs, of which one is enough.")}, required=("any",)
)
_ALTERNATIVES = list_of(
    map_or(then(_ANY.shape, lambda fields: fields.get("any")), then(_RULE, lambda rule: (rule,))), or_one=True
)
_RULES = _section(
    '"rules"',
    {
        "forbid": (then(_ALTERNATIVES, _flatten), "Names and constructs that the code must not use."),
        "require": (_ALTERNATIVES, "Names and constructs that the code must use."),
        "fixed": (_MODULE, "A file of given code, whose statements must appear unchanged and in order."),
        "cost": (_MARKS, "The marks that breaking the rules costs. Without it, all of the task's."),
        "scope": (choice("reached", "function"), "function checks only the function's own body."),
    },
)

_RULE_CODES = list_of(placed(WORD), or_one=True, filled=True)
_MOST = number(1, 1000, int)
_LINT = _section(
    '"lint"',
    {
        "select": (_RULE_CODES, "The codes of ruff's rules, or their beginnings, such as [E2, N, D103]."),
        "ignore": (_RULE_CODES, "Codes to leave out of those."),
        "cost": (_MARKS, "The marks that each kind of rule costs if it is broken. Without it, all of the task's."),
        "line_length": (number(20, 320, int), "The longest line, for E501."),
        "max_arguments": (_MOST, "The most parameters of a function, for PLR0913."),
        "max_branches": (_MOST, "The most branches in a function, for PLR0912."),
        "max_returns": (_MOST, "The most return statements in a function, for PLR0911."),
        "max_statements": (_MOST, "The most statements in a function, for PLR0915."),
        "max_complexity": (_MOST, "The highest McCabe complexity of a function, for C901."),
        "docstrings": (choice("google", "numpy", "pep257"), "The convention that the D rules follow."),
        "given": (choice("ignored", "checked"), "checked counts the starter's lines too, for a task to tidy them."),
    },
    required=("select",),
)

_OWN_TESTS = _section(
    '"own_tests"',
    {
        "module": (_SCRATCH_NAME, "The file name under which the tests import the code that they test."),
        "faulty": (list_of(_MODULE, or_one=True), "Faulty variants of the reference, for the tests to catch."),
    },
    required=("module",),
)

_RUBRIC_ITEM = _section(
    "a rubric item",
    {
        "id": (WORD, "Its name in markers' files, which must not change once it has been given."),
        "marks": (number(-1_000_000, 1_000_000), "What it adds to the mark. A negative number takes marks off."),
        "text": (PROSE, "What the marker and the student read."),
    },
    required=("id", "marks", "text"),
)

_DEADLINE = _section(
    '"deadline"',
    {
        "due": (TIME, "The date and time, such as 2026-03-01 17:00."),
        "zone": (Shape(settings.read_zone, _STRING), "The IANA zone of times that carry no offset."),
        "grace_minutes": (number(0, 1_000_000, int), "Work that is no later than this is on time."),
        "penalty_percent": (_PERCENT, "The percentage lost for each hour or day late."),
        "per": (choice("hour", "day"), "The period that each penalty is for."),
        "cap_percent": (_PERCENT, "The most that lateness can cost."),
    },
    required=("due",),
)

_ON_EVERY_LEVEL = {
    "compare": (_COMPARE.shape, "How values and text are compared."),
    "now": (
        Shape(scalars.read_now, {"type": "string"}),
        "The date and time that the code sees, such as 2026-03-01 09:00.",
    ),
    "files": (_FILES, "Files to lay in the scratch folder: a list of paths, or a map from name to path."),
}
_ON_TASK_OR_CASE = {
    "check": (
        NAME,
        "A function of (args, result, expected), in checks or the reference, that gives True or a message.",
    ),
    "reply": (NAME, "A function in checks that is given all that was printed, and returns the next line to type."),
    "varies": (SWITCH, "With repeat: the runs may not all give one answer."),
    "draws": (choice("plot", "turtle"), "The kind of drawing to compare."),
    "repeat": (number(1, 10_000, int), "How many times a case runs, each time with another random seed."),
    "writes": (list_of(_SCRATCH_NAME, or_one=True), "Files that the code must write, to be compared."),
}
_ON_SPEC_OR_TASK = {
    "title": (PROSE, "The heading that students see."),
    "description": (PROSE, "The text that students are given."),
    "file": (_SCRATCH_NAME, "The file that students hand in, or a glob."),
    "reference": (list_of(_MODULE, or_one=True), "The solution, relative to the spec; a list for several readings."),
    "starter": (_MODULE, "The file that students start from."),
    "checks": (_MODULE, "A file of checkers and repliers, which students may see."),
    "setup": (CODE, "Code that runs before each case."),
    "echo": (SWITCH, "Whether typed lines appear in the transcript."),
    "limits": (_LIMITS.shape, "What one case may use."),
    "show_steps": (SWITCH, "Whether a failing case is shown step by step."),
    "find_line": (SWITCH, "Whether the grader tries small edits, to tell a student which line to look at."),
}

CASE = _section(
    "a case",
    {
        "id": (PROSE, "The case's name. Without it, its position."),
        "call": (EXPRESSION, "A Python expression, evaluated in the student's module."),
        "code": (CODE, "Python statements, run in the student's module."),
        "doctest": (Shape(read_session, {"type": "string"}), "A pasted >>> session. Every line is compared."),
        "input": (LINES, "The lines to type. With no call or code, the file runs as a program."),
        "argv": (Shape(scalars.read_items, {"type": "array"}), "The command-line arguments, as a list."),
        "generate": (
            map_or(map_of(NAME, EXPRESSION), EXPRESSION),
            "A Hypothesis strategy for each parameter, or one for the argument tuple.",
        ),
        "where": (EXPRESSION, "A condition that generated inputs must meet."),
        "count": (number(1, 10_000, int), "The most inputs to generate."),
        "may_raise": (list_of(DOTTED_NAME, or_one=True), "Exceptions that the reference may raise on them."),
        "test": (PROSE, "The name of a test or faulty variant, in a task with pytest or own_tests."),
        "returns": (VALUE, "The right value, in Python."),
        "after": (map_of(NAME, VALUE), "What each named argument holds afterwards, in Python."),
        "prints": (TEXT, "The right printed text."),
        "raises": (DOTTED_NAME, "The exception to be raised. A subclass will do."),
        "message": (TEXT, "The exception's message."),
        "exit_code": (_EXIT_CODE, "The program's exit code, or nonzero for any failing one."),
        "matches": (_PATTERNS, "Regular expressions that the printed text must hold, in order."),
        "never_matches": (_PATTERNS, "Regular expressions that the printed text must not hold."),
        "asks_again": (SWITCH, "After the last typed line, the code asks for another."),
        "hidden": (SWITCH, "Students see only this case's verdict."),
        "weight": (_MARKS, "This case's share of the task's marks."),
        "hint": (PROSE, "Shown to a student who fails this case."),
        **_ON_TASK_OR_CASE,
        **_ON_EVERY_LEVEL,
    },
)

TASK = _section(
    "a task",
    {
        "id": (PROSE, "The task's name in results. Without it, its function's."),
        "marks": (_MARKS, "What the task is worth."),
        "function": (NAME, "The function that the task is about."),
        "parameters": (list_of(NAME, or_one=True), "Its parameters' names, for a task with no reference."),
        "arguments": (map_of(NAME, choice(*Contract)), "What may happen to each named argument."),
        "result": (choice(*ResultRule), "What is asked of the return value."),
        "cases": (list_of(CASE.shape), "What to run."),
        "all_or_nothing": (SWITCH, "One failed case costs all of the task's marks."),
        "manual": (SWITCH, "A person gives this task's mark."),
        "rubric": (list_of(_RUBRIC_ITEM.shape), "For a manual task: the items that markers give at the desk."),
        "rubric_start": (choice("full", "zero"), "The mark before any rubric item is given."),
        "rules": (_RULES.shape, "What the source must and must not use."),
        "lint": (then(_LINT.shape, lint.make_lint), "Mark the style of the code by ruff's rules, with no cases."),
        "pytest": (_MODULE, "A pytest file whose tests are this task's cases."),
        "own_tests": (_OWN_TESTS.shape, "Mark the student's tests by the faults that they catch."),
        **_ON_SPEC_OR_TASK,
        **_ON_TASK_OR_CASE,
        **_ON_EVERY_LEVEL,
    },
)

SPEC = _section(
    "the top level",
    {
        "format": (number(FORMAT, FORMAT, int), f'Start the file with "format: {FORMAT}".'),
        "tasks": (list_of(TASK.shape, filled=True), "List the parts of the assignment under it."),
        "syntax_errors": (choice("fail", "partial"), "partial grades the functions that a syntax error is not in."),
        "syntax_error_cost": (_MARKS, "The marks that such a syntax error costs."),
        "penalty_regime": (
            Shape(settings.read_penalty_regime, {"type": ["string", "number", "array"]}),
            'The percentage lost on each further attempt, such as "10, 20, ...".',
        ),
        "deadline": (then(_DEADLINE.shape, settings.make_deadline), "When the work is due, and what lateness costs."),
        "examples": (
            map_of(placed(Shape(paths.read_path, _STRING)), map_or(map_of(placed(WORD), _MARKS), _MARKS)),
            "Submissions, each with the total or the marks by task that it must earn.",
        ),
        **_ON_SPEC_OR_TASK,
        **_ON_EVERY_LEVEL,
    },
    required=("format", "tasks"),
    free_prefix="x-",
)


def spec_schema() -> Schema:
    """JSON Schema for editors. It knows the keys and their types; only the reader knows which go together."""
    # Draft 7 is the one that editors' YAML support understands best.
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": f"Spec, format {FORMAT}",
        **SPEC.shape.schema,
    }
