"""The files that manual tasks ask for. Nothing here is run, or holds a student back: a marker sees every file."""

from collections.abc import Sequence

from grader.intake.items import Item
from grader.intake.wanted import Wanted
from grader.model.spec import Task


def files_for(task: Task, items: Sequence[Item]) -> list[Item]:
    """Those with the name that the task asks for, and then those with a near one, such as `Essay (1).pdf`."""
    if not task.file:
        return []
    want = Wanted(task.file, (task,))
    exact = [item for item in items if want.matches(item.name)]
    return exact + [item for item in items if want.resembles(item.base) and not want.matches(item.name)]
