"""A task's rubric at the desk: its items as they stand, and changes to them."""

import re
import secrets
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

from grader.desk.desk import Desk, Refused, short_hash
from grader.desk.posted import Posted
from grader.formats.rounding import show_mark
from grader.formats.text import plural
from grader.marks.merging import ItemClaims, in_dispute, in_words
from grader.model.marking import ItemEdit
from grader.model.spec import RubricItem, Task
from grader.spec.overrides import parse_mark


@dataclass(frozen=True)
class Row:
    item: RubricItem
    """If there are several versions, the first."""
    claims: ItemClaims

    @property
    def disputed(self) -> bool:
        return in_dispute(self.claims)

    @property
    def version(self) -> str:
        return short_hash(self.claims)


def rows(desk: Desk, task: Task) -> list[Row]:
    """The items that have not been removed."""
    rubric = desk.marking.rubrics.get(task.id, {}).values()
    return [Row(item, each) for each in rubric if (item := next((it.value for it in each if it.value), None))]


def signed(marks: Fraction) -> str:
    return f"{'+' if marks > 0 else '-' if marks else ''}{show_mark(abs(marks))}"


def holders(desk: Desk, task: Task) -> Counter[str]:
    """How many students of the whole class have each item."""
    counts: Counter[str] = Counter()
    for student in desk.everyone.values():
        claims = desk.marking.claims(student.id, task.id, "mark")
        counts.update({id for claim in claims for id in claim.value.items or ()})
    return counts


def change_item(desk: Desk, task: Task, posted: Posted) -> str:
    """Add, edit or remove an item, or take one of its versions. Returns what to tell the marker."""
    if not task.manual:
        raise Refused("Not saved: only a task that a person marks has a rubric.")
    if not (id := posted.get("id", "")):
        marks, text = _typed(desk, task, posted, None)
        desk.save(edits=[ItemEdit(task.id, _new_id(text), marks, text)])
        return "Saved the new item."
    claims = desk.marking.rubrics[task.id].get(id, ())
    if posted.get("version", "") != short_hash(claims):
        now = "; ".join(f"{claim.author}: {in_words(claim.value)}" for claim in claims) or "it is gone"
        raise Refused(f"Not saved: this item was changed elsewhere ({now}). Look at it, and try again.", 409)
    if posted.get("remove", False):
        item = None
    elif taken := [claim for claim in claims if claim.stamp == posted.get("take", "")]:
        item = taken[0].value
    else:
        item = RubricItem(id, *_typed(desk, task, posted, claims[0].value if claims else None))
    count, stamps = holders(desk, task)[id], desk.marking.item_overrules(desk.seat.marker, task.id, id)
    marks, text = (item.marks, item.text) if item else (Fraction(0), "")
    desk.save(edits=[ItemEdit(task.id, id, marks, text, removed=item is None, overrules=stamps)])
    return f"Saved. {plural(count, 'student')} re-marked."


def _typed(desk: Desk, task: Task, posted: Posted, before: RubricItem | None) -> tuple[Fraction, str]:
    """A number with no sign goes the way in which the rubric counts."""
    typed, text = posted.text("marks").strip(), posted.text("text").strip()
    if not text:
        raise Refused("Not saved: say what the item is for. Students see these words.")
    if before and typed == signed(before.marks):
        return before.marks, text  # A third is shown as 0.33.
    sign = typed[:1] if typed.startswith(("+", "-", "\N{MINUS SIGN}", "\N{EN DASH}")) else ""
    try:
        size = parse_mark(typed.removeprefix(sign), task.id, desk.spec)
    except ValueError as error:
        raise Refused(f"Not saved: {error}") from None
    return size if sign == "+" or (not sign and task.rubric_start == "zero") else -size, text


def _new_id(text: str) -> str:
    """Its first words, and enough chance that no other marker's machine makes the same."""
    words = "-".join(re.findall(r"[^\W_]+", re.sub("['\N{RIGHT SINGLE QUOTATION MARK}]", "", text.lower()))[:3])
    return f"{words[:30] or 'item'}-{secrets.token_hex(3)}"
