"""How much of an assignment a caller wants graded."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from grader.model.key import Key
from grader.model.results import CaseResult, Verdict
from grader.pipeline.prepared import PreparedCase

Selection = Collection[tuple[str, str]]
"""Pairs of a task's id and a case's id."""


@dataclass(frozen=True)
class Scope:
    hidden: bool = True
    only: Selection | None = None
    explain: bool = True

    def asks_for(self, prepared: PreparedCase) -> bool:
        return self.only is None or (prepared.task.id, prepared.case.id) in self.only

    def runs(self, prepared: PreparedCase) -> bool:
        return prepared.can_run and (self.hidden or not prepared.case.hidden) and self.asks_for(prepared)

    def not_run(self, prepared: PreparedCase) -> CaseResult:
        """The result of a case that doesn't run. Nothing is said of one that was not asked for."""
        if not self.asks_for(prepared):
            return replace(prepared.result(Verdict.NOT_RUN), left_out=True)
        message = "This case needs the staff's files, so it only runs when your work is marked."
        if prepared.case.hidden:
            message = "This case is hidden, and only runs when your work is marked."
        return prepared.result(Verdict.NOT_RUN, message)


EVERYTHING = Scope()


def briefly(key: Key) -> Key:
    """The key for `--brief`: no task shows its steps or looks for an edit."""
    tasks = (replace(each, task=replace(each.task, show_steps=False, find_line=False)) for each in key.tasks)
    return replace(key, tasks=tuple(tasks))
