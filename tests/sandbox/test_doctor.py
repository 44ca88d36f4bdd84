"""`grader doctor`, and the test that `grade` makes at its start."""

import os
import sys
from functools import partial
from pathlib import Path

import pytest
from click.testing import CliRunner

from grader.cli import doctor
from grader.model.errors import InputError
from grader.sandbox import selftest
from grader.sandbox.backends import choice
from grader.sandbox.child import confine
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.selftest import require_confinement, try_confinement, try_limits
from grader.sandbox.watch import Watch


def test_doctor_says_what_holds(run):
    done = run("doctor", "--python", sys.executable)
    assert done.returncode == 0, done.stdout
    assert f"Python {sys.version.split()[0]}" in done.stdout
    assert done.stdout.count("  yes  ") == 12 and "NO" not in done.stdout
    assert "can grade a class" in done.stdout


@pytest.mark.parametrize("python", ["no-such-python", "/bin/true"])
def test_doctor_refuses_what_is_no_python(run, python):
    done = run("doctor", "--python", python)
    assert done.returncode == 2
    assert python in done.stderr


@pytest.mark.parametrize(
    ("abi", "seccomp", "why"),
    [(0, True, "Landlock is not available"), (1, False, "System calls can't be filtered")],
)
def test_doctor_says_why_a_kernel_cant_confine(monkeypatch, abi, seccomp, why):
    monkeypatch.setattr(confine, "landlock_abi", lambda: abi)
    monkeypatch.setattr(confine, "has_seccomp", lambda: seccomp)
    monkeypatch.setitem(sys.modules, "wasmtime", None)
    done = CliRunner().invoke(doctor.command)
    assert done.exit_code == 0, done.output
    assert why in " ".join(done.output.split()) and "limits only" in done.output and "--unconfined" in done.output
    assert done.output.count("  yes  ") == 5


def test_on_other_systems_doctor_says_limits_only(monkeypatch):
    monkeypatch.setenv("GRADER_BACKEND", "spawn")
    monkeypatch.setitem(sys.modules, "wasmtime", None)
    monkeypatch.setattr(choice, "sys", type("Elsewhere", (), {"platform": "darwin"}))
    done = CliRunner().invoke(doctor.command)
    assert done.exit_code == 0, done.output
    assert "Native confinement needs Linux" in " ".join(done.output.split()) and "limits only" in done.output
    assert "Landlock" not in done.output


def test_doctor_fails_if_a_guard_does(monkeypatch):
    monkeypatch.setattr(doctor, "Sandbox", partial(Sandbox, without=frozenset({"seccomp"})))
    done = CliRunner().invoke(doctor.command)
    assert done.exit_code == 3
    assert "NO   There is no network" in done.output and "Don't grade" in done.output


@pytest.mark.parametrize(
    ("guard", "lost"),
    [
        ("landlock", ["can't be read", "can be written"]),
        ("seccomp", ["no network", "can be started", "can be signalled"]),
        ("rlimits", ["Memory"]),
        ("capabilities", ["privileges"] if os.getuid() == 0 else []),
    ],
)
def test_the_start_up_test_notices_each_missing_guard(guard, lost):
    with Sandbox(without=frozenset({guard})) as sandbox:
        failed = [protection.claim for protection in try_confinement(sandbox) if not protection.holds]
        assert len(failed) == len(lost) and all(map(str.__contains__, failed, lost))
        if lost:
            with pytest.raises(InputError, match=lost[0]):
                require_confinement(sandbox, [])


def test_doctor_notices_a_watch_that_sleeps(sandbox, monkeypatch):
    monkeypatch.setattr(Watch, "look", lambda *_: None)
    monkeypatch.setattr(selftest, "_OVERRUNS", {"A wait is ended": selftest._OVERRUNS["A wait is ended"]})
    assert [protection.holds for protection in try_limits(sandbox)] == [False]


def test_a_course_inside_a_library_folder_is_refused(sandbox, tmp_path):
    (tmp_path / "spec é.yaml").touch()
    (tmp_path / "link.py").symlink_to(os.__file__)
    require_confinement(sandbox, [tmp_path, tmp_path / "spec é.yaml"])
    for secret in (Path(os.__file__), Path(os.__file__).parent, tmp_path / "link.py"):
        with pytest.raises(InputError, match="Move the course elsewhere"):
            require_confinement(sandbox, [secret])
