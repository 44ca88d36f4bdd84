"""The only folders that a WebAssembly guest has, by the names that it knows them by."""

SCRATCH = "/scratch"
LIBRARY = "/python"
PACKAGES = tuple(f"/packages/{number}" for number in range(6))
ZONES = "/usr/share/zoneinfo"
COMPILED = "/compiled"
"""Its `sys.pycache_prefix`, since the compiled files that lie beside a package are for another Python."""
COMPILED_LIBRARY, COMPILED_PACKAGES = COMPILED + LIBRARY, COMPILED + "/packages"

CONSOLE, SCREEN = "/console", "screen"
"""A folder that holds just that file, which a native child is given as a descriptor."""

_OURS = "/0/"
"""Where componentize-py has this package while it takes the snapshot."""
_PYTEST_RUNNER = f"{SCRATCH}/_grader_suite.py"
_LIBRARIES = (f"{LIBRARY}/", "/packages/", _OURS, _PYTEST_RUNNER, "<frozen ")


def is_library(file: str) -> bool:
    """Whether code that names this as its file is a library's or ours, and so not a student's or a case's."""
    return file.startswith(_LIBRARIES)
