"""How far a version of a student's file has got, as intake judges a hand-in's files."""

import io
from collections.abc import Iterator

from grader.intake.candidates import Candidates
from grader.intake.items import Item
from grader.intake.sources import Reader
from grader.intake.wanted import Wanted, wanted_by
from grader.model.spec import Spec


def has_answer(spec: Spec, name: str, data: bytes) -> bool:
    return any(files.is_attempt(files.items[0], want) for files, want in _as_answers(spec, name, data))


def has_more(spec: Spec, name: str, data: bytes, other: bytes) -> bool:
    """Whether it has work that the other version lacks: a whole function, or most of a program."""
    pairs = _as_answers(spec, name, data, other)
    return any(files.outdoes(files.items[0], files.items[1], want) for files, want in pairs)


def _as_answers(spec: Spec, name: str, *versions: bytes) -> Iterator[tuple[Candidates, Wanted]]:
    wanted, items = wanted_by(spec), [_item(name, data) for data in versions]
    files = Candidates(items, wanted, Reader(max((want.source_kb for want in wanted), default=0)))
    for want in files.claimants(items[0]) or [want for want in wanted if want.names]:
        yield files, want


def _item(name: str, data: bytes) -> Item:
    return Item(name, len(data), lambda: io.BytesIO(data))
