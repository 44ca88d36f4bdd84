"""`forbid`, `require` and `fixed`: how a task must be solved, checked on the source.

Where the source leaves doubt, the student has the benefit: a doubtful use satisfies `require` and escapes `forbid`.
"""

import ast
import posixpath
from collections.abc import Iterator, Sequence

from grader.judge.rules.entry import find_parts, find_uses
from grader.judge.rules.fixed import check_fixed
from grader.judge.rules.graph import Use
from grader.judge.rules.names import Names
from grader.judge.rules.scopes import Module
from grader.judge.rules.vocabulary import Spelling, is_pythons, rule_text, uses_of
from grader.model.files import Location, Source, line_name
from grader.model.results import Note
from grader.model.spec import Task


def check_rules(task: Task, main: Source, sources: Sequence[Source]) -> tuple[Note, ...]:
    """One note for each broken rule. A file that doesn't parse, or lacks the function, breaks none: its cases fail."""
    rules = task.rules
    names = _names(task, main, sources)
    module = names.module(main.name)
    if not module:
        return ()
    notes = list(_check_uses(task, names, module)) if rules.forbid or rules.require else []
    if rules.fixed and (note := check_fixed(rules.fixed, main, module.tree)):
        notes.append(note)
    return tuple(notes)


def reached_code(task: Task, main: Source, sources: Sequence[Source]) -> set[Location]:
    """Where each of the student's functions, classes and values starts that the task's `function` certainly reaches."""
    names = _names(task, main, sources)
    module = names.module(main.name)
    parts = find_parts(task, names, module) if module else []
    return {Location(part.module.source.name, getattr(part.node, "lineno", 0)) for part in parts}


def _names(task: Task, main: Source, sources: Sequence[Source]) -> Names:
    return Names(main, _without_given(task, main, sources), posixpath.basename(task.file).replace("*", ""))


def _without_given(task: Task, main: Source, sources: Sequence[Source]) -> list[Source]:
    """The sources, less the given modules that students hand back: what those use is not their doing."""
    given = {file.name for file in task.files}
    given |= {posixpath.join(posixpath.dirname(main.name), name) for name in given}
    return [source for source in sources if source.name not in given]


def _check_uses(task: Task, names: Names, main: Module) -> Iterator[Note]:
    name = task.function
    if name and name not in main.top.bindings and names.meanings(main, ast.Name(name)) == (name,):
        return
    uses = find_uses(task, names, main)
    for rule in task.rules.forbid:
        if certain := [use for use in uses_of(rule, uses, name) if use.certain]:
            first = min(certain, key=lambda use: (use.source != main.source, use.line))
            yield _forbidden(task, rule, first, main.source)
    for alternatives in task.rules.require:
        if not any(uses_of(rule, uses, name) for rule in alternatives):
            redefined = [rule for rule in alternatives if is_pythons(rule) and (Spelling.OWN, rule) in uses]
            called = (rule for rule in alternatives if is_pythons(rule) and (Spelling.CALLED, rule) in uses)
            hidden = [rule for rule in called if _is_variable(rule, main)]
            yield _lacking(task, alternatives, redefined, hidden)


def _is_variable(name: str, module: Module) -> bool:
    return any(
        (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id == name)
        or (isinstance(node, ast.arg) and node.arg == name)
        for node in ast.walk(module.tree)
    )


def _forbidden(task: Task, rule: str, use: Use, main: Source) -> Note:
    start = f"This task must be solved without {rule_text(rule)}"
    if task.rules.scope == "function":
        start = f"`{task.function}` itself must be written without {rule_text(rule)}"
    if not use.line:
        return Note("rule", f"{start}, but your function is only another name for it.", cause=("forbid", rule))
    place = line_name(use.source, use.line) + ("" if use.source == main else f" of {use.source.name}")
    return Note("rule", f"{start}, but {place} uses it.", Location(use.source.name, use.line), cause=("forbid", rule))


def _lacking(task: Task, alternatives: tuple[str, ...], redefined: list[str], hidden: list[str]) -> Note:
    wanted = " or ".join(map(rule_text, alternatives))
    where = f"`{task.function}` or the functions that it calls" if task.function else "your file"
    if task.rules.scope == "function":
        where = f"`{task.function}` itself, which is the only place that counts"
    message = f"This task asks you to use {wanted}. There is none in {where}."
    if redefined:
        message += f" The `{redefined[0]}` that you wrote doesn't count: the task means the one that Python has."
    elif hidden:
        message = f"This task asks you to use {wanted}, but a variable of yours called `{hidden[0]}` hides it."
        message += " Rename the variable."
    fault = ("redefined", redefined[0]) if redefined else ("hidden", hidden[0]) if hidden else ("require",)
    return Note("rule", message, cause=(*fault, *alternatives))
