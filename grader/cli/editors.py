"""What a bundle's `.grader/editors.py` calls, for a notebook or for pytest. Both come from one export."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from grader.cli.main import reporting_errors
from grader.intake.submission import read_submission
from grader.model.errors import InputError
from grader.sandbox.sandbox import Sandbox, open_sandbox
from grader.selfcheck.check import open_key, self_check
from grader.selfcheck.folder_notes import look_after
from grader.selfcheck.parts import Part, PartKind, parts_of, result_of, selection_for, summary_of


def main(folder: str, request: dict[str, Any]) -> dict[str, Any]:
    with reporting_errors(), open_sandbox(None) as sandbox:
        if request["for"] == "pytest":
            parts = [Part(PartKind(kind), task, case) for kind, task, case in request["parts"]]
            return _for_pytest(Path(folder), parts, sandbox)
        from grader.selfcheck.notebook.call import Call, answer

        return answer(Path(folder), Call(**{name: it for name, it in request.items() if name != "for"}), sandbox)


def _for_pytest(folder: Path, parts: list[Part], sandbox: Sandbox) -> dict[str, Any]:
    key = open_key(folder, sandbox)
    if not set(parts) <= set(parts_of(key)):
        message = "it lists cases that this assignment no longer has. Replace it with the one in a fresh copy."
        raise InputError.at("test_selfcheck.py", message)
    submission = read_submission(folder, key.spec)
    notes = look_after(folder, key, submission)
    view = self_check(key, submission, sandbox, selection_for(key, parts), notes)
    return {"results": [asdict(result_of(part, view)) for part in parts], "summary": summary_of(view)}
