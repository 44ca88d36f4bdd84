"""What the staff should know of a batch that is about no one submission."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from grader.batch.assignment import Assignment, Batch
from grader.batch.tally import Tally
from grader.model.tables import heading_key
from grader.model.text import plural
from grader.report.class_page import Notice
from grader.spec.scalars import quoted

_MOST_SUGGESTIONS = 20


def notices_of(batch: Batch, tally: Tally, gone: Collection[str], on_gradebook: Sequence[str]) -> tuple[Notice, ...]:
    assignment = batch.assignment
    deadline = assignment.key.spec.deadline
    notices: tuple[tuple[str, Sequence[str]], ...] = (
        ("Warnings", (*batch.warnings, *on_gradebook)),
        ("Handed in, but not on the roster", [f"{entry.id} {entry.name}".strip() for entry in batch.unlisted]),
        ("Overrides that reached nobody", tuple(_unused_overrides(assignment, tally))),
        ("Graded last time, and no longer among the submissions", sorted(gone)),
        (
            "Nothing says when these were handed in, so they count as on time",
            sorted(tally.untimed) if deadline and deadline.penalty_percent else (),
        ),
        ("Marked by an earlier spec", tuple(_behind(assignment, tally))),
    )
    return tuple(Notice(heading, tuple(lines)) for heading, lines in notices if lines)


def unknown_student(student: str, known: Iterable[str]) -> str:
    """An id that is one character off is somebody else's, so only the same id, retyped, is suggested."""
    meant = next((each for each in known if _bare(each) == _bare(student)), None)
    remedy = f"Did you mean {quoted(meant)}?" if meant else "The ids are in grades.csv."
    return f"no submission has the id {quoted(student)}. {remedy}"


def _bare(id: str) -> str:
    return heading_key(id).removeprefix("participant").lstrip("0")


def _unused_overrides(assignment: Assignment, tally: Tally) -> Iterator[str]:
    unknown = [student for student in assignment.overrides if student not in tally.summaries]
    for number, student in enumerate(unknown):
        known = sorted(tally.summaries) if number < _MOST_SUGGESTIONS else ()
        yield f"{assignment.overrides[student][0].place}: {unknown_student(student, known)}"
    for comment in assignment.group_comments:
        if comment.group not in tally.groups:
            yield f"{comment.place}: nobody is in group {comment.group}. Its id changes when its task's cases do."


def _behind(assignment: Assignment, tally: Tally) -> Iterator[str]:
    if count := len(tally.summaries) - tally.bases[assignment.basis["spec"], assignment.basis["reference"]]:
        yield (
            f"--student kept the results of {plural(count, 'student')} from before the spec or reference changed. "
            "Grade without it to mark everyone alike."
        )
