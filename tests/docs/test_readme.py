"""The README's first commands, for each system, and the release that the manual names."""

import re
import shlex
import tomllib

import pytest

from grader.version import __version__
from tests.helpers.commands import ROOT

README = (ROOT / "README.md").read_text(encoding="utf-8")


def first_block(language):
    return re.search(rf"^```{language}\n(.*?)^```", README, flags=re.MULTILINE | re.DOTALL)[1]


@pytest.mark.parametrize(
    ("language", "separator", "python", "scripts"),
    # Windows PowerShell 5 has no `&&`.
    [("sh", "&&", "python3", ".venv/bin/"), ("bat", "\n", "py", ".\\.venv\\Scripts\\")],
)
def test_each_system_installs_a_sandbox_and_grades_the_example_course(language, separator, python, scripts):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    venv, install, grade = (shlex.split(each, posix=False) for each in first_block(language).strip().split(separator))
    assert venv == [python, "-m", "venv", ".venv"]
    # zsh takes bare brackets for a pattern, and cmd keeps single quotes.
    assert install == [f"{scripts}pip", "install", "-e", '".[wasm,desk]"']
    assert {"wasm", "desk"} <= set(project["optional-dependencies"])
    assert grade == [f"{scripts}grader", "grade", "specs", "submissions"]
    assert "grader" in project["scripts"]


def test_the_students_guide_names_the_wheel_of_this_release():
    guide = (ROOT / "docs/student.md").read_text(encoding="utf-8")
    assert set(re.findall(r"refgrader-([\d.]+)-py3", guide)) == {__version__}
