"""Watches the figures that a case makes with matplotlib, directly or through pandas or seaborn.

A figure counts as a person would have seen it: `plt.show()` ends it, as closing its window does, and what is cleared
away counts only if it was shown or saved first. The hooks go on private names and on single objects, so that the
library doesn't look patched, and all come off when the case ends.
"""

from __future__ import annotations

import builtins
import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial, update_wrapper
from typing import Any
from weakref import ref

from .clock import Clock
from .plot_axes import read_figure
from .plot_history import NOTED, History, drawn_artists, library_frames
from .protocol import MB, Job, OverLimit
from .watcher import Running, Watcher

_MOST_AXES = 200
_MOST_KEPT = 8
_MOST_BYTES = 4 * MB
_SAVED_DPI = 50
"""A saved figure's pixels are never compared, so few are made."""
_MOST_DRAWN_TICKS = 100
"""Each takes some milliseconds to draw, and text that is plotted gets a tick for every value."""
_ABSENT = object()


class _Watched:
    def __init__(self, figure: Any) -> None:
        self.figure = figure
        self.presented = False
        """It was saved, or shown without being ended."""
        self.last_seen: Any = None
        """What it held when `plt.show()` ended it."""


class _Hook:
    """Stands in for a function or method. seaborn goes by its name, and a copy of a figure gets the original."""

    def __init__(self, hook: Callable[..., Any], original: Any) -> None:
        update_wrapper(self, original)
        self._hook, self._original = hook, original

    def __call__(self, /, *positional: Any, **named: Any) -> Any:
        return self._hook(self._original, *positional, **named)

    def __get__(self, instance: object, owner: object = None) -> Any:
        return self if instance is None else partial(self, instance)

    def __reduce__(self) -> Any:
        return self._original.__reduce__()


class _Screen:
    """pyplot's back end, with another `show`."""

    def __init__(self, backend: Any, show: Callable[..., None]) -> None:
        self._backend, self.show = backend, show

    def __getattr__(self, name: str) -> Any:
        return getattr(self._backend, name)


class PlotWatcher(Watcher):
    def __init__(self) -> None:
        self._saved: dict[str, str] = {}
        self._clock = Clock()
        self._pyplot: Any = None
        self._replaced: list[tuple[Any, str, Any]] = []
        self._from_top_level: list[ref[Any]] = []
        self._figures: dict[int, _Watched] = {}
        self._histories: dict[int, History] = {}
        self._cleared: list[Any] = []
        self._made = 0

    def is_wanted(self, job: Job) -> bool:
        return job.draws == "plot"

    def saved_figures(self) -> dict[str, str]:
        return self._saved

    def begin(self, running: Running) -> None:
        self._let_go()
        self._saved, self._made, self._clock = {}, 0, running.clock
        try:
            builtins.__import__("matplotlib.backends.backend_agg", fromlist=[])
            self._pyplot = builtins.__import__("matplotlib.pyplot", fromlist=["figure"])
        except Exception:
            return  # Then the case's own import fails too, and says why.
        self._hook_library()
        self._adopt_earlier_figures()

    def finish(self) -> object:
        try:
            standing = (each.last_seen or self._read(each.figure) for each in self._figures.values())
            return _drawing([*self._cleared, *standing])
        except OverLimit:
            return {"too_large": True}
        finally:
            kept = [each() for each in self._from_top_level]
            for watched in (each for each in self._figures.values() if each.figure not in kept):
                self._pyplot.close(watched.figure)
            self._let_go()

    def _let_go(self) -> None:
        while self._replaced:
            owner, name, before = self._replaced.pop()
            with suppress(AttributeError):
                delattr(owner, name) if before is _ABSENT else setattr(owner, name, before)
        self._figures, self._histories, self._cleared = {}, {}, []

    def _replace(self, owner: Any, name: str, hook: Callable[..., Any]) -> None:
        """Have `hook` called in its place, with the original first. Some names are only in some versions."""
        if not hasattr(owner, name):
            return
        original = getattr(owner, name)
        self._replaced.append((owner, name, vars(owner).get(name, _ABSENT)))
        setattr(owner, name, _Hook(hook, original))

    def _hook_library(self) -> None:
        base = sys.modules["matplotlib.axes._base"]._AxesBase
        self._replace(base, "__init__", self._make_axes)
        self._replace(sys.modules["matplotlib.figure"].Figure, "__init__", self._make_figure)
        self._replace(base, "clear", self._clear)
        self._replace(base, "cla", self._clear)
        self._replace(self._pyplot, "_get_backend_mod", lambda get: _Screen(get(), self._show))

    def _open_figures(self) -> list[Any]:
        return [each.canvas.figure for each in sys.modules["matplotlib._pylab_helpers"].Gcf.get_all_fig_managers()]

    def _adopt_earlier_figures(self) -> None:
        """The case may draw on axes that the top level made. What is on them already is left out."""
        earlier = {id(each): each for each in (*(kept() for kept in self._from_top_level), *self._open_figures())}
        self._from_top_level = [ref(figure) for figure in earlier.values() if figure is not None][-_MOST_KEPT:]
        for figure in filter(None, earlier.values()):
            if any(map(drawn_artists, figure.axes)):
                self._pyplot.close(figure)
            self._watch_saving(figure)
            for axes in figure.axes:
                self._watch(axes).leave_out(drawn_artists(axes))

    def _make_figure(self, make: Callable[..., None], figure: Any, *positional: Any, **named: Any) -> None:
        make(figure, *positional, **named)
        self._watch_saving(figure)

    def _watch_saving(self, figure: Any) -> None:
        """A figure may be saved without ever having had axes."""
        if "savefig" not in vars(figure):
            self._replace(figure, "savefig", partial(self._save, figure))

    def _make_axes(self, make: Callable[..., None], axes: Any, *positional: Any, **named: Any) -> None:
        self._made += 1
        if self._made > _MOST_AXES:
            raise OverLimit("drawing")
        make(axes, *positional, **named)
        self._watch(axes).made_by_library = bool(library_frames())

    def _watch(self, axes: Any) -> History:
        self._histories[id(axes)] = history = History(axes)
        for name, note in NOTED.items():
            self._replace(axes, name, partial(history.record, note))
        figure = axes.figure.figure  # A part of a figure has the whole as its own `figure`.
        if id(figure) not in self._figures:
            self._figures[id(figure)] = watched = _Watched(figure)
            self._watch_saving(figure)
            self._replace(figure, "show", lambda *_, **__: setattr(watched, "presented", True))
            self._replace(figure, "suptitle", partial(history.record, History.note_text))
            self._replace(figure, "legend", partial(history.record, History.note_legend))
            self._replace(figure, "tight_layout", partial(self._render, figure))
            self._replace(figure.canvas, "draw_idle", lambda *_, **__: None)
        return history

    def _show(self, *positional: Any, block: Any = None, **_: Any) -> None:
        ends = not self._pyplot.isinteractive() if block is None else block
        for figure in self._open_figures():
            if watched := self._figures.get(id(figure)):
                watched.presented = True
                watched.last_seen = self._off_the_clock(self._read, figure) if ends else None
        if ends:
            self._pyplot.close("all")

    def _save(self, figure: Any, save: Callable[..., Any], fname: Any, *positional: Any, **named: Any) -> None:
        self._render(figure, save, fname, *positional, **{**named, "dpi": _SAVED_DPI})
        if watched := self._figures.get(id(figure)):
            watched.presented, watched.last_seen = True, None
        is_path = isinstance(fname, (str, os.PathLike))
        if is_path or isinstance(getattr(fname, "name", None), str):
            path = os.path.realpath(os.fsdecode(fname if is_path else fname.name))
            if is_path and not (os.path.splitext(path)[1] or named.get("format")):
                path += ".png"
            self._saved[path] = self._off_the_clock(self._as_saved, figure)

    def _as_saved(self, figure: Any) -> str:
        try:
            drawing = _drawing([self._read(figure)])
        except OverLimit:
            drawing = {"too_large": True}
        return json.dumps(drawing, separators=(",", ":")) if drawing else ""

    def _render(self, figure: Any, work: Callable[..., Any], /, *positional: Any, **named: Any) -> Any:
        """Lay out or draw the figure, without any axis that is crowded with ticks."""
        every = (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis) if axis.get_visible())
        crowded = [axis for axis in every if len(axis.get_majorticklocs()) > _MOST_DRAWN_TICKS]
        for axis in crowded:
            axis.set_visible(False)
        try:
            return self._off_the_clock(work, *positional, **named)
        finally:
            for axis in crowded:
                axis.set_visible(True)

    def _clear(self, clear: Callable[[Any], Any], axes: Any) -> Any:
        history = self._histories.get(id(axes))
        watched = history and axes.figure and self._figures.get(id(axes.figure.figure))
        if watched and watched.presented and drawn_artists(axes):
            self._cleared.append(watched.last_seen or self._off_the_clock(self._read, watched.figure))
            watched.presented, watched.last_seen = False, None
            if len(self._cleared) > _MOST_AXES:
                raise OverLimit("drawing")
        return clear(axes)

    def _read(self, figure: Any) -> Any:
        return read_figure(figure, lambda axes: self._histories.get(id(axes)) or History(axes))

    def _off_the_clock(self, work: Callable[..., Any], *positional: Any, **named: Any) -> Any:
        """Rendering takes far longer than plotting, and the reference may do none."""
        paused = self._clock.pause()
        try:
            return work(*positional, **named)
        finally:
            self._clock.resume(paused)


def _drawing(read: list[Any]) -> dict[str, Any] | None:
    figures = [figure for figure in read if figure]
    if len(json.dumps(figures, separators=(",", ":"))) > _MOST_BYTES:
        raise OverLimit("drawing")
    return {"figures": figures} if figures else None


PLOTS = PlotWatcher()
