"""Results that between them use every part of the model, for the renderers' tests."""

from dataclasses import replace
from datetime import UTC, datetime
from fractions import Fraction

from grader.model.files import Location, Source
from grader.model.key import CaseKey, Key, TaskKey
from grader.model.results import (
    Adjustment,
    Attempt,
    CaseResult,
    Channel,
    Finding,
    Frame,
    Note,
    Run,
    Shown,
    Status,
    SubmissionResult,
    TaskResult,
    Verdict,
)
from grader.model.spec import Case, CaseKind, Spec, Task
from grader.model.traces import StepKind, Trace, TraceStep

RUN = Run("lists", "Lists and dice", "1.0.0", "3.11.9", True, "ab" * 32, "cd" * 32)
SECRET = "S3CRET"
HOSTILE = "<b>x</b></script></title>\"'><img src=x onerror=alert(1)>[red]\x1b[31m\u202e\n::error::a ##[error]b {{7*7}}"
SOURCE = Source(
    "lists.py",
    '''def remove_triplets(a_list):
    """Remove each run of three."""
    a_list = a_list[3:]  # drop them
    return a_list


def total(dice, depth=0):
    print(f"adding {dice}")
    return dice[0] + total(dice[1:])
''',
)


def case(id, verdict=Verdict.PASSED, hidden=False, **fields):
    return CaseResult(id, hidden, Fraction(1), verdict, **fields)


def value_case(id, test, expected, got, **fields):
    verdict = Verdict.PASSED if expected == got else Verdict.WRONG_VALUE
    sides = [Shown(text, () if expected == got else ((0, len(text)),)) for text in (expected, got)]
    message = "" if expected == got else "Your function returned the wrong value."
    finding = Finding(verdict, Channel.VALUE, message, "", *sides)
    behaviour = "" if expected == got else got
    return case(id, verdict, test=test, message=message, findings=(finding,), behaviour=behaviour, **fields)


def result_of(*cases, id="s01", mark=0, sources=(SOURCE,), **fields):
    """A submission with one task, out of 2."""
    task = TaskResult("total", Fraction(mark), Fraction(2), cases=cases, file=sources[0].name if sources else "")
    return SubmissionResult(id, Status.GRADED, Fraction(mark), Fraction(2), tasks=(task,), sources=sources, **fields)


def key_of(result):
    tasks = []
    for task in result.tasks:
        cases = tuple(Case(each.id, CaseKind.CALL, each.test, hidden=each.hidden) for each in task.cases)
        tasks.append(TaskKey(Task(task.id, task.max_mark, title=task.title), cases=tuple(map(CaseKey, cases))))
    return Key(Spec(RUN.name, RUN.title, tuple(each.task for each in tasks)), tuple(tasks))


_REBOUND = Note("rebound", "Line 3, `a_list = …`, only points the name at a new list.", Location("lists.py", 3))
MUTATION = case(
    "leading triplet",
    Verdict.WRONG_MUTATION,
    message=f"This task asks you to change the list that you were given.\n{_REBOUND.message}",
    test="remove_triplets([1, 1, 1, 3])",
    findings=(
        Finding(
            Verdict.WRONG_MUTATION,
            Channel.ARGUMENT,
            name="a_list",
            expected=Shown("[3]", ((1, 1),)),
            got=Shown("[1, 1, 1, 3]", ((1, 8),)),
            before=Shown("[1, 1, 1, 3]", ((1, 8),)),
        ),
    ),
    diagnoses=(_REBOUND,),
    hint="Try `del`.",
    behaviour="unchanged",
)
SPACE = case(
    "greeting",
    Verdict.WRONG_OUTPUT,
    message="Line 2 of what you printed differs.",
    test="python lists.py",
    input=("5",),
    findings=(
        Finding(
            Verdict.WRONG_OUTPUT,
            Channel.OUTPUT,
            expected=Shown("Dice? 5\nTotal: 5\n", ((15, 15),)),
            got=Shown("Dice? 5\nTotal:  5\n", ((15, 16),)),
        ),
    ),
)
RAISED = case(
    "2",
    Verdict.RAISED,
    message="Line 9 raised `IndexError: list index out of range`.",
    test="total([4, 2])",
    location=Location("lists.py", 9),
    traceback=(Frame(Location("lists.py", 9), "total", 3),),
    printed="adding [4, 2]\nadding [2]\nadding []\n",
    behaviour="IndexError",
)
HIDDEN = CaseResult(
    "9",
    True,
    Fraction(2),
    Verdict.WRONG_VALUE,
    message=SECRET,
    test=f"total('{SECRET}')",
    input=(SECRET,),
    findings=(Finding(Verdict.WRONG_VALUE, Channel.VALUE, SECRET, SECRET, *[Shown(SECRET)] * 3),),
    diagnoses=(Note(SECRET, SECRET, Location("lists.py", 8)),),
    hint="What if there are no dice?",
    location=Location("lists.py", 8),
    traceback=(Frame(Location("lists.py", 8), SECRET),),
    printed=SECRET,
    error=SECRET,
    missing_name=SECRET,
    left_out=True,
    limit=SECRET,
    files=((SECRET, SECRET),),
    inputs=77,
    behaviour=SECRET,
    error_text=SECRET,
    former_kinds=(SECRET,),
    unshrunk=case(SECRET, Verdict.WRONG_VALUE, message=SECRET),
    trace=Trace((TraceStep(StepKind.LINE, 0, Location("lists.py", 8), SECRET, printed=SECRET),), 1),
)
_WHEN = datetime(2026, 3, 2, 14, 5, tzinfo=UTC)
RESULT = SubmissionResult(
    "s01",
    Status.GRADED,
    Fraction(27, 10),
    Fraction(7),
    adjustments=(Adjustment("penalty", Fraction(-3, 10), "Attempt 2 is worth 90%."),),
    tasks=(
        TaskResult(
            "remove_triplets",
            Fraction(1),
            Fraction(3),
            cases=(value_case("1", "remove_triplets([])", "[]", "[]"), MUTATION, SPACE),
            file="lists.py",
            comments=("Look again at aliasing.",),
        ),
        TaskResult(
            "total",
            Fraction(0),
            Fraction(2),
            adjustments=(Adjustment("rule", Fraction(-1), "`print` is not allowed here.", Location("lists.py", 8)),),
            cases=(RAISED, replace(RAISED, id="3", test="total([])"), HIDDEN, case("10", hidden=True)),
            title="Adding the dice",
            file="lists.py",
            all_or_nothing=True,
            less_protected=True,
        ),
        TaskResult("style", Fraction(2), Fraction(2), manual=True),
    ),
    name="s01 Ünï",
    sources=(SOURCE,),
    notes=(Note("file", "We graded `Lists.py`, as there is no `lists.py`.", Location("lists.py", 1)),),
    comments=("Nearly there.",),
    review=(f"Two files differ: {SECRET}.",),
    attempts=(
        Attempt(1, Fraction(1), Fraction(1), Fraction(1), False, _WHEN),
        Attempt(2, Fraction(3), Fraction(9, 10), Fraction(27, 10), True, _WHEN),
    ),
    submitted_at=_WHEN,
    digest="ef" * 32,
)


def hostile_result():
    """Every piece of text that a user can choose is hostile."""
    where = Location(HOSTILE, 1)
    note = Note(HOSTILE, f"{HOSTILE} `{HOSTILE}`", where)
    shown = Shown(HOSTILE, ((0, 3), (5, 5)))
    failure = case(
        HOSTILE,
        Verdict.WRONG_MUTATION,
        message=note.message,
        test=HOSTILE,
        input=(HOSTILE,),
        findings=(Finding(Verdict.WRONG_MUTATION, Channel.ARGUMENT, HOSTILE, HOSTILE, shown, shown, shown),),
        diagnoses=(note,),
        hint=HOSTILE,
        location=where,
        traceback=(Frame(where, HOSTILE),),
        printed=HOSTILE + "\ud800\0" + "W" * 300,
    )
    remarks = {
        "adjustments": (Adjustment(HOSTILE, Fraction(-1), HOSTILE, where),),
        "notes": (note,),
        "comments": (HOSTILE,),
    }
    cases = (failure, replace(failure, id="2"), value_case(HOSTILE, HOSTILE, HOSTILE, HOSTILE))
    task = TaskResult(HOSTILE, Fraction(0), Fraction(1), cases=cases, title=HOSTILE, file=HOSTILE, **remarks)
    return SubmissionResult(
        HOSTILE + "\udcff",
        Status.GRADED,
        Fraction(0),
        Fraction(1),
        tasks=(task,),
        name=HOSTILE,
        sources=(Source(HOSTILE, f"{HOSTILE}\n# {HOSTILE}\nf'''{HOSTILE}'''\n"),),
        review=(HOSTILE,),
        **remarks,
    )
