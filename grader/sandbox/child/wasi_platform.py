"""Somebody's code sees 64-bit Linux. Libraries are told the truth wherever they would act on it."""

from __future__ import annotations

import os
import sys
from types import ModuleType

from .guest_folders import is_library

REAL_MAXSIZE = sys.maxsize


def install() -> None:
    # Students use it as infinity, in loops too tight to ask who is reading.
    vars(sys)["maxsize"] = 2**63 - 1
    machine = os.uname_result(("Linux", *os.uname()[1:]))
    os.uname = lambda: machine
    show_only_to_them(sys, "platform", "linux")


def show_only_to_them(module: ModuleType, name: str, value: object) -> None:
    """Give one name of the module this value, except to libraries, for which it stays as it is or stays absent."""
    names = vars(module)
    real = [names.pop(name)] if name in names else []

    def attribute(wanted: str) -> object:
        if wanted == name and not is_library(sys._getframe(1).f_code.co_filename):
            return value
        if wanted == name and real:
            return real[0]
        if wanted == "__all__":  # For `import *`.
            return [each for each in (*names, name) if not each.startswith("_")]
        raise AttributeError(f"module {module.__name__!r} has no attribute {wanted!r}")

    names.update(__getattr__=attribute, __dir__=lambda: [*{*names, name}])
