"""A guest that is told that its host is Windows or macOS reports the files that such a disk can't hold."""

from types import SimpleNamespace

import pytest

from grader.model.observation import Lack, LackKind
from tests.sandbox.test_guest import observe

ODD = [f"open({name!r}, 'w')" for name in ("12:30.txt", "why?", "a\\b", "a\n", "Aux.txt", "a.", "a ")]
ODD += ["os.mkdir('nul')", "os.rename('work.py', 'a|b')", "import sqlite3\nsqlite3.connect('a:b')"]
TWINS = ["open('x', 'w')\nopen('X', 'w')"]
PLAIN = [
    "os.makedirs('./d/../e.f/.g')\nopen('console.txt', 'w')\nopen('é学 1.txt', 'w')",
    "open('y', 'w').close()\nos.rename('y', 'Y')\nos.remove('Y')\nopen('y', 'w')",
    "caught(open, 'C:\\\\absent.txt')",
    "import sqlite3\nsqlite3.connect(':memory:')",
    "import tempfile\nwith tempfile.TemporaryFile('w+') as file:\n    file.write('a')",
]


@pytest.mark.parametrize(("platform", "lacking"), [("win32", ODD + TWINS), ("darwin", TWINS)])
def test_only_names_that_the_disk_cannot_hold_are_lacks(wasm_sandbox, monkeypatch, platform, lacking):
    monkeypatch.setattr("grader.sandbox.backends.wasm.backend.sys", SimpleNamespace(platform=platform))
    seen = observe(wasm_sandbox, ODD + TWINS + PLAIN)
    lacks = {body: outcome.lacks for body, outcome in seen.items() if outcome.lacks}
    assert lacks == dict.fromkeys(lacking, Lack(LackKind.FILE_NAME))
    assert [seen[body].error for body in PLAIN] == [None] * len(PLAIN)
