"""The inputs of a spec's generated cases: from the lock where it has them, and else drawn and added to it."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from grader.formats.literals import write_literal
from grader.inputs.lock_file import LockedCase, lock_path, read_lock, recipe, write_lock
from grader.inputs.neighbours import arguments_of
from grader.model.errors import InputError, Problem
from grader.model.key import Inputs
from grader.model.spec import Case, Spec, Task
from grader.sandbox.sandbox import Sandbox


@dataclass(frozen=True, eq=False)
class _Wanted:
    task: Task
    case: Case
    blank: LockedCase
    """Its entry, but for the inputs."""
    recipe: str


def lock_inputs(
    spec: Spec, sandbox: Sandbox, parameters: Mapping[str, tuple[str, ...]]
) -> dict[tuple[str, str], Inputs]:
    """Each case's inputs, by (task id, case id). A task that `parameters` leaves out keeps what the lock has for it."""
    wanted = _wanted(spec)
    if not wanted:
        return {}
    locked = read_lock(lock_path(spec))
    entries = _match(wanted, locked)
    inputs: dict[tuple[str, str], Inputs] = {}
    problems: list[Problem] = []
    for each in (each for each in wanted if each.task.id in parameters):
        try:
            names = _names(each, parameters[each.task.id])
            if each not in entries:
                twins = sum(other.recipe == each.recipe and other.task is each.task for other in entries)
                entries[each] = _drawn(each, parameters[each.task.id], twins, sandbox)
            inputs[each.task.id, each.case.id] = _inputs(each, entries[each], names)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(problems)
    _save(spec, locked, [entries[each] for each in wanted if each in entries])
    return inputs


def _wanted(spec: Spec) -> list[_Wanted]:
    wanted = []
    for task in spec.tasks:
        for position, case in enumerate(task.cases, 1):
            if case.generate:
                labels = ("" if case.id == str(position) else case.id, case.source, case.hidden)
                blank = LockedCase(task.id, replace(case.generate, may_raise=()), labels)
                wanted.append(_Wanted(task, case, blank, recipe(case.generate)))
    return wanted


def _match(wanted: Sequence[_Wanted], locked: Sequence[LockedCase]) -> dict[_Wanted, LockedCase]:
    """Give each case an entry with its recipe: that of its own task, or of a task that has since been renamed."""
    tasks = {each.task.id for each in wanted}
    recipes = [recipe(entry.generate) for entry in locked]
    pairs = [
        (each, index)
        for each in wanted
        for index, entry in enumerate(locked)
        if recipes[index] == each.recipe and (entry.task == each.task.id or entry.task not in tasks)
    ]

    def differences(pair: tuple[_Wanted, int]) -> list[bool]:
        blank, entry = pair[0].blank, locked[pair[1]]
        return [blank.task != entry.task, *(a != b for a, b in zip(blank.labels, entry.labels, strict=True))]

    matched: dict[_Wanted, int] = {}
    for each, index in sorted(pairs, key=differences):
        if each not in matched and index not in matched.values():
            matched[each] = index
    return {each: replace(locked[index], task=each.task.id) for each, index in matched.items()}


def _written_names(wanted: _Wanted, parameters: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name, _ in wanted.blank.generate.strategies) or parameters


def _names(wanted: _Wanted, parameters: tuple[str, ...]) -> tuple[str, ...]:
    """The generated names, in the order in which the key holds them."""
    names = _written_names(wanted, parameters)
    signature = f"{wanted.task.function}({', '.join(parameters)})"
    if not names:
        message = "one strategy for all the arguments needs a `function` with named parameters. Name each value under "
        message += "`generate`, and use those names in a `call` template."
    elif wanted.case.source:
        return names
    elif unknown := [name for name in names if name not in parameters]:
        message = f"`{unknown[0]}` is not a parameter of {signature}. Use the parameters' names under `generate`, or "
        message += "add a `call` template that uses yours."
    elif skipped := [name for name in parameters[: len(names)] if name not in names]:
        message = f"`{skipped[0]}` of {signature} has no strategy. Give it one, or add a `call` template that leaves "
        message += "it out."
    else:
        return parameters[: len(names)]
    raise InputError([Problem(wanted.case.place, message)])


def _drawn(wanted: _Wanted, parameters: tuple[str, ...], twins: int, sandbox: Sandbox) -> LockedCase:
    from grader.inputs.new_inputs import draw_inputs  # Most runs find the lock current.

    # A hidden case must not get the same inputs as a public one with the same strategies.
    seed = zlib.crc32(f"{wanted.recipe} {wanted.case.hidden} {twins}".encode())
    # Hypothesis has a compiled part, and a lock must be the same whichever sandbox marks.
    with sandbox.natively() as native:
        inputs, spare = draw_inputs(wanted.task, wanted.case, _written_names(wanted, parameters), seed, native)
    return replace(wanted.blank, inputs=tuple(inputs), spare=tuple(spare))


def _inputs(wanted: _Wanted, entry: LockedCase, names: tuple[str, ...]) -> Inputs:
    written = _written_names(wanted, names)
    length = len(arguments_of(entry.inputs[0]))
    if length > len(names):
        message = f"the locked inputs have {length} arguments, which is more than {wanted.task.function} now takes. "
        raise InputError([Problem(wanted.case.place, message + "Change the strategy to match.")])
    if written == names:
        return Inputs(names[:length], entry.inputs, entry.spare)

    def reordered(literal: str) -> str:
        values = dict(zip(written, arguments_of(literal), strict=True))
        return write_literal(tuple(values[name] for name in names))

    return Inputs(names, tuple(map(reordered, entry.inputs)), tuple(map(reordered, entry.spare)))


def _save(spec: Spec, locked: Sequence[LockedCase], entries: Sequence[LockedCase]) -> None:
    if set(entries) == set(locked):
        return
    path = lock_path(spec)
    try:
        write_lock(path, entries)
    except OSError as error:
        # Where the lock has all the inputs, and only needs tidying, a read-only course is no obstacle.
        if not {entry.inputs for entry in entries} <= {entry.inputs for entry in locked}:
            message = f"the generated inputs can't be saved: {error.strerror}. Marks come only from saved inputs, so "
            message += "run `grader verify` once where this folder is writable, and keep the file beside the spec."
            raise InputError.at(path, message) from None
