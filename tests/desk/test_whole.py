"""The command, the server and the pages about the whole class."""

import getpass
import re
import signal
import socket
import subprocess
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from click.testing import CliRunner
from playwright.sync_api import expect

from grader.batch.api import graded_batches
from grader.batch.assignment import Assignment
from grader.batch.options import Options
from grader.batch.terminal import Terminal
from grader.cli import mark
from grader.desk import overview, settling
from grader.desk.desk import Desk, Seat
from grader.desk.masking import MASK, masked
from grader.desk.serving import listen
from grader.desk.sheet import Given, Sheet
from grader.desk.task_actions import ACTIONS
from grader.intake.entries import Entry
from grader.model.errors import InputError
from grader.model.files import Location
from grader.model.marking import Tick
from tests.desk.running import running_desk
from tests.desk.small_class import (
    ARGUMENTS,
    NAMES,
    SPEC,
    column,
    decide,
    download,
    lay_class,
    students,
    total,
    version,
    write_reports,
)
from tests.helpers.commands import environment
from tests.helpers.hand_ins import RIGHT, WRONG
from tests.report.chromium import chromium

TOTAL, DOUBLE, STYLE = range(3)
AS_A_PAGE = {"Accept": "text/html"}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = lay_class(tmp_path_factory.mktemp("desk"))
    with running_desk(*ARGUMENTS, "--marker", "Ann", cwd=folder) as desk:
        desk.folder = folder
        yield desk
        desk.process.terminate()
        assert desk.process.wait(20) == 0
        assert all(line.startswith(("Stopped.", "The reports lack")) for line in desk.errors().splitlines())


@pytest.fixture
def desk(served):
    """One server for many tests, each of which starts with nothing decided."""
    yield served
    for path in served.folder.glob("lab.*.yaml"):
        path.unlink()


def others(desk, marker, decisions):
    path = desk.folder / f"lab.marks.{marker}.yaml"
    path.write_text(f"format: 1\nmarker: {marker}\ndecisions: {decisions}\n")
    return path


def test_only_this_machines_own_pages_get_in(desk):
    port, path = urlsplit(desk.address).port, students(desk)["Punctual Alpha"]
    form = f'{{"action": "mark", "value": "1", "version": "{version(desk, path, STYLE)}"}}'.encode()
    strangers = [
        {"Host": f"example.invalid:{port}"},
        {"Origin": "null"},
        {"Origin": "http://example.invalid"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ]
    for headers in strangers:
        assert desk.request("", headers=headers)[0] == 403
        assert desk.request(f"{path}/{STYLE}", form, headers | {"Content-Type": "application/json"})[0] == 403
    for address in ("/", "/wrong/", "/static/whole.js", "/%C3%A9/", f"/{path}"):
        assert desk.request(address)[0] == 403
    assert desk.request(f"{path}/{STYLE}", form, {"Content-Type": "text/plain"})[0] == 415
    assert not list(desk.folder.glob("lab.marks.*"))
    own = {"Origin": f"http://127.0.0.1:{port}", "Sec-Fetch-Site": "same-origin", "Content-Type": "application/json"}
    assert desk.request(f"{path}/{STYLE}", form, own)[0] == 200


def test_bad_requests_are_answered_in_words_and_save_nothing(desk):
    path = students(desk)["Punctual Alpha"]
    status, page = desk.request("student/nobody", headers=AS_A_PAGE)
    assert status == 404 and "Go to the class" in page
    assert desk.request("reports/file/results.json")[0] == 404
    assert desk.post("", {})[0] == 405
    status, answer = desk.post(f"{path}/0", {"comment": "x" * 2**20})
    assert status == 413 and "Shorten it" in answer["error"]
    assert [desk.post(f"{path}/0", body)[0] for body in ([], {"value": 1})] == [400, 400]
    for form, words in [
        ({"action": "mark", "value": "11", "reason": "Why"}, "more than the 10"),
        ({"action": "mark", "value": "5"}, "give a reason"),
        ({"action": "due", "value": "soon"}, "2 days"),
        ({"action": "use", "value": "0"}, "Reload"),
        ({"action": "comment", "comment": " "}, "empty"),
    ]:
        status, answer = desk.post(f"{path}/0", form | {"version": version(desk, path, TOTAL)})
        assert status == 400 and words in answer["error"]
    assert not list(desk.folder.glob("lab.marks.*"))


def test_what_is_settled_reaches_the_grades_and_the_moodle_sheet(desk):
    punctual, twofold, tardy, absent = map(students(desk).get, NAMES.values())
    assert "4 students still without a mark" in desk.get("reports")
    home = desk.get()
    assert "Choose at the marking desk" in home and "awaits" not in home
    for path in (punctual, twofold, tardy):
        decide(desk, path, STYLE, "mark", value="2")
    decide(desk, punctual, DOUBLE, "mark", value="6,5", reason="Copied the example")
    decide(desk, twofold, TOTAL, "use", value="0")
    assert total(desk, twofold) == "2"
    decide(desk, twofold, TOTAL, "use", value="1")
    assert "has changed since ann marked" in desk.get(twofold)
    assert "has changed since ann marked" in desk.get("reports")
    decide(desk, twofold, STYLE, "agree", subject="mark", value="0")
    assert total(desk, tardy) == "7.5"
    decide(desk, tardy, TOTAL, "submitted", value="2025-10-11 13:00")
    assert total(desk, tardy) == "5"
    decide(desk, tardy, TOTAL, "due", value="2 days", reason="In hospital")
    assert "hospital" not in (desk.folder / "lab.marks.ann.yaml").read_text()
    decide(desk, absent, TOTAL, "mark", value="4", reason="Shown in class")
    assert "Nothing needs settling" in desk.get() and "Out of date" in desk.get("reports")

    page = write_reports(desk)
    assert "Out of date" not in page and "has changed since" not in page
    assert "<div data-drafts hidden>" in page and "<div data-drafts hidden>" in desk.get()
    marks = [8.5, 10, 10, 4]
    assert [float(total(desk, path)) for path in (punctual, twofold, tardy, absent)] == marks
    assert list(map(float, column(desk.get("reports/file/grades.csv"), "id", "mark").values())) == marks
    sheet = desk.get("reports/file/moodle-worksheet.csv")
    assert list(map(float, column(sheet, "Identifier", "Grade").values())) == marks

    others(desk, "bob", "[{student: '9011', task: style, mark: 1}]")
    assert "disagree" in write_reports(desk)
    disputed, *rest = column(desk.get("reports/file/moodle-worksheet.csv"), "Identifier", "Grade").values()
    assert (disputed, list(map(float, rest))) == ("", marks[1:])


def test_a_dispute_is_settled_and_taken_back_and_the_overrides_stay(desk):
    path, written = students(desk)["Punctual Alpha"], desk.folder / "lab.overrides.yaml"
    written.write_text(text := "format: 1\noverrides: [{student: 9011, mark: 3, reason: On appeal}]\n")
    shown = version(desk, path, TOTAL)
    assert total(desk, path) == "3" and "On appeal" in desk.get(path)
    others(desk, "bob", "[{student: '9011', mark: 7, reason: Looked again}]")
    assert total(desk, path) is None and "disagree" in desk.get()
    assert desk.post(f"{path}/0", {"action": "mark", "value": "1", "reason": "Why", "version": shown})[0] == 409
    decide(desk, path, TOTAL, "agree", subject="mark", value="1")
    assert total(desk, path) == "7"
    decide(desk, path, TOTAL, "take back", subject="mark")
    assert total(desk, path) is None and "These disagree" in desk.get(path)
    assert written.read_text() == text


def test_a_broken_file_is_shown_and_left_alone_until_it_is_mended(desk):
    path, own = students(desk)["Punctual Alpha"], desk.folder / "lab.marks.ann.yaml"
    decide(desk, path, STYLE, "mark", value="1")
    whole, form = own.read_text(), {"action": "mark", "value": "2", "version": version(desk, path, STYLE)}
    own.write_text(broken := f"{whole}<<<<<<< HEAD\n- a\n=======\n- b\n>>>>>>> theirs\n")
    status, page = desk.request("", headers=AS_A_PAGE)
    assert status == 503 and re.search(r"lab\.marks\.ann\.yaml:\d+", page)
    assert desk.request("static/whole.css")[0] == desk.request("report.css")[0] == 200
    assert desk.post(f"{path}/{STYLE}", form)[0] == 503
    assert own.read_text() == broken
    own.write_text(whole)
    assert desk.post(f"{path}/{STYLE}", form)[0] == 200
    assert total(desk, path) == "10"


def test_nothing_is_decided_on_a_changed_spec_or_download_until_it_is_graded(desk):
    path = students(desk)["Punctual Alpha"]
    form = {"action": "mark", "value": "2", "version": version(desk, path, STYLE)}
    (desk.folder / "lab.yaml").write_text(SPEC.replace("marks: 2", "marks: 1"))
    assert desk.post(f"{path}/{STYLE}", form)[0] == 503
    (desk.folder / "lab.yaml").write_text(SPEC.lstrip())
    assert desk.request("")[0] == 200
    (desk.folder / "moodle.zip").write_bytes(download({("9011", "notes.txt"): "Now first in the zip"}))
    status, page = desk.request("", headers=AS_A_PAGE)
    assert status == 503 and "moodle.zip has changed" in page
    write_reports(desk)
    assert desk.post(f"{path}/{STYLE}", form)[0] == 409


def test_the_pages_work_in_a_browser_and_axe_finds_nothing(desk):
    others(desk, "bob", "[{student: '9012', task: style, mark: 1, comments: [{text: <script>alert(1)</script>}]}]")
    others(desk, "cy", "[{student: '9012', task: style, mark: 2}]")
    with chromium() as browser:
        page, faults = browser.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))

        def check():
            found = Axe().run(page)
            assert not found.violations_count, found.generate_report()

        page.goto(desk.address)
        check()
        page.locator("#needing").get_by_role("link", name="Twofold Bravo").first.click()
        expect(page.locator(".differs code")).to_have_text(["return x", "return 2 * x"])
        check()
        page.get_by_label("For the student").fill("Half a thought")
        page.get_by_role("button", name="Grade this").last.click()
        expect(page.locator(".chosen")).to_contain_text("echo_bravo.py")
        page.get_by_role("button", name="Keep this").first.click()
        expect(page.locator("#total b")).to_have_text("9")
        page.get_by_label("Extension").fill("soon")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("Not saved")
        expect(page.get_by_label("Extension")).to_have_value("soon")
        page.get_by_label("Extension").clear()
        page.get_by_role("button", name="Add the comment").click()
        expect(page.locator(".said").last).to_contain_text("Half a thought")
        page.go_back()
        expect(page.get_by_role("row", name="Twofold").get_by_role("cell").last).to_have_text("9")
        page.get_by_role("button", name="Write the reports").click()
        page.wait_for_url("**/reports")
        check()
    assert not faults


def test_an_anonymous_desk_names_nobody_and_a_kill_loses_nothing(tmp_path):
    (lay_class(tmp_path) / "lab.overrides.yaml").write_text(
        "format: 1\noverrides: [{student: 9013, comment: Ask Tardy}, {student: 9014, use: delta.py, reason: Why}]\n"
    )
    with running_desk(*ARGUMENTS, "--anonymous", "--marker", "ann", cwd=tmp_path) as desk:
        paths = list(students(desk).values())
        [twofold] = [path for path in paths if 'id="choice"' in desk.get(path) and "Grade this" in desk.get(path)]
        pages = [desk.printed, *map(desk.get, ["", "reports", *paths])]
        decide(desk, twofold, TOTAL, "use", value="1")
        for path in paths:
            decide(desk, path, STYLE, "mark", value="1")
        pages += map(desk.get, ["", "reports", *paths])
        pages += (desk.get(path.replace("student", f"task/{task}")) for path in paths for task in (DOUBLE, STYLE))
        assert desk.request("reports/file/grades.csv")[0] == 404
        desk.process.kill()
    words = "echo|" + "|".join(word for id, name in NAMES.items() for word in (rf"\b{id}\b", *name.split()))
    assert len(paths) == 4 and not re.findall(words, "".join(pages), re.IGNORECASE)

    with running_desk(*ARGUMENTS, "--student", "9011", "--marker", "ANN", cwd=tmp_path) as desk:
        assert total(desk, twofold) == "9" and "3 with a mark" in desk.printed
        decide(desk, twofold, STYLE, "mark", value="2")
        desk.process.send_signal(signal.SIGINT)
        assert desk.process.wait(20) == 0
        assert "The reports lack the latest decisions" in desk.errors()


def desk_for(folder, seat, **options):
    options = Options(jobs=1, brief=True, **options)
    [(batch, outcome)] = graded_batches(folder / "lab.yaml", folder / "class", folder / "out", options, Terminal())
    return Desk(batch, outcome.students, options, seat)


def test_shares_are_even_and_cover_the_class_once_and_changed_work_is_noticed(write):
    folder = write({"lab.yaml": SPEC, "reference.py": RIGHT} | {f"class/s{n:02}/work.py": RIGHT for n in range(11)})
    whole = desk_for(folder, Seat("ann"))
    for of in (1, 2, 5, 12):
        shares = [Desk(whole.batch, (), Options(), Seat("ann", (n, of))).students for n in range(1, of + 1)]
        assert sorted(each.id for share in shares for each in share) == [f"s{n:02}" for n in range(11)]
        assert max(map(len, shares)) - min(map(len, shares)) <= 1

    disputed = [each.id for each in Desk(whole.batch, (), Options(), Seat("ann", (2, 2))).students[:2]]
    for marker, ids, given in (("ann", disputed[:1], 0), ("bob", disputed, 1), ("cy", disputed, 2)):
        said = ", ".join(f"{{student: {id}, task: style, mark: {given}}}" for id in ids)
        write({f"lab.marks.{marker}.yaml": f"format: 1\nmarker: {marker}\ndecisions: [{said}]"})
    half = Desk(whole.batch, (), Options(), Seat("ann", (1, 2)))
    needing, elsewhere = overview.needing_this_marker(half, [(it, half.summary(it)) for it in half.everyone.values()])
    assert ([it.id for each in needing.values() for it in each], elsewhere) == (disputed[:1], 1)

    student = whole.students[0]
    shown = whole.version(student, "style")
    write({"class/s00/work.py": WRONG})
    whole.look_again(student)
    assert whole.version(student, "style") != shown and whole.summary(student).tasks[0].mark == 0


def test_an_extension_changes_which_commit_is_graded(write):
    folder = write({"lab.yaml": SPEC, "reference.py": RIGHT})
    for code, day in ((WRONG, 9), (RIGHT, 11)):
        write({"class/s01/work.py": code})
        env = environment({"GIT_COMMITTER_DATE": f"2025-10-{day:02}T09:00:00Z"})
        for command in ("init -q", "add .", "-c user.name=s01 -c user.email=s01@example.invalid commit -qm Work"):
            subprocess.run(["git", *command.split()], cwd=folder / "class/s01", env=env, check=True)
    desk = desk_for(folder, Seat("ann"), at_deadline=True)
    assert desk.summary(desk.students[0]).tasks[0].mark == 0
    write({"lab.overrides.yaml": "format: 1\noverrides: [{student: s01, extension: 2 days, reason: Ill}]"})
    desk.refresh()
    assert desk.summary(desk.students[0]).tasks[0].mark == 8


def test_marking_is_questioned_when_a_time_makes_another_attempt_count(write):
    attempts = {"class/s01/attempt1/work.py": "def double(x):\n    return x * x\n", "class/s01/attempt2/work.py": RIGHT}
    spec = SPEC.replace("percent: 25", "percent: 75") + "penalty_regime: '0'\n"
    folder = write({"lab.yaml": spec, "reference.py": RIGHT} | attempts)
    desk = desk_for(folder, Seat("ann"))
    [student] = desk.students

    def sheet():
        return Sheet(desk, student, desk.tasks["style"])

    def settle(task, action, **form):
        desk.save([settling.decide(desk, student, task, {"action": action, **form})])

    desk.save([sheet().marked(Given((Tick("names", Location("work.py", 2)),)))])
    assert not desk.result(student).review and desk.result(student).tasks[1].rubric[0].locations
    settle("", "submitted", value="2025-10-10 13:00")
    assert sheet().outdated == ["ann"] and not desk.result(student).tasks[1].rubric[0].locations
    assert "which attempt counts" in desk_for(folder, Seat("ann")).summary(student).review[0]
    settle("style", "comment", comment="This confirms nothing")
    assert sheet().outdated == ["ann"]
    desk.save([ACTIONS["confirm"](sheet(), None)])
    assert not sheet().outdated and not desk_for(folder, Seat("ann")).summary(student).review

    desk.save([sheet().marked(Given((Tick("names", Location("work.py", 1)),)))])
    settle("", "due", value="2 days")
    assert desk.result(student).review
    settle("style", "confirm")
    assert not desk.result(student).review and sheet().own.items == (Tick("names"),)


def test_a_student_whom_the_grader_fails_on_can_still_be_given_a_mark(write, monkeypatch):
    folder = write({"lab.yaml": SPEC, "reference.py": RIGHT, "class/s01/work.py": RIGHT})
    desk = desk_for(folder, Seat("ann"))
    monkeypatch.setattr(Assignment, "attempts", lambda *_: 1 / 0)
    [student] = desk.students
    [reason] = overview.reasons(desk, student)
    assert "The grader failed" in reason and desk.summary(student).mark is None
    desk.save([settling.decide(desk, student, "", {"action": "mark", "value": "6", "reason": "Run by hand"})])
    assert desk.summary(student).mark == 6


def test_names_are_masked_in_paths_and_code():
    entries = (Entry("s02", "Ann O'Neil-Ng"), Entry("7"))
    text = masked("a6p1S02.py by ann_o_neil, AnnONeilNg: cannot add 7", entries)
    assert text.replace(MASK, "*") == "a6p1*.py by *_o_*, *: cannot add 7"


def refusal(*arguments):
    done = CliRunner().invoke(mark.command, list(map(str, arguments)))
    assert done.exit_code
    return str(done.exception) if isinstance(done.exception, InputError) else done.output


def test_what_is_wrong_with_the_command_is_said_before_any_grading(write, monkeypatch):
    folder = write({"lab.yaml": SPEC, "lab.marks.ann.yaml": ""})
    spec = folder / "lab.yaml"
    for share in ("0/2", "3/2", "2", "half"):
        assert "2/5" in refusal(spec, "nothing", "--share", share)
    for name in ("../ann", "a.b", "", "a" * 41):
        assert "file's name" in refusal(spec, "nothing", "--marker", name)
    monkeypatch.setattr(getpass, "getuser", lambda: "SCHOOL\\Ann.Lee")
    assert mark.command.make_context("mark", ["a", "b"]).params["marker"] == "school-ann-lee"
    assert refusal(folder, "nothing").endswith(f"submissions:\n  {spec}")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "leave out --port" in refusal(spec, "nothing", "--port", taken.getsockname()[1])

    def read_only(**_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(mark.tempfile, "NamedTemporaryFile", read_only)
    assert "can't be written (Permission denied)" in refusal(spec, "nothing")
    monkeypatch.setattr(mark, "find_spec", lambda _: None)
    assert refusal(spec, "nothing").endswith('[desk]"')


def test_a_seat_gets_its_usual_port_again_or_else_a_free_one():
    with listen(None, "lab.yaml ann") as first, listen(None, "lab.yaml ann") as second:
        usual, other = first.getsockname(), second.getsockname()
    with listen(None, "lab.yaml ann") as again:
        assert again.getsockname() == usual != other
