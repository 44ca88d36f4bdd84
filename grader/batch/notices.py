"""What the staff should know of a batch that is about no one submission."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from grader.batch.assignment import Assignment, Batch
from grader.batch.class_results import ClassResults
from grader.formats.tables import heading_key
from grader.formats.text import names_of, plural
from grader.intake.dates import zone_of
from grader.model.overrides import LmsDeadline
from grader.report.class_page import Notice
from grader.spec.scalars import quoted

_MOST_SUGGESTIONS = 20
_GROUP_FEEDBACK = (
    "This is a download of groups' work. Some versions of Moodle take a group's number in a feedback zip for a "
    "student's, and give the page to the wrong person. Check the list that Moodle shows before you confirm the upload."
)


def notices_of(
    batch: Batch, results: ClassResults, gone: Collection[str], on_gradebook: Sequence[str]
) -> tuple[Notice, ...]:
    assignment, roster = batch.assignment, batch.roster
    guessed = [f"{id}: {line}" for id, each in sorted(results.summaries.items()) for line in each.guessed_encodings]
    notices: tuple[tuple[str, Iterable[str]], ...] = (
        ("Warnings", (*batch.warnings, *on_gradebook, *([_GROUP_FEEDBACK] if _is_of_groups(batch) else []))),
        ("Only a draft in Moodle, and graded as if submitted", [f"{it.id} {it.name}".strip() for it in roster.drafts]),
        ("Students' files that are not saved as UTF-8", guessed),
        ("Handed in, but not on the roster", [f"{entry.id} {entry.name}".strip() for entry in roster.unlisted]),
        ("Overrides that reached nobody", _unused_overrides(assignment, results)),
        ("Group comments that no longer reach some students", _lost_comments(assignment, results)),
        ("Graded last time, and no longer among the submissions", sorted(gone)),
        ("Untimed hand-ins count as on time", _untimed(batch, results)),
        ("Marked by an earlier spec", _behind(assignment, results)),
    )
    deadlines = Notice("Own deadlines in Moodle", tuple(_lms_deadlines(assignment)), urgent=False)
    former = Notice("Comments for groups of an earlier release", tuple(_former_groups(batch, results)), urgent=False)
    overruled = Notice("Overrides that a marker has overruled", tuple(assignment.overruled), urgent=False)
    every = (*(Notice(heading, tuple(lines)) for heading, lines in notices), deadlines, former, overruled)
    return tuple(notice for notice in every if notice.lines)


def _is_of_groups(batch: Batch) -> bool:
    """Whether groups handed in. Without the worksheet, the only sign is the default group, which has no number."""
    return batch.roster.by_group or any(entry.feedback_prefix and not entry.id.isdigit() for entry in batch.entries)


def _lms_deadlines(assignment: Assignment) -> Iterator[str]:
    zone = zone_of(assignment.key.spec)
    for student, overrides in sorted(assignment.overrides.items()):
        for each in overrides:
            if isinstance(each, LmsDeadline):
                said = f"{each.due.astimezone(zone):%Y-%m-%d %H:%M %Z}." if each.due and not each.doubt else each.doubt
                overruled = any(other.due for other in overrides if other is not each)
                yield f"{student}: {said}" + " The `extension` in the overrides counts instead." * overruled


def _untimed(batch: Batch, results: ClassResults) -> list[str]:
    """A line that names the students who have no time, and whose mark one could lower."""
    deadline = batch.assignment.key.spec.deadline
    if not deadline or not deadline.penalty_percent or batch.lms.flags_late:
        return []
    overrides = batch.assignment.overrides
    settled = {each for each in overrides if any(it.mark is not None and not it.task for it in overrides[each])}
    students = sorted(each for each in results.untimed if results.summaries[each].mark and each not in settled)
    if not students:
        return []
    remedy = "For any that were late, give `submitted` in the overrides."
    if batch.lms.where_times_are and batch.roster.gradebook is None:
        remedy = batch.lms.where_times_are
    return [f"{remedy} {plural(len(students), 'student')}: {', '.join(students)}."]


def unknown_student(student: str, names: Mapping[str, str]) -> str:
    """Say that nobody has this id, and who in `names` may be meant. An id that is one character off is never meant."""
    typed = _bare(student)
    meant = [id for id in names if _bare(id) == typed]
    meant = meant or [id for id, name in names.items() if name and _words(name) == _words(student)]
    remedy = f"Did you mean {' or '.join(map(quoted, sorted(meant)[:5]))}?" if meant else "The ids are in grades.csv."
    return f"no submission has the id {quoted(student)}. {remedy}"


def _bare(id: str) -> str:
    return heading_key(id).removeprefix("participant").lstrip("0")


def _words(name: str) -> list[str]:
    """A name's words in sorted order, since an LMS may put the family name first."""
    return sorted(name.casefold().replace(",", " ").split())


def _unused_overrides(assignment: Assignment, results: ClassResults) -> Iterator[str]:
    unknown = [student for student in assignment.overrides if student not in results.summaries]
    names = {each.id: each.name for each in results.summaries.values()}
    for number, student in enumerate(unknown):
        known = names if number < _MOST_SUGGESTIONS else {}
        places = {each.place.file: each.place for each in reversed(assignment.overrides[student])}
        yield from (f"{place}: {unknown_student(student, known)}" for place in reversed(places.values()))
    for comment in assignment.group_comments:
        if comment.group not in results.groups:
            yield (
                f"{comment.place}: nobody is in group {comment.group}. Its id can change with its task's cases, "
                "the grader's diagnoses or the version of Python. The class page has the present ids."
            )


def _lost_comments(assignment: Assignment, results: ClassResults) -> Iterator[str]:
    for comment in assignment.group_comments:
        if students := results.left_groups.get(comment.group):
            who = names_of(sorted(students))
            yield f"{comment.place}: last time, group {comment.group} also held {who}, whose work has not changed."


def _former_groups(batch: Batch, results: ClassResults) -> Iterator[str]:
    """A line for each comment that reaches students by an id that the class page no longer shows."""
    comments = [each for each in batch.assignment.group_comments if results.groups[each.group]]
    summaries = results.summaries.values() if comments else ()
    present = {task.fault.group for summary in summaries for task in summary.tasks if task.fault}
    for comment in comments:
        if comment.group not in present:
            reached = plural(results.groups[comment.group], "student")
            yield f"{comment.place}: groups now go by cause, but this still reaches the {reached} of {comment.group}."


def _behind(assignment: Assignment, results: ClassResults) -> Iterator[str]:
    if count := len(results.summaries) - results.bases[assignment.basis["spec"], assignment.basis["reference"]]:
        yield (
            f"--student kept the results of {plural(count, 'student')} from before the spec or reference changed. "
            "Grade without it to mark everyone alike."
        )
