"""`check()` in a bundle. The shell is a stand-in with the parts of IPython's that are used."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from grader.selfcheck.notebook.call import Call, answer
from tests.helpers.bundles import RIGHT, WRONG
from tests.helpers.commands import environment, execute, lay

IMPORT = "from selfcheck import check"


def cells_of(*texts):
    return [{"cell_type": "code", "source": text} for text in texts]


@pytest.fixture
def called(bundle, sandbox):
    """`called(*cells)` runs the cells and then a check, in one kernel. `saved` is what is saved in between."""
    history, memory = ["", IMPORT], {}

    def called(*ran, saved=(), colab=None, tasks=("double",)):
        if saved:
            lay(bundle, {"sums.ipynb": json.dumps({"cells": cells_of(*saved)})})
            os.utime(bundle / "sums.ipynb", (len(history), len(history)))
        history.extend([*ran, "check()"])
        reply = answer(bundle, Call(list(tasks), [], False, True, list(enumerate(history)), memory, colab), sandbox)
        memory.update(reply["memory"])
        return " ".join(reply["text"].split())

    return called


def test_the_saved_notebook_is_checked_and_newer_code_is_pointed_out(called):
    assert "Not saved?" not in called(RIGHT, WRONG, "print(double(3))", "value = 3", saved=[WRONG])
    stale = called(RIGHT)
    assert stale.startswith("Not saved? What you last ran at `def double(value):` is not in sums.ipynb")
    assert "2 of 3 cases passed" in stale
    assert "Not saved?" in called()
    fresh = called(saved=[RIGHT])
    assert "Not saved?" not in fresh
    assert "3 of 3 cases passed" in fresh


def test_what_the_answer_needs_counts_and_a_save_ends_the_warning(called):
    needs = RIGHT.replace("value * 2", "operator.mul(value, 2)")
    assert "`import operator` is not in" in called(needs, "import operator", saved=[needs])
    assert "Not saved?" not in called(saved=[needs])


def test_beside_a_script_only_the_tasks_own_functions_count(called, bundle):
    lay(bundle, {"sums.py": WRONG})
    assert "Not saved?" not in called("from sums import *", "x = double(2)")
    assert "put the code in that file" in called(RIGHT)


def test_a_notebook_that_was_copied_over_is_noticed_after_it_is_run_and_saved(make_key, export, sandbox, monkeypatch):
    spec = "file: work.ipynb\ntasks: [{function: double, cases: [{call: double(2)}]}]"
    folder, _ = export(make_key(spec, RIGHT))
    monkeypatch.setenv("GRADER_COPIES", str(folder.with_name("copies")))
    starter = json.loads((folder / "work.ipynb").read_bytes())["cells"]

    def shown(cells):
        lay(folder, {"work.ipynb": json.dumps({"cells": cells})})
        return answer(folder, Call([], [], False, True, [], {}, None), sandbox)

    assert "is gone" not in shown(cells_of(RIGHT))["text"]
    reply = shown([*(cell | {"execution_count": 1} for cell in starter), *cells_of("")])
    assert all("Your work in work.ipynb is gone" in reply[form] for form in ("text", "html"))


def test_a_reader_that_has_gone_causes_no_traceback(bundle):
    ours, theirs = os.pipe()
    os.close(ours)
    (bundle / ".grader/launch.py").unlink()  # The quickest way to have it say something.
    command = [sys.executable, "-c", f"{IMPORT}; check()"]
    done = subprocess.run(command, cwd=bundle, stdout=theirs, stderr=subprocess.PIPE, timeout=60)
    os.close(theirs)
    assert (done.returncode, done.stderr) == (0, b"")


def test_on_colab_the_open_notebook_is_checked(called, bundle):
    text = called(RIGHT, colab=cells_of(RIGHT, IMPORT, "check()"))
    assert "3 of 3 cases passed" in text
    assert "Checked this notebook as it is now" in text
    assert "Download this notebook" in called(colab=[])
    lay(bundle, {"sums.py": RIGHT})
    assert "Checked sums.py" in called(colab=cells_of("import os", IMPORT))


KERNEL = """
    import json, os, random, signal, sys, types

    shown = []
    shell = types.SimpleNamespace(kernel=None, history_manager=types.SimpleNamespace(input_hist_raw=[""]))
    shell.display_pub = types.SimpleNamespace(publish=shown.append)
    sys.modules["IPython"] = types.SimpleNamespace(get_ipython=lambda: shell)
    sys.path.insert(0, "")

    def state():
        handlers = [signal.getsignal(each) for each in signal.valid_signals()]
        files = os.listdir("/proc/self/fd")
        return [*sys.path, *sys.argv, dict(os.environ), os.getcwd(), random.getstate(), handlers, files]

    before, modules = state(), set(sys.modules)
    from selfcheck import check
    check("double")
    check("nothing")
    assert state() == before
    assert {name.partition(".")[0] for name in set(sys.modules) - modules} - sys.stdlib_module_names == {"selfcheck"}
    print(json.dumps(shown))
"""


def test_the_kernel_is_left_as_it_was_and_the_output_is_only_text(bundle, offline, tmp_path):
    work = RIGHT.replace("value * 2", "'<style>*{color:red}</style>'")
    lay(bundle, {"sums.py": work, "subprocess.py": "raise SystemExit(9)"})
    done = execute(sys.executable, lay(tmp_path, {"kernel.py": KERNEL}) / "kernel.py", cwd=bundle, env=offline)
    assert done.returncode == 0, done.stderr
    *_, error, last = done.stdout.splitlines()
    [output] = json.loads(last)
    assert error == 'There is no task "nothing". The tasks are: double, total.'
    assert "<style>*{color:red}</style>" in output["text/plain"]
    assert "all=True" in output["text/plain"]
    assert "&lt;style&gt;*{color:red}" in output["text/html"]
    assert "<style" not in output["text/html"]
    assert "\x1b" not in output["text/html"] + output["text/plain"]


def test_an_interrupt_leaves_no_process(bundle, offline):
    lay(bundle, {"sums.py": "def double(value):\n    while True: pass\n"})
    code = f"{IMPORT}\ntry: check()\nexcept KeyboardInterrupt: print('stopped', flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", code], cwd=bundle, env=environment(offline), **pipes) as shell:
        while len(started := psutil.Process(shell.pid).children(recursive=True)) < 3:
            assert shell.poll() is None
            time.sleep(0.01)
        shell.send_signal(signal.SIGINT)
        assert "stopped\n" in shell.stdout
        assert psutil.wait_procs(started, timeout=10)[1] == []
        shell.stdin.write("\n")
