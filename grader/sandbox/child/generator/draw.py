"""Draw inputs from a case's strategies with Hypothesis."""

from __future__ import annotations

from copy import deepcopy
from typing import Any

import hypothesis
from hypothesis import errors, strategies

from .scope import Expression

_STRATEGIES = {name: getattr(strategies, name) for name in strategies.__all__ if name.islower()}
_SCALARS = (type(None), bool, int, float, complex, str, bytes)


class _Fault(Exception):
    """Its arguments are the kind of fault, the parameter whose strategy has it, and what was seen."""


def draw(
    module: dict[str, Any], parts: list[tuple[str, str]], names: list[str], where: str, draws: int, seed: int
) -> dict[str, Any]:
    """`parts` are (parameter, strategy) pairs; a parameter of "" stands for the whole tuple of `names`."""
    drawer = _Drawer(module, parts, names, where)
    try:
        _run(drawer, draws, seed)
    except errors.Unsatisfiable:
        pass
    except Exception as error:
        return {"fault": drawer.fault or ("raised", "", _describe(error))}
    return {"inputs": list(drawer.found)} if drawer.found else {"fault": drawer.emptiness}


def _run(drawer: _Drawer, draws: int, seed: int) -> None:
    from hypothesis.internal.conjecture import providers

    # Hypothesis mixes in the constants of whatever modules are loaded, which here would be the grader's own words.
    vars(providers)["is_local_module_file"] = lambda path: False

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=draws,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(strategies.data())
    def collect(data: strategies.DataObject) -> None:
        try:
            drawer.draw_one(data)
        except _Fault as fault:
            drawer.fault = drawer.fault or fault.args
            raise

    collect()


class _Drawer:
    def __init__(self, module: dict[str, Any], parts: list[tuple[str, str]], names: list[str], where: str) -> None:
        self._parts = [(name, Expression(source, module, _STRATEGIES)) for name, source in parts]
        self._names = names
        self._where = Expression(where or "True", module, {})
        self.found: dict[str, None] = {}
        self.fault: tuple[str, ...] = ()
        self.emptiness = ("empty", "", "")
        """Why nothing has been found so far."""

    def draw_one(self, data: strategies.DataObject) -> None:
        values: dict[str, Any] = {}
        for name, expression in self._parts:
            value = self._draw_part(data, name, expression, values)
            values.update({name: value} if name else self._spread(value))
        try:
            accepted = bool(self._where.evaluate(values))
        except Exception as error:
            raise _Fault("where_raised", "", _describe(error, values)) from None
        if not accepted:
            self.emptiness = ("where", "", "")
            hypothesis.reject()
        self.found[repr(tuple(values.values()))] = None

    def _draw_part(self, data: strategies.DataObject, name: str, part: Expression, earlier: dict[str, Any]) -> Any:
        try:
            strategy = part.evaluate(earlier)
            if not isinstance(strategy, strategies.SearchStrategy):
                raise _Fault("no_strategy", name, repr(strategy))
            value = data.draw(strategy)
        except (_Fault, errors.UnsatisfiedAssumption):
            raise
        except Exception as error:
            fault = ("raised", name, _describe(error, earlier if part.uses(earlier) else {}))
            if not (isinstance(error, errors.InvalidArgument) and part.uses(earlier)):
                raise _Fault(*fault) from None
            # No index goes with an empty list, say. That is a fault only if nothing goes with any list.
            if self.emptiness[0] == "empty":
                self.emptiness = fault
            hypothesis.reject()
        if foreign := _foreign_type(value):
            raise _Fault("not_plain", name, foreign)
        return deepcopy(value)

    def _spread(self, value: Any) -> dict[str, Any]:
        if type(value) is not tuple or not 0 < len(value) <= len(self._names):
            raise _Fault("no_tuple", "", repr(value))
        return dict(zip(self._names, value))


def _foreign_type(value: Any) -> str:
    if type(value) in (list, tuple, set, dict):
        items = [*value, *value.values()] if type(value) is dict else value
        return next(filter(None, map(_foreign_type, items)), "")
    return "" if type(value) in _SCALARS else type(value).__name__


def _describe(error: Exception, values: dict[str, Any] | None = None) -> str:
    given = ", ".join(f"{name} = {value!r}" for name, value in (values or {}).items())
    return f"{type(error).__name__}: {error}".rstrip(".") + (f" (with {given})" if given else "")
