"""A class's groups. What is given as a group's holds for every member. The rest is counted, or is one example's."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from grader.formats.text import clip
from grader.model.key import Key, TaskKey
from grader.model.results import Shown, Verdict
from grader.model.spec import Case, CaseKind, Task
from grader.report.causes import headline
from grader.report.groups import Fault
from grader.report.summary import FAILED, Summary
from grader.report.wording import clip_message, verdict_label

_MOST_TALLIED = 3

Tally = list[tuple[str, int]]
"""The commonest of something among a group's members, each with how many have it."""


class Member(NamedTuple):
    summary: Summary
    outcomes: str
    fault: Fault


@dataclass(frozen=True)
class Group:
    """Each part is worked out when it is asked for, since a page shows few of a large class's groups."""

    id: str
    task_key: TaskKey
    members: Sequence[Member]

    @property
    def task(self) -> Task:
        return self.task_key.task

    @property
    def size(self) -> int:
        return len(self.members)

    @property
    def example(self) -> Summary:
        return self._clearest.summary

    @property
    def fault(self) -> Fault:
        """The example's own."""
        return self._clearest.fault

    @property
    def has_cause(self) -> bool:
        return bool(self.fault.causes) or self.fault.verdict is None

    @property
    def headline(self) -> str:
        """The cause, which the id is made of. Without one, what they were all seen to do."""
        fault = self.fault
        if self.has_cause or fault.verdict is None:
            return headline(fault.causes or ("rule",))
        if self._error:
            return f"{'Stops with' if fault.test else 'Can’t be read:'} `{clip(self._error, 120)}`"
        return self._behaviour or verdict_label(fault.verdict)

    @property
    def lead(self) -> str:
        """Where no cause was found: the kind of edit that works for most of them, if there is one, with its count."""
        for subject, count in () if self.has_cause else self._edits[:1]:
            if count > max(self.size / 2, 1):
                return f"A lead for {count:,} of {self.size:,}: look at {subject}"
        return ""

    @property
    def gist(self) -> str:
        """A line to go under the headline."""
        if self._edits:
            subject, count = self._edits[0]
            who = f"For {count:,} of them, one" if count < self.size else "One"
            doubt = " An edit can pass by chance, so read a few before you comment." if self.lead else ""
            return f"{who} edit makes every public case pass. It concerns {subject}.{doubt}"
        if self._behaviour and self.has_cause:
            return self._behaviour
        if self._behaviour == self.headline:
            return ""
        for test, count in self._tally(_test_name)[:1]:
            return f"On {test}" if count == self.size else f"For {count:,} of them, on {test}"
        return clip_message(self.message.partition("\n")[0], 160)

    @cached_property
    def same_test(self) -> bool:
        return bool(self.fault.test or self.fault.input) and self._all_share(lambda it: (it.test, it.input, it.hidden))

    @cached_property
    def sides(self) -> tuple[tuple[str, Shown], ...]:
        """Those of expected and got that are everybody's, marked only if all of them are."""
        if not self.same_test:
            return ()
        if self._all_share(lambda it: it.sides):
            return self.fault.sides
        texts = [{(label, shown.text) for label, shown in each.fault.sides} for each in self.members]
        shared = set.intersection(*texts)
        return tuple((label, Shown(it.text)) for label, it in self.fault.sides if (label, it.text) in shared)

    @cached_property
    def message(self) -> str:
        """The explanation, if they were all given the very same one."""
        return self.fault.message if self._all_share(lambda it: it.message) else ""

    @property
    def tallies(self) -> list[tuple[str, Tally]]:
        """How the members differ, under headings."""
        tests = [] if self.same_test else self._tally(_test_name)
        errors = [] if self._error else self._tally(lambda it: it.error and f"`{it.error}`")
        every = (
            ("Where they first go wrong", tests),
            ("Python’s error", errors),
            ("The fault may be in another task’s function", self._tally(lambda it: it.other_task)),
            ("One edit makes every public case pass, and concerns", self._edits),
        )
        return [(heading, tally) for heading, tally in every if tally]

    @cached_property
    def comments(self) -> Tally:
        """The staff's comments that its members were given, the commonest first."""
        return Counter(comment for each in self.members for comment in each.fault.comments).most_common()

    @cached_property
    def failed_cases(self) -> tuple[Case, ...]:
        """Those that all its students fail."""
        return tuple(
            case_key.case
            for position, case_key in enumerate(self.task_key.cases)
            if all(pattern[position : position + 1] == FAILED for pattern in self._patterns)
        )

    @property
    def smaller(self) -> Case | None:
        """The smallest written case that they all fail, if it is smaller than the one that they all fail first."""
        if not (self.same_test and self.failed_cases):
            return None
        first, *others = self.failed_cases
        shown = len(self.fault.test) if first.kind is CaseKind.GENERATE else _size(first)
        written = [case for case in others if case.kind not in (CaseKind.GENERATE, CaseKind.TEST)]
        return min((case for case in written if _size(case) < shown), key=_size, default=None)

    @cached_property
    def _patterns(self) -> Counter[str]:
        return Counter(each.outcomes for each in self.members)

    @cached_property
    def _edits(self) -> Tally:
        return self._tally(lambda it: it.edit)

    @cached_property
    def _clearest(self) -> Member:
        """The member who has the commonest edit and error, fails the cases that most of them fail, and is short."""
        edits, errors = dict(self._edits), Counter(each.fault.error for each in self.members)

        def unclearness(member: Member) -> tuple[int, int, int, int, str]:
            summary, outcomes, it = member
            return -edits.get(it.edit, 0), -errors[it.error], -self._patterns[outcomes], len(it.sample), summary.id

        return min(self.members, key=unclearness)

    @cached_property
    def _error(self) -> str:
        return self.fault.error if self._all_share(lambda it: it.error) else ""

    @cached_property
    def _behaviour(self) -> str:
        """The test with what was expected and got, if that is everybody's and fits on a line."""
        fault, sides = self.fault, self.sides
        if not sides or sides != fault.sides or any("\n" in shown.text.rstrip() for _, shown in sides):
            return ""
        sides = sides[-1:] if fault.verdict is Verdict.RAISED else sides[-2:]
        values = (f"{label} `{clip(shown.text.strip(), 50) or '(nothing)'}`" for label, shown in sides)
        return f"{_test_name(fault)}: {', '.join(values)}"

    def _all_share(self, part: Callable[[Fault], object]) -> bool:
        first = part(self.members[0].fault)
        return all(part(each.fault) == first for each in self.members)

    def _tally(self, part: Callable[[Fault], str]) -> Tally:
        counts = Counter(filter(None, (part(each.fault) for each in self.members)))
        return sorted(counts.items(), key=lambda each: (-each[1], each[0]))[:_MOST_TALLIED]


def groups_of(key: Key, summaries: Sequence[Summary]) -> list[Group]:
    """The groups of students who made the same mistake, largest first."""
    members: dict[str, dict[str, list[Member]]] = {each.task.id: {} for each in key.tasks}
    for summary in summaries:
        for task in summary.tasks:
            if task.fault and task.id in members:
                members[task.id].setdefault(task.fault.group, []).append(Member(summary, task.outcomes, task.fault))
    groups = [Group(id, each, its) for each in key.tasks for id, its in sorted(members[each.task.id].items())]
    return sorted(groups, key=lambda group: -group.size)


def _test_name(fault: Fault) -> str:
    setting_up, _, last = fault.test.strip().rpartition("\n")
    test = clip(f"… {last.strip()}" if setting_up else last, 70)
    typed = clip(", ".join(fault.input.split("\n")), 40)
    return (f"`{test}`" if test else "") + (f" with input `{typed}`" if typed else "")


def _size(case: Case) -> int:
    return sum(map(len, (case.source.strip(), *case.argv, *case.input)))
