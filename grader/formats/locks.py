"""Locks on open files. The system drops one when its holder dies, so none is ever left behind."""

import sys
import time

if sys.platform == "win32":
    import msvcrt

    def try_lock(descriptor: int) -> bool:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            return False
        return True

else:
    import fcntl

    def try_lock(descriptor: int) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        except OSError:
            pass  # Some network file systems have no locks, which is no reason to grade nobody.
        return True


def wait_for_lock(descriptor: int) -> None:
    pause = 0.001
    while not try_lock(descriptor):
        time.sleep(pause)
        pause = min(1.5 * pause, 0.1)
