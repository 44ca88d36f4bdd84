"""The grader works however it is installed, away from the checkout, on the newest Python and beside the oldest.

These tests get Pythons from conda-forge and libraries from pip's index.
"""

import io
import json
import shutil
import sys
import zipfile

import pytest

import grader
from grader.export.wheel import own_wheel
from tests.authoring.coderunner.exports import question, quiz
from tests.helpers.bundles import REFERENCE, RIGHT, SPEC, WRONG
from tests.helpers.commands import GRADER, ROOT, execute, lay, read_json
from tests.helpers.platforms import (
    commit_all,
    hand_in,
    image,
    offer_python,
    run_workflow,
    unpack_autograder,
    workflow_steps,
)

SUITE = "  - {id: tested, marks: 1, pytest: test_sums.py}\n"
COURSE = {
    "sums.yaml": SPEC + SUITE,
    "test_sums.py": "from sums import double\ndef test_three(): assert double(3) == 6\n",
    "SECRET_folder/SECRET_reference.py": REFERENCE,
    "class/s01/sums.py": RIGHT,
    "class/squares/sums.py": WRONG,
    "class/skips_first/sums.py": RIGHT.replace("sum(numbers)", "sum(numbers[1:] if len(numbers) > 2 else numbers)"),
}
MARKS = {"s01": 7, "squares": 4, "skips_first": 6}
# Nothing of the checkout can be imported, and pip compiles only what is then used.
APART = {"PYTHONPATH": "", "PIP_COMPILE": "0"}


def call(*command, cwd, env=None, code=0):
    done = execute(*command, cwd=cwd, env=APART | (env or {}))
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


def marks(folder):
    return {each["id"]: each["mark"] for each in read_json(folder / "results.json")["submissions"]}


def contents(wheel):
    """Its code and data, without the metadata."""
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.startswith("refgrader-")}


def conda_python(version, prefix):
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    assert conda, f"This test gets Python {version} from conda-forge. Install micromamba, mamba or conda."
    channel = ["--override-channels", "--channel", "conda-forge"]
    call(conda, "create", "--yes", "--quiet", "--prefix", prefix, *channel, f"python={version}", "pip", cwd="/")
    return prefix / "bin/python"


@pytest.fixture(scope="module")
def newest(tmp_path_factory):
    """It has pip, and no other package."""
    return conda_python("3.14", tmp_path_factory.mktemp("newest") / "python")


@pytest.fixture(scope="module")
def oldest(tmp_path_factory):
    """As a course's own Python, with what generated inputs and pytest files need."""
    python = conda_python("3.9", tmp_path_factory.mktemp("oldest") / "python")
    call(python, "-m", "pip", "install", "hypothesis", "pytest", "pytest-json-report", cwd="/")
    return python


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """What pip can be given, by kind. They are built from a copy of the checkout."""
    folder = tmp_path_factory.mktemp("repository")
    shutil.copytree(ROOT / "grader", folder / "grader", ignore=shutil.ignore_patterns("__pycache__"))
    for path in filter(lambda path: path.is_file() and path.name != ".git", ROOT.iterdir()):
        shutil.copy(path, folder)
    commit_all(folder)
    call(sys.executable, "-m", "hatchling", "build", cwd=folder)
    [wheel], [sdist] = folder.glob("dist/*.whl"), folder.glob("dist/*.tar.gz")
    return {"wheel": wheel, "sdist": sdist, "git": f"git+{folder.as_uri()}"}


def test_every_users_job_from_a_built_wheel(sources, newest, oldest, tmp_path):
    course = lay(tmp_path / "course", COURSE)
    call(newest, "-m", "venv", "--without-pip", "staff", cwd=tmp_path)
    call(newest, "-m", "pip", "--python", "staff", "install", sources["wheel"], cwd=tmp_path)
    instructor(tmp_path / "staff/bin/grader", course)
    # The workflow finds what the student's first self-check installed, which saves doing it twice.
    home = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    student(newest, shutil.copytree(course / "bundle", tmp_path / "my work"), course, home)
    workflow(newest, course / "bundle", tmp_path / "clone", home)
    gradescope(newest, oldest, unpack_autograder(course / "sums.zip", tmp_path / "autograder"))


def instructor(command, course):
    assert "Python 3.14" in call(command, "doctor", cwd=course)
    assert "tasks" in json.loads(call(command, "schema", cwd=course))["properties"]

    first = lay(course / "first", {"halves.py": "def half(number: int) -> int:\n    return number // 2\n"})
    call(command, "new", "halves.py", cwd=first)
    (first / "quiz.xml").write_bytes(quiz(question("Square")))
    call(command, "import", "coderunner", "quiz.xml", "--out", "imported", cwd=first)
    [drafted], [imported] = first.glob("*.yaml"), first.glob("imported/**/*.yaml")
    for spec in (drafted, imported, course / "sums.yaml"):
        call(command, "verify", spec, cwd=course)
    assert "the cases catch" in call(command, "audit", drafted, cwd=first)

    call(command, "grade", "sums.yaml", "class", "--out", "out", "--jobs", "2", cwd=course)
    assert marks(course / "out") == MARKS
    assert "double(5)" in (course / "out/students/squares.html").read_text("utf-8")
    call(command, "export", "student", "sums.yaml", "--out", "bundle", cwd=course)
    call(command, "export", "gradescope", "sums.yaml", "--out", "sums.zip", cwd=course)


def student(python, bundle, course, home):
    lay(bundle, {"sums.py": WRONG})
    assert "Mark so far: 4 of 7." in call(python, "selfcheck.py", cwd=bundle, env=home, code=1)
    lay(bundle, {"sums.py": RIGHT})
    assert "Mark so far: 6 of 7." in call(python, "selfcheck.py", cwd=bundle, env=home)

    [wheel] = bundle.glob(".grader/*.whl")
    user = bundle.with_name("user")
    env = {"PYTHONUSERBASE": str(user)}
    call(python, "-m", "pip", "install", "--user", wheel, cwd=bundle, env=env)
    assert "7 passed, 1 skipped" in call(user / "bin/pytest", "--grader-spec", ".", cwd=bundle, env=env)
    call(user / "bin/grader", "export", "student", "sums.yaml", "--out", "again", cwd=course, env=env)
    assert (course / "again/.grader" / wheel.name).read_bytes() == wheel.read_bytes()


def workflow(python, bundle, clone, home):
    commit_all(bundle)
    call("git", "clone", ".", clone, cwd=bundle)
    assert workflow_steps(clone)[1]["with"] == {"python-version": "3.14"}
    done, summary = run_workflow(lay(clone, {"sums.py": WRONG}), python, APART | home)
    assert (done.returncode, "Mark so far: 4 of 7." in summary) == (1, True)
    assert "::error file=sums.py,line=1," in done.stdout


def gradescope(newest, oldest, root):
    """On an image like Rocky 9's, with Python 3.9 and no apt. The real uv gets the key's Python from a local file."""
    version = call(newest, "-c", "import platform; print(platform.python_version())", cwd=root).strip()
    downloads = offer_python(newest.parents[1], version, root.with_name("python.tar.gz"))
    env = image(root.with_name("image"), {"python3": f'exec {oldest} "$@"'}, downloads)
    call(shutil.which("bash"), "source/setup.sh", cwd=root, env=env)
    for name in ("s01", "squares"):
        hand_in(root, COURSE[f"class/{name}/sums.py"])
        assert f"ran in Python {version}, confined" in call("./run_autograder", cwd=root, env=env)
        assert read_json(root / "results/results.json")["score"] == MARKS[name]


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_each_kind_of_install_is_whole_and_exports_itself(sources, tmp_path, kind):
    lay(tmp_path, COURSE)
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "--no-compile"]
    call(sys.executable, "-m", "pip", "install", *offline, "--target", "site", sources[kind], cwd=tmp_path)
    there = {"cwd": tmp_path, "env": {"PYTHONPATH": str(tmp_path / "site")}}
    assert str(tmp_path) in call(sys.executable, "-c", "import grader; print(grader.__file__)", **there)
    call("site/bin/grader", "export", "student", "sums.yaml", "--out", "bundle", **there)
    [exported] = tmp_path.glob("bundle/.grader/*.whl")
    assert contents(exported) == contents(io.BytesIO(own_wheel().data))


def test_what_runs_in_the_sandbox_imports_in_the_oldest_python(oldest, tmp_path):
    shutil.copytree(ROOT / "grader/sandbox/child", tmp_path / "child")
    modules = [".".join(path.relative_to(tmp_path).with_suffix("").parts) for path in tmp_path.rglob("*.py")]
    assert {"child.runner", "child.generator.draw", "child.pytest_runner"} < set(modules)
    modules = [name for name in modules if name != "child.guest" and not name.startswith("child.wasi")]  # Always 3.14.
    call(oldest, "-c", f"import {', '.join(modules)}", cwd=tmp_path)


def test_a_class_is_graded_in_the_oldest_python(oldest, tmp_path):
    lay(tmp_path, COURSE)
    command = [*GRADER]
    call(*command, "grade", "sums.yaml", "class", "--out", "out", "--python", oldest, cwd=tmp_path)
    assert marks(tmp_path / "out") == MARKS

    # The self-check itself needs a newer one, so the workflow must not ask for this.
    call(*command, "export", "student", "sums.yaml", "--out", "bundle", "--python", oldest, cwd=tmp_path)
    assert workflow_steps(tmp_path / "bundle")[1]["with"] == {"python-version": "3.11"}


def test_the_python_api(write):
    folder = write(COURSE)
    assert all(hasattr(grader, name) for name in grader.__all__)
    with pytest.raises(grader.InputError, match=r"absent\.yaml"):
        grader.grade(folder / "absent.yaml", folder / "class", folder / "out")


def test_every_command_has_help_with_an_example(run):
    commands = ["grade", "check", "new", "verify", "audit", "schema", "doctor", "import coderunner"]
    for command in [*commands, "export student", "export gradescope", "export", "import"]:
        assert f"grader {command}" in run(*command.split(), "--help").stdout.partition("Example")[2], command
