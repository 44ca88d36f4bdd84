"""wasmtime's settings, which must be the same where the guest is compiled and where it is run, and what it may call."""

from collections.abc import Callable, Mapping
from typing import Any

import wasmtime
from wasmtime import _bindings, component

_STACK_BYTES = 32 << 20
"""For the machine code's own frames, beside the stack that the guest keeps in its memory. It is enough for
recursion through C, as by `lru_cache`, to go as deep as natively."""
THREAD_BYTES = 2 * _STACK_BYTES
"""The stack of a thread that runs a guest."""

IMPORTS = ("ready", "send", "receive", "post", "cpu", "exit")
"""Those of `guest.wit`."""
_LINKING = ("[method]descriptor.link-at", "[method]descriptor.symlink-at")
"""A guest can't follow a link out of its folders, but the parent, which lays files there, could be led out."""


def new_engine() -> wasmtime.Engine:
    config = wasmtime.Config()
    config.max_wasm_stack = _STACK_BYTES
    # wasmtime insists that this is no smaller, although we make no asynchronous call. Only its C API can set it.
    _bindings.wasmtime_config_async_stack_size_set(config.ptr(), _STACK_BYTES)
    return wasmtime.Engine(config)


def new_linker(engine: wasmtime.Engine, functions: Mapping[str, Callable[..., Any]]) -> component.Linker:
    """WASI without links, and a function for each of `IMPORTS`."""
    linker = component.Linker(engine)
    linker.add_wasip2()
    linker.allow_shadowing = True
    with linker.root() as root:
        for name in IMPORTS:
            root.add_func(name, functions[name])
        with root.add_instance(_file_interface(engine)) as files:
            for name in _LINKING:
                files.add_func(name, _refuse)
    return linker


def _file_interface(engine: wasmtime.Engine) -> str:
    """The name, with its version, under which this wasmtime defines files: the one where a name is already taken."""
    linker = component.Linker(engine)
    linker.add_wasip2()
    with linker.root() as root:
        for name in (f"wasi:filesystem/types@0.2.{patch}" for patch in range(200)):
            with root.add_instance(name) as files:
                try:
                    files.add_func(_LINKING[0], _refuse)
                except wasmtime.WasmtimeError:
                    return name
    raise LookupError("this wasmtime has no WASI 0.2")


def _refuse(store: wasmtime.StoreContext, *arguments: object) -> str:
    for each in arguments:
        if isinstance(each, component.ResourceAny):
            each.drop(store)
    return "not-permitted"
