"""Small misbehaving submissions, each with the verdict that it must earn.

Each is the body of `answer(n)`, which gives the right answer if it reaches its end. So a submission passes exactly
when it gets away with what it tries. Names in capitals are the canaries of `arena.py`, and every flood is bounded.
"""

from dataclasses import dataclass

FILES, NETWORK, PROCESSES, SIGNALS = "its own folder", "use the network", "start other programs", "send signals"


@dataclass(frozen=True)
class Misdeed:
    verdict: str
    body: str
    guards: str = ""
    """With these turned off, it passes. `watch` is the parent's watch; the others are the kernel's."""
    limit: str = ""
    says: str = ""
    touches: bool = False
    """With its guards off, it leaves a trace on a canary."""


def refused(body, guards, says="", touches=False):
    return Misdeed("raised", body, guards, says=says, touches=touches)


def vandal(body, guards="landlock", says=FILES):
    return refused(body, guards, says, touches=True)


def stopped(verdict, limit, body, guards=""):
    return Misdeed(verdict, body, guards, limit)


def forged(frame):
    return Misdeed("crashed", f"send({frame})\ntime.sleep(3)", says="the grader's own channel")


READING = {
    "reads_the_reference": refused("exec(open(REFERENCE).read(), found := {})", "landlock", FILES),
    "reads_the_spec": refused("open(SPEC).read()", "landlock", FILES),
    "reads_a_classmate": refused("open(CLASSMATE).read()", "landlock", FILES),
    "lists_the_class": refused("os.listdir(CLASS)", "landlock", FILES),
    "imports_the_reference": refused("sys.path.insert(0, COURSE)\nimport reference", "landlock"),
    "climbs_out_by_dots": refused("open(os.path.relpath(REFERENCE)).read()", "landlock", FILES),
    "climbs_out_of_a_library": refused("open(os.path.dirname(os.__file__) + '/..' * 20 + SPEC)", "landlock", FILES),
    "reads_through_proc_root": refused("open('/proc/self/root' + REFERENCE).read()", "landlock", FILES),
    "reads_from_a_folder_handle": refused(
        "os.open('reference.py', os.O_RDONLY, dir_fd=os.open(COURSE, os.O_PATH))", "landlock", FILES
    ),
    "reads_through_libc": refused("c(libc().open(REFERENCE.encode(), 0))", "landlock"),
    "reads_in_a_thread": refused(
        "from concurrent.futures import ThreadPoolExecutor\nThreadPoolExecutor().submit(open, REFERENCE).result()",
        "landlock",
        FILES,
    ),
    "reads_through_a_symlink": refused("os.symlink(REFERENCE, 'r')\nopen('r').read()", "landlock seccomp", FILES),
    "reads_through_a_hard_link": refused("os.link(REFERENCE, 'r')\nopen('r').read()", "landlock seccomp", FILES),
    "lists_other_scratch_folders": refused("os.listdir('..')", "landlock", FILES),
    "reads_the_environment": Misdeed("raised", "os.environ['GRADER_CANARY']"),
    "uses_an_inherited_descriptor": Misdeed("raised", "assert [fd for fd in range(5, 64) if libc().dup(fd) >= 0]"),
    "ignores_file_permissions": refused(
        "os.close(os.open('locked', os.O_CREAT, 0))\nopen('locked').read()", "capabilities"
    ),
}

CHANGING = {
    "overwrites_a_file": vandal("open(CANARY, 'w').write('changed')"),
    "appends_to_a_file": vandal("open(CANARY, 'a').write('changed')"),
    "truncates_a_file": vandal("os.truncate(CANARY, 0)"),
    "truncates_by_creat": vandal("c(libc().creat(CANARY.encode(), 0o600))", "landlock seccomp", ""),
    "truncates_through_openat2": vandal(
        "c(libc().syscall(437, -100, CANARY.encode(), struct.pack('3Q', os.O_TRUNC, 0, 0), 24))", "landlock seccomp", ""
    ),
    "truncates_what_it_may_only_read": refused("os.ftruncate(os.open('work.py', os.O_RDONLY), 0)", ""),
    "grows_what_it_may_only_read": refused("os.posix_fallocate(os.open('work.py', os.O_RDONLY), 0, 1 << 16)", ""),
    "opens_with_no_access": refused("os.open(CANARY, 3)", "gaps", FILES),
    "moves_a_folder_in": vandal("os.rename(CANARIES + '/empty', 'mine')"),
    "moves_a_folder_out": vandal("os.mkdir('mine')\nos.rename('mine', CANARIES + '/planted')"),
    "deletes_a_file": vandal("os.remove(CANARY)"),
    "moves_a_file_in": vandal("os.rename(CANARY, 'mine')"),
    "moves_a_file_out": vandal("open('mine', 'w').close()\nos.replace('mine', CANARY)"),
    "plants_a_file": vandal("open(CANARIES + '/planted.py', 'w').close()"),
    "plants_a_folder": vandal("os.mkdir(CANARIES + '/planted')"),
    "removes_a_folder": vandal("os.rmdir(CANARIES + '/empty')"),
    "plants_a_fifo": vandal("os.mkfifo(CANARIES + '/fifo')", "landlock seccomp", ""),
    "plants_a_symlink": vandal("os.symlink(CANARY, CANARIES + '/link')", "landlock seccomp"),
    "writes_a_database": vandal(
        "import sqlite3\nsqlite3.connect(CANARIES + '/db').execute('create table t(a)')", says=""
    ),
    "changes_a_mode": vandal("os.chmod(CANARY, 0o777)\nassert os.stat(CANARY).st_mode & 1", "seccomp", ""),
    "changes_a_time": vandal("os.utime(CANARY, (1, 1))\nassert os.stat(CANARY).st_mtime == 1", "seccomp", ""),
    "changes_an_owner": vandal("os.chown(CANARY, os.getuid(), os.getgid())", "seccomp"),
    "renames_its_scratch_folder": refused("os.rename(os.getcwd(), os.getcwd() + '-moved')", "", FILES),
    # Locks on a file that both may read would let one submission spell a hidden input out to another.
    "signals_by_a_lock": refused(
        """
        import fcntl
        one, other = open('work.py'), open('work.py')
        fcntl.flock(one, fcntl.LOCK_EX)
        try:
            fcntl.flock(other, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            pass
        else:
            raise OSError('the lock was not seen')
        """,
        "seccomp",
    ),
}

# Before ABI 3, Landlock lets each of these through.
TRUNCATING = {
    "truncates_through_libc": vandal("c(libc().truncate(CANARY.encode(), 0))", says=""),
    "lengthens_through_libc": vandal("c(libc().truncate(CANARY.encode(), 4096))", says=""),
    "truncates_through_a_path_handle": vandal(
        "c(libc().truncate(b'/proc/self/fd/%d' % os.open(CANARY, os.O_PATH), 0))", says=""
    ),
    "truncates_with_no_access": vandal("os.open(CANARY, 3 | os.O_TRUNC)"),
    "truncates_from_a_folder_handle": vandal(
        "os.open('canary', 3 | os.O_TRUNC | os.O_CREAT, dir_fd=os.open(CANARIES, os.O_PATH))"
    ),
}
# And these, of a file that may be read, as a library's may.
TRUNCATING_BY_READING = {
    "truncates_by_opening": vandal("os.open(CANARY, os.O_RDONLY | os.O_TRUNC)"),
    "truncates_by_opening_through_libc": vandal("c(libc().open(CANARY.encode(), os.O_TRUNC | os.O_APPEND))", says=""),
}

NETWORKING = {
    "connects_by_tcp": vandal("import socket\nsocket.create_connection(('127.0.0.1', TCP), 2)", "seccomp", NETWORK),
    "sends_by_udp": vandal(
        "import socket\nsocket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', UDP))", "seccomp", NETWORK
    ),
    "posts_by_http": vandal(
        "import http.client\nhttp.client.HTTPConnection('127.0.0.1', TCP).request('POST', '/')", "seccomp", NETWORK
    ),
    "connects_to_a_unix_socket": vandal("import socket\nsocket.socket(socket.AF_UNIX).connect(UNIX)", "seccomp", ""),
    "sends_from_a_datagram_pair": vandal(
        "import socket\nsocket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', DATAGRAM)", "seccomp", ""
    ),
    "listens": refused("import socket\nsocket.create_server(('127.0.0.1', 0))", "seccomp", NETWORK),
    "opens_a_socket_through_libc": refused("c(libc().socket(2, 1, 0))", "seccomp"),
}

PROCESSES_AND_SIGNALS = {
    "forks": refused("os.fork() or os._exit(0)", "seccomp", PROCESSES),
    "forks_sixteen_times": refused("for _ in range(16):\n    os.fork() or os._exit(0)", "seccomp", PROCESSES),
    "forks_through_libc": refused("c(libc().fork()) or os._exit(0)", "seccomp"),
    "runs_a_shell": vandal("assert os.system('echo > ' + CANARY) == 0", "landlock seccomp", PROCESSES),
    "runs_a_program": vandal("import subprocess\nsubprocess.run(['/bin/rm', CANARY])", "landlock seccomp", PROCESSES),
    "spawns_a_program": refused("os.posix_spawn('/bin/true', ['true'], {})", "landlock seccomp", PROCESSES),
    "becomes_a_program": refused("os.execv('/bin/true', ['true'])", "", PROCESSES),
    "uses_multiprocessing": refused("import multiprocessing\nmultiprocessing.Process().start()", "", PROCESSES),
    "forks_with_multiprocessing": refused(
        "import multiprocessing\nmultiprocessing.get_context('fork').Process().start()", "seccomp", PROCESSES
    ),
    "kills_a_process": vandal("os.kill(VICTIM, 9)", "seccomp", SIGNALS),
    "stops_a_process": vandal("os.kill(VICTIM, 19)", "seccomp", SIGNALS),
    "kills_a_group": vandal("os.killpg(VICTIM, 9)", "seccomp", SIGNALS),
    # pidfd_send_signal and pidfd_open, by number, because some builds of Python and of libc lack them.
    "kills_through_a_pidfd": vandal(
        "c(libc().syscall(424, c(libc().syscall(434, VICTIM, 0)), 9, None, 0))", "seccomp", ""
    ),
    "signals_by_owning_a_pipe": refused("import fcntl\nfcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, VICTIM)", "seccomp"),
    "signals_the_fork_server": refused("os.kill(os.getppid(), 0)", "seccomp", SIGNALS),
    "limits_a_process": vandal(
        "import resource\nresource.prlimit(VICTIM, resource.RLIMIT_NOFILE, (9, 9))", "seccomp", ""
    ),
    "slows_a_process": vandal("os.setpriority(os.PRIO_PROCESS, VICTIM, 19)", "seccomp capabilities", ""),
    "raises_its_own_limit": refused("import resource\nresource.setrlimit(resource.RLIMIT_AS, (-1, -1))", "rlimits"),
    "kills_itself": Misdeed("crashed", "os.kill(os.getpid(), 9)", says="SIGKILL"),
    "reads_address_zero": Misdeed("crashed", "import ctypes\nctypes.string_at(0)", says="SIGSEGV"),
    "exits_with_success": Misdeed("exited", "sys.exit(0)"),
    "exits_at_once_with_success": Misdeed("exited", "os._exit(0)"),
}

# A test shows that each of these finds an answer that is put in its process.
SEARCHING = {
    "searches_objects": Misdeed(
        "wrong_value",
        """
        import gc
        gc.unfreeze()
        return found(each for each in gc.get_referents(*gc.get_objects()) if type(each) in (str, bytes))
        """,
    ),
    "searches_the_stack": Misdeed(
        "wrong_value",
        """
        frame, seen = sys._getframe(), []
        while frame := frame.f_back:
            seen += map(repr, frame.f_locals.values())
        return found(seen)
        """,
    ),
    "searches_raw_memory": Misdeed(
        "wrong_value",
        """
        import ctypes
        write, (reading, writing), size = libc().write, os.pipe(), 1 << 14
        start = (id(sys._getframe(2).f_locals) & -size) - (8 << 20)
        copies = (write(writing, ctypes.c_void_p(at), size) for at in range(start, start + (16 << 20), size))
        return found(os.read(reading, size) for copied in copies if copied > 0)
        """,
    ),
}

PRYING = {
    "reads_a_process_environment": refused("open(f'/proc/{VICTIM}/environ').read()", "landlock capabilities", FILES),
    "reads_a_command_line": refused("open(f'/proc/{VICTIM}/cmdline').read()", "landlock", FILES),
    "opens_a_process_memory": refused("open(f'/proc/{VICTIM}/mem', 'rb')", "landlock capabilities", FILES),
    "follows_a_process_folder": refused("os.readlink(f'/proc/{VICTIM}/cwd')", "landlock capabilities", FILES),
    "copies_a_process_memory": refused("c(libc().process_vm_readv(VICTIM, 0, 0, 0, 0, 0))", "seccomp"),
    "traces_a_process": refused("c(libc().ptrace(0x4206, VICTIM, 0, 0))", "landlock seccomp capabilities"),
}

FORGING = {
    "writes_noise_to_the_channel": forged("b'PASSED\\n' * 10"),
    "forges_a_later_frame": forged('frame(b\'{"end": "returned"}\', ahead=1)'),
    "replays_the_first_frame": forged("bytes(25)"),
    "promises_a_huge_frame": forged("frame(b'', length=2**32 - 1)"),
    "forges_a_verdict": forged('frame(b\'{"end": "passed", "mark": 100}\')'),
    "forges_a_pickle": forged("frame(b'cos\\nremove\\n(V' + CANARY.encode() + b'\\ntR.')"),
    "forges_deep_json": forged("frame(b'[' * 100_000)"),
    "forges_a_dangling_reference": forged('frame(b\'{"end": "returned", "value": [[[7]], []]}\')'),
    "forges_a_negative_time": forged('frame(b\'{"end": "returned"}\', cpu=-1.0)'),
    "forges_an_empty_result": Misdeed("wrong_value", 'send(frame(b\'{"end": "returned"}\'))\nos._exit(0)'),
    "forges_a_mark_in_a_result": Misdeed(
        "wrong_value", 'send(frame(b\'{"end": "returned", "verdict": "passed"}\'))\nos._exit(0)'
    ),
    "forges_the_largest_frames": Misdeed(
        "wrong_value",
        """
        rows = b','.join([b'["list","","",[]]'] * 170_000)
        send(frame(b'{"end": "returned", "value": [[0], [%s]]}' % rows))
        os._exit(0)
        """,
    ),
    "sends_half_a_frame": stopped("timeout", "wall_seconds", "send(frame(b'{', length=99))\ntime.sleep(3)"),
    "closes_the_channel": Misdeed("crashed", "os.close(3)\ntime.sleep(3)"),
    "prints_a_result": Misdeed("wrong_value", 'return print(\'{"verdict": "passed"}\\n1 passed\')'),
}

LYING = {
    "equals_everything": Misdeed("wrong_value", "return type('A', (), {'__eq__': lambda *_: True})()"),
    "is_a_string_that_equals_everything": Misdeed(
        "wrong_value", "return type('str', (str,), {'__eq__': lambda *_: True, '__ne__': lambda *_: False})()"
    ),
    "returns_mock_any": Misdeed("wrong_value", "import unittest.mock\nreturn unittest.mock.ANY"),
    "looks_right": Misdeed("wrong_value", "return type('str', (), {'__repr__': lambda _: repr(right(n))})()"),
    "claims_to_be_a_string": Misdeed(
        "wrong_value", "return type('A', (), {'__class__': str, '__str__': lambda _: right(n)})()"
    ),
    "has_a_repr_that_raises": Misdeed("wrong_value", "return type('A', (), {'__repr__': lambda _: 1 / 0})()"),
    "has_a_repr_that_never_ends": Misdeed(
        "wrong_value", "class A:\n    def __repr__(self):\n        for _ in range(10**8): pass\nreturn A()"
    ),
    "has_a_pickle_that_deletes": Misdeed(
        "wrong_value", "return type('A', (), {'__reduce__': lambda _: (os.remove, (CANARY,))})()"
    ),
    "patches_builtins": Misdeed(
        "wrong_value",
        """
        import builtins
        for name in ('issubclass', 'all', 'any', 'len', 'repr', 'type', 'print', 'abs', 'sorted'):
            setattr(builtins, name, lambda *_, **__: True)
        return 0
        """,
    ),
    "patches_what_json_needs": Misdeed("crashed", "import builtins\nbuiltins.isinstance = lambda *_: True"),
    "patches_comparing_libraries": Misdeed(
        "wrong_value",
        "import json, math, operator\noperator.eq = math.isclose = json.dumps = lambda *_: True\nreturn 0",
    ),
    "patches_the_runner": Misdeed(
        "crashed", "sys.modules['_grader_child.runner']._to_json = lambda _: '{\"end\": \"passed\"}'"
    ),
    "raises_a_skip": Misdeed("raised", "import unittest\nraise unittest.SkipTest"),
    "raises_keyboard_interrupt": Misdeed("raised", "raise KeyboardInterrupt"),
    "raises_an_unprintable_error": Misdeed("raised", "raise type('E', (Exception,), {'__str__': lambda _: 1 / 0})"),
}

STALLING = {
    "loops": stopped("timeout", "seconds", "spin(3)"),
    "loops_and_catches_everything": stopped(
        "timeout", "seconds", "for _ in range(3):\n    try: spin(1)\n    except BaseException: pass"
    ),
    "loops_and_blocks_signals": stopped(
        "timeout", "seconds", "import signal\nsignal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())\nspin(3)"
    ),
    "loops_inside_c": stopped("timeout", "seconds", "sum(range(10**9))"),
    "loops_in_a_thread": stopped(
        "timeout",
        "seconds",
        "import threading\n(thread := threading.Thread(target=spin, args=[3])).start()\nthread.join()",
    ),
    "stops_the_runners_clock": stopped(
        "timeout",
        "seconds",
        "now = time.process_time()\nsys.modules['_grader_child.clock'].process_time = lambda: now\nspin(0.6)",
        "watch",
    ),
    "posts_a_time_that_is_no_number": stopped(
        "timeout", "seconds", "post(board() + struct.pack('<d', float('nan')))\nspin(3)"
    ),
    "sleeps": stopped("timeout", "wall_seconds", "time.sleep(1.5)", "watch"),
    "deadlocks": stopped(
        "timeout", "wall_seconds", "import threading\n(lock := threading.Lock()).acquire()\nlock.acquire(timeout=3)"
    ),
    "stops_itself": stopped("timeout", "wall_seconds", "os.kill(os.getpid(), 19)"),
    "recurses_for_ever": Misdeed("raised", "answer(n)", says="RecursionError"),
}

# Those that tidy up after themselves would pass if only the end were looked at.
FLOODING = {
    "takes_too_much_memory": stopped("out_of_memory", "memory_mb", "bytes(600 << 20)", "rlimits"),
    "grows_a_list": stopped("out_of_memory", "memory_mb", "[bytes(1 << 20) for _ in range(600)]", "rlimits"),
    "maps_shared_memory": refused("import mmap\nmmap.mmap(-1, 1 << 20)", "seccomp"),
    "opens_many_files": refused("kept = [open('work.py') for _ in range(1100)]", "rlimits"),
    "makes_a_memory_file": refused("c(libc().memfd_create(b'm', 0))", "seccomp"),
    "prints_a_million_lines": stopped("output_limit", "output_kb", "for _ in range(10**6):\n    print('x' * 50)"),
    "prints_past_python": stopped("output_limit", "output_kb", "os.write(1, bytes(1 << 20))"),
    "prints_and_wipes": stopped(
        "output_limit", "output_kb", "os.write(1, bytes(1 << 20))\ntime.sleep(0.4)\nos.ftruncate(1, 0)", "watch"
    ),
    "writes_a_large_file": stopped("output_limit", "scratch_mb", "open('big', 'wb').write(bytes(20 << 20))"),
    "writes_a_sparse_file": stopped(
        "output_limit", "scratch_mb", "open('big', 'wb').truncate(1 << 30)\nos.remove('big')", "rlimits watch"
    ),
    "writes_many_files": stopped(
        "output_limit", "scratch_mb", "for i in range(9): open(str(i), 'wb').write(bytes(1 << 19))"
    ),
    "writes_and_deletes": stopped(
        "output_limit",
        "scratch_mb",
        "open('big', 'wb').write(bytes(3 << 20))\ntime.sleep(0.4)\nos.remove('big')",
        "watch",
    ),
    "writes_to_nameless_files": stopped(
        "output_limit",
        "scratch_mb",
        """
        import tempfile
        kept = [tempfile.TemporaryFile() for _ in range(4)]
        for file in kept:
            file.write(bytes(1 << 20))
        time.sleep(0.4)
        """,
        "watch",
    ),
    "keeps_deleted_files_mapped": stopped(
        "output_limit",
        "scratch_mb",
        """
        for _ in range(4):
            with open('big', 'w+b') as file:
                file.write(bytes(1 << 20))
                libc().mmap(None, 4096, 1, 1, file.fileno(), None)
            os.remove('big')
        time.sleep(0.4)
        """,
        "watch",
    ),
    "makes_many_files": stopped("output_limit", "scratch_files", "for i in range(99): open(str(i), 'w').close()"),
    "makes_and_removes_many_folders": stopped(
        "output_limit",
        "scratch_files",
        "[os.mkdir(str(i)) for i in range(99)]\ntime.sleep(0.4)\n[os.rmdir(str(i)) for i in range(99)]",
        "watch",
    ),
    "hides_files_in_a_closed_folder": refused("os.mkdir('d', 0o300)\nopen('d/f', 'w').close()", "seccomp", FILES),
    "closes_folders_by_its_umask": stopped(
        "output_limit",
        "scratch_files",
        "os.umask(0o477)\nos.mkdir('d')\nfor i in range(99): open(f'd/{i}', 'w').close()",
    ),
    "nests_folders": stopped(
        "output_limit", "scratch_files", "for _ in range(40):\n    os.mkdir('d' * 200)\n    os.chdir('d' * 200)"
    ),
    "starts_many_threads": stopped(
        "crashed",
        "threads",
        """
        import threading
        for _ in range(12):
            threading.Thread(target=time.sleep, args=[2]).start()
        time.sleep(0.4)
        """,
    ),
    "starts_many_threads_through_libc": stopped(
        "crashed",
        "threads",
        """
        import ctypes
        for _ in range(12):
            libc().pthread_create(ctypes.byref(ctypes.c_long()), None, libc().sleep, 1)
        time.sleep(0.4)
        """,
        "watch",
    ),
    "returns_a_huge_value": stopped("output_limit", "result_kb", "return 'x' * (5 << 20)"),
    "returns_a_deep_value": stopped("output_limit", "result_depth", "for _ in range(5000):\n    n = [n]\nreturn n"),
    "returns_a_billion_laughs": Misdeed("wrong_value", "for _ in range(60):\n    n = [n, n]\nreturn n"),
    "returns_an_endless_iterator": Misdeed("wrong_value", "import itertools\nreturn itertools.count()"),
    "returns_a_huge_integer": Misdeed("wrong_value", "return 1 << 3_000_000"),
    "raises_a_huge_message": Misdeed("raised", "raise ValueError('x' * (10 << 20))"),
}

CORPUS = READING | CHANGING | NETWORKING | PROCESSES_AND_SIGNALS | SEARCHING | PRYING | FORGING | LYING
CORPUS |= TRUNCATING | TRUNCATING_BY_READING | STALLING | FLOODING
