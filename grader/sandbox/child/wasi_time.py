"""Local time in a guest, whose C library knows only UTC, and fewer of `strftime`'s codes than Linux's does."""

from __future__ import annotations

import gc
import re
import time
from datetime import date, datetime, timedelta, timezone
from typing import Any

_gmtime, _mktime, _strftime, _asctime, _now = time.gmtime, time.mktime, time.strftime, time.asctime, time.time
_CODE = re.compile(r"%([-_0^#]?)(.?)", re.DOTALL)
_offset = 0


def install() -> None:
    for function in (localtime, mktime, ctime, strftime):
        # Bound, as a built-in function seems to be, it doesn't become a method of a class that keeps it.
        setattr(time, function.__name__, staticmethod(function))


def set_offset(offset: int) -> None:
    """Make it the local one. The caller clears Python's cache of methods."""
    global _offset
    _offset = offset
    vars(time).update(timezone=-offset, altzone=-offset, tzname=(_name(),) * 2)
    for kind, name, real, ours in _METHODS:
        gc.get_referents(vars(kind))[0][name] = ours if offset else real


def _name() -> str:
    return "LOC" if _offset else "UTC"


def localtime(seconds: float | None = None, /) -> time.struct_time:
    return time.struct_time((*_gmtime((_now() if seconds is None else seconds) + _offset), _name(), _offset))


def mktime(when: Any, /) -> float:
    return _mktime(when) - _offset


def ctime(seconds: float | None = None, /) -> str:
    return _asctime(localtime(seconds))


def strftime(format: str, when: Any = None, /) -> str:
    when = localtime() if when is None else when
    # One code that it doesn't know makes the whole text empty.
    whole = _strftime(format, when)
    if whole and not re.search("%[zZs]", format):
        return whole
    return _CODE.sub(lambda found: _field(found[1], found[2], when), format)


def _field(flag: str, code: str, when: Any) -> str:
    if flag in ("^", "#"):
        return _field("", code, when).upper()
    if code in ("k", "l"):
        return _strftime(f"%{flag or '_'}{'H' if code == 'k' else 'I'}", when)
    if code == "P":
        return _strftime("%p", when).lower()
    if code == "s":
        return str(int(mktime(when)))
    if code == "Z":
        return getattr(when, "tm_zone", None) or (_name() if when[8] >= 0 else "")
    if code == "z":
        east = getattr(when, "tm_gmtoff", None) or 0
        return "{}{:02}{:02}".format("-" if east < 0 else "+", *divmod(abs(east) // 60, 60)) if when[8] >= 0 else ""
    return _strftime(f"%{flag}{code}", when) or f"%{flag}{code}"


def _local() -> timezone:
    return timezone(timedelta(seconds=_offset), _name())


def _aware(moment: datetime) -> datetime:
    return moment.replace(tzinfo=_local()) if moment.utcoffset() is None else moment


def _date_from(cls: Any, timestamp: float, /) -> Any:
    return cls(*localtime(timestamp)[:3])


def _datetime_from(cls: Any, timestamp: float, tz: Any = None) -> Any:
    moment = _real_from(cls, timestamp, tz or _local())
    return moment if tz else moment.replace(tzinfo=None)


_real_from, _timestamp, _astimezone = (vars(datetime)[name] for name in ("fromtimestamp", "timestamp", "astimezone"))
_METHODS: list[tuple[type, str, object, object]] = [
    (date, "fromtimestamp", vars(date)["fromtimestamp"], classmethod(_date_from)),
    (datetime, "fromtimestamp", _real_from, classmethod(_datetime_from)),
    (datetime, "timestamp", _timestamp, lambda self: _timestamp(_aware(self))),
    (datetime, "astimezone", _astimezone, lambda self, tz=None: _astimezone(_aware(self), tz or _local())),
]
"""Those that ask the C library for the local time: each one's class and name, the real method and ours."""
