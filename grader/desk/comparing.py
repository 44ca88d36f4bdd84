"""Rival files, side by side, with what differs marked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from markupsafe import Markup

from grader.desk.desk import Desk, Student
from grader.desk.handed_in import Candidate
from grader.desk.masking import masked_html
from grader.report.highlight import highlight

_MOST_ROWS = 1_500

Row = tuple[int | None, Markup]
"""A line of code with its number, or with no number some other part of the file."""


@dataclass(frozen=True)
class Side:
    position: int
    """Among the candidates. It stands for the file in the browser, as a path may hold a name."""
    name: str
    is_chosen: bool
    rows: Sequence[Row]
    differing: frozenset[int]
    left_out: int


def side_by_side(desk: Desk, student: Student, found: Sequence[Candidate]) -> dict[str, list[Side]]:
    """By the file that the spec asks for. The first is compared with the second, and each other with the first."""
    whole = [list(_rows(desk, student, each)) for each in found]
    rows = [each[:_MOST_ROWS] for each in whole]
    sides: dict[str, list[Side]] = {}
    for at, each in enumerate(found):
        other = next((n for n, rival in enumerate(found) if n != at and rival.wanted == each.wanted), at)
        name = each.file.masked_name if desk.seat.anonymous else each.file.name
        side = Side(
            at, name, each.is_chosen, rows[at], _differing(rows[at], rows[other]), len(whole[at]) - len(rows[at])
        )
        sides.setdefault(each.wanted, []).append(side)
    return sides


def _rows(desk: Desk, student: Student, candidate: Candidate) -> Iterator[Row]:
    for block in candidate.file.blocks:
        if block.html is not None:
            yield None, masked_html(block.html, (student.entry,)) if desk.seat.anonymous else block.html
        else:
            code = highlight(desk.masked("\n".join(line.text for line in block.lines), student))
            yield from zip((line.shown for line in block.lines), map(Markup, code), strict=False)


def _differing(rows: Sequence[Row], others: Sequence[Row]) -> frozenset[int]:
    matches = SequenceMatcher(None, [html for _, html in rows], [html for _, html in others]).get_matching_blocks()
    return frozenset(range(len(rows))) - {at for start, _, size in matches for at in range(start, start + size)}
