import shutil
from functools import lru_cache

import pytest
from click.testing import CliRunner

from grader.cli.check import command
from grader.export import wheel
from grader.export.bundle.export import export_bundle
from grader.model.errors import InputError
from tests.helpers.bundles import OFFLINE, REFERENCE, SPEC
from tests.helpers.commands import grader, lay


@pytest.fixture(scope="session", autouse=True)
def no_copies():
    """Checks would otherwise keep copies of the tests' work in the developer's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADER_COPIES", "")
        yield


@pytest.fixture(scope="session", autouse=True)
def wheel_packed_once():
    """Compressing the same files again is most of the cost of each export."""
    zipped = lru_cache(maxsize=2)(wheel.zipped)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(wheel, "zipped", lambda files, executable=(): zipped(tuple(files), tuple(executable)))
        yield


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    """A folder with `sums.yaml`, and its `bundle` as the real command exports it. Tests don't change it."""
    folder = lay(tmp_path_factory.mktemp("SECRET"), {"sums.yaml": SPEC, "SECRET_folder/SECRET_reference.py": REFERENCE})
    done = grader("export", "student", folder / "sums.yaml", "--out", "bundle", cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture(scope="session")
def offline(tmp_path_factory):
    """The environment in which bundles install their grader from no index, once for all the tests."""
    return OFFLINE | {"XDG_CACHE_HOME": str(tmp_path_factory.mktemp("cache"))}


@pytest.fixture
def bundle(course, tmp_path):
    return shutil.copytree(course / "bundle", tmp_path / "my work")


@pytest.fixture
def export(tmp_path, sandbox):
    """`export(key)` gives the bundle's folder and the warnings."""

    def export(key):
        warnings = []
        export_bundle(key, sandbox.python_version, tmp_path / "out", warnings.append)
        return tmp_path / "out", warnings

    return export


@pytest.fixture
def check(monkeypatch):
    """`check(*arguments, cwd=…)` runs the command in this process, and gives its exit code and what it said."""

    def check(*arguments, cwd, env=None):
        monkeypatch.chdir(cwd)
        env = {"GITHUB_ACTIONS": None, "GITHUB_STEP_SUMMARY": None, "GITHUB_WORKSPACE": None} | (env or {})
        try:
            done = CliRunner().invoke(command, list(map(str, arguments)), env=env, catch_exceptions=False)
        except InputError as error:
            return 2, str(error)
        return done.exit_code, done.output

    return check
