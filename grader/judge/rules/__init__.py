"""`forbid`, `require` and `fixed`: how a task must be solved, checked on the source.

Where the source leaves doubt, the student has the benefit: a doubtful use satisfies `require` and escapes `forbid`.
"""

import ast
from collections.abc import Iterator, Sequence

from grader.judge.rules.fixed import check_fixed
from grader.judge.rules.names import Names
from grader.judge.rules.reach import Reach, Use
from grader.judge.rules.scopes import Module
from grader.model.files import Location, Source, line_name
from grader.model.results import Note
from grader.model.spec import Task

_CONSTRUCTS = {
    "for": "a `for` loop",
    "while": "a `while` loop",
    "loop": "a `for` or `while` loop",
    "recursion": "recursion (a function that calls itself, directly or through another)",
    "comprehension": "a comprehension",
    "global": "a `global` statement",
}


def check_rules(task: Task, main: Source, sources: Sequence[Source]) -> tuple[Note, ...]:
    """One note for each broken rule. A file that doesn't parse, or lacks the function, breaks none: its cases fail."""
    rules = task.rules
    if not (rules.require or rules.fixed or any(_may_occur(rule, (main, *sources)) for rule in rules.forbid)):
        return ()
    names = Names(main, sources)
    module = names.module(main.name)
    if not module:
        return ()
    notes = list(_check_uses(task, names, module)) if rules.forbid or rules.require else []
    if rules.fixed and (note := check_fixed(rules.fixed, main, module.tree)):
        notes.append(note)
    return tuple(notes)


def _may_occur(rule: str, sources: Sequence[Source]) -> bool:
    """Most files don't so much as spell a forbidden name, and need not be read."""
    word = rule.replace(".", " ").split()[-1]
    # Python takes some letters outside ASCII for their plain forms.
    return rule in _CONSTRUCTS or any(word in source.text or not source.text.isascii() for source in sources)


def _check_uses(task: Task, names: Names, main: Module) -> Iterator[Note]:
    name = task.function
    if name and name not in main.top.bindings and names.meanings(main, ast.Name(name)) == (name,):
        return
    uses = Reach(names, main, task.function).uses
    for rule in task.rules.forbid:
        if certain := [use for use in uses.get(_key(rule), ()) if use.certain]:
            yield _forbidden(rule, min(certain, key=lambda use: (use.source != main.source, use.line)), main.source)
    for alternatives in task.rules.require:
        if not any(_key(rule) in uses for rule in alternatives):
            yield _lacking(alternatives, task.function)


def _key(rule: str) -> str:
    rule = " ".join(rule.split())
    if rule in _CONSTRUCTS or rule.startswith((".", "import ")):
        return rule
    return f"name {rule.removeprefix('builtins.')}"


def rule_text(rule: str) -> str:
    if rule.startswith("import "):
        return f"the `{rule.split()[-1]}` module"
    return _CONSTRUCTS.get(rule) or (f"the `{rule}` method" if rule.startswith(".") else f"`{rule}`")


def _forbidden(rule: str, use: Use, main: Source) -> Note:
    start = f"This task must be solved without {rule_text(rule)}"
    if not use.line:
        return Note("rule", f"{start}, but your function is only another name for it.")
    place = line_name(use.source, use.line) + ("" if use.source == main else f" of {use.source.name}")
    return Note("rule", f"{start}, but {place} uses it.", Location(use.source.name, use.line))


def _lacking(alternatives: tuple[str, ...], function: str) -> Note:
    wanted = " or ".join(map(rule_text, alternatives))
    where = f"`{function}` or the functions that it calls" if function else "your file"
    return Note("rule", f"This task asks you to use {wanted}. There is none in {where}.")
