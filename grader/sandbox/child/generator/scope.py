"""What the names in a strategy and in `where` mean.

A name that is called, and that Hypothesis has, is Hypothesis's: `text(max_size=3)` is a strategy even beside a
parameter or a reference function called `text`. Any other name is an earlier parameter, or else the reference's.
"""

import ast
import string
from collections.abc import Iterable
from copy import deepcopy
from types import SimpleNamespace
from typing import Any


class Expression:
    def __init__(self, source: str, module: dict[str, Any], strategies: dict[str, Any]) -> None:
        tree = ast.parse(f"({source}\n)", mode="eval")
        for node in ast.walk(tree):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in strategies:
                node.func.id = f"_strategy_{node.func.id}"
        self._names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        self._code = compile(tree, "<generate>", "eval")
        self._scope = {
            **strategies,
            "st": SimpleNamespace(**strategies),
            "string": string,
            "reference": SimpleNamespace(**module),
            **module,
            **{f"_strategy_{name}": strategy for name, strategy in strategies.items()},
        }
        self._constant: Any = None

    def uses(self, names: Iterable[str]) -> bool:
        return not self._names.isdisjoint(names)

    def evaluate(self, parameters: dict[str, Any]) -> Any:
        if self.uses(parameters):
            # Copies, because a precondition may call a function that works in place.
            return eval(self._code, self._scope | deepcopy(parameters))
        if self._constant is None:
            self._constant = eval(self._code, self._scope)
        return self._constant


def read(literal: str) -> Any:
    return eval(literal, {"inf": float("inf"), "nan": float("nan")})
