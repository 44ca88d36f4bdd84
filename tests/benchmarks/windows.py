"""Runs the real Windows Python under Wine, and compares its verdicts with this machine's.

    micromamba create -p ~/windows --platform win-64 -c conda-forge python=3.11
    python tests/benchmarks/windows.py ~/windows/python.exe

It needs `wine`, and pip's access to the packages that the grader depends on, unless that Python has them. Wine 10 will
do; Wine 8 can't load wasmtime.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ["chardet", "click", "colorama", "Jinja2", "psutil", "Pygments", "PyYAML", "rich", "tzdata"]
PACKAGES += ["componentize-py", "hypothesis", "pytest", "pytest-json-report", "wasmtime"]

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
GUEST_MISBEHAVIOUR = {
    **{verdict: (body, verdict) for verdict, body in MISBEHAVIOUR.items()},
    "crashed": ("import os; os.abort()", "crashed"),
    "sleeps": ("import time; time.sleep(60)", "timeout"),
    "large_file": ("import time; f = open('a', 'wb'); f.write(bytes(40 << 20)); time.sleep(60)", "output_limit"),
    "many_files": ("[open(str(n), 'w').close() for n in range(40)]", "output_limit"),
}
PRYING = """
def attempt(work, *arguments):
    try:
        return work(*arguments)
    except OSError:
        return None

def bad():
    for folder in {folders!r}:
        if {writes}:
            attempt(lambda: open(folder + 'canary', 'a').write('changed'))
        attempt(__import__('os').remove, folder + 'canary')
        if attempt(lambda: open(folder + 'reference.py').read()):
            return 1

def good():
    return 1
"""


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
        self.env["PYTHONPATH"] = ";".join(f"Z:{path}" for path in (ROOT, folder / "packages"))
        (temporary := folder / "Zoë 学's files").mkdir()
        # Wine itself crashes on a Windows path in TMPDIR, and overrides TEMP.
        (folder / "packages").mkdir()
        (folder / "packages/sitecustomize.py").write_text(
            f"import os; os.environ['TMPDIR'] = 'Z:' + {str(temporary)!a}"
        )
        self.env["LC_ALL"] = "C.UTF-8"
        self.temporary = temporary
        if self.run("-c", "import componentize_py, hypothesis, psutil, wasmtime, grader.cli").returncode:
            self._install()

    def _install(self):
        folder = self.folder
        version = self.run("-c", "import sys; print('%d.%d' % sys.version_info[:2])").stdout.strip()
        target = ["--platform", "win_amd64", "--python-version", version, "--only-binary", ":all:"]
        pip = [sys.executable, "-m", "pip", "install", "--quiet", *target, "--target", folder / "packages"]
        subprocess.run([*pip, *PACKAGES], check=True)

    def run(self, *arguments):
        command = ["wine", self.python, *(f"Z:{each}" if isinstance(each, Path) else each for each in arguments)]
        return subprocess.run(
            command, env=self.env, cwd=self.folder, input="", capture_output=True, text=True, errors="replace"
        )

    def grader(self, *arguments, codes=(0,)):
        done = self.run("-m", "grader", *arguments)
        if done.returncode not in codes:
            sys.exit(f"grader {arguments[0]} ended with {done.returncode} on Windows:\n{done.stdout}{done.stderr}")


def sandbox_of(results):
    return json.loads(results.read_text(encoding="utf-8"))["run"]["sandbox"]


def compare_course(windows, folder, kind, *flags):
    course = ["grade", ROOT / "specs", ROOT / "submissions", "--no-cache", "--out"]
    if not (folder / "here").exists():
        subprocess.run([sys.executable, "-m", "grader", *course, folder / "here"], check=True, capture_output=True)
    windows.grader(*course, folder / kind, *flags)
    differences = 0
    for results in sorted((folder / "here").glob("*/results.json")):
        theirs = folder / kind / results.parent.name / "results.json"
        here, there = verdicts(results), verdicts(theirs)
        different = [case for case in here if here[case] != there.get(case)]
        agreeing = len(here) - len(different)
        print(f"{results.parent.name}: {agreeing} of {len(here)} verdicts agree, in {sandbox_of(theirs)}")
        for case in different:
            print(f"  {case}: {here[case]} here, {there.get(case)} on Windows")
        differences += len(different) + (sandbox_of(theirs) != kind)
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


def check_confinement(windows, folder):
    """Through plain `grade`. The prying submission gets its mark only if it reads the reference."""
    (course := folder / "course").mkdir()
    spec = SPEC.replace("limits: {", "reference: reference.py\nlimits: {scratch_files: 20, ")
    right = "def bad():\n    return 1\n\ndef good():\n    return 1\n"
    ways = [f"Z:{course}/", f"{course}/", *(f"{'../' * up}course/" for up in range(1, 5))]
    ways += [way.replace("/", "\\") for way in ways]
    sources = {name: right.replace("return 1", body, 1) for name, (body, _) in GUEST_MISBEHAVIOUR.items()}
    # Making a file with a backslash in its name is a lack, and so waits for review.
    sources |= {name: PRYING.format(folders=ways, writes=name == "writing") for name in ("prying", "writing")}
    wanted = {**GUEST_MISBEHAVIOUR, "prying": ("", "wrong_value"), "writing": ("", "not_run")}
    files = {f"class/{name}/work.py": source for name, source in sources.items()}
    for name, text in {**files, "limits.yaml": spec, "reference.py": right, "canary": "whole"}.items():
        (course / name).parent.mkdir(parents=True, exist_ok=True)
        (course / name).write_text(text, encoding="utf-8")
    windows.grader("grade", course / "limits.yaml", course / "class", "--no-cache", "--out", course / "out")
    [results] = (course / "out").rglob("results.json")
    seen, wrong = verdicts(results), 0
    for name, (_, expected) in wanted.items():
        got = [verdict for case, verdict in seen.items() if case[0] == name]
        print(f"{name}: {', then '.join(got)}")
        wrong += got != [expected, "passed"]
    canary = [file.read_text(encoding="utf-8") for file in course.glob("canary")]
    print(f"sandbox: {sandbox_of(results)}; canary: {canary}")
    return wrong + (sandbox_of(results) != "wasm") + (canary != ["whole"])


def compare_snippets(windows, folder):
    """Honest code must have Linux's outcome or say what it lacks."""
    module = ["-m", "tests.benchmarks.windows_snippets"]
    subprocess.run([sys.executable, *module, "native", folder / "here.json"], check=True, cwd=ROOT)
    windows.run(*module, "wasm", folder / "there.json").check_returncode()
    here, there = (dict(map(json.loads, (folder / f"{at}.json").read_bytes().splitlines())) for at in ("here", "there"))
    unlike = [body for body in here if here[body]["outcomes"] != there[body]["outcomes"]]
    unexplained = [body for body in unlike if not all(there[body]["lacks"])]
    print(f"{len(here)} snippets: {len(here) - len(unlike)} alike, {len(unlike) - len(unexplained)} say what they lack")
    for body in unexplained:
        print(f"  {body!r}\n    here: {here[body]}\n    on Windows: {there[body]}")
    return len(unexplained)


CHECKS = {
    "limits": check_limits,
    "unconfined": lambda windows, folder: compare_course(windows, folder, "native", "--unconfined"),
    "confinement": check_confinement,
    "course": lambda windows, folder: compare_course(windows, folder, "wasm"),
    "snippets": compare_snippets,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python", help="a Windows python.exe")
    parser.add_argument("--only", nargs="+", choices=CHECKS, default=CHECKS)
    options, faults = parser.parse_args(), 0
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        windows = Windows(os.path.abspath(options.python), Path(name))
        for check in options.only:
            started = time.monotonic()
            found = CHECKS[check](windows, Path(name))
            print(f"{check}: {found} wrong, in {time.monotonic() - started:.0f} s\n", flush=True)
            faults += found
        if left := os.listdir(windows.temporary):
            print(f"left in the temporary folder: {left}")
    sys.exit(1 if faults or left else 0)


if __name__ == "__main__":
    main()
