"""What becomes of the sandbox's processes and folders when one of them, or the grader, is killed."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from grader.model.errors import GraderFault
from grader.model.spec import Limits
from grader.sandbox.child import scratch
from grader.sandbox.sandbox import Sandbox
from tests.helpers.commands import GRADER
from tests.helpers.course import until
from tests.helpers.processes import children, family, is_running
from tests.helpers.running import outcomes

WAITS = """
import os, time
def wait(seconds):
    open('waiting', 'w').close()
    time.sleep(seconds)
    return seconds
"""
PATIENT = Limits(wall_seconds=60)


@pytest.fixture
def own_sandbox(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with Sandbox() as sandbox:
        yield sandbox
    assert not list(tmp_path.iterdir())


def waiting(folder):
    return any("waiting" in files for _, _, files in os.walk(folder))


@pytest.mark.parametrize("target", ["fork server", "child"])
def test_what_is_killed_is_replaced_and_the_work_redone(own_sandbox, tmp_path, target):
    server, killed = own_sandbox.backend.process.pid, []

    def kill():
        until(lambda: waiting(tmp_path))
        killed.extend(children(server))
        os.kill(server if target == "fork server" else killed[0], signal.SIGKILL)

    killer = threading.Thread(target=kill)
    killer.start()
    seen = outcomes(own_sandbox, WAITS, ["1", "wait(1.5)", "3"], PATIENT)
    killer.join()
    assert [outcome.value for outcome in seen] == [1, 1.5, 3]
    assert (own_sandbox.backend.process.pid != server) == (target == "fork server")
    assert killed and until(lambda: not any(map(is_running, killed)))


def test_a_fork_server_killed_between_submissions_is_replaced(own_sandbox):
    for number in range(4):
        assert outcomes(own_sandbox, "", [str(number)])[0].value == number
        own_sandbox.backend.process.kill()


def test_a_fork_server_that_keeps_dying_is_the_graders_fault(own_sandbox, monkeypatch):
    start = own_sandbox.start

    def start_then_kill(*sizes):
        started = start(*sizes)
        own_sandbox.backend.process.kill()
        own_sandbox.backend.process.wait()
        return started

    monkeypatch.setattr(own_sandbox, "start", start_then_kill)
    with pytest.raises(GraderFault, match="keep dying"):
        outcomes(own_sandbox, WAITS, ["wait(3)"], PATIENT)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_killed_grader_leaves_no_child_and_no_folder(write, number):
    spec = "format: 1\nfile: work.py\nlimits: {wall_seconds: 60}\n"
    spec += "tasks: [{id: t, marks: 1, function: wait, cases: [{call: wait(30), returns: 30}]}]"
    folder = write({"spec.yaml": spec, "s01/work.py": WAITS})
    (temporary := folder / "temporary").mkdir()
    command = [*GRADER, "check", "spec.yaml", "s01"]
    with subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | {"TMPDIR": str(temporary)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job inherits it ignored.
    ) as grader:
        until(lambda: waiting(temporary))
        started = family(grader.pid)
        grader.send_signal(number)
    assert len(started) >= 3
    until(lambda: not any(map(is_running, started)), seconds=20)
    assert not list(temporary.iterdir())


def test_a_folder_that_defeats_rmtree_is_removed(tmp_path, monkeypatch):
    (folder := tmp_path / "scratch").mkdir()
    (kept := tmp_path / "outside" / "kept").mkdir(parents=True)
    monkeypatch.chdir(folder)
    for _ in range(1500):
        os.mkdir("deep", 0o300)
        os.chdir("deep")
    Path("closed").touch(0)
    Path("link").symlink_to(kept.parent)
    os.chdir(tmp_path)
    assert scratch.passed_limit(str(folder), 10**9, 10**9) == "scratch_files"
    scratch.remove(str(folder))
    assert not folder.exists() and kept.exists()


def test_a_child_whose_server_died_before_it_was_confined_gives_up():
    """It would miss the signal that ends it with the server, and nobody would be left to kill it."""
    script = """if True:
        import os, time
        from grader.sandbox.child.confine import Confinement
        confinement, server = Confinement(frozenset(), None), os.getpid()
        if os.fork() == 0:
            while os.getppid() == server:
                time.sleep(0.01)
            confinement.enter('.', 1 << 30, 1 << 20)
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8", timeout=60)
    assert "the fork server has gone" in done.stderr
