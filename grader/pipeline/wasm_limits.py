"""Keeps what is peculiar to the WebAssembly sandbox from costing a student marks unseen."""

import ast
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from grader.formats.outline import outline
from grader.model.files import Source
from grader.model.key import TaskKey
from grader.model.observation import Lack
from grader.model.results import AdjustmentKind, CaseResult, Note, TaskResult, Verdict

_KIND = "sandbox"
_PASSED_OR_NOT_RUN = (Verdict.PASSED, Verdict.NOT_RUN)
_WRONG = (Verdict.WRONG_VALUE, Verdict.WRONG_OUTPUT, Verdict.WRONG_MUTATION)
_NO_MISTAKE = "That is not a mistake of yours"
_FOR_STAFF = (
    "Give the mark as an override, or regrade on Linux without --sandbox wasm. Or read the code, and if you trust it "
    "copy this submission alone into a new folder, and grade that with `--unconfined --out OTHER_FOLDER`."
)


def held_for_lacks(result: TaskResult, lacks: Mapping[str, Lack], *, hidden: bool, marking: bool) -> TaskResult:
    """The result with no mark, if a public case (or a `hidden` one) failed for which `lacks` has something.

    `lacks` is by case id. `marking` says that the staff will see the result, as they don't in a self-check.
    """
    held = {
        case.id: lacks[case.id]
        for case in result.cases
        if case.id in lacks and case.hidden is hidden and case.verdict not in _PASSED_OR_NOT_RUN
    }
    if not held:
        return result
    result = replace(result, cases=tuple(_not_run(it, held[it.id]) if it.id in held else it for it in result.cases))
    if any(note.kind == _KIND for note in result.notes):
        return result
    lack = next(iter(held.values()))
    then = "So this task's mark is the staff's to give." if marking else "Check it again without --sandbox wasm."
    need = "something that" if hidden else f"{lack}, which"
    said = f"Your code needs {need} the grader can't provide here. {_NO_MISTAKE}."
    reason = f"Task `{result.id}` has no mark: the code needs {lack}, which the WebAssembly sandbox can't provide."
    rules = (replace(each, amount=Fraction(0)) for each in result.adjustments if each.kind == AdjustmentKind.RULE)
    return replace(
        result,
        mark=None,
        adjustments=tuple(rules),
        notes=(*result.notes, Note(_KIND, f"{said} {then}")),
        review=(f"{reason} {_FOR_STAFF}", *result.review),
    )


def _not_run(case: CaseResult, lack: Lack) -> CaseResult:
    message = f"This case could not run, as the grader can't provide {lack} here. {_NO_MISTAKE}."
    return CaseResult(case.id, case.hidden, case.weight, Verdict.NOT_RUN, message, case.test, case.input)


def with_doubt_of_order(result: TaskResult, key: TaskKey, sources: tuple[Source, ...], *, marking: bool) -> TaskResult:
    """Say so where a wrong answer may be right natively: no reference has given the answers in this sandbox."""
    wrong = {case.id for case in result.cases if case.verdict in _WRONG}
    if not wrong or result.mark is None or any(reading.reference for reading in key.readings):
        return result
    cases = [each.case for each in key.cases if each.case.id in wrong]
    texts = (key.task.setup, *(case.source.strip() for case in cases), *(source.text for source in sources))
    if not any(_may_differ(node) for text in texts for statement in outline(text) for node in statement.nodes):
        return result
    cause = "a set's order, `hash()` and the last digit from `math` can differ from those in ordinary Python"
    if not marking:
        message = f"In the WebAssembly sandbox, {cause}. If that is all that differs, check without --sandbox wasm."
        return replace(result, notes=(*result.notes, Note("set_order", message)))
    reason = (
        f"Task `{result.id}` failed against answers that the spec states, and in the WebAssembly sandbox {cause}. "
        "Check that this is not all that differs. With a `reference`, the grader checks that for you."
    )
    return replace(result, review=(*result.review, reason))


def _may_differ(node: ast.AST) -> bool:
    match node:
        case ast.Set() | ast.SetComp() | ast.Name("set" | "frozenset" | "hash" | "math" | "cmath"):
            return True
        case ast.ImportFrom("math" | "cmath"):
            return True
    return False
