"""What a submission does in plain Python, with none of the grader's code: the benchmark's second opinion.

This runs the data set's files unconfined, each in a process of its own with limits on time and memory.
"""

import ast
import json
import resource
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

SECONDS = 2


@dataclass(frozen=True)
class Plain:
    failure: str
    """How the first failing test failed, or nothing if they all passed."""
    sorts: bool = False
    """While the tests ran, the submission called Python's `sorted` or `list.sort`."""


def run_plain(path: Path, tests) -> Plain:
    """`tests` are (call, literal) pairs. Where the literal is None, the question's reference gives the answer."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-I", "-S", str(Path(__file__).resolve()), str(path.resolve()), json.dumps(tests)]
        try:
            subprocess.run(command, cwd=scratch, input=b"", stdout=subprocess.DEVNULL, timeout=30 * SECONDS, check=True)
        except subprocess.TimeoutExpired:
            return Plain("does not finish")
        except subprocess.CalledProcessError as error:
            if error.returncode > 0:
                raise
            return Plain("does not finish")
        return Plain(*json.loads(Path(scratch, "verdict.json").read_text(encoding="utf-8")))


def _load(path, code_folder):
    names = {"__name__": "solution"}
    for each in (code_folder / "global.py", path):
        if each.exists():
            exec(compile(each.read_bytes(), str(each), "exec"), names)
    return names


def _first_failure(path, tests):
    folder = path.parents[1]
    for call, literal in tests:
        reference = folder / "reference/reference.py"
        wanted = ast.literal_eval(literal) if literal else eval(call, _load(reference, folder))
        try:
            got = eval(call, _load(path, folder))
        except BaseException as error:
            return f"{call} raises {type(error).__name__}"
        if got != wanted:
            return f"{call} gives {got!r:.80}, not {wanted!r}"
    return ""


def _main(path, tests):
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (512 << 20, 512 << 20))
    sorts = []

    def watch(frame, event, called):
        if event == "c_call" and frame.f_code.co_filename == str(path) and called.__name__ in ("sort", "sorted"):
            sorts.append(called)

    sys.setprofile(watch)
    failure = _first_failure(path, tests)
    sys.setprofile(None)
    Path("verdict.json").write_text(json.dumps([failure, bool(sorts)]), encoding="utf-8")


if __name__ == "__main__":
    _main(Path(sys.argv[1]), json.loads(sys.argv[2]))
