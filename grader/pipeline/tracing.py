"""Runs a failing case again, to record its steps."""

from grader.model.traces import Trace
from grader.pipeline.failures import FailedRun
from grader.sandbox.session import Session


def trace_of(failed: FailedRun, session: Session) -> Trace | None:
    return None
