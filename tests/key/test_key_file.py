"""A bundle's key file: what may happen to it on the way to a student, and what must be noticed."""

import hashlib
import json
import random
from pathlib import Path

import pytest

from grader.key.key_file import read_key
from grader.model.errors import InputError
from tests.helpers.commands import grader, lay, read_json, verdicts

KEY = ".grader/bundle.json"
FORMAT_1 = Path(__file__).with_name("format_1")


def with_a_new_field(data):
    document = json.loads(data)
    document["key"]["tasks"][0]["task"]["bonus"] = 1
    canonical = json.dumps(document["key"], sort_keys=True, separators=(",", ":"))
    return json.dumps(document | {"sha256": hashlib.sha256(canonical.encode()).hexdigest()}).encode()


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: json.dumps(json.loads(text), indent=2, sort_keys=True, ensure_ascii=False).encode(),
    ],
    ids=["crlf", "bom", "utf-16", "reformatted"],
)
def test_saving_it_another_way_is_no_damage(bundle, saved):
    before = read_key(bundle / KEY)
    (bundle / KEY).write_bytes(saved((bundle / KEY).read_text("utf-8")))
    assert read_key(bundle / KEY) == before


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: b"", "damaged"),
        (lambda data: b"[" * 100_000, "damaged"),
        (lambda data: b'{"format": 1}', "damaged"),
        (lambda data: data.replace(b"double(5)", b"double(6)"), "changed since it was made"),
        (lambda data: b'{"format": 4}', "too new"),
        (with_a_new_field, "too new"),
    ],
)
def test_damage_and_newer_formats_are_named(bundle, change, said):
    (bundle / KEY).write_bytes(change((bundle / KEY).read_bytes()))
    with pytest.raises(InputError, match=said):
        read_key(bundle / KEY)


def test_a_missing_key_is_exit_2(bundle):
    (bundle / KEY).unlink()
    done = grader("check", cwd=bundle)
    assert (done.returncode, done.stdout) == (2, "")
    assert "bundle.json: this bundle is damaged" in done.stderr


def test_no_changed_byte_gives_another_key(bundle):
    data, key = (bundle / KEY).read_bytes(), read_key(bundle / KEY)
    generator, refused = random.Random(1), 0
    for _ in range(200):
        at = generator.randrange(len(data))
        (bundle / KEY).write_bytes(data[:at] + bytes([generator.choice(b'019a"[{,\xff')]) + data[at + 1 :])
        try:
            assert read_key(bundle / KEY) == key
        except InputError:
            refused += 1
    assert refused > 150


@pytest.mark.parametrize(
    ("mistakes", "mark", "expected"),
    [
        ({}, 5.5, "passed not_run passed passed passed passed passed"),
        (
            {"numbers[:] =": "numbers =", "/ 3": "/ 2", ".strip()": ".upper()"},
            1,
            "wrong_mutation not_run wrong_mutation wrong_value passed wrong_output wrong_output",
        ),
    ],
)
@pytest.mark.parametrize("released", [FORMAT_1, *map(FORMAT_1.with_name, ("format_2", "format_3"))])
def test_a_released_bundle_is_still_marked_as_it_was(tmp_path, check, released, mistakes, mark, expected):
    source = (FORMAT_1 / "solution.py").read_text("utf-8")
    for right, wrong in mistakes.items():
        source = source.replace(right, wrong)
    check(released / "bundle.json", ".", "--json", "result.json", cwd=lay(tmp_path, {"work.py": source}))
    result = read_json(tmp_path / "result.json")["submissions"][0]
    assert (result["mark"], list(verdicts(result).values())) == (mark, expected.split())
