"""The hashes that a ledger keeps from one release to the next, to say why a mark changed.

Each names the fields that it covers, so that a new field in the model changes none of them. To change one is to change
the ledger's format.
"""

from collections.abc import Mapping, Sequence

from grader.batch.store.hashes import stamp
from grader.model.files import File, Source
from grader.model.key import Key
from grader.model.marking import Marked
from grader.model.overrides import LmsDeadline, Override
from grader.model.spec import OwnTests

_FIELDS: dict[type, Sequence[str]] = {
    Override: ("student", "group", "task", "mark", "comment", "use", "due", "submitted", "submission", "reason"),
    LmsDeadline: ("student", "due", "doubt", "chose_the_commit"),
    Marked: ("student", "task", "mark", "use", "due", "submitted", "disputes"),
    Source: ("name", "text", "cells"),
    OwnTests: ("module", "faulty"),
    File: ("name", "digest"),
}
_FORMAT_1_FIELDS = _FIELDS | {File: ("name", "data")}


class _Text(str):
    """Text that is hashed as it stands, with no quotes around it."""

    __repr__ = str.__str__


def override_stamp(overrides: Override | Sequence[Override]) -> str:
    """Hash what one override says, or all of a student's. Moving an entry to another line changes nothing."""
    return stamp(_written(overrides, _FIELDS))


def spec_stamp(key: Key, *, format_1: bool = False) -> str:
    """Hash the spec's own file, the files that it names other than references, and its locked inputs."""
    files = [
        (task.files, task.pytest, task.own_tests, task.rules.fixed, [case.files for case in task.cases])
        + ((task.checks,) if task.checks else ())
        for task in key.spec.tasks
    ]
    inputs = [case.inputs and case.inputs.values for task in key.tasks for case in task.cases]
    return stamp(key.spec.digest, _written(files, _FORMAT_1_FIELDS if format_1 else _FIELDS), inputs)


def _written(value: object, fields: Mapping[type, Sequence[str]]) -> object:
    """The value with each record in it written as `Type(field=value, ...)`."""
    if isinstance(value, list | tuple):
        return type(value)(_written(each, fields) for each in value)
    if names := fields.get(type(value)):
        parts = (f"{name}={_written(getattr(value, name), fields)!a}" for name in names)
        return _Text(f"{type(value).__name__}({', '.join(parts)})")
    return value
