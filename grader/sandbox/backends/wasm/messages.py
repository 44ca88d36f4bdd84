"""What the parent and a host say to each other. A guest's bytes only ever travel inside a `DATA`."""

from enum import IntEnum
from struct import Struct
from typing import IO, NamedTuple

from grader.sandbox.child.protocol import BOARD

GAUGE = Struct("<dQ")
"""The seconds that the guest has used, and the bytes of deleted files that it holds open. The host keeps them up to
date in a file that the parent maps too."""
BOARD_AT = slice(GAUGE.size, GAUGE.size + BOARD.size)
"""Where the guest's board follows, at the end of that file."""

_HEADER = Struct("<BI")


class Kind(IntEnum):
    START = 1
    """To the host, with the JSON of an `Order`."""
    READY = 2
    """From the host, with the JSON of its process id, and that of the thread that runs the guest."""
    DATA = 3
    END = 4
    """To the host: drop the guest when it next asks for data."""
    ENDED = 5
    """From the host, with the JSON of the guest's exit code, its crash, and what its function returned."""
    LEAVE = 6
    """To the host, last of all. If its input ends without this, its owner has been killed."""


class Order(NamedTuple):
    """One guest: which of its functions to call, and what it may use."""

    function: str
    argument: str
    readable: dict[str, str]
    """Our folders, by the names that the guest knows them by."""
    writable: dict[str, str]
    memory_bytes: int
    file_bytes: int


def pack(kind: Kind, data: bytes = b"") -> bytes:
    return _HEADER.pack(kind, len(data)) + data


def read(stream: IO[bytes]) -> tuple[Kind, bytes] | None:
    """The next message on a buffered stream, or None at its end."""
    if len(header := stream.read(_HEADER.size)) < _HEADER.size:
        return None
    kind, size = _HEADER.unpack(header)
    return Kind(kind), stream.read(size)
