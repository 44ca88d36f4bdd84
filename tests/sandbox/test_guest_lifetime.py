"""What becomes of WebAssembly's build, hosts and folders when something is killed, is damaged or comes twice."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from grader.model.errors import GraderFault
from grader.model.observation import Ending
from grader.model.results import SandboxKind
from grader.sandbox.backends.wasm import installation
from grader.sandbox.backends.wasm.layout import COMPONENT
from grader.sandbox.sandbox import Sandbox
from tests.helpers.course import until
from tests.helpers.processes import family, is_running
from tests.helpers.running import outcomes
from tests.sandbox.test_lifetime import PATIENT, WAITS, waiting

BUILDER = """
import os, pathlib, sys, time
from grader.sandbox.backends.wasm.layout import COMPONENT
(built := pathlib.Path(sys.argv[1], "built")).mkdir()
for each in pathlib.Path({real!r}).iterdir():
    if each.name != "packages":
        (built / each.name).symlink_to(each)
with open("builds", "a") as file:
    print(os.getpid(), file=file)
{then}
"""
RUN = """
from grader.model.results import SandboxKind
from grader.sandbox.backends.wasm import installation
from grader.sandbox.sandbox import Sandbox
from tests.helpers.running import outcomes
installation._BUILDER = "builder"
print("started", flush=True)
with Sandbox(kind=SandboxKind.WASM, quiet=True) as sandbox:
    print(outcomes(sandbox, {source!r}, [{call!r}])[0].value)
"""


@pytest.fixture
def fake_builder(wasm_sandbox, tmp_path, monkeypatch):
    """An empty cache, and a builder that links to the real build and then runs the code that it is given."""
    real = str(installation.expected().folder)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), str(Path(__file__).parents[2])]))
    monkeypatch.setattr(installation, "_BUILDER", "builder")
    monkeypatch.chdir(tmp_path)
    return lambda then="": Path("builder.py").write_text(BUILDER.format(real=real, then=then))


def start_run(call="6 * 7", **variables):
    command = [sys.executable, "-c", RUN.format(source=WAITS, call=call)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | variables)


def cached():
    return [each.name for each in installation.expected().folder.parent.iterdir() if each.name != "lock"]


def test_two_runs_at_once_build_once(fake_builder):
    fake_builder("for _ in range(1500):\n    time.sleep(0 if os.path.exists('go') else 0.02)\ntime.sleep(0.2)")
    with start_run() as one, start_run() as other:
        assert [run.stdout.readline() for run in (one, other)] == ["started\n"] * 2
        Path("go").touch()
        assert [run.communicate(timeout=60)[0] for run in (one, other)] == ["42\n"] * 2
    assert len(Path("builds").read_text().split()) == 1
    assert cached() == [installation.expected().folder.name]


@pytest.mark.parametrize(
    ("ending", "says"),
    [("raise MemoryError('no more')", "MemoryError: no more"), ("os.kill(os.getpid(), 9)", "signal 9")],
)
def test_a_failed_build_says_why_and_leaves_nothing(fake_builder, ending, says):
    fake_builder(ending)
    with pytest.raises(GraderFault, match=f"could not be built .*{says}"):
        installation.installation(quiet=True)
    assert cached() == []


def test_a_build_ends_with_a_killed_grader(fake_builder):
    fake_builder("import ctypes\nctypes.PyDLL(None).sleep(30)  # It keeps the GIL, as componentize-py does.")
    with start_run() as run:
        builder = int(until(lambda: Path("builds").exists() and Path("builds").read_text()))
        started = family(run.pid)
        run.kill()
    assert builder in started
    until(lambda: not any(map(is_running, started)), seconds=20)
    assert cached() == []


def test_an_unwritable_cache_is_named_with_the_remedy(fake_builder):
    Path("refgrader").touch()
    with pytest.raises(GraderFault, match=r"can't be kept in .*refgrader/wasm .*set XDG_CACHE_HOME"):
        Sandbox(kind=SandboxKind.WASM)


def test_a_damaged_build_is_named_with_the_remedy(fake_builder):
    fake_builder("start = (file := built / COMPONENT).open('rb').read(9999)\nfile.unlink()\nfile.write_bytes(start)")
    with Sandbox(kind=SandboxKind.WASM, quiet=True) as sandbox, pytest.raises(GraderFault) as raised:
        outcomes(sandbox, "", ["1"])
    assert (installation.expected().folder / COMPONENT).stat().st_size == 9999
    assert f"delete {installation.expected().folder}," in str(raised.value)


def test_hosts_and_their_folder_go_with_a_killed_grader(wasm_sandbox, fake_builder, tmp_path):
    fake_builder()
    (temporary := tmp_path / "temporary").mkdir()
    with start_run("wait(30)", TMPDIR=str(temporary)) as run:
        until(lambda: waiting(temporary))
        started = family(run.pid)
        run.kill()
    assert len(started) == 2
    until(lambda: not any(map(is_running, started)) and not any(temporary.iterdir()), seconds=20)


def test_a_host_that_is_killed_costs_no_mark(wasm_sandbox):
    def kill_hosts():
        for host in hosts:
            os.kill(host, signal.SIGKILL)

    outcomes(wasm_sandbox, "", ["0"])
    hosts = [host._started.pid for host in wasm_sandbox.backend._idle]
    killer = threading.Thread(target=lambda: (until(lambda: waiting(wasm_sandbox.backend._root)), kill_hosts()))
    killer.start()
    seen = outcomes(wasm_sandbox, WAITS, ["1", "wait(0.5)", "3"], PATIENT)
    killer.join()
    assert [outcome.value for outcome in seen] == [1, 0.5, 3] and not any(map(is_running, hosts))


def test_nothing_of_a_guest_reaches_the_next_in_its_host(wasm_sandbox, monkeypatch):
    monkeypatch.setattr("grader.sandbox.backends.wasm.guest_child._GRACE", 30)  # So that a busy machine keeps its host.
    source = """
        import os, sys, time
        def look():
            there = sorted(os.listdir()), os.listdir('/console'), os.path.getsize('/console/screen')
            return repr((hasattr(sys, 'secret'), 'SECRET' in os.environ, there, os.open('.', os.O_RDONLY)))
        def leave():
            sys.secret = os.environ['SECRET'] = 'a'
            print('a', flush=True)
            sys.kept = open('secret', 'w'), open('/console/secret', 'w')
            while time.process_time() < 0.1:
                pass
            return time.process_time()
    """
    [before] = outcomes(wasm_sandbox, source, ["look()"])
    host = wasm_sandbox.backend._idle[-1]
    [left] = outcomes(wasm_sandbox, source, ["leave()"])
    clock, after = outcomes(wasm_sandbox, source, ["time.process_time()", "look()"])
    assert wasm_sandbox.backend._idle[-1] is host
    assert after.value == before.value and before.ending is Ending.RETURNED
    assert clock.value < left.value
