"""Why a case failed, in a beginner's words."""

from grader.judge.evidence import Evidence
from grader.model.results import Note


def diagnose(evidence: Evidence) -> tuple[Note, ...]:
    if evidence.passes_alone:
        return (Note("kept_state", "This call is right on its own, and goes wrong only after earlier calls."),)
    return ()
