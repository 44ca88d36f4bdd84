"""Starting this package's own processes: hosts, and the janitor."""

import os
import subprocess
import sys
from pathlib import Path
from typing import IO, Any


def start_module(name: str, *arguments: str, **streams: Any) -> "subprocess.Popen[bytes]":
    """Run a module of this package in a new process, which Ctrl-C doesn't reach: its owner ends it."""
    path = [str(Path(__file__).parents[4]), *filter(None, [os.environ.get("PYTHONPATH")])]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.{name}", *arguments],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(path), "RUST_BACKTRACE": "0"},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        **streams,
    )


def last_words(errors: IO[bytes]) -> str:
    """The end of what such a process wrote to its standard error."""
    errors.seek(0)
    return " ".join(errors.read().decode(errors="replace").strip().rpartition("\n")[2].split())[-300:]
