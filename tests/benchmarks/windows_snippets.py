"""`python -m tests.benchmarks.windows_snippets SANDBOX FILE` saves what honest code comes to, for windows.py."""

import json
import sys

from grader.model.files import File
from grader.model.results import SandboxKind
from grader.model.spec import Limits
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.steps import Mode, Step
from tests.helpers.running import function, program
from tests.sandbox.test_coursework import COURSEWORK
from tests.sandbox.test_guest import ALIKE, TOOLS

_UNLIKE = ("doctest", "numpy")
"""One prints its own path, and the other need not be installed."""
FILES = [
    "import tempfile\nwith tempfile.TemporaryFile() as file:\n    return file.write(b'a')",
    "import tempfile\nwith tempfile.NamedTemporaryFile() as file:\n    return open(file.name).read()",
    "import tempfile\nwith tempfile.TemporaryDirectory() as folder:\n    file = open(folder + '/a', 'w')",
    "old = open('a', 'w')\nopen('b', 'w').write('new')\nos.replace('b', 'a')\nreturn open('a').read()",
    "file = open('a', 'w')\nos.rename('a', 'b')\nreturn os.path.exists('a'), os.path.exists('b')",
    "file = open('a', 'w')\nos.remove('a')\nreturn os.path.exists('a'), open('a', 'x').write('b')",
    "os.mkdir('d')\nfile = open('d/a', 'w')\nos.rename('d', 'e')\nreturn os.listdir('e')",
    "os.mkdir('d')\nos.chdir('d')\nos.rmdir('../d')",
    "os.mkdir('d')\nos.mkdir('e')\nos.rename('d', 'e')\nreturn os.path.exists('d')",
    "sys.kept = open('kept', 'a')\nsys.kept.write('a')\nsys.kept.flush()\nreturn open('kept').read()",
    "import sqlite3\nbase = sqlite3.connect('a.db')\nbase.execute('create table t(a)')\nos.remove('a.db')",
    "open('a', 'w').write('1\\n\\x1a2\\r\\n')\nreturn open('a', 'rb').read()",
    "open('a', 'w').write('abc')\nwith open('a', 'a+') as file:\n    file.truncate(1)\nreturn open('a').read()",
    "open('a', 'w').close()\nopen('b', 'w').close()\nreturn os.path.samefile('a', 'b'), os.path.samefile('a', 'a')",
    "os.mkdir('d')\nreturn caught(open, 'd'), caught(open, 'd', 'w'), caught(os.remove, 'd'), caught(open, 'd', 'x')",
    "return caught(os.listdir, 'work.py'), caught(os.rmdir, 'work.py'), caught(os.mkdir, 'work.py/a')",
    "open('a', 'w').write('small')\nopen('A', 'w').write('capital')\nreturn open('a').read()",
    "import Work",
    "os.makedirs(deep := '/'.join(['d' * 50] * 8))\nopen(deep + '/a', 'w').close()\nreturn os.listdir(deep)",
    *(
        f"os.mkdir('d')\nopen('d/' + {name!r}, 'w').write('a')\nreturn os.listdir('d')"
        for name in ("12:30.txt", "why?", "a\\b", "a\n", "aux.txt", "nul", "a.", "a ", "é学.txt")
    ),
    "return [caught(open, name) for name in ('C:\\\\Users\\\\me\\\\a.txt', 'a?', 'work.py\\n', 'con', 'work.py ')]",
]


DRIVERS = [
    "data = open('data.txt')\ndef work(): return data.read(5)",
    "log = open('out.txt', 'w')\ndef work(): print('a', file=log, flush=True)",
    "data = open('data.txt', 'a')\ndata.write('b')\ndata.flush()\ndef work(): return len(open('data.txt').read())",
    "open('data.txt', 'w').write('gone')\ndef work(): return len(open('data.txt').read())",
    "def work():\n    with open('data.txt', 'r+') as file:\n        return file.read(1), file.seek(0), file.write('b')",
    "import logging\ndef work():\n    logging.basicConfig(filename='out.txt')\n    logging.warning('a')",
]
"""Whole files, which are given a data file that is large enough to be linked in."""
_GIVEN = {"files": (File("data.txt", b"a" * 100_000),), "writes": ("out.txt",)}


def _summary(sandbox, source, **settings):
    """It is run twice, as what the first case leaves may harm the second."""
    steps = [Step(Mode.CALL, "repr(work())", Limits(seconds=10), **settings) for _ in range(2)]
    both = [each.outcome for each in sandbox.observe(program(source), steps)]
    return {
        "outcomes": [repr((it.ending, it.value, it.printed, it.written, it.error and it.error.message)) for it in both],
        "lacks": [it.lacks and it.lacks.kind for it in both],
    }


def main(kind, file):
    coursework = [body for name, body in COURSEWORK.items() if name not in _UNLIKE]
    with Sandbox(kind=SandboxKind(kind)) as sandbox, open(file, "w", encoding="utf-8", buffering=1) as lines:
        for body in (*FILES, *DRIVERS, *coursework, *ALIKE):
            source, settings = (body, _GIVEN) if body in DRIVERS else (TOOLS + function("work", body), {})
            print(json.dumps([body, _summary(sandbox, source, **settings)]), file=lines)


if __name__ == "__main__":
    main(*sys.argv[1:])
