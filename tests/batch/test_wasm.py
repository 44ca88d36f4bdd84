"""Choosing the WebAssembly sandbox, and what happens to specs and students that need what it lacks."""

import json
import sys

import pytest

from tests.helpers.commands import execute, read_json, verdicts

WASM = ("--sandbox", "wasm")
NO_LANDLOCK = "from grader.sandbox.child import confine; confine.landlock_abi = lambda: 0"
NO_EXTRA = "sys.modules['wasmtime'] = None"
HEAD = "format: 1\nfile: work.py\nreference: reference.py\ntasks:\n"
SPEC = f"""{HEAD}\
  - id: double
    marks: 2
    function: double
    cases:
      - call: double(1)
      - call: double(2)
      - {{call: double(777), hidden: true}}
  - id: negate
    marks: 3
    function: negate
    cases:
      - generate: {{x: "integers(0, 50)"}}
        count: 5
"""
NEGATE = "def negate(x):\n    return -x\n"
RIGHT = f"def double(x):\n    return 2 * x\n{NEGATE}"
PAIRS = "def pairs(n):\n    return list({(i, i / 3) for i in range(n)})\n"
ORDERED = f"{HEAD}  - id: pairs\n    marks: 1\n    cases:\n      - id: twenty\n        call: pairs(20)\n"
STATED = f"{ORDERED}        returns: |\n          {list({(i, i / 3) for i in range(20)})}\n"


@pytest.fixture
def run_on(tmp_path):
    """Runs the command on a machine that these statements have changed."""

    def run(changes, *arguments):
        code = "; ".join(["import sys", *changes, "from grader.cli.main import main", "main()"])
        return execute(sys.executable, "-c", code, *arguments, cwd=tmp_path)

    return run


def results(folder):
    found = read_json(folder / "out/results.json")
    return found["run"], {each["id"]: each for each in found["submissions"]}


def task_marks(student):
    return [task["mark"] for task in student["tasks"]]


def test_a_student_who_needs_what_it_lacks_waits_for_a_person(write, run_on):
    wrong_on_two = "def double(x):\n    if x == 777:\n        {}\n    return 2 if x < 3 else 2 * x\n" + NEGATE
    students = {
        "right": RIGHT,
        "unused": f"import ctypes\n{RIGHT}",
        "public": RIGHT.replace("    return 2", "    import ctypes\n    return 2"),
        "swept": RIGHT.replace("    return -x", "    import ctypes\n    return -x"),
        "hidden": wrong_on_two.format("import ssl"),
        "plain": wrong_on_two.format("x = 1 / 0"),
    }
    files = {f"class/{name}/work.py": code for name, code in students.items()}
    folder = write({"sums.yaml": SPEC, "reference.py": RIGHT, **files})
    grade = ("grade", "sums.yaml", "class", "--out", "out", "-j", "1")
    done = run_on([NO_LANDLOCK], *grade)
    assert done.returncode == 0, done.stderr
    run, found = results(folder)
    assert (run["sandbox"], run["confined"]) == ("wasm", True)
    assert [task_marks(found[name]) for name in students][:5] == [[2, 3], [2, 3], [None, 3], [2, None], [None, 3]]
    assert found["public"]["status"] == "needs_review" and "`ctypes`" in found["public"]["review"][0]
    page = (folder / "out/students/hidden.html").read_text("utf-8")
    assert "not a mistake of yours" in page and "WebAssembly sandbox" in page
    assert "`ssl`" in found["hidden"]["review"][0] and "<code>ssl" not in page and "`ssl`" not in page
    assert found["hidden"]["tasks"][0]["cases"][:2] == found["plain"]["tasks"][0]["cases"][:2]

    write(
        {"sums.overrides.yaml": "format: 1\noverrides:\n  - {student: public, task: double, mark: 1, reason: Read}\n"}
    )
    done = run_on([NO_LANDLOCK], *grade)
    assert "Ran 0" in done.stdout, done.stdout + done.stderr
    settled = results(folder)[1]["public"]
    assert (settled["status"], settled["mark"], settled.get("review")) == ("graded", 4, None)

    lock = (folder / "sums.inputs.json").read_bytes()
    (folder / "sums.inputs.json").unlink()
    done = run_on([], *grade)
    assert "swept: needs_review -> 5" in done.stdout and "sandbox changed" in done.stdout
    assert "the sandbox is not the last run's" in done.stdout + done.stderr
    assert results(folder)[0]["sandbox"] == "native" and (folder / "sums.inputs.json").read_bytes() == lock


def test_every_task_that_it_cannot_run_is_named_before_anyone_is_marked(write, run_on):
    tasks = {
        "caught": "call: caught()",
        "arrays": "{call: arrays(), hidden: true}",
        "checked": "{call: fine(), check: judge}",
        "plot": "{call: fine(), draws: plot}",
        "sound": "call: fine()",
    }
    spec = HEAD + "".join(f"  - id: {id}\n    marks: 1\n    cases:\n      - {case}\n" for id, case in tasks.items())
    reference = """
        def arrays():
            import numpy
            return 1
        def caught():
            try:
                import ctypes
            except ImportError:
                pass
            return 1
        def fine():
            return 1
        def judge(args, result, expected):
            import ssl
            return True
    """
    folder = write({"a.yaml": spec, "reference.py": reference, "class/s01/work.py": reference})
    done = run_on([NO_LANDLOCK], "grade", "a.yaml", "class", "--out", "out")
    assert done.returncode == 2 and not list(folder.rglob("*.html"))
    for id, need in {"caught": "ctypes", "arrays": "numpy", "checked": "ssl", "plot": "matplotlib"}.items():
        assert f'task "{id}" needs the module `{need}`' in done.stderr
    assert "a.yaml:12:" in done.stderr and "reference.py, line 2" in done.stderr
    assert "WSL 2" in done.stderr and "--unconfined" in done.stderr
    assert "sound" not in done.stderr and "install" not in done.stderr


def test_an_answer_that_hangs_on_the_order_of_a_set_fails_nobody_silently(write, run, run_on):
    folder = write({"a.yaml": STATED, "reference.py": PAIRS, "class/s01/work.py": PAIRS})
    done = run_on([NO_LANDLOCK], "verify", "a.yaml")
    assert done.returncode == 0 and "order: any" in done.stdout and "will refuse this spec" in done.stdout

    done = run("export", "student", "a.yaml", "--out", "bundle", *WASM)
    assert done.returncode == 0 and 'case "twenty"' in done.stderr and "order: any" in done.stderr
    assert run("check", "bundle", "class/s01").returncode == 0
    assert "set's order" in " ".join(run("check", "bundle", "class/s01", *WASM).stdout.split())

    write({"a.yaml": STATED.replace("reference: reference.py\n", "")})
    assert run("grade", "a.yaml", "class", "--out", "out", *WASM).returncode == 0
    assert "set's order" in results(folder)[1]["s01"]["review"][0]


def test_a_pytest_task_waits_too(write, run):
    spec = f"{HEAD}  - id: tests\n    marks: 1\n    pytest: test_work.py\n"
    test = "from work import double\ndef test_double():\n    assert double(2) == 4\n"
    work = "def double(x):\n    import ctypes\n    return 2 * x\n"
    folder = write({"a.yaml": spec, "reference.py": RIGHT, "test_work.py": test, "s01/work.py": work})
    done = run("check", "a.yaml", "s01", "--json", "result.json", *WASM)
    assert done.returncode == 1 and "not a mistake of yours" in " ".join(done.stdout.split()), done.stderr
    [student] = json.loads((folder / "result.json").read_bytes())["submissions"]
    assert student["mark"] is None and set(verdicts(student).values()) == {"not_run"}


@pytest.mark.parametrize(
    ("machine", "flags", "said"),
    [
        ([], (*WASM, "--unconfined"), "Give only one"),
        ([NO_EXTRA], WASM, '[wasm]"'),
        ([NO_EXTRA, NO_LANDLOCK], (), '[wasm]"'),
        ([NO_LANDLOCK], ("--sandbox", "native"), "Leave out --sandbox native"),
    ],
)
def test_a_sandbox_that_cannot_be_had_is_refused(run_on, machine, flags, said):
    done = run_on(machine, "grade", "a.yaml", "class", *flags)
    assert done.returncode == 2 and said in done.stderr


@pytest.mark.parametrize(
    ("machine", "said"),
    [([NO_LANDLOCK], "Confinement, by WebAssembly"), ([NO_LANDLOCK, NO_EXTRA], '[wasm]"')],
)
def test_doctor_fits_one_screen(run_on, machine, said):
    done = run_on(machine, "doctor")
    assert done.returncode == 0 and said in done.stdout and "Landlock is not available" in " ".join(done.stdout.split())
    assert sum(max(1, -(-len(line) // 80)) for line in done.stdout.splitlines()) < 24
