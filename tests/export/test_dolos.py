"""`grader export dolos`, through the real command."""

import csv
import io
import zipfile

from tests.helpers.hand_ins import RIGHT, WRONG, notebook, zipped

STARTER = "def double(x):\n    pass\n"
COURSE = {
    "lab.yaml": """
        format: 1
        file: lists.py
        reference: reference.py
        starter: starter.py
        tasks: [{id: double, cases: [{call: double(2)}]}]
        """,
    "reference.py": RIGHT,
    "starter.py": STARTER,
}


def exported(path):
    """Each row of info.csv by its id, with its file's text."""
    with zipfile.ZipFile(path) as archive:
        rows = list(csv.DictReader(io.StringIO(archive.read("info.csv").decode())))
        assert sorted(archive.namelist()) == sorted(["info.csv", *(row["filename"] for row in rows)])
        return {row["id"]: row | {"text": archive.read(row["filename"]).decode()} for row in rows}


def test_the_class_is_exported_as_intake_reads_it(write, run):
    rivals = {"lists.py": WRONG, "lists (1).py": RIGHT}
    root = write(
        COURSE
        | {f"class/{id}/{name}": text for id in ("held", "overridden") for name, text in rivals.items()}
        | {
            "lab.overrides.csv": "student,use,reason\noverridden,lists (1).py,Later\n",
            "class/=Zoë/lists.ipynb": notebook("md: My answer", RIGHT),
            "class/two_files/lists.py": "from helper import double\nopen('ran', 'w')\n",
            "class/two_files/helper.py": RIGHT,
            "class/no_code/photo.png": b"\x89PNG",
        }
    )
    done = run("export", "dolos", "lab.yaml", "class", "--out", "out.zip")
    assert "3 students, and 2 left out" in done.stdout, done.stderr
    assert "held is left out. lists (1).py and lists.py could each be" in done.stderr
    assert "no_code is left out" in done.stderr
    rows = exported(root / "out.zip")
    assert rows["overridden"]["text"] == rows["'=Zoë"]["text"] == RIGHT
    assert rows["'=Zoë"]["filename"].isascii()
    assert rows["two_files"]["text"].endswith(f"open('ran', 'w')\n\n\n# helper.py\n{RIGHT}")
    assert [row["text"] for row in rows.values() if row["ignored"] == "true"] == [STARTER]
    assert not (root / "ran").exists()


def test_only_an_earlier_export_is_replaced(write, run):
    other = zipped({"info.csv": "filename\n"})
    root = write(COURSE | {"class/s01/lists.py": RIGHT, "other.zip": other})
    for out, code in (("other.zip", 2), ("class/out.zip", 2), ("out.zip", 0), ("out.zip", 0)):
        assert run("export", "dolos", "lab.yaml", "class", "--out", out).returncode == code
    assert (root / "other.zip").read_bytes() == other
    assert not (root / "class/out.zip").exists()
