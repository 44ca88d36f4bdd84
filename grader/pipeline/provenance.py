"""What a result was graded with."""

from grader.model.key import Key
from grader.model.results import Run
from grader.sandbox.sandbox import Sandbox
from grader.version import __version__


def run_of(key: Key, sandbox: Sandbox, *, hidden_released: bool = False) -> Run:
    spec, python, confined = key.spec, sandbox.python_version, sandbox.confined
    digests = spec.digest, key.reference_digest
    about = spec.name, spec.title, __version__, python, confined, *digests
    return Run(*about, hidden_released, key.revision, sandbox.kind)
