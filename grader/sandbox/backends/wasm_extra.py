"""Whether the packages of the extra `wasm` are installed, and what to type if not. It imports none of them."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

_MODULES = ("componentize_py", "psutil", "wasmtime")
_ROOT = Path(__file__).parents[3]


def has_wasm() -> bool:
    return all(map(find_spec, _MODULES))


def install_advice() -> str:
    """It ends with the command, on a line of its own. Double quotes are the ones that every shell takes."""
    # A checkout's recorded extras are as old as its install, so pip is sent to the checkout itself.
    wanted = f'-e "{_ROOT}[wasm]"' if (_ROOT / "pyproject.toml").is_file() else '"refgrader[wasm]"'
    python, aside = sys.executable, ""
    if find_spec("pip") is None:
        command = f'uv pip install --python "{python}" {wanted}'
    elif all(each.isalnum() or each in "/\\:._-" for each in python):
        command = f"{python} -m pip install {wanted}"
    else:
        command = f'"{python}" -m pip install {wanted}'
        aside = " (in PowerShell, with & in front)" if os.name == "nt" else ""
    return f"The WebAssembly sandbox is not installed. To install it, type{aside}:\n  {command}"
