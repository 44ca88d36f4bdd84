"""Which of a task's files and `setup` a bundle holds."""

import json

import pytest

from grader.export.bundle.public_key import public_key

FILES = {
    "short.txt": "a",
    "long.txt": "bb",
    "index.txt": "long.txt\n",
    "more/one.txt": "ccc",
    "extra.py": "WORD = 'dddd'\n",
    "loader.py": "def load(): return open('short.txt').read()\n",
}
REFERENCE = '''
"""It is tried on long.txt, and on LARGE."""
import glob, os
def size(name):
    LARGE = open(name).read()  # such as long.txt
    return len(LARGE)
'''
BY_STEM = "def size(name): return len(open(f'{name}.txt').read())"
LISTING = "import os\ndef size(name): return len(os.listdir(name) if os.path.isdir(name) else open(name).read())"


@pytest.fixture
def bundled(make_key):
    def bundled(public, hidden, setup="", reference=REFERENCE, description=""):
        task = {
            "id": "t",
            "description": description or "Count.",
            "files": {name: name for name in FILES},
            "cases": [{"code": f"print({public})"}, {"code": hidden, "hidden": True}],
        } | ({"setup": setup} if setup else {})
        (found,) = public_key(
            make_key(f"tasks: [{json.dumps(task)}]", reference, FILES), lambda warning: None
        ).spec.tasks
        return set(FILES) - {file.name for file in found.files}, found.setup

    return bundled


@pytest.mark.parametrize(
    ("public", "hidden", "options", "withheld"),
    [
        ("size('short.txt')", "size('long.txt')", {}, {"long.txt"}),
        ("size('./short.txt')", "size('short.txt') + size('more/one.txt')", {}, {"more/one.txt"}),
        ("size('short.txt')", "size('long.txt')", {"description": "Try it on `long.txt`."}, set()),
        ("size('short.txt')", "size(open('index.txt').read().strip())", {}, {"index.txt", "long.txt"}),
        ("size(open('index.txt').read().strip())", "size('long.txt')", {}, set()),
        ("size('short.txt')", "import extra\nsize('short.txt'), extra.WORD", {}, {"extra.py"}),
        ("loader.load()", "size('short.txt')", {"setup": "import loader"}, set()),
        ("size('short')", "size('long') + len(open('short.txt').read())", {"reference": BY_STEM}, {"long.txt"}),
        ("size('more')", "size('more/one.txt') + size('long.txt')", {"reference": LISTING}, {"long.txt"}),
        ("len(glob.glob('l*.txt'))", "size('long.txt') + size('short.txt')", {}, {"short.txt"}),
        ("size('short.txt')", "size(PATH)", {"setup": "PATH = 'long.txt'"}, {"long.txt"}),
        ("size('short.txt')", "len(TEXT)", {"setup": "TEXT = open('long.txt').read()"}, set()),
    ],
)
def test_a_file_is_withheld_if_only_hidden_cases_lead_to_it(bundled, public, hidden, options, withheld):
    assert bundled(public, hidden, **options)[0] == withheld


@pytest.mark.parametrize(
    ("public", "kept"),
    [
        ("size('short.txt'), 'LARGE'", "SMALL = 1"),
        ("[LARGE for LARGE in [SMALL]]", "SMALL = 1"),
        ("PART", "SMALL = 1\nPART = 'abc'"),
        ("f'{LARGE}'", "SMALL = 1\nPART = 'abc'\nLARGE = PART * 9"),
    ],
)
def test_a_constant_is_withheld_if_only_hidden_cases_lead_to_it(bundled, public, kept):
    assert bundled(public, "len(LARGE)", setup="SMALL = 1\nPART = 'abc'\nLARGE = PART * 9")[1].strip() == kept
