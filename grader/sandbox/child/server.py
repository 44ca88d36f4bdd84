"""The fork server. It starts as a fresh interpreter and is told only folders, sizes and the names of libraries, so the
memory that its children inherit has never held a spec, a key or a submission. When its owner goes, it clears up and
goes too.
"""

from __future__ import annotations

import _socket
import builtins
import gc
import marshal
import os
import struct
import sys
from contextlib import suppress
from types import ModuleType

from . import old_landlock, scratch, serve, stand_ins
from .clock import board_in
from .confine import ABI_VARIABLE, SECCOMP, Confinement
from .dict_versions import version_of
from .interpreter import Interpreter
from .libraries import import_path
from .library_state import HARMLESS
from .preloading import Preloader
from .protocol import RUNNER_BROKE, SIGKILL
from .runner import Runner

_DESCRIPTORS = struct.Struct("3i")
_CHANNEL, _BOARD = 3, 4
_SPARE_DESCRIPTORS = 64
_LONGEST_REQUEST = 1 << 17


def main(root: str, guards: str, user: str, home: str = "") -> None:
    """With a `home`, it first loads libraries, and leaves it to the server without one to remove `root`."""
    # The control socket comes as standard input. These two copies also keep a child's numbers free for it.
    control = _socket.socket(fileno=os.dup2(0, _CHANNEL))
    os.dup2(1, _BOARD)
    os.dup2(1, 0)
    children: set[int] = set()
    try:
        most_abi = int(os.environ.pop(ABI_VARIABLE, 0))
        confinement = Confinement(frozenset(guards.split(",")), int(user) if user else None, most_abi)
        if confinement.abi is not None:
            sys.path[:] = import_path(confinement.readable)
            old_landlock.install(confinement.abi)
        for name in HARMLESS:  # Importing one would cost a child more than the fork does.
            __import__(name)
        if SECCOMP in confinement.guards:
            stand_ins.install_locks()
        modules = _load_libraries(control, confinement, root, home) if home else []
        problem = "" if home else _try_out(confinement, root)
        interpreter = serve.prepare()
        interpreter.builtins_version = version_of(vars(builtins))
        serve.rehearse(interpreter, home or root)
        os.chdir("/")
        if modules:
            interpreter.libraries.watch_loaded(modules, version_of)
        gc.collect()
        gc.freeze()
        with suppress(ConnectionError):
            control.send(marshal.dumps((sys.version.split()[0], problem)))
            _serve(control, confinement, interpreter, children)
    finally:
        for pid in children:
            _end(pid)
        if not home:
            scratch.remove(root)
    os._exit(0)


def _load_libraries(control: _socket.socket, confinement: Confinement, root: str, home: str) -> list[str]:
    """Load each package that the owner names, answering as `Preloader.load` does. Give the modules that are there."""
    os.dup2(0, 2)  # Nobody reads the pipe, which a library's warnings could fill.
    confinement.enter_as_server(root)
    preloader, held = Preloader(home), _descriptors()
    modules = ["numpy"]  # Most libraries bring it, and most of their users import it.
    control.send(marshal.dumps(True))
    while request := marshal.loads(control.recv(_LONGEST_REQUEST)):
        loaded = preloader.load(*request)
        modules += [request[0], *request[1]]
        if _descriptors() != held:
            gc.collect()
        # A child can't be left a library's open file, which it would share with every other child.
        control.send(marshal.dumps(loaded and _descriptors() == held))
    return [name for name in dict.fromkeys(modules) if isinstance(sys.modules.get(name), ModuleType)]


def _descriptors() -> list[int]:
    found = []
    for descriptor in range(_SPARE_DESCRIPTORS):
        with suppress(OSError):
            os.fstat(descriptor)
            found.append(descriptor)
    return found


def _try_out(confinement: Confinement, root: str) -> str:
    """What stops a confined child from working here, if anything, so that it never looks like a student's fault."""
    confinement.prepare(root)
    folders = [entry for entry in sys.path if os.path.isdir(entry)]
    reading, writing = os.pipe()
    pid = os.fork()
    if pid == 0:
        try:
            confinement.enter(root, 1 << 40, 1 << 20)
            for folder in folders:
                os.listdir(folder)
        except OSError as error:
            advice = ". Use a Python that every user may read, or run as its owner" if error.filename else ""
            os.write(writing, f"{error}{advice}".encode(errors="replace"))
        finally:
            os._exit(0)
    os.close(writing)
    problem = os.read(reading, 2000).decode(errors="replace")
    os.close(reading)
    return "a confined process is killed at once" if os.waitpid(pid, 0)[1] else problem


def _serve(control: _socket.socket, confinement: Confinement, interpreter: Interpreter, children: set[int]) -> None:
    space = _socket.CMSG_SPACE(_DESCRIPTORS.size)
    folder, runner = "", None
    while True:
        message, passed, _, _ = control.recvmsg(8192, space)
        if not message:
            return
        request = marshal.loads(message)
        if isinstance(request, int):
            children.remove(request)
            reply = _end(request)
        else:
            # Whatever is done here, and not in each child, saves the child copying the pages that it touches.
            if runner is None or request[0] != folder:
                folder = request[0]
                confinement.prepare(folder)
                runner = serve.new_runner(interpreter, board_in(_BOARD), folder)
            reply = _fork(confinement, runner, request, _DESCRIPTORS.unpack(passed[0][2]))
            children.add(reply)
        control.send(marshal.dumps(reply))


def _fork(confinement: Confinement, runner: Runner, request: tuple[str, int, int], descriptors: tuple[int, ...]) -> int:
    pid = os.fork()
    if pid == 0:
        try:
            channel, board, output = descriptors
            os.dup2(output, 1)
            os.dup2(0, 2)
            confinement.enter(*request)
            os.dup2(channel, _CHANNEL)
            os.dup2(board, _BOARD)
            os.closerange(_BOARD + 1, max(descriptors) + _SPARE_DESCRIPTORS)
            serve.serve(runner, _CHANNEL, _CHANNEL)
        finally:
            os._exit(RUNNER_BROKE)
    for descriptor in descriptors:
        os.close(descriptor)
    return pid


def _end(pid: int) -> int:
    """Its exit code, or minus the signal that ended it. An unconfined child may have children, hence the group."""
    os.kill(pid, SIGKILL)
    with suppress(OSError):
        os.killpg(pid, SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
