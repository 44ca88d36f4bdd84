"""What a guest takes from the course's own Python: its version, its packages, and the names in its standard library."""

import json
import os
import subprocess
from dataclasses import dataclass

from grader.model.errors import InputError
from grader.sandbox.backends.native import environment

_QUESTION = """
import json, os, site, sys
assert sys.version_info >= (3, 9)
folders = [*filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))]
folders += [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
# On Windows, the first of these is the whole environment, in which a course may lie.
folders += [each for each in site.getsitepackages() if each not in (sys.prefix, sys.exec_prefix, sys.base_prefix)]
print(json.dumps([sys.version_info[1], folders, sorted(getattr(sys, "stdlib_module_names", ()))]))
"""


@dataclass(frozen=True)
class CoursePython:
    minor_version: int
    packages: tuple[str, ...]
    """The folders that hold them, in the order in which Python looks."""
    standard_modules: tuple[str, ...]


def ask_python(python: str, folder: str) -> CoursePython:
    """`folder` is an empty one to run it in."""
    try:
        command = [python, "-c", _QUESTION]
        said = subprocess.check_output(command, env=environment(python), cwd=folder, stderr=subprocess.DEVNULL)
        minor, folders, modules = json.loads(said.splitlines()[-1])
    except (OSError, subprocess.SubprocessError, ValueError, IndexError):
        raise InputError.at(python, "can't be run as Python 3.9 or later.") from None
    return CoursePython(
        minor, tuple(dict.fromkeys(map(os.path.realpath, filter(os.path.isdir, folders)))), tuple(modules)
    )
