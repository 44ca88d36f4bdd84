"""The last batch's key. With generated inputs, running the reference again would take most of a regrade."""

from contextlib import suppress
from pathlib import Path

from grader.batch.store.hashes import seal, stamp, unseal
from grader.formats.records import dump_record, load_record
from grader.inputs.lock_file import lock_path
from grader.key.key_file import data_files
from grader.model.key import Key
from grader.model.spec import Spec


def key_stamp(spec: Spec, setting: str) -> str:
    """Hash all that a key comes from: the setting, the locked inputs, and the spec with its references and files."""
    try:
        locked = lock_path(spec).read_bytes()
    except OSError:
        locked = b""
    return stamp(setting, spec, locked)


def read_cached_key(path: Path, wanted: str, spec: Spec) -> Key | None:
    with suppress(OSError, ValueError):
        label, _, record = (unseal(path.read_bytes()) or b"").partition(b" ")
        if label == wanted.encode():
            return load_record(Key, record, data_files(spec.tasks))
    return None


def write_cached_key(path: Path, label: str, key: Key) -> None:
    """Cache the key, without the contents of the spec's files, which whoever reads it has in the spec."""
    with suppress(OSError):
        path.write_bytes(seal(f"{label} ".encode() + dump_record(key, data_files(key.spec.tasks))))
