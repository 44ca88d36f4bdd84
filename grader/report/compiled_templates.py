"""Keeps a bundle's templates compiled between checks. Compiling them is half the cost of a check's page."""

import os
from contextlib import suppress

from jinja2 import BytecodeCache, FileSystemBytecodeCache
from jinja2.bccache import Bucket


class _Optional(FileSystemBytecodeCache):
    """A damaged file or a full disk only costs time."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):  # Unpickling a damaged file raises many types.
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def template_cache() -> BytecodeCache | None:
    """The launcher names the folder that this grader is installed in, which no other grader or user shares."""
    return _Optional(folder) if (folder := os.environ.get("GRADER_COMPILED_TEMPLATES")) else None
