"""The turtle's screen over the life of a case: new for each, cleared of what a driver did, and read at the end."""

from __future__ import annotations

from typing import Any

from .protocol import Job
from .tk_colours import rgb
from .turtle_marks import UnchosenColour, UnchosenWidth, marks_on
from .watcher import Running, Watcher

_PLACE = ("_position", "_orient", "_drawing")
_STYLE = ("_pencolor", "_fillcolor", "_pensize")
_WHITE = 0xFFFFFF

_Look = dict[str, Any]


class Screen(Watcher):
    def __init__(self) -> None:
        self.turtle: Any = None
        """The module, once it is imported."""
        self.watched = False
        """A case is running whose picture will be compared."""
        self._moved: dict[int, Any] = {}
        """By id, the turtles that have moved."""
        self._first_styles: dict[int, _Look] = {}
        self._starts: dict[int, tuple[Any, _Look]] | None = None
        self._given_background = "white"
        self._last_seen: list[object] = []
        """The picture, if the window has been closed or left waiting for that."""

    def is_wanted(self, job: Job) -> bool:
        return job.draws == "turtle"

    def renew(self) -> None:
        """Be as if no window had ever been opened."""
        self.watched, self._starts, self._moved, self._first_styles = False, None, {}, {}
        if turtle := self.turtle:
            turtle.Turtle._pen = turtle.Turtle._screen = turtle._Screen._root = turtle._Screen._canvas = None
            turtle.RawTurtle.screens.clear()

    def note_move(self, pen: Any) -> None:
        self._moved[id(pen)] = pen
        if pen._drawing and id(pen) not in self._first_styles:
            self._first_styles[id(pen)] = _look(pen, _STYLE)

    def undo_driver(self) -> None:
        """Send the turtles of a loaded file home. One that drew takes up again the pen with which it began."""
        for pen in self._turtles():
            self.turtle.TNavigator.reset(pen)
            pen._drawing = True
            if style := self._first_styles.get(id(pen)):
                # Whether the file or only its driver chose this can't be told, so it is not held against anyone.
                pen._pencolor, pen._fillcolor = (UnchosenColour(style[name]) for name in _STYLE[:2])
                if isinstance(style["_pensize"], (int, float)):
                    pen._pensize = UnchosenWidth(style["_pensize"])

    def begin(self, running: Running) -> None:
        """Wipe the screen. Generated inputs share a module, and each finds its turtles as the first did."""
        turtles, screen = self._turtles(), self._screen()
        if self._starts is None:
            self._starts = {id(pen): (pen, _look(pen, _PLACE + _STYLE)) for pen in turtles}
            self._given_background = screen.cv.cget("bg") if screen else "white"
        if screen:
            screen.cv.delete("all")
            screen.cv.forget_timers()
            screen.cv.config(bg=UnchosenColour(self._given_background))
            screen._bgpic = screen._createimage("")
            screen._turtles = [pen for pen, _ in self._starts.values()]
        for pen in turtles:
            pen.stampItems = []
            if id(pen) in self._starts:
                vars(pen).update(self._starts[id(pen)][1])
                pen._clear()
            else:
                pen.reset()
        self.watched, self._moved, self._last_seen = True, {}, []

    def wait(self) -> None:
        """The code waits for a person to close the window, who sees what timers draw but nothing after."""
        if self.watched and not self._last_seen and (screen := self._screen()):
            screen.cv.run_timers()
            self.close()

    def close(self) -> None:
        if self.watched and not self._last_seen:
            self._last_seen = [self._picture()]

    def finish(self) -> object:
        self.close()
        self.watched = False
        return self._last_seen.pop()

    def _screen(self) -> Any:
        if not self.turtle:
            return None
        return self.turtle.Turtle._screen or next(iter(self.turtle.RawTurtle.screens), None)

    def _turtles(self) -> list[Any]:
        screen = self._screen()
        return list(({id(pen): pen for pen in screen._turtles} | self._moved).values()) if screen else []

    def _picture(self) -> object:
        screen = self._screen()
        if not screen:
            return None
        for pen in self._turtles():
            if len(pen.currentLine) > 1:
                screen._drawline(pen.currentLineItem, pen.currentLine, pen._pencolor, pen._pensize)
        marks, background = marks_on(screen.cv), screen.cv.cget("bg")
        chosen = not isinstance(background, UnchosenColour)
        if not (marks or chosen or self._moved):
            return None
        colour = rgb(background)
        return {
            "marks": marks,
            "background": _WHITE if colour is None else colour,
            "own_background": chosen,
            "scale": [screen.xscale, screen.yscale],
            "pen_up": any(not pen._drawing for pen in self._moved.values()),
        }


def _look(pen: Any, names: tuple[str, ...]) -> _Look:
    return {name: getattr(pen, name) for name in names}


SCREEN = Screen()
