"""Which export of an assignment a bundle is."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Revision:
    code: str
    """A short hash of what students are given, so equal bundles have equal codes."""
    made: datetime
    """When it was first exported, in UTC. Codes have no order, so this tells older from newer."""

    def __str__(self) -> str:
        return f"{self.code} ({self.made:%Y-%m-%d %H:%M} UTC)"
