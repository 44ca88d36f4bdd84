"""Zips and links. Limits are lowered where the real ones would need a big file."""

import multiprocessing
import os
import random
import struct
import time
import zipfile

import pytest

from grader.intake import limits
from grader.intake.students import find_students, read_attempts
from grader.model.errors import InputError
from tests.helpers.hand_ins import LISTS, RIGHT, WRONG, answer, attempts_in, notes, zipped

MESS = {
    "lab/lab/lists.py": RIGHT,
    "__MACOSX/lab/._lists.py": b"\x00\x05\x16\x07",
    "lab/lab/._lists.py": b"\x00\x05\x16\x07",
    "lab/.ipynb_checkpoints/lists-checkpoint.py": WRONG,
    "lab/env/pyvenv.cfg": "",
    "lab/env/Scripts/lists.py": WRONG,
    "lab/other/lib/site-packages/lists.py": WRONG,
}


def nested(files, depth):
    for _ in range(depth):
        files = {"work.zip": zipped(files)}
    return files


@pytest.mark.parametrize("depth", range(4))
def test_work_is_found_under_wrappers_and_litter(hand_in, depth):
    submission = hand_in(nested(MESS, depth))
    assert (answer(submission), submission.notes) == (RIGHT, ())


@pytest.mark.parametrize("depth", [0, 1])
def test_work_saved_at_the_top_of_a_virtualenv_is_found(hand_in, depth):
    assert answer(hand_in(nested({"venv/pyvenv.cfg": "", "venv/lists.py": RIGHT}, depth))) == RIGHT


def test_nesting_is_limited(hand_in):
    assert "3 nested archives" in hand_in(nested(MESS, 4)).review[0]


@pytest.mark.parametrize("folders", ["a/" * 40, "a" * 2000 + "/"], ids=["deep", "long"])
def test_paths_are_limited(hand_in, folders):
    assert "for a path" in hand_in({"work.zip": zipped({folders + "lists.py": RIGHT})}).review[0]


def test_backslashes_and_unflagged_utf8_in_names(hand_in):
    data = zipped({"lab\\lists_XXX.py": RIGHT}).replace(b"XXX", "e\u0301".encode())
    assert dict(hand_in({"work.zip": data}).chosen) == {"lists.py": "lists_é.py"}


@pytest.mark.parametrize("name", ["../lists.py", "a/../../lists.py", "..\\lists.py", "/lists.py", "C:/lists.py"])
def test_an_entry_that_points_outside_is_not_read_or_written(hand_in, tmp_path, name):
    assert "points outside" in hand_in({"work.zip": zipped({name: RIGHT})}).review[0]
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["work.zip"]


def test_links_are_not_followed(write):
    link = zipfile.ZipInfo("lists.py")
    link.external_attr = 0o120777 << 16
    root = write({"secret/lists.py": RIGHT, "class/in_zip.zip": zipped({link: "../secret/lists.py"})})
    for name in ("file", "folder", "pipe", "beside"):
        (root / "class" / name).mkdir()
    (root / "class/file/lists.py").symlink_to(root / "secret/lists.py")
    (root / "class/folder/lab").symlink_to(root / "secret")
    (root / "class/student").symlink_to(root / "secret")
    os.mkfifo(root / "class/pipe/lists.py")
    write({"class/beside/lists.py": WRONG + "import helper\n"})
    (root / "class/beside/helper.py").symlink_to(root / "secret/lists.py")
    found = {id: submission for id, (submission,) in attempts_in(root / "class").items()}
    beside = found.pop("beside")
    assert len(beside.sources) == 1
    assert "helper.py is a link" in notes(beside)
    assert {id for id, it in found.items() if it.review and not it.sources} == set(found)
    assert len(found) == 5


def with_size(data, size):
    """A zip of one file, whose directory claims this size."""
    at = data.rindex(b"PK\x01\x02") + 24
    return data[:at] + struct.pack("<I", size) + data[at + 4 :]


def test_a_zip_that_unpacks_past_the_limit_is_refused_unread(hand_in):
    assert (
        "past the limit of 512 MB" in hand_in({"work.zip": with_size(zipped({"lists.py": RIGHT}), 1 << 30)}).review[0]
    )


def test_a_zip_that_understates_a_size_is_not_believed(hand_in):
    submission = hand_in({"work.zip": with_size(zipped({"lists.py": RIGHT + "#" * (1 << 20)}), len(RIGHT))})
    assert "can't be read" in submission.review[0]


@pytest.mark.parametrize("depth", [0, 1])
def test_entries_are_limited(hand_in, monkeypatch, depth):
    monkeypatch.setattr(limits, "ENTRIES", 20)
    files = {f"{number}.txt": "" for number in range(20)} | {"lists.py": RIGHT}
    assert "limit of 20 files" in hand_in(nested(files, depth)).review[0]


def test_a_count_past_the_limit_is_refused_before_the_directory_is_parsed(hand_in):
    data = zipped({"lists.py": RIGHT})
    lying = data[:-14] + struct.pack("<HH", 60_000, 60_000) + data[-10:]
    assert "limit of 50,000 files" in hand_in({"work.zip": lying}).review[0]


def test_what_cannot_be_unpacked_safely_or_at_all(hand_in):
    assert "unusual way" in hand_in({"work.zip": zipped({"lists.py": RIGHT}, zipfile.ZIP_BZIP2)}).review[0]
    data = bytearray(zipped({"lists.py": RIGHT}))
    data[data.rindex(b"PK\x01\x02") + 8] |= 1
    assert "password" in hand_in({"work.zip": bytes(data)}).review[0]


def test_one_name_twice_can_be_settled(hand_in):
    files = {"work.zip": zipped({"lists.py": WRONG, "listsXpy": RIGHT}).replace(b"listsXpy", b"lists.py")}
    assert "copy 2/work.zip/lists.py" in hand_in(files).review[0]
    assert answer(hand_in(files, use=["copy 2/work.zip/lists.py"])) == RIGHT


def test_names_that_no_folder_could_hold_are_left_out(hand_in):
    files = {"lists.py": RIGHT, "a.txt": "", "a.txt/b.txt": "", "x" * 300 + ".txt": "", "c\n.txt": "", "A.TXT": ""}
    assert [file.name for file in hand_in({"work.zip": zipped(files)}).files] == ["a.txt"]


def test_a_damaged_zip_never_raises_or_gives_other_code(hand_in):
    data, chance = zipped({"lab/lists.py": RIGHT, "in.zip": zipped({"a.txt": "a"})}), random.Random(1)
    for _ in range(300):
        damaged = bytearray(data)
        for _ in range(chance.randint(1, 3)):
            damaged[chance.randrange(len(data))] = chance.randrange(256)
        assert {source.text for source in hand_in({"work.zip": bytes(damaged)}).sources} <= {RIGHT}


def test_a_damaged_download_is_an_error(write):
    with pytest.raises(InputError, match="damaged"):
        find_students(write({"class.zip": zipped({"s01/lists.py": RIGHT})[:50]}) / "class.zip", LISTS)


def _text_of(entry):
    return answer(read_attempts(entry, LISTS)[0])


def test_forked_workers_do_not_share_a_position_in_the_zip(write):
    texts = [f"{RIGHT}# {random.Random(number).randbytes(5000).hex()}\n" for number in range(400)]
    path = write({"class.zip": zipped({f"s{at:03}/lists.py": text for at, text in enumerate(texts)})}) / "class.zip"
    entries = find_students(path, LISTS).entries
    assert _text_of(entries[0]) == texts[0]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(_text_of, entries, chunksize=5) == texts


def test_time_grows_with_the_class_and_no_faster(write):
    def seconds_each(count):
        files = {f"s{at}_{at}_assignsubmission_file/lists.py": RIGHT for at in range(count)}
        path = write({f"{count}.zip": zipped(files, zipfile.ZIP_STORED)}) / f"{count}.zip"
        start = time.process_time()
        assert len(attempts_in(path)) == count
        return (time.process_time() - start) / count

    assert seconds_each(4000) < 4 * seconds_each(400)
