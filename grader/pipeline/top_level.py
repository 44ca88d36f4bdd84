"""What a student is told of the top-level statements that were skipped while their file loaded."""

import ast
from collections.abc import Sequence
from dataclasses import replace

from grader.formats.outline import Definition, outline
from grader.formats.syntax_trees import parse
from grader.judge.endings import place_name
from grader.model.files import Source
from grader.model.observation import Abandoned, Ending, Outcome, SkipReason
from grader.model.results import CaseResult, Note, NoteKind, Verdict

_REASONS = {
    SkipReason.PROMPTED: "asks for input",
    SkipReason.EXITED: "ends the program",
    SkipReason.OVERRAN: "does not finish",
    SkipReason.RAISED: "stops with an error",
}
_VERDICTS = {SkipReason.RAISED: Verdict.RAISED, SkipReason.EXITED: Verdict.EXITED, SkipReason.OVERRAN: Verdict.TIMEOUT}


def loading_note(loaded: Outcome, sources: Sequence[Source]) -> Note | None:
    """A note on the first top-level statement that was skipped, if any was."""
    if not loaded.abandoned:
        return None
    first = loaded.abandoned[0]
    advice = "Put code that tries out your functions under `if __name__ == '__main__':`."
    if first.lacks_module:
        advice = "Hand in that module too, or take the import out."
    elif first.kind == "SyntaxError":
        advice = "Correct that first."
    elif first.reason is SkipReason.RAISED and (name := _defined_by(first, sources)):
        what = f"{_what_it_does(first, sources)}, so `{name}` is never made"
        message = f"When Python loads your file, {what}. {_class_advice(first, sources) or 'Correct that first.'}"
        return Note(NoteKind.TOP_LEVEL, message, first.error_location)
    elif any(source.cells for source in sources if source.name == first.location.file):
        advice = "Correct it, or take it out."
    elif first.reason is SkipReason.RAISED:
        advice = f"Correct it if your functions need it. {advice}"
    message = f"When Python loads your file, {_what_it_does(first, sources)}, so the grader skipped it. {advice}"
    return Note(NoteKind.TOP_LEVEL, message, first.error_location)


def with_cause(
    result: CaseResult, code: str, outcome: Outcome, loaded: Outcome, sources: Sequence[Source]
) -> CaseResult:
    """Make a case that failed for want of what a skipped statement makes fail as that statement did."""
    undefined = _undefined_name(outcome)
    wanted = {undefined} if undefined else _variables_read(code, sources[0])
    found = _maker_of(wanted, loaded.abandoned, sources[0])
    if found is None:
        return result
    name, statement = found
    cause = f"This case needs `{name}`, but on the way to making it, {_what_it_does(statement, sources)}."
    cause = f"{cause} {_class_advice(statement, sources)}".rstrip()
    if outcome.ending not in (Ending.RETURNED, Ending.MISSING):
        return result if result.diagnoses else replace(result, message=f"{result.message}\n{cause}")
    verdict = (
        Verdict.OUT_OF_MEMORY if statement.kind == "memory_mb" else _VERDICTS.get(statement.reason, result.verdict)
    )
    limit = statement.kind if statement.reason is SkipReason.OVERRAN else ""
    result = replace(result, former_kinds=())
    return replace(
        result,
        verdict=verdict,
        message=cause,
        findings=(),
        diagnoses=(),
        location=statement.error_location,
        limit=limit,
    )


def _what_it_does(statement: Abandoned, sources: Sequence[Source]) -> str:
    what = "uses up its memory" if statement.kind == "memory_mb" else _REASONS[statement.reason]
    return f"{place_name(statement.error_location, sources)} {what}" + (
        f" ({statement.detail})" if statement.detail else ""
    )


def _source_of(statement: Abandoned, sources: Sequence[Source]) -> Source | None:
    return next((each for each in sources if each.name == statement.location.file), None)


def _defined_by(statement: Abandoned, sources: Sequence[Source]) -> str:
    """The name of the class or function, if the statement is a definition and so no trial of one."""
    source = _source_of(statement, sources)
    definitions = (each.tree for each in (outline(source.text) if source else ()) if isinstance(each.tree, Definition))
    return next((each.name for each in definitions if each.lineno == statement.location.line), "")


def _class_advice(statement: Abandoned, sources: Sequence[Source]) -> str:
    if not (statement.class_line and (source := _source_of(statement, sources))):
        return ""
    from grader.judge.diagnose.code import read_file  # Slow to import, and not needed for right work.
    from grader.judge.diagnose.properties import setter_advice

    return setter_advice(read_file(source, source is sources[0]), statement.class_line)


def _undefined_name(outcome: Outcome) -> str:
    if outcome.ending is Ending.MISSING:
        return outcome.detail
    return outcome.error.name if outcome.error and outcome.error.types[0] == "NameError" else ""


def _variables_read(test: str, main: Source) -> set[str]:
    """The module's variables that the case itself looks at."""
    case, module = parse(test.strip()), parse(main.text)
    if not (case and module):
        return set()
    names = [node for node in ast.walk(case) if isinstance(node, ast.Name)]
    defined = {node.name for node in module.body if isinstance(node, Definition)}
    return {node.id for node in names} - {node.id for node in names if isinstance(node.ctx, ast.Store)} - defined


def _maker_of(names: set[str], abandoned: Sequence[Abandoned], main: Source) -> tuple[str, Abandoned] | None:
    """The skipped statement that would have made one of the names, or an earlier one for want of which it failed."""
    statements = {each.tree.lineno: each for each in outline(main.text) if each.tree}
    found = None
    for each in reversed([each for each in abandoned if each.location.file == main.name]):
        statement = statements.get(each.location.line)
        if statement and (made := sorted(names & statement.makes)):
            found = (found[0] if found else made[0], each)
            if each.kind == "NameError":
                names = names | {inner.id for inner in statement.nodes if isinstance(inner, ast.Name)}
    return found
