"""Whether the packages of the extra `wasm` are installed, and what to type if not. It imports none of them."""

from importlib.util import find_spec

from grader.formats.extras import missing_extra

_MODULES = ("componentize_py", "psutil", "wasmtime")


def has_wasm() -> bool:
    return all(map(find_spec, _MODULES))


def install_advice() -> str:
    return missing_extra("wasm", "The WebAssembly sandbox")
