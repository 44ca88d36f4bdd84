"""The only folders that a WebAssembly guest has, by the names that it knows them by."""

SCRATCH = "/scratch"
LIBRARY = "/python"
PACKAGES = tuple(f"/packages/{number}" for number in range(6))
ZONES = "/usr/share/zoneinfo"
COMPILED = "/compiled"
"""Its `sys.pycache_prefix`, since the compiled files that lie beside a package are for another Python."""
COMPILED_LIBRARY, COMPILED_PACKAGES = COMPILED + LIBRARY, COMPILED + "/packages"

CONSOLE, BOARD, SCREEN = "/console", "board", "screen"
"""A folder that holds just these two files, which a native child is given as descriptors."""
