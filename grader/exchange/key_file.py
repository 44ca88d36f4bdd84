"""A key as a file, for a bundle or a Gradescope zip.

The file is JSON: `format`, the `grader` and `python` that wrote it, the `key`, and the key's `sha256`. The checksum
is of the key's canonical JSON and not of the file's bytes, because git and editors change line endings and layout.
It finds accidents. It is no signature: whoever can edit the key can compute a new one.
"""

import hashlib
import json
from dataclasses import replace
from pathlib import Path

from grader.model.errors import InputError
from grader.model.key import Key
from grader.model.records import dump_record, load_record
from grader.version import __version__

FORMAT = 1
MOST_BYTES = 256 * 2**20


def dump_key(key: Key, python: str) -> bytes:
    record = json.loads(dump_record(_without_repeats(key)))
    checksum = hashlib.sha256(_canonical(record)).hexdigest()
    document = {"format": FORMAT, "grader": __version__, "python": python, "sha256": checksum, "key": record}
    return json.dumps(document, separators=(",", ":")).encode() + b"\n"


def read_key(path: Path) -> Key:
    match _read_document(path):
        case {"format": int(number)} if number > FORMAT:
            raise _too_new(path, f"it has format {number}, and grader {__version__} reads up to format {FORMAT}")
        case {"format": 1, "grader": str(writer), "sha256": str(checksum), "key": dict(record)}:
            data = _canonical(record)
        case _:
            raise _damaged(path, "parts of it are missing")
    if hashlib.sha256(data).hexdigest() != checksum:
        raise _damaged(path, "it has changed since it was made")
    try:
        return _with_repeats(load_record(Key, data))
    except ValueError as error:
        if writer != __version__:
            raise _too_new(path, f"grader {writer} made it, with something that {__version__} doesn't know") from None
        raise _damaged(path, str(error)) from None


def _read_document(path: Path) -> object:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise _damaged(path, f"it is larger than {MOST_BYTES // 2**20} MB")
        return json.loads(path.read_bytes())
    except OSError as error:
        raise _damaged(path, f"it can't be read: {error.strerror}") from None
    except (ValueError, RecursionError):
        raise _damaged(path, "it is cut short, or is not JSON") from None


def _canonical(record: object) -> bytes:
    return json.dumps(record, sort_keys=True, separators=(",", ":")).encode()


def _without_repeats(key: Key) -> Key:
    """In memory, a task is in the spec too and a case in its task too. On disk each stands once."""
    tasks = tuple(replace(each, task=replace(each.task, cases=())) for each in key.tasks)
    return replace(key, spec=replace(key.spec, tasks=()), tasks=tasks)


def _with_repeats(key: Key) -> Key:
    tasks = tuple(
        replace(each, task=replace(each.task, cases=tuple(case.case for case in each.cases))) for each in key.tasks
    )
    return replace(key, spec=replace(key.spec, tasks=tuple(each.task for each in tasks)), tasks=tasks)


def _damaged(path: Path, cause: str) -> InputError:
    remedy = "Get a fresh copy of the assignment, and copy your own files into it."
    return InputError.at(path, f"this bundle is damaged ({cause}). {remedy}")


def _too_new(path: Path, cause: str) -> InputError:
    remedy = "Run `python selfcheck.py` in the assignment's folder, which uses the newer grader that came with it."
    return InputError.at(path, f"this bundle is too new ({cause}). {remedy}")
