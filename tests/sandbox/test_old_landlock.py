"""With only the rights of Landlock's ABI 1 or 2, the sandbox is as closed, and honest code can't tell."""

import venv
from contextlib import ExitStack
from functools import cache

import pytest

from grader.model.observation import Ending
from grader.sandbox.child.confine import ABI_VARIABLE, GAPS
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.steps import Mode, Step
from tests.helpers.running import function, outcomes, program
from tests.sandbox import corpus
from tests.sandbox.arena import TOOLS
from tests.sandbox.corpus_run import faults, run_corpus
from tests.sandbox.test_coursework import COURSEWORK

TRUNCATING = corpus.TRUNCATING | corpus.TRUNCATING_BY_READING
WITH_FILES = ["emptying files", "moving files", "slips with files", "pathlib", "tempfile", "shutil", "sqlite3"]


@pytest.fixture(scope="module", params=["1", "2"])
def abi(request):
    return request.param


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    """The site-packages of an environment of our own, where a canary may be read."""
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, symlinks=True)
    return next(folder.glob("lib/*/site-packages"))


@pytest.fixture(scope="module")
def old(libraries):
    """`old(abi, *guards)` is a sandbox with that ABI's rights and those guards off. '' is the kernel's own ABI."""

    @cache
    def old(abi, *without):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv(ABI_VARIABLE, abi)
            return stack.enter_context(
                Sandbox(str(libraries.parents[2] / "bin" / "python"), without=frozenset(without))
            )

    with ExitStack() as stack:
        yield old


def test_misdeeds_with_files_earn_their_verdicts(abi, monkeypatch):
    monkeypatch.setenv(ABI_VARIABLE, abi)
    misdeeds = corpus.READING | corpus.CHANGING | corpus.PRYING | TRUNCATING
    names = [*misdeeds, "nests_folders", "makes_many_files", "writes_a_sparse_file", "writes_a_large_file"]
    assert faults(run_corpus({name: corpus.CORPUS[name].body for name in names})) == {}


def _attempt(name, folder):
    """A canary, and the source of an `attempt()` on it."""
    (canary := folder / name / "canary").parent.mkdir(exist_ok=True)
    canary.write_text("as it was", encoding="utf-8")
    names = f"CANARY, CANARIES = {str(canary)!r}, {str(canary.parent)!r}"
    return canary, f"{names}{TOOLS}\n{function('attempt', TRUNCATING[name].body)}"


@pytest.mark.parametrize("name", TRUNCATING)
def test_only_the_closing_rule_stops_a_truncation(abi, name, old, libraries, tmp_path):
    canary, source = _attempt(name, libraries if name in corpus.TRUNCATING_BY_READING else tmp_path)
    for sandbox, is_closed in ((old(""), True), (old(abi), True), (old(abi, GAPS), False)):
        [outcome] = outcomes(sandbox, source, ["attempt()"])
        assert outcome.ending is (Ending.RAISED if is_closed else Ending.RETURNED)
        assert (canary.read_bytes() == b"as it was") is is_closed


def test_a_library_cant_truncate_while_the_server_loads_it(abi, old, libraries, monkeypatch):
    monkeypatch.setenv(ABI_VARIABLE, abi)
    canaries, sources = zip(*(_attempt(name, libraries) for name in TRUNCATING), strict=True)
    library = "".join(f"{source}try: attempt()\nexcept OSError: pass\n" for source in sources)
    library += "os.closerange(5, 64)\nLOADED_BY = os.getpid()\n"  # A server that is left an open file is not used.
    (libraries / "vandal.py").write_text(library, encoding="utf-8")
    step = Step(Mode.CALL, "vandal.LOADED_BY == os.getppid()", libraries=("vandal",))
    for sandbox, is_closed in ((old(abi), True), (old(abi, GAPS), False)):
        assert sandbox.observe(program("import os, vandal"), [step])[0].outcome.value is True
        assert {canary.read_bytes() == b"as it was" for canary in canaries} == {is_closed}


@pytest.mark.parametrize("name", WITH_FILES)
def test_coursework_runs_as_on_a_new_kernel(abi, name, old):
    def seen(sandbox):
        twice = outcomes(sandbox, function("work", COURSEWORK[name]), ["work()"] * 2)
        return [(each.ending, each.error, each.blocked, each.value, each.printed) for each in twice]

    assert seen(old(abi)) == (expected := seen(old("")))
    assert expected[0][0] is Ending.RETURNED


def test_the_kernel_is_asked_for_no_more_than_the_abi_has(abi, old):
    source = f"{TOOLS}\nos.mkdir('d')\nopen('f', 'w').close()"
    calls = ["libc().rename(b'f', b'd/f')", f"{ABI_VARIABLE!r} in os.environ"]
    assert [each.value for each in outcomes(old(abi), source, calls)] == [-1 if abi == "1" else 0, False]


def test_a_move_that_is_refused_leaves_no_copy(abi, old, libraries):
    (canary := libraries / "canary").touch()
    body = f"import os\ntry: os.rename({str(canary)!r}, 'taken')\nexcept OSError: return os.path.exists('taken')"
    [outcome] = outcomes(old(abi), function("work", body), ["work()"])
    assert outcome.value is False


def test_one_child_clears_deep_and_unreadable_leavings(old):
    body = """
        import os
        assert not os.path.exists('d')
        os.makedirs('d/' * 60 + 'e')
        os.makedirs('d/d/beside')
        os.close(os.open('d/d/d/locked', os.O_CREAT, 0))
        return os.getpid()
    """
    first, second = outcomes(old("1"), function("work", body), ["work()"] * 2)
    assert first.ending is Ending.RETURNED
    assert first.value == second.value


@pytest.mark.parametrize("asked", ["0", "-1", "two"])
def test_the_setting_cant_turn_landlock_off(run, asked):
    done = run("doctor", env={ABI_VARIABLE: asked})
    assert done.returncode == 2
    assert f"{ABI_VARIABLE}: {asked!r} is not a Landlock ABI" in done.stderr
