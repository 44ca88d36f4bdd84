"""The running grader as a wheel, so that a bundle or a Gradescope zip can install it from no registry.

It is packed from the package's own folder and its installed metadata. That needs no build tool and no network, and
works alike for an ordinary and an editable install.
"""

import base64
import hashlib
import importlib.metadata
import io
import tomllib
import zipfile
from collections.abc import Iterable
from pathlib import Path

from grader.model.errors import GraderFault
from grader.model.files import File

_PACKAGE = Path(__file__).parent.parent
_WHEEL = b"Wheel-Version: 1.0\nGenerator: grader\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def own_wheel() -> File:
    try:
        distribution = importlib.metadata.distribution("refgrader")
    except importlib.metadata.PackageNotFoundError:
        raise GraderFault("it must be installed with pip before it can pack itself for export") from None
    stem = f"refgrader-{distribution.version}"
    files = [*_package_files(), *(File(f"{stem}.dist-info/{each.name}", each.data) for each in _metadata(distribution))]
    return File(f"{stem}-py3-none-any.whl", zipped([*files, _record(f"{stem}.dist-info/RECORD", files)]))


def zipped(files: Iterable[File]) -> bytes:
    """The same files give the same bytes. Scripts, which start with `#!`, unpack as executable."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for file in files:
            entry = zipfile.ZipInfo(file.name)
            entry.create_system = 3  # Unix, even on Windows: otherwise unzip ignores the mode.
            entry.external_attr = (0o100755 if file.data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, file.data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _package_files() -> list[File]:
    names = sorted(path.relative_to(_PACKAGE).as_posix() for path in _PACKAGE.rglob("*") if path.is_file())
    plugin = File("_refgrader_pytest.py", (_PACKAGE / "pytest_plugin" / "__init__.py").read_bytes())
    return [plugin] + [
        File(f"grader/{name}", (_PACKAGE / name).read_bytes())
        for name in names
        if not any(part == "__pycache__" or part.startswith(".") for part in name.split("/"))
    ]


def _metadata(distribution: importlib.metadata.Distribution) -> list[File]:
    texts = {name: distribution.read_text(name) for name in ("METADATA", "entry_points.txt", "licenses/LICENSE")}
    # After the headers comes the README, which in a course's own fork is the staff's.
    headers = (texts["METADATA"] or "").partition("\n\n")[0].splitlines()
    texts["METADATA"] = "".join(f"{header}\n" for header in _with_current_dependencies(headers))
    return [*(File(name, text.encode()) for name, text in texts.items() if text), File("WHEEL", _WHEEL)]


def _with_current_dependencies(headers: list[str]) -> list[str]:
    """An editable install's metadata is as old as the install, while the code that is packed is today's."""
    try:
        project = tomllib.loads((_PACKAGE.parent / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    except (OSError, ValueError, KeyError):
        return headers
    if project.get("name") != "refgrader":
        return headers
    kept = [header for header in headers if not header.startswith("Requires-Dist:") or "extra ==" in header]
    return kept + [f"Requires-Dist: {requirement}" for requirement in project["dependencies"]]


def _record(name: str, files: list[File]) -> File:
    rows = [f"{file.name},sha256={_digest(file.data)},{len(file.data)}\n" for file in files]
    return File(name, "".join([*rows, f"{name},,\n"]).encode())


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
