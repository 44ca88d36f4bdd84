"""Live values to a table of plain data (the grader's `model.values` describes it).

A subclass of a built-in type is read through the built-in's own methods, so what it overrides doesn't matter.
"""

from __future__ import annotations

import io
import marshal
import sys
from _imp import source_hash
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from functools import cached_property
from itertools import chain, islice
from types import FrameType, SimpleNamespace
from typing import Any

from .clock import Clock
from .data_frames import MISSING, Column, digests, identity, is_pandas, is_table, pandas_value, table_parts
from .kinds import ARRAY, ATOM, BYTES, DEQUE, DICT, INT, ITERATOR, LIST, NUMBER, OBJECT, RECORD, SET, TUPLE
from .previews import without_addresses
from .protocol import MARSHAL_VERSION, Job, OverLimit

_JSON_INT = 1 << 256
_MOST_REPRS = 20
_MOST_LINES = 20_000
_SEQUENCES: tuple[tuple[Any, str], ...] = (
    (list, LIST),
    (tuple, TUPLE),
    (set, SET),
    (frozenset, SET),
    (deque, DEQUE),
    (type({}.keys()), SET),
    (type({}.items()), SET),
)
_VALUES: type = type({}.values())
_BY_REPR = frozenset({"datetime", "_datetime", "pathlib", "uuid", "ipaddress", "zoneinfo", "array", "time"})

Parts = tuple[str, str, Iterable[Any]]
"""A node's kind, text and items."""


class _TooSlow(BaseException):
    pass


def bounded_text(describe: Callable[[Any], str], value: object) -> str:
    """A student's `__repr__` or `__str__`, which may print, raise or never end."""
    lines = iter(range(_MOST_LINES))

    def trace(frame: FrameType, event: str, argument: object) -> Any:
        frame.f_trace_opcodes = True  # A loop on one line makes no line events.
        if next(lines, None) is None:
            raise _TooSlow
        return trace

    stdout, sys.stdout = sys.stdout, io.StringIO()
    sys._getframe().f_trace_opcodes = True  # Python 3.12 heeds it only if some frame had it before tracing began.
    tracer = sys.gettrace()
    sys.settrace(trace)
    try:
        text = describe(value)
    except BaseException:
        text = ""
    finally:
        sys.settrace(tracer)
        sys.stdout = stdout
    return without_addresses(str.__str__(text)[:2000])


class Encoder:
    """Makes one table."""

    def __init__(self, job: Job, own_modules: Iterable[str], budget: int, clock: Clock | None = None) -> None:
        self._job, self._clock = job, clock
        self._paused: tuple[int, float, float] | None = None
        self._own_modules = own_modules
        self._budget, self._most_depth = budget, job.limits.result_depth
        self._drain, self._whole = False, True
        self._reprs = _MOST_REPRS
        self._roots: list[Any] = []
        self._nodes: list[list[Any]] = []
        self._seen: dict[int, list[int]] = {}
        self._alive: list[object] = []  # So that no id is reused.
        self._pending: deque[tuple[list[Any], Iterable[Any], int]] = deque()
        self.table = [self._roots, self._nodes]

    def add(self, value: Any, drain: bool = False, whole: bool = True) -> None:
        """Add a root. Only a result is drained, or asked for its repr: doing so to an argument could change it.

        Unless it is wanted `whole`, a large data frame in it is cut down to its first rows and its digests.
        """
        self._drain, self._whole = drain, whole
        try:
            self._walk(value)
        finally:
            if self._clock and self._paused:
                self._clock.resume(self._paused)
                self._paused = None

    def _walk(self, value: Any) -> None:
        self._roots.append(self._item(value, 0))
        while self._pending:
            node, items, depth = self._pending.popleft()
            if depth > self._most_depth:
                raise OverLimit("result_depth")
            node[3] = [self._item(item, depth) for item in items]

    def _spend(self, size: int) -> None:
        self._budget -= size
        if self._budget < 0:
            raise OverLimit("result_kb")

    def _item(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if (kind is int and -_JSON_INT < value < _JSON_INT) or kind is bool or kind is float or value is None:
            self._spend(2)
            return value
        if kind is str:
            self._spend(len(value) + 2)
            return value
        if kind is not list and kind is not tuple:
            plain = _plain_scalar(value)
            if plain is not value and not isinstance(value, Enum):
                return self._item(plain, depth)
        reference = self._seen.get(id(value))
        if reference is None:
            reference = self._seen[id(value)] = [len(self._nodes)]
            tag, text, items = self._parts(value)
            self._spend(len(text) + 16)
            self._nodes.append([tag, kind.__name__[:200], text, []])
            self._alive.append(value)
            self._pending.append((self._nodes[-1], items, depth + 1))
        self._spend(3)
        return reference

    def _parts(self, value: Any) -> Parts:
        kind = type(value)
        # As any library's object, a table may be compared by attributes, such as its `shape`.
        by_fields = self._job.fields and is_table(value) and all(hasattr(kind, name) for name in self._job.fields)
        if kind is not list and kind is not tuple and not by_fields and (parts := self._table_parts(value)):
            return parts
        # A student's class may also be a tuple or an iterator, but `fields` says how it is compared.
        if kind.__module__ in self._own_modules and (record := self._record(value)):
            return record
        if plain := self._plain_parts(value):
            fields = self._is_given(kind) and sorted(attributes(value, field_names(value)))
            # A given subclass of a container may keep more than its items.
            return (plain[0], bounded_text(repr, dict(fields)), plain[2]) if fields and not plain[1] else plain
        return library_value(value) or self._record(value) or self._object(value)

    def _table_parts(self, value: Any) -> Parts | None:
        if type(value) is Column:
            self._budget += value.text_size * 3 // 4  # Like a number, its text counts for a quarter of its length.
            return value.parts
        if not is_table(value):
            return None
        if self._clock and not self._paused:
            self._paused = self._clock.pause()  # Reading every cell is not the student's time.
        return table_parts(value, self._whole, self._settings(value))

    def _settings(self, table: Any) -> object:
        return None

    def _plain_parts(self, value: Any) -> Parts | None:
        kind = type(value)
        for base, tag in _SEQUENCES:
            if issubclass(kind, base):
                return tag, "", base.__iter__(value)
        if issubclass(kind, dict):
            ordered = sys.modules["collections"].OrderedDict
            return DICT, "", chain.from_iterable((ordered if issubclass(kind, ordered) else dict).items(value))
        if kind is int:
            return INT, hex(value), ()
        if issubclass(kind, (bytes, bytearray)):
            return BYTES, str(memoryview(value), "latin-1"), ()
        if kind is _VALUES or (self._drain and hasattr(kind, "__next__") and not issubclass(kind, io.IOBase)):
            items = list(islice(value, self._job.limits.iterator_items + 1))
            more = len(items) > self._job.limits.iterator_items
            return ITERATOR, "more" if more else "", items[: self._job.limits.iterator_items]
        return None

    def _record(self, value: Any) -> Parts | None:
        if not self._job.fields or isinstance(value, Enum):
            return None
        stdout, sys.stdout = sys.stdout, io.StringIO()  # A property that prints is not the case's output.
        try:
            named = list(attributes(value, self._job.fields))
        finally:
            sys.stdout = stdout
        return (RECORD, "", chain.from_iterable(named)) if named else None

    def _object(self, value: Any) -> Parts:
        kind: Any = type(value)
        text = ""
        if self._drain and self._reprs and kind.__repr__ is not object.__repr__:
            self._reprs -= 1
            text = bounded_text(repr, value)[:200]
        own = kind.__module__ in self._own_modules and kind.__name__ not in self._job.given_classes
        given = self._is_given(kind) or kind is SimpleNamespace
        fields = list(attributes(value, field_names(value))) if own or given else []
        if given and isinstance(value, BaseException):
            fields.append(("args", value.args))
        public = bool(fields) and not any(name.startswith("_") for name, _ in fields)
        agreed = given or (public and hasattr(kind, "__dataclass_fields__"))
        return RECORD if agreed else OBJECT, text, chain.from_iterable(as_callers_see(kind, fields))

    def _is_given(self, kind: type) -> bool:
        if kind.__module__ == "builtins":
            return False
        return kind.__name__ in self._job.given_classes or self._from_given_file(kind)

    def _from_given_file(self, kind: type) -> bool:
        path = str(kind.__module__).replace(".", "/")
        return f"{path}.py" in self._job.files or f"{path}/__init__.py" in self._job.files


def _plain_scalar(value: Any) -> Any:
    """The plain number or string behind a subclass or a numpy scalar; otherwise the value itself."""
    kind = type(value)
    if issubclass(kind, int):
        return int.__int__(value)
    if issubclass(kind, float):
        return float.__float__(value)
    if issubclass(kind, str):
        return str.__str__(value)
    if kind.__module__ == "numpy" and getattr(value, "shape", None) == () and hasattr(value, "item"):
        item = _with_plain_times(value).item()
        return value if type(item).__module__ == "numpy" or (item is None and value.dtype.kind in "mM") else item
    return value


def _with_plain_times(value: Any) -> Any:
    """A numpy value with its times in microseconds, if they are finer: those would come out as integers."""
    code = value.dtype.str
    return value.astype(f"{code[1]}8[us]") if code.endswith("[ns]") else value


def library_value(value: Any) -> Parts | None:
    kind = type(value)
    module, name = str(kind.__module__).partition(".")[0], kind.__name__
    if kind is TooLargeToShow:
        return ATOM, "<too large to show>", (value.fingerprint,)
    if kind is complex:
        return NUMBER, repr(value), (value.real, value.imag)
    if (module, name) in (("decimal", "Decimal"), ("fractions", "Fraction")):
        ordinary = name == "Fraction" or (value.is_finite() and abs(value.adjusted()) < 10_000)
        items = value.as_integer_ratio() if ordinary else (float("nan") if value.is_nan() else float(value),)
        return NUMBER, bounded_text(repr, value), items
    if module == "numpy" and hasattr(value, "tolist") and hasattr(value, "ndim") and value.ndim:
        if value.size > 10**7:
            raise OverLimit("result_kb")
        return ARRAY, str(tuple(value.shape)), _with_plain_times(value).tolist()
    if module == "numpy" and name in ("datetime64", "timedelta64"):
        return MISSING  # Any other is a plain scalar.
    if module == "numpy" and isinstance(value, sys.modules["numpy"].dtype):
        return ATOM, str(value), (str(value),)
    if is_pandas(kind):
        return pandas_value(value)
    if kind is range:
        ends = (value[0], value[-1], value[1:2] and value.step) if value else ()
        return ATOM, repr(value), (repr(tuple(end or 0 for end in ends)),)
    if isinstance(value, Enum):
        member, plain = f"{name}.{value.name}", _plain_scalar(value)
        return ATOM, member, (member,) if plain is value else (member, plain)
    if issubclass(kind, type):
        return ATOM, f"<class '{value.__name__}'>", (value.__name__,)
    if module in _BY_REPR:
        return ATOM, bounded_text(repr, value), (identity(value),)
    return None


def field_names(value: object) -> list[str]:
    names = list(getattr(value, "__dict__", ()))
    for kind in type(value).__mro__:
        names += [name for name, slot in vars(kind).items() if type(slot).__name__ == "member_descriptor"]
    named = (name for name in names if type(name) is str and name.isprintable() and not name.endswith("__"))
    # Reading a cached property stores it, and changes nothing that a caller can see.
    return [name for name in named if not isinstance(getattr(type(value), name, None), cached_property)]


def as_callers_see(kind: type, fields: list[tuple[str, object]]) -> Iterator[tuple[str, object]]:
    """A field `_x` behind a property `x` goes by that name. The property is not run, as it could do anything."""
    names = {name for name, _ in fields}
    for name, value in fields:
        public = name.rpartition("__")[2].lstrip("_")
        behind = name.startswith("_") and public not in names and isinstance(getattr(kind, public, None), property)
        names.add(public if behind else name)
        yield public if behind else name, value


def attributes(value: object, names: Iterable[str]) -> Iterator[tuple[str, object]]:
    for name in names:
        try:
            yield name, getattr(value, name)
        except AttributeError:
            continue


class TooLargeToShow:
    """Stands in for a large argument that no contract looks into, and still tells whether it changed."""

    def __init__(self, value: Any) -> None:
        self.fingerprint = fingerprint((repr(value.axes), digests(value)) if is_table(value) else value)


def fingerprint(value: Any) -> int | None:
    """A hash that is equal for identical plain data, and None for anything else.

    It is what `hash` gives on a 64-bit Python with a seed of 0, whatever the size of this one's.
    """
    try:
        return int.from_bytes(source_hash(0, marshal.dumps(value, MARSHAL_VERSION)), "little", signed=True)
    except ValueError:
        return None
