"""A question as the files of a course: its spec, reference, starter and support files."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import yaml

from grader.authoring.coderunner.questions import NotCarried, Question, QuestionTest
from grader.formats.syntax_trees import parse, statements_of
from grader.judge.rules.scopes import imported_names
from grader.spec.keys import FORMAT

_SOURCE = "__student_answer__"
# This runs in the student's module, where `open` may be a function of theirs.
_DEFINE_SOURCE = f'{_SOURCE} = __import__("pathlib").Path(__file__).read_text(encoding="utf-8")\n'
_CHECKER = """

def {name}(args, result, expected):
    import re

    pattern = {pattern!r}
    found = re.search(pattern, result or "", re.M | re.S)
    return bool(found) or "The output does not match the pattern " + pattern
"""


class _Block(str):
    """Text to write as a | block, where YAML allows one."""


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


def _represent_text(dumper: yaml.SafeDumper, text: str) -> yaml.Node:
    if not text.replace("\n", "").isprintable():
        style = '"'
    elif isinstance(text, _Block):
        style = "|"
    else:
        style = "" if re.fullmatch(r"[\w ,./-]+", text) else '"'
    return dumper.represent_scalar("tag:yaml.org,2002:str", str(text), style)


def _represent_number(dumper: yaml.SafeDumper, number: Decimal) -> yaml.Node:
    text = f"{number.normalize():f}"
    return dumper.represent_scalar(f"tag:yaml.org,2002:{'float' if '.' in text else 'int'}", text)


_Dumper.add_multi_representer(str, _represent_text)
_Dumper.add_representer(str, _represent_text)
_Dumper.add_representer(Decimal, _represent_number)


def file_stem(question: Question, taken: set[str]) -> str:
    """A name for its files that every system allows, and that hides no module which its code may import."""
    stem = re.sub(r"[\W_]+", "_", question.title.casefold())[:50].strip("_") or "question"
    supporting = {file.name.casefold().removesuffix(".py") for file in question.files}
    nodes = _nodes(question.answer, *(test.code for test in question.tests))
    modules = (name for node in nodes if isinstance(node, ast.Import | ast.ImportFrom) for name in imported_names(node))
    imported = any(name.partition(".")[0] == stem for name in modules)
    reserved = re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d|overrides", stem)
    if reserved or imported or stem in supporting or stem in sys.stdlib_module_names:
        stem += "_answer"
    candidates = (stem if number == 1 else f"{stem}_{number}" for number in range(1, sys.maxsize))
    return next(each for each in candidates if each not in taken and each not in supporting)


def _nodes(*sources: str) -> Iterator[ast.AST]:
    return (node for source in sources for statement in statements_of(source) for node in ast.walk(statement))


def _uses_the_source(question: Question) -> bool:
    """Whether a test reads the student's source, by its name or as in `globals()["__student_answer__"]`."""
    return any(
        (isinstance(node, ast.Name) and node.id == _SOURCE)
        or (isinstance(node, ast.Constant) and node.value == _SOURCE)
        for node in _nodes(*(test.code for test in question.tests))
    )


def translate(question: Question, stem: str, as_program: bool) -> tuple[str, dict[str, bytes]]:
    """The spec's text, and the files that it names, by their paths in the course.

    CodeRunner runs the answer as a program and then the test's code. A `code` case only loads the answer, which is
    kinder to a beginner's leftover driver; `as_program` is for questions whose output needs the former.
    """
    by_pattern = question.grader == "RegexGrader"
    reference, starter = f"reference/{stem}.py", f"starters/{stem}.py"
    answer = question.answer.rstrip("\n") + "\n" + (_checkers(question) if by_pattern else "")
    support = {f"files/{stem}/{file.name}": file.data for file in question.files}
    spec = {
        "format": FORMAT,
        "title": question.title,
        "description": _Block(question.text + "\n") if question.text else None,
        "file": f"{stem}.py",
        "reference": f"../{reference}" if question.answer else None,
        "starter": f"../{starter}" if question.starter else None,
        "files": [f"../{path}" for path in support] or None,
        "penalty_regime": question.penalty_regime or None,
        "limits": _given(seconds=question.seconds, memory_mb=question.memory_mb or None),
        "compare": {"text": "loose"} if question.grader == "NearEqualityGrader" else None,
        "echo": question.echo,
        "setup": _Block(_DEFINE_SOURCE) if _uses_the_source(question) else None,
        "tasks": [_task(question, stem, as_program)],
    }
    sources = _given(**{reference: (question.answer and answer) or None, starter: question.starter or None})
    text = yaml.dump(_given(**spec), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=sys.maxsize)
    return text, {path: source.encode() for path, source in sources.items()} | support


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _task(question: Question, stem: str, as_program: bool) -> dict[str, Any]:
    cases = [_case(question, test, number, stem, as_program) for number, test in enumerate(question.tests, 1)]
    return _given(id=stem, marks=question.marks, all_or_nothing=question.all_or_nothing or None, cases=cases)


def _case(question: Question, test: QuestionTest, number: int, stem: str, as_program: bool) -> dict[str, Any]:
    tree = parse(test.code)
    statements = tree.body if tree else None  # If it is not Python, the spec's reader will say so, with its line.
    code = test.code.rstrip().lstrip("\n") + "\n" if statements != [] else ""
    by_pattern = question.grader == "RegexGrader"
    if code and as_program:
        code = _run_as_program(stem) + code
    if statements and _has_value(statements[-1]):
        code += "pass  # Only what is printed counts.\n"
    lines = test.stdin.removesuffix("\n").split("\n") if test.stdin else []
    expected = "\n".join(line.rstrip(" \t") for line in test.expected.split("\n")).rstrip("\n")
    return _given(
        code=_Block(code) if code else None,
        input=lines if lines or not code else None,
        prints=None if by_pattern else _Block(expected + "\n") if expected else "",
        check=f"matches_{number}" if by_pattern else None,
        # Under all-or-nothing CodeRunner ignores a test's mark, even one of 0.
        weight=test.mark if test.mark != 1 and not question.all_or_nothing else None,
        hidden=test.hidden or None,
    )


def _has_value(last: ast.stmt) -> bool:
    """Whether the last statement has a value, which a `code` case would compare and CodeRunner doesn't."""
    match last:
        case ast.Expr(ast.Call(ast.Name("print"))):
            return False
    return isinstance(last, ast.Expr)


def _run_as_program(stem: str) -> str:
    return f'__name__ = "__main__"\nexec(compile(open(__file__, encoding="utf-8").read(), "{stem}.py", "exec"))\n'


def _checkers(question: Question) -> str:
    if not question.answer:
        raise NotCarried("it uses RegexGrader, which needs a sample answer here, and has none")
    patterns = [test.expected.rstrip() for test in question.tests]
    for number, pattern in enumerate(patterns, 1):
        try:
            with warnings.catch_warnings(action="error"):
                re.compile(pattern)
        except (re.error, Warning, RecursionError, OverflowError) as error:
            raise NotCarried(f"Python can't read the RegexGrader pattern of its test {number}: {error}") from None
    return "".join(_CHECKER.format(name=f"matches_{n}", pattern=pattern) for n, pattern in enumerate(patterns, 1))
