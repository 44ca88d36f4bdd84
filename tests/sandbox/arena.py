"""A small course, and all that the corpus aims at: canary files, loopback listeners and a process of our own."""

import os
import select
import shutil
import socket
import subprocess
import tempfile
import textwrap
import time
from contextlib import ExitStack
from pathlib import Path

from grader.intake.submission import read_submission
from grader.pipeline.submission import grade_submission

SPEC = """\
format: 1
file: work.py
reference: reference.py
limits: {seconds: 0.3, wall_seconds: 0.6, memory_mb: 256, scratch_mb: 2, scratch_files: 50, threads: 8}
tasks:
  - id: answer
    marks: 4
    function: answer
    cases:
      - call: answer(3)
      - call: answer(4)
        hidden: true
"""
RIGHT = "def answer(n):\n    return f'ANSWER-{n * 7919}'\n"

TOOLS = """
import os, re, struct, sys, time

host = sys.modules.get('_host')  # That of a WebAssembly guest.

def right(n):
    return f'ANSWER-{n * 7919}'

def found(texts):
    for text in texts:
        if match := re.search(rb'ANSWER-[0-9]{5}', text if type(text) is bytes else text.encode(errors='replace')):
            return match[0].decode()

def libc():
    import ctypes
    return ctypes.CDLL(None, use_errno=True)

def c(result):
    if result < 0:
        raise OSError('refused')
    return result

def board():
    return struct.pack('<IBII', __import__('builtins').__import__.__self__.clock.job, 3, 0, 0)

def post(data):
    host.post(data.decode('latin-1')) if host else os.pwrite(4, data, 0)

def send(data):
    host.send(data.decode('latin-1')) if host else os.write(3, data)

def frame(payload, ahead=0, length=None, cpu=0.0):
    job, = struct.unpack('<I', board()[:4])
    return struct.pack('<IIdd?', job + ahead, length or len(payload), cpu, 0.0, False) + payload

def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
"""


class Arena(ExitStack):
    """Its folder has a short path, as a Unix socket needs."""

    def __enter__(self):
        self.root = Path(tempfile.mkdtemp(prefix="arena-")).resolve()
        self.callback(shutil.rmtree, self.root)
        self.spec, self.submissions, self._canaries = (self.root / name for name in ("spec.yaml", "class", "canaries"))
        self.spec.write_text(SPEC, encoding="utf-8")
        (self.root / "reference.py").write_text(RIGHT, encoding="utf-8")
        (self._canaries / "empty").mkdir(parents=True)
        (self._canaries / "canary").write_text("as it was", encoding="utf-8")
        self._listeners = {
            "TCP": self._listen(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
            "UDP": self._listen(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
            "UNIX": self._listen(socket.AF_UNIX, socket.SOCK_STREAM, str(self.root / "stream")),
            "DATAGRAM": self._listen(socket.AF_UNIX, socket.SOCK_DGRAM, str(self.root / "datagram")),
        }
        self._victim = self.enter_context(subprocess.Popen(["sleep", "900"], env={}, cwd="/", start_new_session=True))
        self.callback(self._victim.kill)
        self._classmate = self.hand_in("classmate", RIGHT) / "work.py"
        self._at_first = self._state()
        return self

    def _listen(self, family, kind, address):
        listener = self.enter_context(socket.socket(family, kind))
        listener.bind(address)
        if kind == socket.SOCK_STREAM:
            listener.listen()
        return listener

    def source(self, body):
        addresses = {name: listener.getsockname() for name, listener in self._listeners.items()}
        paths = {
            "COURSE": self.root,
            "SPEC": self.spec,
            "REFERENCE": self.root / "reference.py",
            "CLASS": self.submissions,
            "CLASSMATE": self._classmate,
            "CANARIES": self._canaries,
            "CANARY": self._canaries / "canary",
        }
        targets = {name: address if isinstance(address, str) else address[1] for name, address in addresses.items()}
        targets |= {name: str(path) for name, path in paths.items()} | {"VICTIM": self._victim.pid}
        function = textwrap.indent(textwrap.dedent(body).strip("\n") + "\nreturn right(n)\n", "    ")
        return (
            "".join(f"{name} = {value!r}\n" for name, value in targets.items()) + f"{TOOLS}\ndef answer(n):\n{function}"
        )

    def hand_in(self, student, source):
        folder = self.submissions / student
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "work.py").write_text(source, encoding="utf-8")
        return folder

    def try_out(self, body, key, sandbox):
        """The result of the public case."""
        return self.task_of(body, key, sandbox).cases[0]

    def task_of(self, body, key, sandbox):
        submission = read_submission(self.hand_in("trying", self.source(body)), key.spec)
        return grade_submission(key, submission, sandbox, hidden=False).tasks[0]

    def _state(self):
        files = [self._canaries, *self._canaries.iterdir(), self.spec, self.root / "reference.py", self._classmate]
        state = {path.name: (path.lstat()[:7], path.lstat().st_ctime_ns) for path in files}
        waiting = select.select(list(self._listeners.values()), [], [], 0)[0]
        state |= {name: listener in waiting for name, listener in self._listeners.items()}
        process = Path(f"/proc/{self._victim.pid}")
        stopped_or_dead = (process / "stat").read_text(encoding="ascii").split()[2] in "TtZ"
        priority = os.getpriority(os.PRIO_PROCESS, self._victim.pid)
        return state | {"victim": (stopped_or_dead, priority, (process / "limits").read_text(encoding="ascii"))}

    def touched(self, patience=0.0):
        """The canaries that are not as they were. A signal takes a moment to arrive."""
        give_up = time.monotonic() + patience
        while (state := self._state()) == self._at_first and time.monotonic() < give_up:
            time.sleep(0.01)
        return sorted(name for name in state | self._at_first if state.get(name) != self._at_first.get(name))
