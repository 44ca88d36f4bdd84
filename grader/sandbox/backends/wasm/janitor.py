"""`python -m … FOLDER [MODULE]` removes a folder whose owner has gone, or has stopped waiting for the module's work.

The module is run on the folder, and the end of our standard input kills it. It can't watch for that itself: while
componentize-py works, no other thread of its process does.
"""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress

from grader.sandbox.child import scratch

_TRIES, _PAUSE = 20, 0.25


def _remove(folder: str) -> None:
    """Another process may still be writing there, or on Windows hold a file."""
    for _ in range(_TRIES):
        with suppress(OSError):
            scratch.remove(scratch.verbatim(folder))
        if not os.path.exists(folder):
            return
        time.sleep(_PAUSE)


def _supervise(folder: str, module: str) -> None:
    work = subprocess.Popen([sys.executable, "-P", "-m", module, folder], stdin=subprocess.DEVNULL)
    unwanted = threading.Event()

    def follow_owner() -> None:
        os.read(0, 1)
        unwanted.set()
        work.kill()

    threading.Thread(target=follow_owner, daemon=True).start()
    if (status := work.wait()) < 0:
        print(f"killed by signal {-status}", file=sys.stderr, flush=True)
    if not unwanted.is_set():
        os._exit(status != 0)


def main(folder: str, module: str = "") -> None:
    if module:
        _supervise(folder, module)
    _remove(folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
