"""What people have decided that has no effect. It stays in their files, and the staff are told."""

from collections.abc import Iterable, Iterator, Sequence

from grader.formats.text import did_you_mean, plural
from grader.marks.merging import OVERRIDES, SUBJECTS, Marking, in_dispute, rubric_claims, value_of
from grader.model.marking import Decision, ItemEdit, MarkerFile
from grader.model.overrides import Override
from grader.model.spec import Spec

_KEYS = {"due": "extension"}


def misfits(spec: Spec, files: Sequence[MarkerFile]) -> Iterator[str]:
    """A warning for each way in which a marker's file doesn't fit the spec, which may have changed since."""
    for file in files:
        yield from file.warnings
        by_cause: dict[str, list[Decision | ItemEdit]] = {}
        entries: list[Decision | ItemEdit] = [*file.rubric, *file.decisions]
        for entry in entries:
            if cause := _cause(spec, entry):
                by_cause.setdefault(cause, []).append(entry)
        for cause, (first, *others) in by_cause.items():
            more = f" The same goes for {plural(len(others), 'more line')} of this file." if others else ""
            yield f"{first.place}: {cause}{more}"
    for task in (each for each in spec.tasks if each.manual and files):
        for id, claims in rubric_claims(task, files).items():
            if in_dispute(claims):
                authors = " and ".join(claim.author for claim in claims)
                yield f"{authors} differ on the rubric item `{id}` of task `{task.id}`. Settle it with `grader mark`."


def _cause(spec: Spec, entry: Decision | ItemEdit) -> str:
    task = next((each for each in spec.tasks if each.id == entry.task), None)
    if entry.task and task is None:
        return (
            f"the spec has no task `{entry.task}`, so this is not used."
            f"{did_you_mean(entry.task[:100], [each.id for each in spec.tasks])} "
            "If the task was renamed, change its id in this file too."
        )
    if task and not task.manual and (isinstance(entry, ItemEdit) or entry.items is not None):
        return f"task `{task.id}` is not manual, so its rubric items are not used."
    if isinstance(entry, Decision) and entry.due:
        if spec.deadline is None:
            return "the spec has no deadline, so this extension is not used."
        if entry.due < spec.deadline.due:
            return "this extension ends before the spec's deadline, which counts instead."
    return ""


def overruled_overrides(marking: Marking, overrides: Iterable[Override]) -> Iterator[str]:
    """A line for each hand-written entry that no longer counts. Its file is never rewritten, so it still seems to."""
    for override in (each for each in overrides if each.student in marking.decisions):
        for subject in (each for each in SUBJECTS if value_of(each, override) is not None):
            claims = marking.claims(override.student, override.task if subject == "mark" else "", subject)
            if not any(claim.author == OVERRIDES for claim in claims):
                key = _KEYS.get(subject, subject)
                yield f"{override.place}: the `{key}` for {override.student} was changed in `grader mark`."
