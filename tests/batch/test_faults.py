"""Kills, bugs, full disks, and people's own files in the output folder."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import textwrap
from contextlib import contextmanager, suppress
from functools import partial

import psutil
import pytest

from grader.batch.workers import Pool
from grader.model.errors import GraderFault, InputError
from tests.helpers.course import NO_NEGATE, RIGHT, SQUARES, Course, distinct, slow, until


@contextmanager
def started(course, *flags, before="", **options):
    """The real command in the background, with a temporary folder of its own. `before` is code to run first."""
    (course.root / "tmp").mkdir(exist_ok=True)
    code = f"{textwrap.dedent(before)}\nfrom grader.cli.main import main\nmain()"
    with subprocess.Popen(
        [sys.executable, "-c", code, *course.arguments, *flags],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        env=os.environ | {"TMPDIR": str(course.root / "tmp")},
        start_new_session=True,
        **options,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def finish(process):
    out, err = process.communicate(timeout=120)
    assert "Traceback" not in err, err
    return process.returncode, out + err


def staged(course):
    return len(list(course.out.glob(".grader/staging/staff/*")))


def gone(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda each: each.name)
def test_a_stopped_batch_leaves_the_last_reports_and_no_process_and_resumes(tmp_path, number):
    course = Course(tmp_path, distinct(8, NO_NEGATE))
    course.grade()
    reports = course.reports()
    for student, source in (distinct(8, slow(4)) | distinct(4)).items():
        course.hand_in(student, source)
    with started(course, "--jobs", "2") as process:
        until(lambda: staged(course) == 4)
        family = psutil.Process(process.pid).children(recursive=True)
        assert len(family) >= 3
        # Ctrl-C goes to the whole group, which this test made.
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
        code, _ = finish(process)
    assert code == (-number if number == signal.SIGKILL else 128 + number)
    until(lambda: all(map(gone, family)) and not os.listdir(tmp_path / "tmp"), seconds=3)
    assert course.reports() == reports
    assert number == signal.SIGKILL or not (course.out / ".grader/staging").exists()

    for student, source in (distinct(8, SQUARES) | distinct(4)).items():
        course.hand_in(student, source)
    assert course.grade().ran == 4
    assert list(course.marks().values()) == [5] * 4 + [4] * 4
    assert not (course.out / ".grader/staging").exists()


def test_a_killed_worker_is_replaced_and_its_work_redone(tmp_path):
    course = Course(tmp_path, distinct(12, slow(0.1)))
    with started(course, "--jobs", "2") as process:
        until(lambda: staged(course) >= 2)
        for worker in psutil.Process(process.pid).children():
            worker.kill()
        code, said = finish(process)
    assert code == 0, said
    assert list(course.marks().values()) == [5] * 12


def test_a_submission_that_breaks_the_grader_costs_nobody_else(tmp_path):
    course = Course(tmp_path, distinct(20))
    bugs = """
        import os, time
        from grader.batch import marker, workers

        def grade_tasks(key, submission, sandbox, real=marker.grade_tasks):
            if submission.id == "s11":
                os.kill(os.getpid(), 9)
            if submission.id == "s12":
                raise OSError("a bug")
            give_up = time.monotonic() + 20
            while submission.id == "s13" and time.monotonic() < give_up:
                sum(range(1000))
            return real(key, submission, sandbox)

        def staff_page(run, result, real=marker.staff_page):
            return 1 / 0 if result.id == "s14" and result.mark else real(run, result)

        marker.grade_tasks, marker.staff_page = grade_tasks, staff_page
        workers.OWN_CPU_SECONDS, workers.TRIES = 1, 2
    """
    with started(course, "--jobs", "2", before=bugs) as process:
        code, said = finish(process)
    assert code == 3, said
    failed = [row["id"] for row in course.table() if (row["status"], row["mark"]) == ("grader_error", "")]
    assert failed == ["s11", "s12", "s13", "s14"]
    assert list(course.marks().values()).count(5) == 16
    assert "died 2 times" in course.read("staff/s11.html")
    assert [change.after for change in course.grade().changes] == ["5"] * 4


@pytest.mark.parametrize("most_bytes", [3000, 60_000], ids=["at a page", "at the results"])
def test_a_full_disk_leaves_the_last_reports(tmp_path, most_bytes):
    course = Course(tmp_path, {f"s{number:02}": SQUARES for number in range(60)})
    course.grade()
    reports = course.reports()
    limit = f"""
        import resource
        from grader.batch import run

        def run_batch(*arguments, real=run.run_batch):
            resource.setrlimit(resource.RLIMIT_FSIZE, ({most_bytes}, {resource.RLIM_INFINITY}))
            return real(*arguments)

        run.run_batch = run_batch
    """
    with started(course, "--release-hidden", before=limit) as process:
        code, said = finish(process)
    assert (code, "could not finish" in said, "File too large" in said) == (3, True, True), said
    assert course.reports() == reports
    assert not (course.out / ".grader/staging").exists()


def test_a_bug_in_the_class_page_costs_no_other_report(tmp_path):
    course = Course(tmp_path, distinct(2, NO_NEGATE))
    course.grade()
    course.hand_in("s01", RIGHT)
    bug = """
        from grader.report import class_page

        class_page.groups_of = lambda *_: {}["<b>"]
    """
    with started(course, before=bug) as process:
        code, said = finish(process)
    assert (code, "class page could not be made" in said) == (3, True), said
    assert course.marks() == {"s01": 5, "s02": 2}
    assert [row["mark"] for row in course.table()] == ["5", "2"]
    page, others = course.read("index.html"), course.reports()
    assert "could not be made" in page and "&lt;b&gt;" in page and "s01: 2 -&gt; 5" in page
    outcome = course.grade()
    assert (outcome.ran, outcome.fault) == (0, "")
    assert "could not be made" not in course.read("index.html")
    assert all(others[name] == data for name, data in course.reports().items() if name != "index.html")


def test_a_kill_while_files_are_moved_into_place_is_made_good(tmp_path):
    course = Course(tmp_path, distinct(3, NO_NEGATE))
    course.grade()
    for student, source in distinct(3).items():
        course.hand_in(student, source)
    die = """
        import os

        def replace(source, target, real=os.replace):
            if str(target).endswith("staff/s02.html"):
                os.kill(os.getpid(), 9)
            real(source, target)

        os.replace = replace
    """
    with started(course, before=die) as process:
        assert finish(process)[0] == -9
    assert all(page.rstrip().endswith(b"</html>") for name, page in course.reports().items() if name.endswith("html"))
    assert course.grade().ran == 0
    assert list(course.marks().values()) == [5] * 3
    assert not (course.out / "kept").exists()


def test_two_batches_on_one_folder_take_turns(tmp_path):
    course = Course(tmp_path, {"s01": RIGHT, "s02": slow(0.3)})
    with started(course) as first:
        until(lambda: (course.out / ".grader/staging").exists())
        first.send_signal(signal.SIGSTOP)
        with started(course, "--release-hidden") as second:
            assert "Waiting for it to finish" in second.stderr.readline()
            first.send_signal(signal.SIGCONT)
            assert (finish(first)[0], finish(second)[0]) == (0, 0)
    assert all("31337" in course.read(f"students/{student}.html") for student in course.marks())


def test_stale_pages_go_and_peoples_own_files_stay(tmp_path):
    course = Course(tmp_path, distinct(3))
    mine = {"README.md": b"Mine.", "sums.overrides.yaml": b"format: 1", "students/notes.html": b"<p>Mine."}
    for name, data in mine.items():
        course.write(f"out/{name}", data.decode())
    course.grade()
    edited = course.read("grades.csv") + "s99,,graded,5\n"
    course.write("out/grades.csv", edited)
    (course.out / "students/s01.html").unlink()
    shutil.rmtree(course.submissions / "s03")
    assert course.grade().notices[0].lines == ("s03",)
    reports = course.reports()
    assert reports.items() >= (mine | {"kept/grades.csv": edited.encode()}).items()
    assert sorted(name for name in reports if name.startswith("students/s")) == [f"students/s0{n}.html" for n in (1, 2)]
    assert len(os.listdir(course.out / ".grader/cache")) == 2

    shutil.rmtree(course.out / ".grader")
    shutil.rmtree(course.submissions / "s02")
    course.grade()
    assert sorted(os.listdir(course.out / "students")) == ["notes.html", "s01.html"]


def test_somebody_elses_file_with_a_reports_name_is_refused(tmp_path):
    course = Course(tmp_path, {"s01": RIGHT})
    course.write("out/grades.csv", "My whole term's marks")
    with pytest.raises(InputError, match="did not write this file"):
        course.grade()
    assert course.reports() == {"grades.csv": b"My whole term's marks"}


def test_workers_that_cannot_start_end_the_batch_at_once():
    with Pool(partial(os._exit, 7), 2) as pool, pytest.raises(GraderFault, match=r"die as they start.*exit code 7"):
        list(pool.map(range(20)))
