"""What a marker can do to a student's task. Each action gives the decision to save."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from grader.desk import rubric
from grader.desk.desk import Desk, Refused, short_hash
from grader.desk.posted import Posted
from grader.desk.sheet import Given, Sheet
from grader.model.files import Location
from grader.model.marking import Decision, Tick
from grader.model.results import Comment
from grader.model.spec import Task
from grader.spec.overrides import parse_mark


def _toggle(sheet: Sheet, posted: Posted) -> Decision:
    """Give or take back an item, or with a line its pin. To take back the last one leaves the task unmarked."""
    given, tick = _settled(sheet), Tick(posted.get("item", ""), _location(sheet, posted))
    before, shown = given.items or (), [row.item.id for row in rubric.rows(sheet.desk, sheet.task)]
    others = tuple(each for each in before if each.item != tick.item)
    pins = [each for each in before if each.item == tick.item and each.location]
    if tick.location:
        pins = [each for each in pins if each != tick] if tick in pins else [*pins, tick]
        after = (*others, *(pins or [Tick(tick.item)]))
    else:
        after = others if others != before else (*before, tick)
    if after != others:
        _check_items(sheet.desk, sheet.task, [tick.item])
    return sheet.marked(replace(given, items=after if any(each.item in shown for each in after) else None))


def _no_item(sheet: Sheet, _: Posted) -> Decision:
    _check_items(sheet.desk, sheet.task, [])
    return sheet.marked(replace(_settled(sheet), items=()))


def _direct_mark(sheet: Sheet, posted: Posted) -> Decision:
    return sheet.marked(Given(sheet.given.items, *_typed_mark(sheet.desk, sheet.task, posted)))


def _drop_direct_mark(sheet: Sheet, _: Posted) -> Decision:
    return sheet.marked(Given(_settled(sheet).items))


def _unmark(sheet: Sheet, _: Posted) -> Decision:
    _settled(sheet)
    decision = sheet.marked(Given())
    return replace(decision, submission=sheet.own.submission) if decision.comments else decision


def _take(sheet: Sheet, posted: Posted) -> Decision:
    for claim in sheet.claims:
        if claim.stamp == posted.get("stamp", ""):
            return sheet.marked(sheet.given_in(claim))
    raise Refused("Not saved: that mark is no longer there.", 409)


def _confirm(sheet: Sheet, _: Posted) -> Decision:
    if any(sheet.is_old(claim.author) for claim in sheet.claims):
        return sheet.marked(_settled(sheet))
    return replace(sheet.own, comments=sheet.own_comments, submission=sheet.digest)


def _comment(sheet: Sheet, posted: Posted) -> Decision:
    """Add one, or put it in the place of one of the marker's own."""
    if not (text := posted.text("text")):
        raise Refused("Not saved: the comment is empty.")
    new, old = Comment(text, _location(sheet, posted)), posted.get("replaces", "")
    comments = [new if short_hash(each) == old else each for each in sheet.own_comments]
    return sheet.commented([*comments, new])


def _remove_comment(sheet: Sheet, posted: Posted) -> Decision:
    return sheet.commented(each for each in sheet.own_comments if short_hash(each) != posted.get("key", ""))


ACTIONS: Mapping[str, Callable[[Sheet, Posted], Decision]] = {
    "toggle": _toggle,
    "no-item": _no_item,
    "mark": _direct_mark,
    "drop-mark": _drop_direct_mark,
    "unmark": _unmark,
    "take": _take,
    "confirm": _confirm,
    "comment": _comment,
    "remove-comment": _remove_comment,
}


def for_group(desk: Desk, task: Task, sheets: Sequence[Sheet], posted: Posted) -> list[Decision]:
    """One comment, one marking or both, for each member. A member keeps the pins of an item that they had."""
    text, how = posted.text("text"), posted.get("how", "")
    if not sheets:
        raise Refused("Not saved: every member is left out. Tick at least one.")
    if not text and how not in ("items", "mark"):
        raise Refused("Not saved: write a comment, or choose a mark.")
    ids = [str(id) for id in posted.get("items", list[object]())]
    if how == "items":
        _check_items(desk, task, ids)
    decisions = []
    for sheet in sheets:
        comments = tuple(dict.fromkeys((*sheet.own_comments, *([Comment(text)] if text else []))))
        if how == "items":
            had = sheet.given.items or ()
            given = Given(tuple(it for id in ids for it in [it for it in had if it.item == id] or [Tick(id)]))
        elif how == "mark":
            given = Given(sheet.given.items, *_typed_mark(desk, task, posted))
        else:
            decisions.append(sheet.commented(comments))
            continue
        decisions.append(replace(sheet.marked(given), comments=comments))
    return decisions


def _settled(sheet: Sheet) -> Given:
    if sheet.disputed:
        raise Refused("Not saved: there are different marks for this task. Take one of them first.", 409)
    return sheet.given


def _check_items(desk: Desk, task: Task, ids: Sequence[str]) -> None:
    if not task.manual:
        raise Refused("Not saved: only a task that a person marks has a rubric.")
    if set(ids) - {row.item.id for row in rubric.rows(desk, task)}:
        raise Refused("Not saved: that item is no longer in the rubric.", 409)


def _typed_mark(desk: Desk, task: Task, posted: Posted) -> tuple[Fraction, str]:
    try:
        mark, reason = parse_mark(posted.text("mark"), task.id, desk.spec), posted.text("reason").strip()
    except ValueError as error:
        raise Refused(f"Not saved: {error}") from None
    if not reason and not task.manual:
        raise Refused("Not saved: give a reason for overruling the automatic mark. The student sees it.")
    return mark, reason


def _location(sheet: Sheet, posted: Posted) -> Location | None:
    """A page gives a source by its position, since its name may be the student's."""
    position, line = posted.get("source", 0), posted.get("line", 0)
    if not line:
        return None
    sources = sheet.desk.result(sheet.student).sources
    if not (0 <= position < len(sources) and 0 < line <= sources[position].text.count("\n") + 1):
        raise Refused("Not saved: that line is no longer there. Choose another.", 409)
    return Location(sources[position].name, line)
