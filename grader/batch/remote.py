"""What runs on a cluster's worker. It keeps nothing between calls, and reads none of the client's files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from grader.batch.store.hashes import grader_stamp
from grader.model.errors import InputError
from grader.model.key import Key
from grader.model.results import SandboxKind, TaskResult
from grader.model.submission import Submission
from grader.pipeline.submission import grade_tasks
from grader.sandbox.sandbox import Sandbox, can_confine
from grader.sandbox.selftest import require_confinement


class Refusal(Exception):
    """This worker can't grade as the client's own machine would."""


@dataclass(frozen=True)
class Terms:
    key: Key
    python: str | None
    python_version: str
    confined: bool
    grader: str
    sandbox: SandboxKind = SandboxKind.NATIVE

    def arrive(self) -> "Terms":
        return self


@dataclass(frozen=True)
class Order:
    name: str
    """The submission's content stamp."""
    submission: Submission
    tasks: tuple[str, ...]


def grade_remotely(terms: Terms, orders: Sequence[Order]) -> list[tuple[TaskResult, ...]]:
    if grader_stamp() != terms.grader:
        raise Refusal("it has another version of the grader. Install the same one on every machine.")
    if terms.confined and terms.sandbox is SandboxKind.NATIVE and not can_confine():
        raise Refusal(
            "its machine can't confine students' code natively. Run `grader doctor` there, or use --sandbox wasm."
        )
    try:
        with Sandbox(terms.python, terms.confined, kind=terms.sandbox) as sandbox:
            if (version := sandbox.python_version) != terms.python_version:
                raise Refusal(f"it has Python {version}, and the key was made with {terms.python_version}.")
            if terms.confined:
                require_confinement(sandbox, ())
            return [grade_tasks(_only(terms.key, order.tasks), order.submission, sandbox) for order in orders]
    except InputError as error:
        raise Refusal(str(error)) from None


def _only(key: Key, tasks: Sequence[str]) -> Key:
    return replace(key, tasks=tuple(each for each in key.tasks if each.task.id in tasks))
