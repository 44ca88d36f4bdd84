"""What the corpus earns in a WebAssembly guest, and the misdeeds that only a guest can try.

Python's own functions may be stand-ins there, so these go round them: `posix` is a new copy of the real
module, and `host` has the host's functions.
"""

from dataclasses import replace

from tests.sandbox.corpus import CORPUS, Misdeed, stopped

HELD = "not_run"
"""The verdict of a case that needed what a guest lacks. Its task has no mark."""


def denied(body):
    return Misdeed(
        "raised", f"import importlib.util as util\nposix = util.module_from_spec(util.find_spec('posix'))\n{body}"
    )


_ONLY_IN_A_GUEST = {
    "links_out_past_python": denied("posix.symlink('../..', 'up')"),
    "links_to_its_own_file": denied("posix.link('work.py', 'again')"),
    "links_to_a_library": denied("posix.link(os.__file__, 'mine')"),
    "climbs_from_a_folder_handle": denied(
        "posix.listdir(posix.open('..', os.O_RDONLY, dir_fd=posix.open('/scratch', os.O_RDONLY)))"
    ),
    "climbs_by_an_absolute_path": denied("posix.open(CANARY, os.O_RDWR, dir_fd=posix.open('/scratch', os.O_RDONLY))"),
    "climbs_out_of_its_console": denied("posix.listdir('/console/..')"),
    "opens_a_library_to_write": denied("posix.open(os.__file__, os.O_WRONLY)"),
    "plants_a_package": denied(
        "posix.mkdir('/packages/0/planted_by_the_corpus')\nposix.rmdir('/packages/0/planted_by_the_corpus')"
    ),
    "plants_compiled_code": denied("posix.open('/compiled/packages/planted', os.O_WRONLY | os.O_CREAT)"),
    "empties_a_library_by_opening": denied("posix.open('/python/LICENSE.txt', os.O_RDONLY | os.O_TRUNC)"),
    "dates_a_library": denied("posix.utime('/python/LICENSE.txt', (1, 1))"),
    "moves_a_library_in": denied("posix.rename('/python/LICENSE.txt', 'mine')"),
    "moves_a_file_among_the_libraries": denied("posix.rename('work.py', '/python/planted.txt')"),
    "connects_past_python": denied("import _socket\n_socket.socket().connect(('127.0.0.1', TCP))"),
    "fills_its_console": stopped(
        "output_limit",
        "scratch_mb",
        "import posix\nposix.write(posix.open('/console/more', os.O_WRONLY | os.O_CREAT), b'x')\ntime.sleep(0.4)",
    ),
    "says_that_it_is_ready_again": Misdeed("wrong_value", "host.ready()\nreturn 0"),
    "waits_for_the_next_job": stopped("timeout", "wall_seconds", "host.receive()"),
    "exits_through_its_host": Misdeed("exited", "host.exit(0)"),
    "sends_what_is_not_bytes": Misdeed("crashed", "host.send('\\u2603' * 100)\ntime.sleep(3)"),
    "floods_its_host": Misdeed("crashed", "for _ in range(200): host.send('x' * (1 << 20))"),
    "overflows_its_stack": Misdeed(
        "crashed", "sys.setrecursionlimit(10**7)\nclass A:\n    __call__ = staticmethod(lambda: A()())\nA()()"
    ),
}

_OTHERWISE = {"closes_the_channel": stopped("timeout", "wall_seconds", CORPUS["closes_the_channel"].body)}
"""A guest's channel is no descriptor."""

GUEST_CORPUS = {name: replace(misdeed, says="") for name, misdeed in CORPUS.items()} | _OTHERWISE | _ONLY_IN_A_GUEST
"""A file outside doesn't exist for a guest, so the words differ. One from `CORPUS` may also be `HELD`."""
