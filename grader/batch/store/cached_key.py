"""The last batch's key. With generated inputs, running the reference again would take most of a regrade."""

from contextlib import suppress
from pathlib import Path

from grader.batch.store.hashes import seal, stamp, unseal
from grader.formats.records import Contents, dump_record, load_record
from grader.inputs.lock_file import lock_path
from grader.model.key import Key
from grader.model.spec import Spec


def key_stamp(spec: Spec, setting: str) -> str:
    """A spec holds its references and files, so the locked inputs are all that its key needs besides."""
    try:
        locked = lock_path(spec).read_bytes()
    except OSError:
        locked = b""
    return stamp(setting, spec, locked)


def read_key(path: Path, wanted: str, spec: Spec) -> Key | None:
    with suppress(OSError, ValueError):
        label, _, record = (unseal(path.read_bytes()) or b"").partition(b" ")
        if label == wanted.encode():
            return load_record(Key, record, _contents(spec))
    return None


def write_key(path: Path, label: str, key: Key) -> None:
    """Without the contents of the spec's files, which whoever reads it has in the spec."""
    with suppress(OSError):
        path.write_bytes(seal(f"{label} ".encode() + dump_record(key, _contents(key.spec))))


def _contents(spec: Spec) -> Contents:
    return {file.digest: file.data for task in spec.tasks for file in task.all_files}
