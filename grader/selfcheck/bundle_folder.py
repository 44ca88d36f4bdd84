"""Where things are in a bundle's folder, and how to find one."""

from pathlib import Path

OWN_FOLDER = ".grader"
KEY_FILE = f"{OWN_FOLDER}/bundle.json"
MANIFEST = f"{OWN_FOLDER}/exported.json"
UPDATING = f"{OWN_FOLDER}/updating"
"""There for as long as an update is unfinished."""
LAUNCHER = "selfcheck.py"
OTHER_FILES = "case-files"


def is_bundle(folder: Path) -> bool:
    """Whether the folder is a bundle, even a damaged one, so that the error can say that it is damaged."""
    return (folder / MANIFEST).exists() or (folder / KEY_FILE).exists() or (folder / LAUNCHER).exists()


def bundle_around(path: Path) -> Path | None:
    path = path.absolute()
    return next((folder for folder in (path, *path.parents) if is_bundle(folder)), None)


def stays_inside(name: str) -> bool:
    """Whether a file of this name would lie inside a bundle's folder, on any system, and outside git's own."""
    return not {"", "..", ".git"} & set(name.lower().replace("\\", "/").split("/")) and ":" not in name


def is_own(name: str) -> bool:
    """Whether the file is part of the checker, so that nobody's edit to it counts."""
    return name.startswith(f"{OWN_FOLDER}/")
