"""What to type to install one of the grader's extras."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

_ROOT = Path(__file__).parents[2]


def missing_extra(extra: str, subject: str) -> str:
    """Say that `subject` is not installed. It ends with the command, on a line of its own."""
    # A checkout's recorded extras are as old as its install, so pip is sent to the checkout itself.
    # Double quotes are the ones that every shell takes.
    wanted = f'-e "{_ROOT}[{extra}]"' if (_ROOT / "pyproject.toml").is_file() else f'"refgrader[{extra}]"'
    python, aside = sys.executable, ""
    if find_spec("pip") is None:
        command = f'uv pip install --python "{python}" {wanted}'
    elif all(each.isalnum() or each in "/\\:._-" for each in python):
        command = f"{python} -m pip install {wanted}"
    else:
        command = f'"{python}" -m pip install {wanted}'
        aside = " (in PowerShell, with & in front)" if os.name == "nt" else ""
    return f"{subject} is not installed. To install it, type{aside}:\n  {command}"
