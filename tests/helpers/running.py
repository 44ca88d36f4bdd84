"""Short ways to run source text in the sandbox."""

import textwrap

from grader.model.files import Source
from grader.model.spec import Limits
from grader.sandbox.steps import Mode, Program, Step


def program(source):
    return Program(Source("work.py", textwrap.dedent(source)))


def outcomes(sandbox, source, calls, limits=Limits()):  # noqa: B008
    """Each call is a case of its own, all in one session."""
    steps = [Step(Mode.CALL, call, limits) for call in calls]
    return [observation.outcome for observation in sandbox.observe(program(source), steps)]


def function(name, body):
    return f"def {name}():\n" + textwrap.indent(textwrap.dedent(body).strip("\n"), "    ") + "\n"
