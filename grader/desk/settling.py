"""The decisions that are made on the page of a student's whole submission."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from grader.desk.desk import Desk, Refused, Student
from grader.desk.handed_in import Candidate, candidates
from grader.desk.sheet import unpinned
from grader.marks.merging import SUBJECTS, value_of
from grader.model.marking import FILES_DIGITS, Decision
from grader.model.results import Comment
from grader.spec.marker_files import storable
from grader.spec.overrides import parse_extension, parse_mark, parse_moment

Form = Mapping[str, str]
_LONGEST = 20_000


def decide(desk: Desk, student: Student, task: str, form: Form) -> Decision:
    """The marker's decision, as the form's `action` changes it."""
    action = _ACTIONS.get(form.get("action", ""))
    if action is None or (task and form["action"] in ("use", "due", "submitted")):
        raise _unknown()
    try:
        decision = action(desk, student, task, form)
    except ValueError as error:
        raise Refused(f"Not saved: {error}") from None
    own, now = desk.own(student, task), desk.work(student)[1]
    if now.startswith(own.submission) or decision.submission == own.submission:
        return decision
    kept_items = form["action"] != "agree" and decision.items
    items = unpinned(kept_items) if kept_items else decision.items
    return replace(decision, items=items, comments=unpinned(decision.comments))


def rivals(desk: Desk, student: Student) -> list[Candidate]:
    return candidates(student.entry, desk.spec, desk.files_to_use(student))


def _unknown() -> Refused:
    return Refused("Not saved: this page asked for something that is not there. Reload it.")


def _text(form: Form, name: str) -> str:
    text = form.get(name, "").replace("\r\n", "\n").strip("\n").rstrip()
    if len(text) > _LONGEST:
        raise ValueError(f"the {name} is longer than {_LONGEST:,} characters.")
    return storable(text)


def _position(form: Form, count: int) -> int:
    if form.get("value", "") not in map(str, range(count)):
        raise _unknown()
    return int(form["value"])


def _subject(form: Form) -> str:
    if form.get("subject") not in SUBJECTS:
        raise _unknown()
    return form["subject"]


def _mark(desk: Desk, student: Student, task: str, form: Form) -> Decision:
    mark, reason = parse_mark(form.get("value", ""), task, desk.spec), _text(form, "reason").strip()
    if not reason and not (task and desk.tasks[task].manual):
        raise ValueError("give a reason. The student sees it beside the mark.")
    return desk.overruling(student, task, "mark", mark=mark, reason=reason, submission=desk.work(student)[1])


def _due(desk: Desk, student: Student, task: str, form: Form) -> Decision:
    return desk.overruling(student, task, "due", due=parse_extension(form.get("value", ""), desk.spec))


def _submitted(desk: Desk, student: Student, task: str, form: Form) -> Decision:
    return desk.overruling(student, task, "submitted", submitted=parse_moment(form.get("value", ""), desk.spec))


def _use(desk: Desk, student: Student, task: str, form: Form) -> Decision:
    """Choose one file, and keep the earlier choices that it does not displace."""
    found = rivals(desk, student)
    picked = found[_position(form, len(found))]
    tried = (*(each.use for each in found if each.is_chosen and each is not picked), picked.use)
    standing = {each.use for each in candidates(student.entry, desk.spec, tried) if each.is_chosen} | {picked.use}
    return _choosing(desk, student, tuple(each for each in tried if each in standing))


def _choosing(desk: Desk, student: Student, use: tuple[str, ...]) -> Decision:
    own = desk.own(student, "")
    seen = own.submission if _judges(own) else desk.work(student)[1][:FILES_DIGITS]
    return desk.overruling(student, "", "use", use=use, submission=seen)


def _comment(desk: Desk, student: Student, task: str, form: Form) -> Decision:
    if not (text := _text(form, "comment")):
        raise ValueError("the comment is empty.")
    own = desk.own(student, task)
    now = desk.work(student)[1]
    # A new comment must not vouch for what was decided for other work.
    seen = own.submission if (own.use or _judges(own)) and not now.startswith(own.submission) else now
    return replace(own, comments=(*own.comments, Comment(text)), submission=seen)


def _judges(decision: Decision) -> bool:
    return bool(decision.comments or value_of("mark", decision))


def _remove_comment(desk: Desk, student: Student, task: str, form: Form) -> Decision:
    own = desk.own(student, task)
    at = _position(form, len(own.comments))
    return replace(own, comments=own.comments[:at] + own.comments[at + 1 :])


def _confirm(desk: Desk, student: Student, task: str, _: Form) -> Decision:
    return replace(desk.own(student, task), submission=desk.work(student)[1])


def _agree(desk: Desk, student: Student, task: str, form: Form) -> Decision:
    """Make one of the claims the marker's own, and set the others aside."""
    subject = _subject(form)
    claims = desk.marking.claims(student.id, task, subject)
    claim = claims[_position(form, len(claims))]
    if subject == "use":
        return _choosing(desk, student, claim.value)
    if subject != "mark":
        return desk.overruling(student, task, subject, **{subject: claim.value})
    theirs = desk.marking.by_marker(student.id, task).get(claim.author)
    written = (it.reason for it in desk.written.get(student.id, ()) if it.task == task and it.mark is not None)
    items, reason = (theirs.items, theirs.reason) if theirs else (None, next(written, ""))
    seen = desk.work(student)[1]
    if theirs and items and not seen.startswith(theirs.submission):
        items = unpinned(items)
    return desk.overruling(student, task, subject, items=items, mark=claim.value.mark, reason=reason, submission=seen)


def _take_back(desk: Desk, student: Student, task: str, form: Form) -> Decision:
    """Withdraw the marker's word on a subject. What it had set aside stands again."""
    subject, own = _subject(form), desk.own(student, task)
    nothing: dict[str, Any] = {subject: () if subject == "use" else None}
    if subject == "mark":
        nothing |= {"reason": ""} if own.mark is not None else {"items": None}
    own = replace(own, **nothing)
    if value_of(subject, own) is not None:
        return own
    return replace(own, overrules=tuple(stamp for stamp in own.overrules if not stamp.startswith(f"{subject}-")))


_ACTIONS: dict[str, Callable[[Desk, Student, str, Form], Decision]] = {
    "mark": _mark,
    "due": _due,
    "submitted": _submitted,
    "use": _use,
    "comment": _comment,
    "remove comment": _remove_comment,
    "confirm": _confirm,
    "agree": _agree,
    "take back": _take_back,
}
