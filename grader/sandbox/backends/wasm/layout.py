"""What a build is made from, and the names of what it makes."""

from pathlib import Path

HERE = Path(__file__).parent
CHILD = HERE.parents[1] / "child"

COMPONENT, LIBRARY, COMPILED, VERSION = "guest.cwasm", "lib", "pyc", "version"

STAGES = ("Starting Python", "Compiling it for this machine", "Compiling the standard library")


def sources() -> list[Path]:
    own = [HERE / name for name in ("guest.wit", "startup.wat", "builder.py", "engine.py", "layout.py")]
    return [*own, *sorted(CHILD.glob("*.py"))]
