"""TASKS.md: the assignment as students read it, made from the public key alone."""

import shlex
from collections.abc import Iterator
from itertools import pairwise

from grader.exchange.bundle.starters import file_names
from grader.exchange.markdown import escaped, fenced
from grader.judge.rules.vocabulary import rule_text
from grader.model.key import Key, TaskKey
from grader.model.spec import Case, CaseKind, Contract, ResultRule, Task
from grader.model.text import plural
from grader.report.wording import marks_text

_CONTRACTS = {
    Contract.IN_PLACE: "Change `{}` itself: the caller must see the change.",
    Contract.UNCHANGED: "Don't change `{}`, or anything inside it.",
}
_RESULTS = {ResultRule.NONE: "Return nothing.", ResultRule.NEW: "Return a new object, not one of the arguments."}


def task_text(public: Key) -> str:
    names = file_names(public)
    blocks = [f"# {escaped(public.spec.title)}", public.spec.description.strip()]
    for task_key in public.tasks:
        blocks += _task(task_key, names.get(task_key.task.file, ""))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _task(task_key: TaskKey, file: str) -> Iterator[str]:
    task = task_key.task
    yield f"## {escaped(task.title or task.id)} ({marks_text(task.marks)})"
    yield task.description.strip()
    yield "\n".join(f"- {each}" for each in _requirements(task, file))
    examples = [_example(each.case, file) for each in task_key.cases if not each.withheld]
    if any(examples):
        yield "The self-check tries:"
        yield fenced(_spaced([each for each in examples if each]), "python")
    if withheld := sum(each.withheld for each in task_key.cases):
        yield f"{plural(withheld, 'case')} of this task can't be checked until your work is marked."


def _requirements(task: Task, file: str) -> Iterator[str]:
    if file:
        yield f"Write `{task.function}` in `{file}`." if task.function else f"Write it in `{file}`."
    yield from (_CONTRACTS[contract].format(name) for name, contract in task.arguments if contract in _CONTRACTS)
    if task.result in _RESULTS:
        yield _RESULTS[task.result]
    if task.rules.forbid:
        yield f"Don't use {_either(task.rules.forbid)}."
    yield from (f"Use {_either(names)}." for names in task.rules.require)
    if task.rules.fixed:
        yield "Keep the given code as it is."
    if task.all_or_nothing:
        yield "It earns its marks only if every case passes."
    yield "A person marks this task." if task.manual else f"To check it alone, add `--task {shlex.quote(task.id)}`."


def _either(names: tuple[str, ...]) -> str:
    return " or ".join(map(rule_text, names))


def _example(case: Case, file: str) -> str:
    typed = f"  # typing {', '.join(map(repr, case.input))}" if case.input else ""
    if case.generate:
        return "# Many more inputs, made by a generator"
    if case.kind is CaseKind.PROGRAM:
        return f"# python {shlex.join([file, *case.argv])}{typed}"
    if case.kind is CaseKind.TEST:
        return f"# {case.source}"
    return case.source.strip() + typed


def _spaced(examples: list[str]) -> str:
    """One blank line sets an example of several lines apart from its neighbours."""
    gaps = ("\n\n" if "\n" in before + after else "\n" for before, after in pairwise(examples))
    return examples[0] + "".join(gap + example for gap, example in zip(gaps, examples[1:], strict=True))
