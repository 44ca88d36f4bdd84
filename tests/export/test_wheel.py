import base64
import csv
import email
import hashlib
import io
import zipfile

from grader.export import wheel
from tests.helpers.commands import lay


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
    project = """
        [project]
        name = "refgrader"
        dependencies = ["added-since>=1"]
        optional-dependencies = {more = ["plain", "marked; os_name == 'nt' or os_name == 'java'"]}
    """
    lay(tmp_path, {"pyproject.toml": project, "_refgrader_pytest.py": ""})
    monkeypatch.setattr(wheel, "_ROOT", tmp_path)
    metadata = email.message_from_string(part(unpacked(), "METADATA"))
    assert (metadata.get_all("Provides-Extra"), metadata.get_payload()) == (["more"], "")
    assert metadata.get_all("Requires-Dist") == [
        "added-since>=1",
        "plain; extra == 'more'",
        "marked; (os_name == 'nt' or os_name == 'java') and extra == 'more'",
    ]


def test_a_key_from_an_older_python_gets_the_oldest_that_can_install_the_wheel():
    oldest = email.message_from_string(part(unpacked(), "METADATA"))["Requires-Python"].removeprefix(">=")
    versions = ["3.9.23", "3.10.0", "3.12.1", "3.14.0rc1"]
    assert list(map(wheel.supported_python, versions)) == [oldest, oldest, "3.12", "3.14"]
