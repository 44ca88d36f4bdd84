"""What the machine lacks is never a student's zero, and a mark near a time limit is shown to the staff."""

import os
import resource
import subprocess
import threading

import psutil
import pytest

import grader
from grader.model.errors import GraderFault, InputError
from grader.model.results import Status, Verdict
from tests.helpers.commands import GRADER
from tests.helpers.course import RIGHT, SPEC, Course, distinct, until


def doing(first):
    return RIGHT.replace("    return -n", f"    {first}\n    return -n")


def grade_under(course, limit, most):
    command = [*GRADER, *course.arguments, "--jobs", "1"]
    return subprocess.run(
        command, preexec_fn=lambda: resource.setrlimit(limit, (most, most)), capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("need", "limit", "most", "said"),
    [
        ("bytes(400 << 20)", resource.RLIMIT_AS, 380 << 20, "512 MB of memory"),
        ("[open(__file__) for _ in range(300)]", resource.RLIMIT_NOFILE, 100, "open files"),
        ("open('big', 'wb').write(bytes(3 << 20))", resource.RLIMIT_FSIZE, 1 << 20, "ulimit -f"),
        (
            "try: open('big', 'wb').write(bytes(3 << 20))\n    except OSError: return 0",
            resource.RLIMIT_FSIZE,
            1 << 20,
            "ulimit -f",
        ),
    ],
)
def test_a_limit_of_the_machines_leaves_no_mark_and_no_cache(tmp_path, need, limit, most, said):
    course = Course(tmp_path, {"s01": doing(need), "s02": RIGHT})
    done = grade_under(course, limit, most)
    assert (done.returncode, course.marks()) == (3, {"s01": None, "s02": 5})
    assert said in done.stdout
    course.grade()
    assert course.marks() == {"s01": 5, "s02": 5}


WRITERS = {
    "takes_it_back": "import sqlite3; sqlite3.connect('d').execute('create table t as select zeroblob(900000)')",
    "raises": "open('big', 'wb').write(bytes(900_000))",
    "catches": "try: open('big', 'wb').write(bytes(900_000))\n    except OSError: return 0",
    "tidies_up": "import tempfile\n    with tempfile.TemporaryFile() as file: file.write(bytes(900_000))",
}


def test_a_full_disk_leaves_no_mark_and_no_cache(tmp_path):
    course = Course(
        tmp_path,
        {name: doing(writer) for name, writer in WRITERS.items()}
        | {"fits": doing("open('f', 'w').write('x' * 200_000)")},
    )
    (tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=512k none disk && TMPDIR="$PWD/disk" exec "$@"'
    own_mounts = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    command = [*own_mounts, "sh", "-c", script, "-", *GRADER, *course.arguments, "-j1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 3, done.stderr
    assert course.marks() == dict.fromkeys(WRITERS) | {"fits": 5}
    assert "TMPDIR" in done.stdout
    course.grade()
    assert set(course.marks().values()) == {5}


def test_a_soft_limit_on_cpu_time_changes_no_mark(tmp_path):
    cases = "".join(f"      - call: negate({n})\n" for n in range(2, 8))
    course = Course(
        tmp_path,
        {"s01": f"{SPIN}ONE = spin(0.3) or 1\n" + RIGHT.replace("-n", "-n * ONE")},
        SPEC.replace("0.2", "1") + cases,
    )
    limit = (2, resource.RLIM_INFINITY)
    subprocess.run(
        [*GRADER, *course.arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, limit),
    )
    assert course.marks() == {"s01": 5}


def test_claiming_a_full_disk_earns_nothing(tmp_path):
    course = Course(tmp_path, {"s01": doing("raise OSError(28, 'No space left on device')")})
    course.grade()
    assert course.marks() == {"s01": 2}


def test_a_process_that_the_system_keeps_killing_leaves_no_mark(make_key, grade, sandbox):
    key = make_key("tasks: [{function: f, cases: [{call: f()}]}]", "def f(): return 1")
    server, done = psutil.Process(sandbox.backend.process.pid), threading.Event()

    def marked():
        return done.is_set() or [each for each in server.children() if "kill-me" in os.listdir(each.cwd() or "/")]

    def kill_twice():
        for _ in range(2):
            for child in [] if (found := until(marked, 20)) is True else found:
                child.kill()
                until(lambda child=child: not child.is_running(), 20)

    (killer := threading.Thread(target=kill_twice)).start()
    result = grade(key, "import time\ndef f():\n    open('kill-me', 'w').close()\n    time.sleep(3)")
    done.set()
    killer.join()
    assert (result.status, result.mark) == (Status.GRADER_ERROR, None)
    assert "the system killed" in result.tasks[0].cases[0].message


SPIN = "import time\ndef spin(seconds):\n    end = time.process_time() + seconds\n"
SPIN += "    while time.process_time() < end:\n        pass\n"


@pytest.mark.parametrize(
    ("where", "seconds", "verdict", "listed"),
    [
        ("call", 0.2, Verdict.PASSED, ""),
        ("call", 0.42, Verdict.PASSED, "just within"),
        ("call", 0.57, Verdict.TIMEOUT, "just past"),
        ("call", 2, Verdict.TIMEOUT, ""),
        ("top", 0.42, Verdict.PASSED, "just within"),
        ("top", 0.57, Verdict.TIMEOUT, "just past"),
    ],
)
def test_work_near_its_time_limit_is_listed_for_the_staff(make_key, grade, where, seconds, verdict, listed):
    key = make_key("limits: {seconds: 0.5}\ntasks: [{id: t, cases: [{call: f() + n}]}]", "n = 1\ndef f(): return 1")
    call, top = (seconds, 0) if where == "call" else (0, seconds)
    result = grade(key, f"{SPIN}n = spin({top}) or 1\ndef f(): return spin({call}) or 1")
    case = result.tasks[0].cases[0]
    assert (case.verdict, [listed in reason for reason in result.review]) == (verdict, [True] * bool(listed))
    assert "loop" not in case.message
    assert ("finished, but" in case.message) == ((where, listed) == ("call", "just past"))


def test_an_answer_that_was_only_slow_does_not_shorten_later_cases(make_key, grade):
    spec = "limits: {seconds: 0.5}\ntasks: [{function: f, marks: 2, cases: [{call: f(0.57)}, {call: f(0.2)}]}]"
    assert grade(make_key(spec, "def f(n): return n"), f"{SPIN}def f(n): return spin(n) or n").mark == 1


def test_a_reference_that_loses_marks_is_named_first_on_every_run(tmp_path, run):
    course = Course(tmp_path, distinct(1), SPEC + "    rules: {require: [loop]}\n")
    for _ in range(2):
        lines = run(*course.arguments).stdout.splitlines()
        assert "The reference itself loses marks" in lines[1]
        assert "reference.py earns 0 of 3 in task `negate`" in lines[2]
        page = course.read("index.html")
        assert page.index("<main>") < page.index("The reference itself loses marks") < page.index('id="marks"')
    course.write("sums.yaml", SPEC)
    assert "reference" not in run(*course.arguments).stdout.replace(str(tmp_path), "")


@pytest.mark.parametrize(
    "options",
    [
        *({"jobs": jobs} for jobs in (-1, 0, 1.5, "2", True, 9999)),
        {"release_hidden": "no"},
        {"student": 7},
        {"roster": "absent.csv"},
        {"tls_key": __file__},
        {"job": 2},
    ],
)
def test_a_bad_option_is_refused_and_changes_nothing(tmp_path, options):
    course = Course(tmp_path, distinct(1))
    course.grade()
    before = course.reports()
    with pytest.raises(InputError):
        course.grade(**options)
    assert course.reports() == before


def test_the_api_takes_every_flag_by_its_name(tmp_path):
    from grader.cli.grade import command

    course = Course(tmp_path, distinct(2))
    flags = [max(each.opts, key=len) for each in command.params if each.opts[0].startswith("-")]
    unset = {flag.removeprefix("--").replace("-", "_"): None for flag in flags} | {"out": course.out}
    grader.grade(course.spec, course.submissions, **unset)
    assert [course.grade(**one).ran for one in ({"student": "s01"}, {"students": ["s01", "s02"]})] == [1, 2]


def test_a_batch_is_not_committed_unless_every_job_came_back(tmp_path, monkeypatch):
    from grader.batch.workers import Pool

    course = Course(tmp_path, distinct(2))
    course.grade()
    before, whole = course.reports(), Pool.map
    monkeypatch.setattr(Pool, "map", lambda pool, jobs: whole(pool, jobs[1:]))
    with pytest.raises(GraderFault, match="no result came back for s01"):
        course.grade()
    assert course.reports() == before
