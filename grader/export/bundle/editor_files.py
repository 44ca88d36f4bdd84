"""The files by which a notebook and pytest reach a bundle's check."""

import json
import unicodedata
from collections.abc import Container, Iterator
from itertools import count, groupby

from grader.export.bundle.public_key import Warn
from grader.export.template import template
from grader.intake.bundle_files import CASES_FILE
from grader.model.key import Key
from grader.selfcheck.bundle_folder import OWN_FOLDER
from grader.selfcheck.parts import PartKind, parts_of


def editor_files(public: Key, taken: Container[str], warn: Warn) -> dict[str, bytes]:
    """`taken` are the names of the bundle's other files."""
    files = {f"{OWN_FOLDER}/{name}": template(name) for name in ("editors.py", "pytest_cases.py")}
    if CASES_FILE in taken:
        warn(f"The spec has a file named {CASES_FILE}, so plain `pytest` won't find the cases. Rename it.")
        return files
    return files | {CASES_FILE: template(CASES_FILE, tests="".join(_tests(public)))}


def _tests(public: Key) -> Iterator[str]:
    """A real function for each task, since editors find a test by its `def`."""
    taken = set()
    for (kind, task), parts in groupby(parts_of(public), lambda part: (part.kind, part.task)):
        stem = _identifier(f"test_{task}_rules" if kind is PartKind.RULES else f"test_{task or kind}")
        name = next(name for n in count(1) if (name := stem if n == 1 else f"{stem}_{n}") not in taken)
        taken.add(name)
        cases = [part.case for part in parts if kind is PartKind.CASE]
        arguments = "".join(f"    {_literal(text)},\n" for text in (kind.value, task, *cases))
        parameters = "request, case" if cases else "request"
        yield f"\n\n@cases.part(\n{arguments})\ndef {name}({parameters}):\n    cases.judge(request)\n"


def _identifier(text: str) -> str:
    """As Python will read it, so that two names which it takes for one are seen to clash."""
    return "".join(each if f"_{each}".isidentifier() else "_" for each in unicodedata.normalize("NFKC", text))


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False) if text.isprintable() else repr(text)
