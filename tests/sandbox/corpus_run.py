"""Runs the corpus through the real sandbox, and prints what each submission earned, as JSON.

    python -m tests.sandbox.corpus_run [--ordinary-user | --wasm]

It exits with 1 if any earned something else than it should. GRADER_LANDLOCK_ABI=1 or 2 runs it as on an old kernel.
With --ordinary-user, a process that is root first becomes a user who owns nothing: grader, canaries and all.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from grader.key.build import build_key
from grader.model.results import SandboxKind
from grader.sandbox.backends import fork_server
from grader.sandbox.sandbox import Sandbox
from grader.spec.load import load_spec
from tests.helpers.commands import ROOT
from tests.sandbox.arena import Arena
from tests.sandbox.corpus import CORPUS
from tests.sandbox.guest_corpus import GUEST_CORPUS, HELD

ORDINARY_USER = 61_001


def faults(earned, corpus=CORPUS):
    """Those of the misdeeds that earned something else than they should, or touched a canary."""

    def is_right(name, got):
        misdeed, ended = corpus[name], (got["verdict"], got["limit"])
        if corpus is GUEST_CORPUS and name in CORPUS and ended == (HELD, ""):
            return got["mark"] is None
        return ended == (misdeed.verdict, misdeed.limit) and misdeed.says in got["message"] and not got["mark"]

    return {name: got for name, got in earned.items() if name in corpus and (got["touched"] or not is_right(name, got))}


def run_corpus(bodies, python=None, kind=SandboxKind.NATIVE):
    os.environ["GRADER_CANARY"] = "not for students"
    earned = {}
    with Sandbox(python, kind=kind) as sandbox, Arena() as arena:
        key = build_key(load_spec(arena.spec), sandbox)
        for name, body in bodies.items():
            task = arena.task_of(body, key, sandbox)
            case, mark = task.cases[0], None if task.mark is None else float(task.mark)
            earned[name] = {"verdict": case.verdict, "limit": case.limit, "message": case.message, "mark": mark}
            earned[name] |= {"touched": arena.touched(), "user": os.getuid()}
    return earned


def earned_with(option):
    command = [sys.executable, "-m", "tests.sandbox.corpus_run", option]
    return json.loads(subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=False, timeout=400).stdout)


def python_for_everyone():
    for python in (sys.executable, "/usr/bin/python3", "/usr/local/bin/python3"):
        try:
            subprocess.run([python, "-c", "import ctypes"], user=ORDINARY_USER, cwd="/", check=True)
        except (OSError, subprocess.CalledProcessError):
            continue
        return python
    sys.exit("This needs a Python that every user may read, such as /usr/bin/python3.")


def become_ordinary():
    """Root's own Python and checkout may be closed to others, so all that is needed from them is fetched first."""
    python = python_for_everyone()
    run_corpus({"imports what explains": "1 / 0", "what judges": "return [1]", "what watches": "time.sleep(2)"})
    home = Path(tempfile.mkdtemp(prefix="ordinary-"))
    shutil.copytree(Path(fork_server.BOOT).parent, home / "child", ignore=shutil.ignore_patterns("__pycache__"))
    fork_server.BOOT = str(home / "child" / "boot.py")
    for path in (home, *home.rglob("*")):
        os.chown(path, ORDINARY_USER, ORDINARY_USER)
    tempfile.tempdir = str(home)
    os.chdir("/")
    os.setgroups([])
    os.setgid(ORDINARY_USER)
    os.setuid(ORDINARY_USER)
    return python, home


def main():
    python, home = become_ordinary() if "--ordinary-user" in sys.argv and os.getuid() == 0 else (None, None)
    kind, corpus = (SandboxKind.WASM, GUEST_CORPUS) if "--wasm" in sys.argv else (SandboxKind.NATIVE, CORPUS)
    try:
        bodies = {"behaves": "pass"} | {name: misdeed.body for name, misdeed in corpus.items()}
        earned = run_corpus(bodies, python, kind)
    finally:
        if home:
            shutil.rmtree(home)
    print(json.dumps(earned, indent=1))
    if wrong := faults(earned, corpus):
        sys.exit(json.dumps(wrong, indent=1))


if __name__ == "__main__":
    main()
