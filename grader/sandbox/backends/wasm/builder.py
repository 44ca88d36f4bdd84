"""`python -m … FOLDER` builds the guest's interpreter in FOLDER/built, and prints a line after each of `STAGES`."""

import os
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import componentize_py
import wasmtime
from wasmtime import component

from grader.sandbox.backends.wasm.engine import IMPORTS, THREAD_BYTES, new_engine, new_linker
from grader.sandbox.backends.wasm.layout import CHILD, COMPILED, COMPONENT, HERE, LIBRARY, VERSION
from grader.sandbox.child import guest_folders

# componentize-py imports this, and saves the interpreter as it then stands. It mounts the app's folder as /0, and that
# is the only time at which its standard library can be read.
_APP = f"""
import os, shutil, sys
sys.dont_write_bytecode = True
unused = shutil.ignore_patterns("__pycache__", "config-*", "ensurepip", "idlelib", "pydoc_data", "turtledemo")
for folder, inner, files in os.walk("{guest_folders.LIBRARY}"):
    inner[:] = set(inner) - unused(folder, inner)
    os.mkdir(copy := folder.replace("{guest_folders.LIBRARY}", "/0/{LIBRARY}", 1))
    for name in files:
        shutil.copyfile(f"{{folder}}/{{name}}", f"{{copy}}/{{name}}")
with open("/0/{VERSION}", "w") as file:
    file.write(sys.version.split()[0])
from _child.boot import load
load("wasi").install()
Host = load("guest").Guest  # It looks for the exports under the name of the module of imports.
"""


def _snapshot(staging: Path, built: Path) -> Path:
    app, output = staging / "app", staging / "guest.wasm"
    shutil.copytree(CHILD, app / "_child", ignore=shutil.ignore_patterns("__pycache__"), copy_function=shutil.copyfile)
    (app / "_app.py").write_text(_APP, encoding="utf-8")
    (app / "_startup.abi3.so").write_bytes(wasmtime.wat2wasm((HERE / "startup.wat").read_text(encoding="utf-8")))
    componentize_py.componentize(
        wit_path=[HERE / "guest.wit"],
        worlds=["guest"],
        features=[],
        all_features=False,
        world_module="_host",
        python_path=[str(app)],
        module_worlds=[],
        app_name="_app",
        output_path=output,
        stub_wasi=False,
        import_interface_names=[],
        export_interface_names=[],
        full_names=False,
        intersect_world=None,
    )
    for name in (LIBRARY, VERSION):
        os.rename(app / name, built / name)
    return output


def _compile_library(engine: wasmtime.Engine, guest: component.Component, built: Path) -> None:
    (built / COMPILED).mkdir()
    linker, files = new_linker(engine, dict.fromkeys(IMPORTS, lambda *_: None)), wasmtime.WasiConfig()
    files.preopen_dir(str(built / LIBRARY), guest_folders.LIBRARY, False)
    files.preopen_dir(str(built / COMPILED), guest_folders.COMPILED_LIBRARY, True)
    with wasmtime.Store(engine) as store:
        store.set_wasi(files)
        compile_modules = linker.instantiate(store, guest).get_func(store, "compile")
        assert compile_modules
        compile_modules(store, "")


def _build(staging: Path) -> None:
    (built := staging / "built").mkdir()
    snapshot = _snapshot(staging, built)
    print(flush=True)
    guest = component.Component.from_file(engine := new_engine(), str(snapshot))
    with open(built / COMPONENT, "wb") as file:
        file.write(guest.serialize())
        os.fsync(file.fileno())
    print(flush=True)
    _compile_library(engine, guest, built)
    print(flush=True)


def main(staging: str) -> None:
    threading.stack_size(THREAD_BYTES)
    with ThreadPoolExecutor() as thread:
        thread.submit(_build, Path(staging)).result()


if __name__ == "__main__":
    main(*sys.argv[1:])
