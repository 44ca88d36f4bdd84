"""What `run_autograder` runs: `python -m grader.export.gradescope ROOT`."""

import io
import sys
from pathlib import Path

from grader.export.gradescope.run import run_autograder
from grader.formats.text import printable
from grader.model.errors import GraderFault, InputError
from grader.sandbox.sandbox import can_confine

if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        print(run_autograder(Path(sys.argv[1]), confined=can_confine()))
    except (InputError, GraderFault, OSError) as error:
        print(printable(f"The submission was not marked: {error}"), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 3)
