"""The steps of a failing case."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Trace:
    pass
