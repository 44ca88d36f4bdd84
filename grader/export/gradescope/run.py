"""Marks the submission in Gradescope's folder tree.

After the grader's own fault there is no results.json. Gradescope then records an autograder error, which is neither a
zero nor an attempt.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from grader.export.gradescope.isolation import grade_isolated
from grader.export.gradescope.metadata import read_metadata
from grader.export.gradescope.results import gradescope_results
from grader.export.gradescope.settings import KEY_FILE, SETTINGS_FILE, Settings
from grader.formats.records import load_record
from grader.formats.text import printable
from grader.intake.entries import Entry, HandIn, Part
from grader.intake.students import read_attempts
from grader.key.key_file import read_key
from grader.model.errors import GraderFault
from grader.model.results import Status, SubmissionResult
from grader.pipeline.submission import student_result
from grader.report.terminal import case_text
from grader.report.wording import failures
from grader.selfcheck.check import with_reasons


def run_autograder(root: Path, *, confined: bool) -> str:
    """Writes results/results.json, and gives what the staff alone may read."""
    root = root.resolve()
    results = root / "results" / "results.json"
    results.parent.mkdir(exist_ok=True)
    results.unlink(missing_ok=True)
    key = read_key(root / "source" / KEY_FILE)
    settings = load_record(Settings, (root / "source" / SETTINGS_FILE).read_bytes())
    metadata = read_metadata(root / "submission_metadata.json")
    entry = Entry("submission", hand_ins=(HandIn((Part(str(root / "submission"), ""),)),))
    submission = replace(read_attempts(entry, key.spec)[-1], submitted_at=metadata.created_at)
    tasks, python = grade_isolated(root, key, submission, confined=confined)
    spec = replace(key.spec, deadline=metadata.deadline(key.spec.deadline))
    result = student_result(spec, [(submission, tasks)], this_attempt=metadata.attempt(submission.digest))
    result = with_reasons(result, submission)
    how = "confined by the kernel" if confined else "as an unprivileged user, since this kernel can't confine it"
    log = "\n\n".join([f"The code ran in Python {python}, {how}.", *_for_staff(result)])
    if result.status is Status.GRADER_ERROR:
        raise GraderFault(log)
    results.write_text(json.dumps(gradescope_results(spec, result, metadata, settings), indent=1), encoding="utf-8")
    return log


def _for_staff(result: SubmissionResult) -> Iterator[str]:
    yield from map(printable, result.review)
    for task in result.tasks:
        for case in failures(task.cases):
            if case.hidden or result.status is Status.GRADER_ERROR:
                yield f"{printable(task.id)}, case {printable(case.id)}:\n{case_text(case, result.sources)}"
