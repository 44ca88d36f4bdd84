"""The files that manual tasks ask for. Nothing here is run, or holds a student back: a marker sees every file."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from grader.intake import limits
from grader.intake.broken_cells import with_cells_restored
from grader.intake.companions import Gathered
from grader.intake.items import Item, Unreadable
from grader.intake.sources import Reader
from grader.intake.wanted import Wanted, looks_like_python
from grader.model.files import Source
from grader.model.spec import Spec, Task


def files_for(task: Task, items: Sequence[Item]) -> list[Item]:
    """Those with the name that the task asks for, and then those with a near one, such as `Essay (1).pdf`."""
    if not task.file:
        return []
    want = Wanted(task.file, (task,))
    exact = [item for item in items if want.matches(item.name)]
    return exact + [item for item in items if want.resembles(item.base) and not want.matches(item.name)]


def sources_by_hand(spec: Spec, items: Sequence[Item], reader: Reader, gathered: Gathered) -> tuple[Source, ...]:
    """The code that only a person marks, so that comments can be pinned to it. With no automatic task, that is all."""
    automatic = {task.file for task in spec.tasks if not task.manual}
    asked = [item for task in spec.tasks if task.file not in automatic for item in files_for(task, items)]
    code = dict.fromkeys(item for item in (*asked, *(() if automatic else items)) if looks_like_python(item.base))
    names, sources = set(gathered.names.values()), []
    room = limits.COMPANION_BYTES
    for item in [item for item in code if item not in gathered.names][: limits.COMPANIONS]:
        with suppress(Unreadable):
            decoded = reader.decoded(item)
            name = item.name if item.base in names else item.base
            if name not in names and decoded.source.text.strip() and (room := room - len(decoded.source.text)) >= 0:
                names.add(name)
                sources.append(replace(with_cells_restored(decoded.source, decoded.broken), name=name))
    return tuple(sources)
