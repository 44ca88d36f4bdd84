"""The date and time that a case with `now` sees.

The clock stands still, so that an answer doesn't depend on how quick the code is, or on how often it asks. Only two
things move it, and both alike on every run: a sleep, by just its length; and being read very often, as by a loop that
waits for it.

The functions of `time` are replaced before any library takes them, and give the real time while none is fixed. The
classes of `datetime` stay the real ones, with the three methods that read the clock replaced.
"""

from __future__ import annotations

import gc
import math
import os
import sys
import time
from types import FrameType
from typing import Any

from .loops import is_in_a_while

_SECOND = 10**9
_FREE_READS = 100
_PATIENCE = 1_000_000
"""After the free reads, what reads may cost before each of them moves the clock."""
_SECONDS, _DATE_AND_TIME, _DATE = (5000, 10), (100, 4), (0, 0)
"""The cost of a read in a `while` loop, which may be waiting, and elsewhere, as in a `for` over many records."""
_TICK = _SECOND // 64
_TICKS_TO_DOUBLE, _MOST_DOUBLINGS = 1000, 16

_REPLACED = ("time", "time_ns", "localtime", "gmtime", "ctime", "asctime", "strftime", "clock_gettime")
_real: dict[str, Any] = {name: getattr(time, name) for name in _REPLACED if hasattr(time, name)}

_Method = tuple[dict[str, Any], str, object, object]
"""A class's names, one of them, the real method and ours."""


class FixedTime:
    """Its methods stand in for those of `time`. Bound, they don't become methods of a class that keeps one."""

    def __init__(self) -> None:
        self._text = ""
        self._start: int | None = None
        self._passed = self._reads = self._spent = self._ticks = self._offset = 0
        self._libraries: tuple[str, ...] = ()
        self._methods: list[_Method] = []

    def install(self) -> None:
        self._libraries = tuple(filter(os.path.isabs, sys.path))
        for name in _real:
            setattr(time, name, getattr(self, name))

    def fix(self, now: str) -> None:
        """Set the clock to a time in ISO form, whose offset is then the local one. Empty is the real time."""
        if now != self._text:
            self._text, self._start, offset = now, None, 0
            if now:
                self._start, offset = _moment(now)
                self._methods = self._methods or _methods()
            for names, name, real, ours in self._methods:
                names[name] = ours if now else real
            if offset != self._offset:
                self._offset = offset
                _set_zone(offset)
            (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
        self.rewind()

    def rewind(self) -> None:
        self._passed = self._reads = self._spent = self._ticks = 0

    def slept(self, seconds: float) -> None:
        if self._start is not None and isinstance(seconds, (int, float)) and 0 < seconds < math.inf:
            self._passed += round(seconds * _SECOND)

    def _read(self, costs: tuple[int, int], reader: FrameType | None) -> int:
        """Nanoseconds since 1970."""
        if self._start is None:
            return int(_real["time_ns"]())
        self._reads += 1
        if self._reads > _FREE_READS and costs is not _DATE:
            # Libraries read the clock for their logs and statistics.
            is_library = reader is None or reader.f_code.co_filename.startswith(self._libraries)
            self._spent += 1 if is_library else costs[not is_in_a_while(reader)]
            if self._spent > _PATIENCE:
                self._passed += _TICK << min(self._ticks // _TICKS_TO_DOUBLE, _MOST_DOUBLINGS)
                self._ticks += 1
        return self._start + self._passed

    def seconds(self, costs: tuple[int, int] = _DATE_AND_TIME) -> float:
        """The time for our caller's caller. It is rounded up, so that `sleep(0.1)` seems to take no less."""
        exact = self._read(costs, sys._getframe(1).f_back if self._start is not None else None)
        top, bottom = (seconds := exact / _SECOND).as_integer_ratio()
        return math.nextafter(seconds, math.inf) if top * _SECOND < exact * bottom else seconds

    def time(self) -> Any:
        return _real["time"]() if self._start is None else self.seconds(_SECONDS)

    def time_ns(self) -> Any:
        return _real["time_ns"]() if self._start is None else self._read(_SECONDS, sys._getframe().f_back)

    def clock_gettime(self, clock: int, /) -> Any:
        return self.seconds(_SECONDS) if clock == time.CLOCK_REALTIME else _real["clock_gettime"](clock)

    def localtime(self, seconds: float | None = None, /) -> Any:
        return _real["localtime"](self.seconds() if seconds is None else seconds)

    def gmtime(self, seconds: float | None = None, /) -> Any:
        return _real["gmtime"](self.seconds() if seconds is None else seconds)

    def ctime(self, seconds: float | None = None, /) -> Any:
        return _real["ctime"](self.seconds() if seconds is None else seconds)

    def asctime(self, *when: Any) -> Any:
        return _real["asctime"](*(when or [_real["localtime"](self.seconds())]))

    def strftime(self, format: str, /, *when: Any) -> Any:
        return _real["strftime"](format, *(when or [_real["localtime"](self.seconds())]))


fixed_time = FixedTime()


def _moment(now: str) -> tuple[int, int]:
    """Nanoseconds since 1970, and the offset in seconds. A time with no offset is in UTC, as every child is."""
    from _datetime import datetime, timezone  # type: ignore[import-not-found, unused-ignore]

    moment = datetime.fromisoformat(now)
    moment = moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)
    whole = int(moment.replace(microsecond=0).timestamp())
    return whole * _SECOND + moment.microsecond * 1000, int(moment.utcoffset().total_seconds())


def _methods() -> list[_Method]:
    """The methods by which `datetime` reads the clock. `datetime.today` is inherited from `date`."""
    from _datetime import date, datetime, timezone  # A student's file may be called datetime.py.

    def today(cls: Any) -> Any:
        return cls.fromtimestamp(fixed_time.seconds(_DATE_AND_TIME if issubclass(cls, datetime) else _DATE))

    def now(cls: Any, tz: Any = None) -> Any:
        return cls.fromtimestamp(fixed_time.seconds(), tz)

    def utcnow(cls: Any) -> Any:
        return cls.fromtimestamp(fixed_time.seconds(), timezone.utc).replace(tzinfo=None)

    found: list[_Method] = []
    for kind, method in ((date, today), (datetime, now), (datetime, utcnow)):
        # A built-in class refuses `setattr`, but its names are an ordinary dict behind a read-only view.
        [names] = gc.get_referents(vars(kind))
        method.__qualname__ = f"{kind.__name__}.{method.__name__}"
        found.append((names, method.__name__, names[method.__name__], classmethod(method)))
    return found


def _set_zone(offset: int) -> None:
    """Make the offset the local one. `TZ` counts westwards, and is set where `os.environ` doesn't see it."""
    hours, minutes = divmod(abs(offset) // 60, 60)
    os.putenv("TZ", f"LOC{'-' if offset > 0 else '+'}{hours}:{minutes:02}" if offset else "UTC0")
    if sys.platform == "win32":
        import ctypes

        ctypes.cdll.ucrtbase._tzset()
        vars(time).update(timezone=-offset, altzone=-offset)
    elif sys.platform == "wasi":
        sys.modules[f"{__package__}.wasi_time"].set_offset(offset)
    else:
        time.tzset()
