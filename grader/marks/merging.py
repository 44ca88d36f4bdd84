"""Puts the markers' files, the spec's rubrics and the hand-written overrides together.

Whatever can have only one value, such as a mark or a rubric item's worth, may be claimed by several people. A claim
stands unless somebody has seen it and overruled it, by its stamp. If the claims that stand agree, that is the value.
Otherwise it is in dispute, and nothing here chooses: no clock is asked, since the files come from different machines.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from fractions import Fraction
from typing import Any, Generic, TypeVar

from grader.formats.rounding import show_mark
from grader.model.marking import FILES_DIGITS, Decision, ItemEdit, Marked, MarkerFile, Tick
from grader.model.overrides import LmsDeadline, Override
from grader.model.results import RubricLine
from grader.model.spec import RubricItem, Spec, Task

T = TypeVar("T")

SPEC, OVERRIDES = "the spec", "the overrides file"
"""Authors that are no markers, whose names have no spaces."""
SUBJECTS = ("mark", "use", "due", "submitted")
_NOUNS = {"mark": "the mark", "use": "the file to grade", "due": "the deadline", "submitted": "the time of handing in"}


@dataclass(frozen=True)
class Verdict:
    """What a claim on the subject "mark" says. Where items are pinned is no part of it."""

    items: tuple[str, ...] | None
    mark: Fraction | None


@dataclass(frozen=True)
class Claim(Generic[T]):
    author: str
    value: T
    stamp: str


def _claim(author: str, subject: str, value: T, overrules: Iterable[str] = ()) -> Claim[T]:
    """Markers' files hold its stamp, which must therefore never change.

    The stamp covers what the claim overrules, so that to say a thing again is a new claim. It leaves out what its
    author overrules on other subjects, so that settling those brings no old claim back.
    """
    written = json.dumps([author, subject, _stamped(value), _on(subject, overrules)])
    return Claim(author, value, f"{subject}-{hashlib.sha256(written.encode()).hexdigest()[:10]}")


def _stamped(value: object) -> object:
    match value:
        case Verdict(items, mark):
            return [items, _stamped(mark)]
        case RubricItem(id, marks, text):
            return [id, _stamped(marks), text]
        case Fraction():
            return [value.numerator, value.denominator]
        case datetime():
            return value.astimezone(UTC).isoformat()
    return value


def _on(subject: str, stamps: Iterable[str]) -> list[str]:
    return sorted({stamp for stamp in stamps if stamp.startswith(f"{subject}-")})


def _standing(claims: Iterable[Claim[T]], overruled: Iterable[str]) -> tuple[Claim[T], ...]:
    set_aside = set(overruled)
    return tuple(claim for claim in claims if claim.stamp not in set_aside)


def in_dispute(claims: Sequence[Claim[Any]]) -> bool:
    return any(claim.value != claims[0].value for claim in claims)


ItemClaims = tuple[Claim[RubricItem | None], ...]
"""Those that stand on one item. A value of None removes it."""


def rubric_claims(task: Task, files: Sequence[MarkerFile]) -> dict[str, ItemClaims]:
    """By id, every item that the task has had: the spec's in their order, and then the markers'."""
    claims: dict[str, list[Claim[RubricItem | None]]] = {it.id: [_claim(SPEC, "item", it)] for it in task.rubric}
    overruled: dict[str, list[str]] = {}
    for marker, edit in _edits(task.id, files):
        item = None if edit.removed else RubricItem(edit.id, edit.marks, edit.text)
        claims.setdefault(edit.id, []).append(_claim(marker, "item", item, edit.overrules))
        overruled.setdefault(edit.id, []).extend(edit.overrules)
    return {id: standing for id, each in claims.items() if (standing := _standing(each, overruled.get(id, ())))}


def _edits(task: str, files: Sequence[MarkerFile]) -> Iterator[tuple[str, ItemEdit]]:
    for file in sorted(files, key=lambda each: each.marker):
        yield from ((file.marker, edit) for edit in file.rubric if edit.task == task)


def _setting_aside(marker: str, standing: Iterable[Claim[Any]], overruled: Iterable[str]) -> tuple[str, ...]:
    """What a new claim overrules. It repeats what is overruled already, so its own stamp can't be among those."""
    return tuple(sorted({*overruled, *(claim.stamp for claim in standing if claim.author != marker)}))


def rubric_mark(task: Task, items: Iterable[RubricItem]) -> Fraction:
    start = Fraction(0) if task.rubric_start == "zero" else task.marks
    return min(max(start + sum(item.marks for item in items), Fraction(0)), task.marks)


def value_of(subject: str, said: Decision | Override) -> Any:
    """What a decision or an override says on one of `SUBJECTS`, or None."""
    if subject == "use":
        return tuple(sorted(set(said.use))) or None
    if subject != "mark":
        return getattr(said, subject)
    items = said.items if isinstance(said, Decision) else None
    ids = None if items is None else tuple(sorted({tick.item for tick in items}))
    return None if ids is None and said.mark is None else Verdict(ids, said.mark)


class Marking:
    """Everything that people have said of one assignment's students."""

    def __init__(self, spec: Spec, files: Sequence[MarkerFile], overrides: Mapping[str, Sequence[Override]]) -> None:
        """`overrides` are the hand-written ones, by student."""
        self._tasks, self._overrides = {task.id: task for task in spec.tasks}, overrides
        self._files, self._deadline = sorted(files, key=lambda each: each.marker), spec.deadline
        self.rubrics = {task.id: rubric_claims(task, files) for task in spec.tasks if task.manual}
        self.decisions: dict[str, dict[str, dict[str, Decision]]] = {}
        """By student, task and marker."""
        for file in self._files:
            for each in file.decisions:
                self.decisions.setdefault(each.student, {}).setdefault(each.task, {})[file.marker] = each

    def by_marker(self, student: str, task: str) -> Mapping[str, Decision]:
        return self.decisions.get(student, {}).get(task, {})

    def claims(self, student: str, task: str, subject: str) -> tuple[Claim[Any], ...]:
        """Those that stand."""
        decisions = self.by_marker(student, task)
        claims = [_claim(OVERRIDES, subject, value) for value in self._written(student, task, subject)]
        for marker, decision in decisions.items():
            if (value := value_of(subject, decision)) is not None:
                claims.append(_claim(marker, subject, value, decision.overrules))
        standing = _standing(claims, (stamp for each in decisions.values() for stamp in each.overrules))
        return tuple(replace(it, value=now) for it in standing if (now := self._as_now(task, it.value)) is not None)

    def _as_now(self, task: str, value: object) -> object:
        """A claim's value without the items that have been removed. A task that is no longer manual has none."""
        if not isinstance(value, Verdict) or value.items is None:
            return value
        if (rubric := self.rubrics.get(task)) is None:
            return None if value.mark is None else Verdict(None, value.mark)
        kept = (id for id in value.items if id not in rubric or any(claim.value for claim in rubric[id]))
        return Verdict(tuple(kept), value.mark)

    def overrules(self, marker: str, student: str, task: str, subject: str) -> tuple[str, ...]:
        """The `overrules` with which the marker's next word on this subject is the only one that stands."""
        decisions = self.by_marker(student, task)
        own = decisions[marker].overrules if marker in decisions else ()
        overruled = _on(subject, (stamp for each in decisions.values() for stamp in each.overrules))
        return _setting_aside(marker, self.claims(student, task, subject), (*own, *overruled))

    def item_overrules(self, marker: str, task: str, id: str) -> tuple[str, ...]:
        """The `overrules` with which the marker's next edit of this item is the only one that stands."""
        overruled = (stamp for _, edit in _edits(task, self._files) if edit.id == id for stamp in edit.overrules)
        return _setting_aside(marker, self.rubrics[task].get(id, ()), overruled)

    def lost_items(self, task: str) -> list[str]:
        """The ids of items that have been given, and are in nobody's rubric."""
        decisions = (it for student in self.decisions for it in self.by_marker(student, task).values())
        return sorted({tick.item for it in decisions for tick in it.items or ()} - set(self.rubrics.get(task, ())))

    def _written(self, student: str, task: str, subject: str) -> list[Any]:
        """What the hand-written overrides say. Several of them may each choose a file."""
        overrides = (each for each in self._overrides.get(student, ()) if _is_about(each, task, subject))
        values = [value for each in overrides if (value := value_of(subject, each)) is not None]
        return [tuple(sorted(set(sum(values, ()))))] if subject == "use" and values else values

    def overrides_of(self, student: str) -> list[Override]:
        """The student's hand-written overrides, less what is overruled or in dispute, and then the markers' word."""
        overrides = list(self._overrides.get(student, ()))
        for task in sorted(each for each in self.decisions.get(student, ()) if not each or each in self._tasks):
            claims = {subject: self.claims(student, task, subject) for subject in SUBJECTS}
            for subject, standing in claims.items():
                if in_dispute(standing) or not any(claim.author == OVERRIDES for claim in standing):
                    nothing: dict[str, Any] = {subject: () if subject == "use" else None}
                    overrides = [replace(it, **nothing) if _is_about(it, task, subject) else it for it in overrides]
            overrides.append(self._marked(student, task, claims))
        return overrides

    def _marked(self, student: str, task: str, claims: Mapping[str, Sequence[Claim[Any]]]) -> Marked:
        decisions = self.by_marker(student, task)
        disputes = [self._dispute(task, subject, each) for subject, each in claims.items() if in_dispute(each)]
        agreed = {
            subject: each[0].value
            for subject, each in claims.items()
            if each and not in_dispute(each) and each[0].author != OVERRIDES
        }
        authors = [claim.author for claim in claims["mark"] if claim.author in decisions]
        looked = {marker: each.submission for marker, each in decisions.items() if marker in authors or each.comments}
        for chooser in (claim.author for claim in claims["use"] if claim.author in decisions):
            looked.setdefault(chooser, decisions[chooser].submission[:FILES_DIGITS])
        if "due" in agreed and self._deadline:
            agreed["due"] = max(agreed["due"], self._deadline.due)  # The spec's may have moved past it.
        marked = Marked(
            student,
            task=task,
            use=agreed.get("use", ()),
            due=agreed.get("due"),
            submitted=agreed.get("submitted"),
            reason=next((decisions[author].reason for author in authors if decisions[author].reason), ""),
            comments=tuple(dict.fromkeys(comment for each in decisions.values() for comment in each.comments)),
            disputes=tuple(disputes),
            looked_at=tuple((marker, digest) for marker, digest in looked.items() if digest),
            place=next(iter(decisions.values())).place,
        )
        if (verdict := agreed.get("mark")) is None:
            return marked
        most = sum((each.marks for each in self._tasks.values() if task in ("", each.id)), Fraction(0))
        if verdict.mark is not None and verdict.mark > most:
            worth = f"the {show_mark(most)} that {f'task `{task}`' if task else 'the assignment'} is worth"
            fault = f"{' and '.join(authors)} gave {show_mark(verdict.mark)}, which is more than {worth}."
            return replace(marked, disputes=(*marked.disputes, fault))
        marked = replace(marked, mark=verdict.mark)
        ticks = [tick for author in authors for tick in decisions[author].items or ()]
        return marked if verdict.items is None else self._by_rubric(marked, ticks)

    def _by_rubric(self, marked: Marked, ticks: Sequence[Tick]) -> Marked:
        rubric, ticked = self.rubrics[marked.task], dict.fromkeys(tick.item for tick in ticks)
        if marked.mark is None and (faults := list(_faults_of_items(ticked, rubric))):
            return replace(marked, disputes=(*marked.disputes, *faults))
        agreed = (claims[0].value for id, claims in rubric.items() if id in ticked and not in_dispute(claims))
        items = [item for item in agreed if item]
        lines = tuple(
            RubricLine(
                it.id, it.marks, it.text, tuple({t.location: 0 for t in ticks if t.item == it.id and t.location})
            )
            for it in items
        )
        if marked.mark is not None:
            return replace(marked, rubric=lines)
        return replace(marked, rubric=lines, by_rubric=True, mark=rubric_mark(self._tasks[marked.task], items))

    def _dispute(self, task: str, subject: str, claims: Sequence[Claim[Any]]) -> str:
        about = (f"the mark for task `{task}`" if task else "the total") if subject == "mark" else _NOUNS[subject]
        said = "; ".join(f"{claim.author} gives {in_words(claim.value)}" for claim in claims)
        return f"The markers disagree on {about}: {said}."


def _is_about(override: Override, task: str, subject: str) -> bool:
    """Only a mark is for a task. A deadline from the LMS gives way to anyone's without a dispute."""
    return not isinstance(override, LmsDeadline) and task == (override.task if subject == "mark" else "")


def _faults_of_items(ids: Iterable[str], rubric: Mapping[str, ItemClaims]) -> Iterator[str]:
    for id in ids:
        if not (claims := rubric.get(id)):
            yield f"The rubric item `{id}` was given, but it is in neither the spec nor any marker's file here."
        elif in_dispute(claims):
            said = "; ".join(f"{claim.author} has {in_words(claim.value)}" for claim in claims)
            yield f"The rubric item `{id}` has two versions: {said}."


def in_words(value: object) -> str:
    """A claim's value."""
    match value:
        case Verdict(items, Fraction() as mark):
            return show_mark(mark) + (f" with {in_words(Verdict(items, None))}" if items is not None else "")
        case Verdict(items):
            return ", ".join(f"`{id}`" for id in items or ()) or "no rubric item"
        case RubricItem(_, marks, text):
            return f'{"-" * (marks < 0)}{show_mark(abs(marks))} for "{text}"'
        case tuple(files):
            return ", ".join(files)
        case datetime():
            return f"{value.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    return "removed it"
