"""A key as a file, for a bundle or a Gradescope zip.

The file is JSON: `format`, the `grader` and `python` that wrote it, the `key`, and the key's `sha256`. The checksum
is of the key's canonical JSON and not of the file's bytes, because git and editors change line endings and layout.
It finds accidents. It is no signature: whoever can edit the key can compute a new one.

From format 2, `files` holds each data file once, compressed and in base64, under the digest by which the key names it.
From format 3, a bundle's key has its `revision` and `starters`. A release refuses a field that it doesn't know, so a
new field needs a new format.
"""

import binascii
import hashlib
import json
import zlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from grader.formats.records import Contents, dump_record, load_record
from grader.model.errors import InputError
from grader.model.files import digest_of
from grader.model.key import Key
from grader.model.spec import Task
from grader.model.values import exactly
from grader.version import __version__

FORMAT = 3
MOST_BYTES = 256 * 2**20


class TooNew(InputError):
    """A key that is whole, but that only a later release can read."""


def data_files(tasks: Iterable[Task]) -> Contents:
    """The contents of the tasks' files, by digest. A stored key only names them, so that none is stored twice."""
    return {file.digest: file.data for task in tasks for file in task.all_files}


def dump_key(key: Key, python: str) -> bytes:
    contents = data_files(each.task for each in key.tasks)
    record = json.loads(dump_record(_without_repeats(key), contents))
    checksum = hashlib.sha256(_canonical(record)).hexdigest()
    document = {"format": FORMAT, "grader": __version__, "python": python, "sha256": checksum, "key": record}
    document["files"] = {
        digest: binascii.b2a_base64(zlib.compress(data), newline=False).decode() for digest, data in contents.items()
    }
    data = json.dumps(document, separators=(",", ":")).encode() + b"\n"
    if len(data) > MOST_BYTES:
        message = f"with its data files, the key comes to more than {MOST_BYTES >> 20} MB. Give fewer or smaller files."
        raise InputError.at(key.spec.path or key.spec.name, message)
    return data


def read_key(path: Path) -> Key:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise _damaged(path, f"it is larger than {MOST_BYTES // 2**20} MB")
        return load_key(path.read_bytes(), path)
    except OSError as error:
        raise _damaged(path, f"it can't be read: {error.strerror}") from None


def load_key(stored: bytes, path: Path) -> Key:
    """The key that a file holds. `path` is what errors name."""
    match _document(stored, path):
        case {"format": int(number)} if number > FORMAT:
            raise _too_new(path, f"it has format {number}, and grader {__version__} reads up to format {FORMAT}")
        case {"format": 1 | 2 | 3, "grader": str(writer), "sha256": str(checksum), "key": dict(record), **others}:
            data, contents = _canonical(record), _unpacked(path, others.get("files", {}))
        case _:
            raise _damaged(path, "parts of it are missing")
    if hashlib.sha256(data).hexdigest() != checksum:
        raise _damaged(path, "it has changed since it was made")
    try:
        return _with_repeats(load_record(Key, data, contents))
    except ValueError:
        # Its checksum is right, so this is no accident. Two installs from git can differ under one version number.
        raise _too_new(path, f"grader {writer} made it, with something that this one doesn't know") from None


def _document(stored: bytes, path: Path) -> object:
    try:
        return json.loads(stored)
    except (ValueError, RecursionError):
        raise _damaged(path, "it is cut short, or is not JSON") from None


def _unpacked(path: Path, files: object) -> Contents:
    try:
        contents = {
            digest: zlib.decompressobj().decompress(binascii.a2b_base64(text, strict_mode=True), MOST_BYTES)
            for digest, text in exactly(dict, files).items()
        }
        if all(digest_of(data) == digest for digest, data in contents.items()):
            return contents
    except (TypeError, ValueError, zlib.error):
        pass
    raise _damaged(path, "a data file in it has changed since it was made")


def _canonical(record: object) -> bytes:
    return json.dumps(record, sort_keys=True, separators=(",", ":")).encode()


def _without_repeats(key: Key) -> Key:
    """The key with each task and case once. In memory, a task is in the spec too and a case in its task too."""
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
    return TooNew.at(path, f"this bundle is too new ({cause}). {remedy}")
