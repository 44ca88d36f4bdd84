"""What `verify` finds."""

from dataclasses import dataclass
from enum import StrEnum

from grader.model.errors import Place


class Level(StrEnum):
    FAILURE = "failure"
    """Marks would be wrong."""
    WARNING = "warning"
    NOTE = "note"


@dataclass(frozen=True)
class Remark:
    level: Level
    place: Place
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.level}: {self.message}"
