"""An autograder for Python courses. The names in `__all__` are its whole Python API."""

from typing import TYPE_CHECKING

from grader.version import __version__

if TYPE_CHECKING:
    from grader.batch.api import grade
    from grader.model.errors import GraderFault, InputError

__all__ = ["GraderFault", "InputError", "__version__", "grade"]

_HOMES = {"grade": "batch.api", "GraderFault": "model.errors", "InputError": "model.errors"}


def __getattr__(name: str) -> object:
    """Imported on first use, so that every command doesn't pay for them."""
    if name not in _HOMES:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"grader.{_HOMES[name]}"), name)
