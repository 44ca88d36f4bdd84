"""Fixtures that go through the real sandbox and the real command."""

import os
import textwrap
from functools import partial

import pytest

from tests.helpers.commands import grader, lay

pytest_plugins = ["tests.helpers.bundle_fixtures", "tests.helpers.intake_fixtures"]


def pytest_addoption(parser):
    parser.addoption("--sandbox", choices=("native", "wasm"), default="native", help="the kind of `sandbox` fixture")


def _new_sandbox(kind):
    from grader.model.results import SandboxKind
    from grader.sandbox.sandbox import Sandbox

    return Sandbox(kind=SandboxKind(kind))


@pytest.fixture(scope="session")
def sandbox(request):
    with _new_sandbox(request.config.getoption("--sandbox")) as sandbox:
        yield sandbox


@pytest.fixture(scope="session")
def wasm_sandbox():
    with _new_sandbox("wasm") as sandbox:
        yield sandbox


@pytest.fixture
def write(tmp_path):
    """`write({"a/b.py": "text"})` makes files under the test's folder, dedented, and returns that folder."""
    return partial(lay, tmp_path)


@pytest.fixture
def run(tmp_path):
    """`run("grade", spec, folder)` runs the real command, in the test's folder."""
    return partial(grader, cwd=tmp_path)


@pytest.fixture
def make_key(write, sandbox):
    """`make_key(yaml, reference)` gives the key. The spec may leave out `format`, `file` and `reference`."""
    from grader.key.build import build_key
    from grader.spec.load import load_spec

    def make_key(spec, reference=None, files=None):
        spec = "\n" + textwrap.dedent(spec).strip("\n") + "\n"
        defaults = {"format": "1", "file": "work.py"} | ({"reference": "reference.py"} if reference else {})
        spec += "".join(f"{name}: {value}\n" for name, value in defaults.items() if f"\n{name}:" not in spec)
        folder = write({"spec.yaml": spec} | ({"reference.py": reference} if reference else {}) | (files or {}))
        return build_key(load_spec(folder / "spec.yaml"), sandbox)

    return make_key


@pytest.fixture
def grade(write, sandbox):
    """`grade(key, source)` gives the submission's result. `source` may be a dict of files."""
    from grader.intake.submission import read_submission
    from grader.pipeline.submission import grade_submission

    folders = (f"s{number:02}" for number in range(1, 10_000))

    def grade(key, source, **options):
        folder = next(folders)
        files = source if isinstance(source, dict) else {key.spec.tasks[0].file.replace("*", ""): source}
        root = write({f"{folder}/{name}": content for name, content in files.items()})
        return grade_submission(key, read_submission(root / folder, key.spec), sandbox, **options)

    return grade


LONG = "install gradescope agreement guest_corpus recipes example_course wasm class corpus pytest_meaning browser"


def pytest_collection_modifyitems(items):
    """The longest files start first, so that no worker is left with one when the others have finished."""
    first = {f"test_{name}" for name in LONG.split()}
    items.sort(key=lambda item: item.path.stem not in first)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI, a skipped test is a test that nobody runs."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report
