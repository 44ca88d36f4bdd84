"""All that people have said on one student's task, as one marker sees it and may change it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import TypeVar

from grader.desk.desk import Desk, Refused, Student, short_hash
from grader.marks.merging import OVERRIDES, Claim, Verdict, in_dispute
from grader.model.marking import Decision, Tick
from grader.model.results import Comment
from grader.model.spec import Task

_Pinned = TypeVar("_Pinned", Tick, Comment)


def unpinned(pinned: Iterable[_Pinned]) -> tuple[_Pinned, ...]:
    """What was said of other work may still hold, but its lines' numbers don't."""
    return tuple(dict.fromkeys(replace(each, location=None) for each in pinned))


@dataclass(frozen=True)
class Given:
    """A person's marking: the rubric's items, a direct mark that stands instead of them, or neither."""

    items: tuple[Tick, ...] | None = None
    mark: Fraction | None = None
    reason: str = ""

    @property
    def is_nothing(self) -> bool:
        return self.items is None and self.mark is None


@dataclass(frozen=True)
class Sheet:
    """It holds for one request, until something is saved. Its changes are decisions that are still to be saved."""

    desk: Desk
    student: Student
    task: Task

    @cached_property
    def decisions(self) -> Mapping[str, Decision]:
        return self.desk.marking.by_marker(self.student.id, self.task.id)

    @cached_property
    def claims(self) -> Sequence[Claim[Verdict]]:
        return self.desk.marking.claims(self.student.id, self.task.id, "mark")

    @cached_property
    def digest(self) -> str:
        return self.desk.work(self.student)[1]

    @property
    def own(self) -> Decision:
        return self.desk.own(self.student, self.task.id)

    @property
    def version(self) -> str:
        """It changes with the decisions, the work and the rubric, since a marker goes by all three."""
        rubric = self.desk.marking.rubrics.get(self.task.id)
        return short_hash((self.desk.version(self.student, self.task.id), self.digest, rubric))

    @property
    def disputed(self) -> bool:
        return in_dispute(self.claims)

    def is_old(self, marker: str) -> bool:
        """Whether the marker looked at other work than is there now."""
        return marker in self.decisions and not self.digest.startswith(self.decisions[marker].submission)

    @property
    def outdated(self) -> list[str]:
        """The markers whose mark or comments are for other work."""
        authors = {claim.author for claim in self.claims}
        return [it for it, said in self.decisions.items() if (it in authors or said.comments) and self.is_old(it)]

    @property
    def lost_pins(self) -> bool:
        """Whether anything was pinned to a line of other work."""
        old = [self.decisions[marker] for marker in self.outdated]
        return any(it.location for said in old for pinned in (said.items or (), said.comments) for it in pinned)

    @property
    def can_confirm(self) -> bool:
        """Another marker's comments are in their file, so only they can confirm those."""
        return bool({self.desk.seat.marker, *(claim.author for claim in self.claims)}.intersection(self.outdated))

    def given_in(self, claim: Claim[Verdict]) -> Given:
        if claim.author == OVERRIDES:
            written = (
                it for it in self.desk.files.overrides if (it.student, it.task) == (self.student.id, self.task.id)
            )
            return Given(None, claim.value.mark, next((it.reason for it in written if it.mark is not None), ""))
        said = self.decisions[claim.author]
        items = None if said.items is None else self._placed(claim.author, said.items)
        return Given(items, said.mark, said.reason)

    @cached_property
    def given(self) -> Given:
        """What stands. In a dispute, nothing does."""
        if self.disputed or not self.claims:
            return Given()
        agreeing = [self.given_in(claim) for claim in self.claims]
        ticks = tuple(dict.fromkeys(tick for each in agreeing for tick in each.items or ()))
        reason = next((each.reason for each in agreeing if each.reason), "")
        return Given(None if agreeing[0].items is None else ticks, agreeing[0].mark, reason)

    @cached_property
    def comments(self) -> list[tuple[str, Comment]]:
        """Each with its marker."""
        return [(marker, it) for marker, said in self.decisions.items() for it in self._placed(marker, said.comments)]

    def _placed(self, marker: str, pinned: Iterable[_Pinned]) -> tuple[_Pinned, ...]:
        return unpinned(pinned) if self.is_old(marker) else tuple(dict.fromkeys(pinned))

    @property
    def own_comments(self) -> tuple[Comment, ...]:
        return self._placed(self.desk.seat.marker, self.own.comments)

    def marked(self, given: Given) -> Decision:
        """The marker's word on the work as it is now, in the place of everyone's mark."""
        fields = vars(given) | {"comments": self.own_comments, "submission": self.digest}
        return self.desk.overruling(self.student, self.task.id, "mark", **fields)

    def commented(self, comments: Iterable[Comment]) -> Decision:
        """With these comments. That confirms nothing which the marker said of older work."""
        own, comments = self.own, tuple(dict.fromkeys(comments))
        if self.desk.seat.marker not in self.outdated:
            return replace(own, comments=comments, submission=self.digest)
        if any(comment.location for comment in comments):
            raise Refused("Not saved: the work has changed since you marked it. Choose “Still right” before you pin.")
        return replace(own, comments=comments)
