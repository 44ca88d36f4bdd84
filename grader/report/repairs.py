"""The lines of an edit, with what it changes marked, for the staff's page."""

import re
from difflib import SequenceMatcher
from itertools import accumulate

from grader.formats.text import clip
from grader.model.results import Repair, Shown

_MOST_LINES = 12
_LONGEST = 200
_WORD = re.compile(r"\w+|[<>=!]+|.")


def diff_lines(repair: Repair) -> tuple[list[Shown], list[Shown]]:
    """The removed lines and the added ones, less the indentation that all share."""
    lines = [line for line in (*repair.removed, *repair.added) if line.strip()]
    margin = min((len(line) - len(line.lstrip()) for line in lines), default=0)
    removed, added = (_cut(side, margin) for side in (repair.removed, repair.added))
    if len(removed) != len(added):
        return list(map(Shown, removed)), list(map(Shown, added))
    pairs = list(map(_marked, removed, added))
    return [old for old, _ in pairs], [new for _, new in pairs]


def _cut(lines: tuple[str, ...], margin: int) -> list[str]:
    kept = [clip(line[margin:].rstrip(), _LONGEST) or " " for line in lines[:_MOST_LINES]]
    return kept + ["…"] * (len(lines) > _MOST_LINES)


def _marked(old: str, new: str) -> tuple[Shown, Shown]:
    """Both lines, with the words marked that the other lacks."""
    old_words, new_words = _WORD.findall(old), _WORD.findall(new)
    opcodes = SequenceMatcher(None, old_words, new_words, autojunk=False).get_opcodes()
    changes = [each for each in opcodes if each[0] != "equal"]
    return _shown(old_words, [each[1:3] for each in changes]), _shown(new_words, [each[3:5] for each in changes])


def _shown(words: list[str], spans: list[tuple[int, int]]) -> Shown:
    starts = [0, *accumulate(map(len, words))]
    marked = []
    for first, end in spans:
        # Spaces are marked only where nothing else changed, as with indentation.
        kept = [at for at in range(first, end) if words[at].strip()] or range(first, end)
        marked += [(starts[kept[0]], starts[kept[-1] + 1])] if kept else []
    return Shown("".join(words), tuple(marked))
