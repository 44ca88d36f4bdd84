"""Runs the real Windows Python under Wine, and compares its verdicts with this machine's.

    micromamba create -p ~/windows --platform win-64 -c conda-forge python=3.11
    python tests/benchmarks/windows.py ~/windows/python.exe

It needs `wine`, and pip's access to the packages that the grader depends on.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ["chardet", "click", "colorama", "Jinja2", "psutil", "Pygments", "PyYAML", "rich", "tzdata"]

SPEC = """format: 1
file: work.py
limits: {seconds: 1, memory_mb: 128}
tasks:
  - id: bad
    marks: 1
    cases: [{call: bad(), returns: 1}]
  - id: good
    marks: 1
    cases: [{call: good(), returns: 1}]
"""
MISBEHAVIOUR = {
    "timeout": "while True: pass",
    "output_limit": "while True: print('x' * 200)",
    "out_of_memory": "import time; hoard = [b'x' * 10**6 for _ in range(300)]; time.sleep(3)",
    "crashed": "import faulthandler; faulthandler._read_null()",
    "exited": "import os; os._exit(0)",
}


def verdicts(results):
    return {
        (submission["id"], task["id"], case["id"]): case["verdict"]
        for submission in json.loads(results.read_text(encoding="utf-8"))["submissions"]
        for task in submission["tasks"]
        for case in task["cases"]
    }


class Windows:
    def __init__(self, python, folder):
        self.python, self.folder = python, folder
        self.env = os.environ | {"WINEDEBUG": "-all", "WINEPREFIX": os.environ.get("WINEPREFIX", str(folder / "wine"))}
        version = self.run("-c", "import sys; print('%d.%d' % sys.version_info[:2])").stdout.strip()
        target = ["--platform", "win_amd64", "--python-version", version, "--only-binary", ":all:"]
        pip = [sys.executable, "-m", "pip", "install", "--quiet", *target, "--target", folder / "packages"]
        subprocess.run([*pip, *PACKAGES], check=True)
        self.env["PYTHONPATH"] = ";".join(f"Z:{path}" for path in (ROOT, folder / "packages"))

    def run(self, *arguments):
        command = ["wine", self.python, *(f"Z:{each}" if isinstance(each, Path) else each for each in arguments)]
        return subprocess.run(
            command, env=self.env, cwd=self.folder, input="", capture_output=True, text=True, errors="replace"
        )

    def grader(self, *arguments, codes=(0,)):
        done = self.run("-m", "grader", *arguments)
        if done.returncode not in codes:
            sys.exit(f"grader {arguments[0]} ended with {done.returncode} on Windows:\n{done.stdout}{done.stderr}")


def compare_course(windows, folder):
    course = ["grade", ROOT / "specs", ROOT / "submissions", "--no-cache", "--out"]
    subprocess.run([sys.executable, "-m", "grader", *course, folder / "here"], check=True, capture_output=True)
    windows.grader(*course, folder / "there", "--unconfined")
    differences = 0
    for results in sorted((folder / "here").glob("*/results.json")):
        here, there = verdicts(results), verdicts(folder / "there" / results.parent.name / "results.json")
        different = [case for case in here if here[case] != there.get(case)]
        print(f"{results.parent.name}: {len(here) - len(different)} of {len(here)} verdicts agree")
        for case in different:
            print(f"  {case}: {here[case]} here, {there.get(case)} on Windows")
        differences += len(different)
    return differences


def check_limits(windows, folder):
    """Through `check` in a bundle, as a student would."""
    (folder / "limits.yaml").write_text(SPEC, encoding="utf-8")
    export = ["export", "student", folder / "limits.yaml", "--out", folder / "bundle"]
    subprocess.run([sys.executable, "-m", "grader", *export], check=True, capture_output=True)
    wrong = 0
    for expected, body in MISBEHAVIOUR.items():
        source = f"def bad():\n    {body}\n\ndef good():\n    return 1\n"
        (folder / "bundle" / "work.py").write_text(source, encoding="utf-8")
        windows.grader("check", folder / "bundle", folder / "bundle", "--json", folder / "check.json", codes=(1,))
        got = list(verdicts(folder / "check.json").values())
        print(f"{expected}: {', then '.join(got)}")
        wrong += got != [expected, "passed"]
    return wrong


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python", help="a Windows python.exe")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        windows = Windows(os.path.abspath(parser.parse_args().python), folder)
        sys.exit(1 if check_limits(windows, folder) + compare_course(windows, folder) else 0)


if __name__ == "__main__":
    main()
