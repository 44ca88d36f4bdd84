"""A bundle's revision. It is made from what students are given, so it tells them nothing more."""

import hashlib
import io
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from grader.formats.file_digests import digest
from grader.formats.records import dump_record
from grader.key.key_file import data_files
from grader.model.key import Answer, CaseKey, Key
from grader.model.observation import Observation
from grader.model.revision import Revision

_DIGITS = 6


def revision_of(public: Key, files: Mapping[str, bytes], previous: Revision | None) -> Revision:
    """The revision of a bundle with this key and these other files. `previous` is that of the bundle it replaces."""
    digests = sorted((name, _contents_digest(name, data)) for name, data in files.items())
    record = dump_record([_repeatable(public), digests], data_files(public.spec.tasks))
    code = hashlib.sha256(record).hexdigest()[:_DIGITS]
    if previous and previous.code == code:
        return previous
    now = datetime.now(UTC).replace(microsecond=0)
    # Whoever exported before may have had a clock that runs ahead.
    return Revision(code, max(now, previous.made + timedelta(seconds=1)) if previous else now)


def _contents_digest(name: str, data: bytes) -> str:
    if name.startswith(".") and name.endswith(".whl"):
        # Builds of zlib compress the same files differently.
        with zipfile.ZipFile(io.BytesIO(data)) as wheel:
            data = b"".join(wheel.read(each) for each in wheel.namelist() if each.endswith("/RECORD"))
    return digest(data)


def _repeatable(public: Key) -> Key:
    """The key without timings, and without the digest of the spec's file, which changes with a hidden case."""
    tasks = tuple(replace(task, cases=tuple(map(_case, task.cases))) for task in public.tasks)
    return Key(replace(public.spec, digest="", tasks=()), tasks)


def _case(case: CaseKey) -> CaseKey:
    answers = tuple(Answer(_untimed(it.runs), _untimed(it.spare), procedure=it.procedure) for it in case.answers)
    return replace(case, answers=answers, stated=case.stated and Observation(case.stated.wire))


def _untimed(runs: tuple[Observation, ...]) -> tuple[Observation, ...]:
    return tuple(Observation(run.wire) for run in runs)
