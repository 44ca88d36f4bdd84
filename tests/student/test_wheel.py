import base64
import csv
import email
import hashlib
import io
import zipfile

from grader.exchange import wheel
from tests.student.course import lay


def unpacked():
    with zipfile.ZipFile(io.BytesIO(wheel.own_wheel().data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def part(files, name):
    return next(data.decode() for path, data in files.items() if path.endswith(f".dist-info/{name}"))


def test_the_record_is_right_and_the_entry_points_are_there():
    files = unpacked()
    record = {name: digest for name, digest, _ in csv.reader(part(files, "RECORD").splitlines())}
    assert record.keys() == files.keys()
    for name, digest in filter(lambda row: row[1], record.items()):
        assert base64.urlsafe_b64decode(digest.removeprefix("sha256=") + "=") == hashlib.sha256(files[name]).digest()
    targets = [
        line.split()[-1].partition(":")[0] for line in part(files, "entry_points.txt").splitlines() if "=" in line
    ]
    assert [target.replace(".", "/") + ".py" in files for target in targets] == [True, True]
    assert not [name for name in files if name.endswith(".pyc")]


def test_a_checkout_gives_the_dependencies_that_it_has_now(tmp_path, monkeypatch):
    project = '[project]\nname = "refgrader"\ndependencies = ["added-since>=1"]\n'
    lay(tmp_path, {"pyproject.toml": project, "grader/pytest_plugin/__init__.py": ""})
    monkeypatch.setattr(wheel, "_PACKAGE", tmp_path / "grader")
    required = email.message_from_string(part(unpacked(), "METADATA")).get_all("Requires-Dist")
    assert [each for each in required if "extra ==" not in each] == ["added-since>=1"]
