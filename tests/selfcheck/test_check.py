"""`grader check`, as a beginner meets it."""

import signal
import subprocess
import sys
import threading

import pytest

from tests.helpers.bundles import RIGHT, WRONG
from tests.helpers.commands import GRADER, environment, execute, grader, lay, read_json, verdicts

MANUAL = """
tasks:
  - {id: double, marks: 1, function: double, parameters: [value], cases: [{call: double(2), returns: 4}]}
  - {id: essay, marks: 2, manual: true}
"""


def test_fail_read_fix_pass(bundle):
    assert grader("check", cwd=bundle).returncode == 1
    lay(bundle, {"sums.py": WRONG})
    failed = grader("check", cwd=bundle)
    assert failed.returncode == 1
    assert all(part in failed.stdout for part in ("double(5)", "10", "25", "Add it to itself."))
    lay(bundle, {"sums.py": RIGHT})
    passed = grader("check", cwd=bundle / ".github")
    assert passed.returncode == 0
    assert "1 mark could not be checked" in passed.stdout


def test_a_spec_and_its_bundle_give_the_same_results(course, bundle, check):
    lay(bundle, {"sums.py": WRONG})
    assert check(course / "sums.yaml", bundle, "--json", "../spec.json", "--html", "../spec.html", cwd=bundle)[0] == 1
    assert check("--json", "../bundle.json.txt", cwd=bundle)[0] == 1
    from_spec = read_json(bundle.parent / "spec.json")["submissions"]
    assert from_spec == read_json(bundle.parent / "bundle.json.txt")["submissions"]
    assert verdicts(from_spec[0])["double", "text"] == "not_run"
    assert all("SECRET" not in (bundle.parent / name).read_text("utf-8") for name in ("spec.json", "spec.html"))


@pytest.mark.parametrize(
    ("arguments", "code", "ran"),
    [
        (["--task", "total"], 0, {("total", "two"), ("total", "many")}),
        (["--case", "five"], 1, {("double", "five")}),
        (["--task", "double", "--case", "two"], 0, {("double", "two")}),
    ],
)
def test_one_task_or_case_alone(bundle, check, arguments, code, ran):
    lay(bundle, {"sums.py": WRONG})
    assert check(*arguments, "--json", "result.json", cwd=bundle)[0] == code
    found = verdicts(read_json(bundle / "result.json")["submissions"][0])
    assert {case for case, verdict in found.items() if verdict != "not_run"} == ran


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--task", "dubble"], "The tasks are: double, total."),
        (["--case", "two"], "Add --task"),
        (["--task", "total", "--case", "7"], "two, many"),
        (["--case", "text"], "can't be checked here"),
        (["--html", "sums.py"], "a file to write"),
        (["--json", "sums.py/result.json"], "can't be written"),
        (["missing.py"], "no such file"),
        ([".", "double"], "--task double"),
        (["missing.yaml"], "no such bundle or spec"),
        ([".github", "sums.py"], "not a bundle"),
        (["--python", "no-such-python"], "can't be run as Python"),
    ],
)
def test_a_slip_is_explained_and_loses_nothing(bundle, check, arguments, said):
    lay(bundle, {"sums.py": RIGHT})
    code, output = check(*arguments, cwd=bundle)
    assert (code, (bundle / "sums.py").read_text("utf-8")) == (2, RIGHT)
    assert said in output


def test_outside_an_assignment_it_says_where_to_go(tmp_path, check):
    code, output = check(cwd=tmp_path)
    assert code == 2
    assert "selfcheck.py" in output


def test_the_work_may_be_named_alone_or_lie_elsewhere(bundle, check):
    lay(bundle.parent, {"elsewhere/sums.py": RIGHT, "my work/second_try.py": RIGHT, "my work/sums.py": WRONG})
    assert check("second_try.py", cwd=bundle)[0] == 0
    assert check("my work", "elsewhere", cwd=bundle.parent)[0] == 0
    assert check("my work", cwd=bundle.parent)[0] == 1


def test_two_candidates_are_not_a_pass(bundle, check):
    (bundle / "sums.py").unlink()
    lay(bundle, {"sums (1).py": RIGHT, "sums (2).py": WRONG})
    code, output = check(cwd=bundle)
    assert code == 1
    assert "sums (1).py" in " ".join(output.split())
    assert "sums (2).py" in " ".join(output.split())


def test_a_broken_rule_loses_marks(bundle, check):
    lay(bundle, {"sums.py": RIGHT.replace("value * 2", "eval('value * 2')")})
    code, output = check(cwd=bundle)
    assert code == 1
    assert "eval" in output


def test_a_broken_rule_fails_even_if_all_that_it_costs_was_unchecked(make_key, export, check):
    cases = "[{call: double(2)}, {call: double(3), hidden: true}]"
    task = f"{{id: double, marks: 1, function: double, all_or_nothing: true, rules: {{forbid: eval}}, cases: {cases}}}"
    folder, _ = export(make_key(f"tasks: [{task}]", RIGHT))
    assert check(cwd=lay(folder, {"work.py": RIGHT}))[0] == 0
    assert check(cwd=lay(folder, {"work.py": "def double(value): return eval('value * 2')"}))[0] == 1


def test_a_manual_task_loses_no_mark(make_key, export, check):
    folder, _ = export(make_key(MANUAL))
    lay(folder, {"work.py": RIGHT})
    assert check(cwd=folder)[0] == 0
    lay(folder, {"work.py": "def double(value): return 0"})
    assert check(cwd=folder)[0] == 1


def test_a_legacy_code_page_in_a_narrow_terminal(bundle):
    env = {"PYTHONUTF8": "0", "PYTHONIOENCODING": "ascii", "COLUMNS": "40", "NO_COLOR": "1", "FORCE_COLOR": "1"}
    done = grader("check", cwd=bundle, env=env)
    assert done.returncode == 1
    assert "\x1b" not in done.stdout
    assert max(map(len, done.stdout.splitlines())) <= 40


def test_a_bundle_is_checked_without_the_heavy_libraries(bundle):
    lay(bundle, {"sums.py": WRONG})
    done = execute(sys.executable, "-X", "importtime", "-m", "grader", "check", cwd=bundle)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"hypothesis", "jinja2", "pydantic", "pygments", "pytest", "rich", "yaml"}


def test_watch_checks_again_on_a_save_but_not_for_its_own_report(bundle):
    command = [*GRADER, "check", "--watch", "--html", "page.html"]
    with subprocess.Popen(command, cwd=bundle, env=environment(), stdout=subprocess.PIPE, encoding="utf-8") as process:
        backstop = threading.Timer(60, process.kill)
        backstop.start()

        def one_round():
            return "".join(iter(lambda: (line := process.stdout.readline()) * ("Watching" not in line), ""))

        try:
            first = one_round()
            lay(bundle, {"sums.py": RIGHT})
            second = one_round()
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(1)
            process.send_signal(signal.SIGINT)
            rest = process.stdout.read()
            process.wait()
        finally:
            process.kill()
            backstop.cancel()
    assert "First failure" in first
    assert "Everything that was checked passed" in second
    assert (rest.strip(), process.returncode) == ("", 0)


def test_one_task_alone_is_not_failed_by_the_rules_of_another(bundle, check):
    lay(bundle, {"sums.py": RIGHT.replace("value * 2", "eval('value * 2')")})
    code, output = check("--task", "total", cwd=bundle)
    assert code == 0
    assert "eval" not in output
    assert "double" not in output
    assert check("--task", "double", cwd=bundle)[0] == 1


@pytest.mark.parametrize(
    ("work", "shown"),
    [
        ("def double(value): return eval('value * 2')", "eval"),
        ("def double(value): return abs(value) * 2", "double(-3)"),
    ],
)
def test_what_costs_no_mark_is_shown_but_is_exit_0(make_key, export, check, work, shown):
    cases = "[{call: double(2)}, {call: double(3)}, {call: double(-3), weight: 0}]"
    task = f"{{id: double, marks: 1, function: double, rules: {{forbid: eval, cost: 0}}, cases: {cases}}}"
    folder, _ = export(make_key(f"tasks: [{task}]", RIGHT))
    code, output = check(cwd=lay(folder, {"work.py": work}))
    assert code == 0
    assert shown in output


@pytest.mark.parametrize("option", ["--help", "--al"])
def test_usage_names_the_command_that_was_typed(bundle, check, option):
    _, output = check(option, cwd=bundle, env={"GRADER_CHECK_COMMAND": "python selfcheck.py"})
    assert "Usage: python selfcheck.py" in output
    assert "grader check" not in output


def test_the_task_text_sets_longer_examples_apart(make_key, export):
    cases = '[{code: "n = 1\\ndouble(n)"}, {code: "n = 2\\ndouble(n)"}, {call: double(3)}, {call: double(4)}]'
    folder, _ = export(make_key(f"tasks: [{{id: double, marks: 1, function: double, cases: {cases}}}]", RIGHT))
    listed = (
        "double(n)  # returns 2\n\nn = 2\ndouble(n)  # returns 4\n\ndouble(3)  # returns 6\ndouble(4)  # returns 8\n"
    )
    assert listed in (folder / "TASKS.md").read_text("utf-8")


def test_the_last_lines_say_why_marks_were_not_checked(bundle):
    lay(bundle, {"sums.py": RIGHT})
    assert "you left out" in " ".join(grader("check", "--case", "five", cwd=bundle).stdout.split())
    (bundle / "sums.py").unlink()
    lay(bundle, {"sums (1).py": RIGHT, "sums (2).py": WRONG})
    assert " ".join(grader("check", cwd=bundle).stdout.split()).endswith("Mend what the note says, and check again.")


def test_right_work_imports_nothing_that_only_explains_failures(bundle, run):
    lay(bundle, {"sums.py": RIGHT})
    done = run("check", cwd=bundle, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "grader.pipeline.submission" in imported
    assert imported.isdisjoint({"grader.judge.diagnose", "grader.pipeline.tracing", "grader.pipeline.repairs.search"})
