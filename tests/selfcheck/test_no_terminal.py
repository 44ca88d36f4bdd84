"""`selfcheck.py` from a double-click or an editor's Run button."""

import pty
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from grader.selfcheck.saves import changes
from tests.helpers.bundles import RIGHT, WRONG
from tests.helpers.commands import environment, execute, lay
from tests.helpers.platforms import commit_all

PAGE = "selfcheck-report.html"
# As under pythonw.
NO_STREAMS = "sys.stdin = sys.stdout = sys.stderr = sys.__stdout__ = sys.__stderr__ = None"
IDLE = "sys.stdout = sys.stderr = open('shell.txt', 'w', encoding='utf-8')"
THONNY = f"{IDLE}; import codecs; sys.stdout = sys.__stdout__ = codecs.getwriter('utf-8')(sys.stdout.buffer)"


@pytest.fixture
def env(offline, tmp_path):
    """Not CI, and with a browser that only notes what it was asked to open."""
    browser = lay(tmp_path, {"browser": f'#!/bin/sh\necho "$1" >> "{tmp_path}/opened"\n'}) / "browser"
    browser.chmod(0o755)
    not_ci = dict.fromkeys(("CI", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION"), "")
    return offline | not_ci | {"BROWSER": str(browser)}


def launch(bundle, env, *arguments, first=None):
    """Run the launcher from another folder, with pipes for streams unless the code `first` changes them."""
    hosted = ["-c", f"import runpy, sys; {first}; runpy.run_path(sys.argv.pop(1), run_name='__main__')"]
    command = [sys.executable, *(hosted if first else ()), bundle / "selfcheck.py", *arguments]
    return execute("sh", "-c", 'exec "$@" < /dev/null', "-", *command, cwd=bundle.parent, env=env)


def opened(bundle):
    return [each for path in bundle.parent.glob("opened") for each in path.read_text("utf-8").splitlines()]


def test_with_pipes_it_leaves_a_page_and_says_where(bundle, env):
    commit_all(lay(bundle, {"sums.py": WRONG, PAGE: "the student's own"}))
    page = bundle / "selfcheck-report-2.html"
    done = launch(bundle, env)
    assert (done.returncode, "double(5)" in done.stdout, str(page) in done.stderr) == (1, True, True)
    assert "Add it to itself." in page.read_text("utf-8")
    assert execute("git", "status", "--porcelain", cwd=bundle).stdout == ""

    compiled = list(Path(env["XDG_CACHE_HOME"]).glob("refgrader/installed-*/*.cache"))
    assert compiled
    compiled[0].write_bytes(compiled[0].read_bytes()[:20])
    assert launch(lay(bundle, {"sums.py": RIGHT}), env).returncode == 0
    assert "Add it to itself." not in page.read_text("utf-8")
    assert ((bundle / PAGE).read_text("utf-8"), len(list(bundle.glob("*.html"))), opened(bundle)) == (
        "the student's own",
        2,
        [],
    )


def test_a_terminal_ci_and_a_named_output_leave_none(bundle, env):
    assert launch(bundle, env | {"CI": "true"}).returncode == 1
    assert launch(bundle, env, "--json", "result.json").returncode == 1
    ours, theirs = pty.openpty()
    with open(ours), open(theirs) as terminal:
        command = [sys.executable, "selfcheck.py"]
        done = subprocess.run(
            command, cwd=bundle, env=environment(env), stdin=terminal, capture_output=True, timeout=60
        )
    assert (done.returncode, list(bundle.glob("*.html")), opened(bundle)) == (1, [], [])


def test_with_no_streams_it_opens_the_page(bundle, env):
    assert launch(lay(bundle, {"sums.py": WRONG}), env, first=NO_STREAMS).returncode == 1
    assert opened(bundle) == [str(bundle / PAGE)]
    assert "Add it to itself." in (bundle / PAGE).read_text("utf-8")


@pytest.mark.parametrize("editor", [IDLE, THONNY], ids=["idle", "thonny"])
def test_an_editors_shell_gets_the_text_and_keeps_its_python_as_it_was(bundle, env, editor):
    lay(bundle, {"sums.py": WRONG, "subprocess.py": "raise SystemExit(9)"})
    watching = (
        "path = sys.path[:]; import atexit; atexit.register(lambda: print(path == sys.path, 'grader' in sys.modules))"
    )
    done = launch(bundle, env, first=f"{editor}; sys.path.insert(0, {str(bundle)!r}); {watching}")
    shown = (bundle.parent / "shell.txt").read_text("utf-8")
    assert (done.returncode, opened(bundle), shown.splitlines()[-1]) == (1, [], "True False")
    assert all(part in shown for part in ("Ünïcode 学生", "double(5)", str(bundle / PAGE)))


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda bundle: shutil.rmtree(bundle / ".grader"), "unzip it if it is a zip"),
        (lambda bundle: next(bundle.glob(".grader/*.whl")).write_bytes(b"PK"), "This bundle is damaged"),
        (lambda bundle: lay(bundle, {".grader/bundle.json": "{"}), "this bundle is damaged"),
    ],
)
def test_an_error_is_a_page_too(bundle, env, damage, said):
    damage(bundle := bundle.rename(bundle.with_name("<b>work")))
    assert launch(bundle, env, first=NO_STREAMS).returncode == 2
    page = (bundle / PAGE).read_text("utf-8")
    assert (opened(bundle), said in page, "<b>" in page) == ([str(bundle / PAGE)], True, False)


def test_run_in_ipython_it_takes_no_name_of_the_students_and_raises_nothing(bundle, env):
    """`%run` copies the script's names into the notebook, and shows a failing exit in red."""
    shell = "import sys, types; sys.modules['IPython'] = types.SimpleNamespace(get_ipython=object)"
    run = "import runpy; names = runpy.run_path('selfcheck.py', run_name='__main__')"
    show = "print([name for name in names if name[0] != '_'], 'grader' in sys.modules)"
    done = execute(
        sys.executable, "-c", f"{shell}; {run}; {show}", cwd=lay(bundle, {"sums.py": WRONG}), env=env | {"CI": "1"}
    )
    assert (done.returncode, "double(5)" in done.stdout, done.stdout.splitlines()[-1]) == (0, True, "[] False")


def test_the_page_does_not_wake_a_watch(bundle, monkeypatch):
    """Each pause of the watch lets one of these be written."""
    writes = [{PAGE: "page"}, {}, {}, {"sums.py": RIGHT}, {}]
    monkeypatch.setattr("grader.selfcheck.saves.time", SimpleNamespace(sleep=lambda _: lay(bundle, writes.pop(0))))
    saves = changes(bundle, [])
    next(saves)
    next(saves)
    assert writes == []
