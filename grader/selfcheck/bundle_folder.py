"""Where things are in a bundle's folder, and how to find one."""

from pathlib import Path

OWN_FOLDER = ".grader"
KEY_FILE = f"{OWN_FOLDER}/bundle.json"
MANIFEST = f"{OWN_FOLDER}/exported.json"
LAUNCHER = "selfcheck.py"
OTHER_FILES = "case-files"


def is_bundle(folder: Path) -> bool:
    """Whether the folder is a bundle, even a damaged one, so that the error can say that it is damaged."""
    return (folder / MANIFEST).exists() or (folder / KEY_FILE).exists() or (folder / LAUNCHER).exists()


def bundle_around(path: Path) -> Path | None:
    path = path.absolute()
    return next((folder for folder in (path, *path.parents) if is_bundle(folder)), None)
