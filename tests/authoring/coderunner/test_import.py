"""What is carried over, what is named and left, and what is refused."""

from fractions import Fraction

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from grader.authoring.coderunner import moodle_xml
from grader.authoring.coderunner.importing import import_questions, write_course
from grader.authoring.coderunner.moodle_xml import read_quiz
from grader.authoring.coderunner.question_text import plain_text
from grader.authoring.coderunner.questions import read_question
from grader.authoring.coderunner.translation import translate
from grader.model.errors import InputError
from grader.model.spec import PenaltyRegime
from grader.spec.load import load_spec
from tests.authoring.coderunner.exports import SQUARE, case, question, quiz, support


@pytest.fixture
def imported(write, sandbox):
    def imported(*questions):
        return list(import_questions(read_quiz(write({"q.xml": quiz(*questions)}) / "q.xml"), sandbox))

    return imported


@pytest.fixture
def spec_of(imported, tmp_path):
    def spec_of(xml):
        [one] = imported(xml)
        assert one.reasons == ()
        write_course(tmp_path, one.files, force=False)
        return load_spec(tmp_path / one.spec)

    return spec_of


def test_settings_are_kept(spec_of):
    shown = ["SHOW", "HIDE", "HIDE_IF_FAIL", "HIDE_IF_SUCCEED"]
    spec = spec_of(
        question(
            "Square: «no» #1",
            *(case("print(sqr(3))", "9", display=each, mark=0.25) for each in shown),
            '<testcase hidden="1"><testcode><text>print(1)</text></testcode><output><text>1</text></output></testcase>',
            case("print(2)", "precheck", testtype=1),
            support("data.bin", bytes(range(256))),
            text="<p>Write <code>sqr</code>.</p>",
            answerpreload="def sqr(n):\r\n    ...",
            defaultgrade="2.5000000",
            allornothing=0,
            precheck=3,
            penaltyregime="0, 33.3%, ...",
            cputimelimitsecs=2,
            memlimitmb=300,
        )
    )
    [task] = spec.tasks
    assert (spec.title, spec.description, task.file) == ("Square: «no» #1", "Write `sqr`.", "square_no_1.py")
    assert spec.penalty_regime == PenaltyRegime((0, Fraction("33.3")), continues=True)
    assert (task.marks, task.all_or_nothing, task.limits.seconds, task.limits.memory_mb) == (2.5, False, 2, 300)
    assert [each.hidden for each in task.cases] == [False, True, True, False, True]
    assert [each.weight for each in task.cases] == [0.25] * 4 + [1]
    assert (task.references[0].text, task.starter.text) == (SQUARE, "def sqr(n):\n    ...")
    assert [(each.name, each.data) for each in task.files] == [("data.bin", bytes(range(256)))]


@pytest.mark.parametrize(
    ("xml", "reason"),
    [
        (question("q", coderunnertype="java_method"), "another language"),
        (question("q", coderunnertype="python3_ours"), "custom type"),
        (question("q", language="c"), "another language"),
        (question("q", kind="multichoice"), "multichoice"),
        (question("q", prototypetype=2), "prototype"),
        (question("q", template="import math\n{{ STUDENT_ANSWER }}"), "custom template"),
        (question("q", grader="TemplateGrader"), "TemplateGrader"),
        (question("q", twigall=1, text="{{ animal }}"), "Twig"),
        (question("q", twigall=1, templateparams='{"n": 1}'), "Twig"),
        (question("q", attachmentsrequired=1), "attach"),
        (question("q", " "), "no test cases"),
        (question("q", defaultgrade="NaN"), "not a number"),
        (question("q", penaltyregime="10, ..."), "penalty regime"),
        (question("q", case(), support("../a.txt", b"")), "plain name"),
        (question("q", case(), '<file name="a">***</file>'), "damaged"),
        (question("q", case("1", "[[:alpha:]]"), grader="RegexGrader"), "pattern"),
        (question("q", grader="RegexGrader", answer=""), "sample answer"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_what_cannot_be_carried_over_is_named(imported, xml, reason):
    [one] = imported(xml)
    assert (one.title, one.spec, one.files) == ("q", "", {})
    assert reason in one.reasons[0]


@pytest.mark.parametrize(
    "xml",
    [
        question("q", case("print(sqr(3))", "10")),
        question("q", case("print(sqr(3)", "9")),
        question("q", case("print(sqr(3))", "^10"), grader="RegexGrader"),
    ],
    ids=["wrong answer", "syntax error", "unmatched pattern"],
)
def test_a_spec_that_cannot_be_used_stays_out_of_specs(imported, xml):
    [one] = imported(xml)
    assert one.spec == "needs_review/q.yaml"
    assert one.reasons[0].startswith("needs_review/q.yaml:")


def test_names_are_distinct_and_safe(imported):
    titles = ["Lab 1", "lab/1", "../..", "random", "CON", "学生 01"]
    stems = ["lab_1", "lab_1_2", "question", "random_answer", "con_answer", "学生_01"]
    assert [each.spec for each in imported(*map(question, titles))] == [f"specs/{stem}.yaml" for stem in stems]


def test_a_preloaded_answer_is_not_given_away(imported):
    [one] = imported(question("q", answerpreload=SQUARE, template="{{ STUDENT_ANSWER }}\n\n{{ TEST.testcode }}"))
    assert set(one.files) == {"specs/q.yaml", "reference/q.py"}
    assert "no starter" in one.notes[0]


AWKWARD = st.text("a1 \t\n,:#&*!|>'\"[]{}-\\“é😀\x85\u2028\xa0\ufeff", max_size=10)


@settings(max_examples=100, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(stdin=AWKWARD, expected=AWKWARD)
def test_any_text_survives(write, stdin, expected):
    folder = write({"q.xml": quiz(question("q", case("", expected, stdin), answer=""))})
    text, _ = translate(read_question(read_quiz(folder / "q.xml")[1]), "q", as_program=False)
    [read] = load_spec(write({"q.yaml": text.encode()}) / "q.yaml").tasks[0].cases
    assert "\n".join(read.input) == stdin.removesuffix("\n")
    assert [line.rstrip() for line in read.stated.prints.rstrip().split("\n")] == [
        line.rstrip() for line in expected.rstrip().split("\n")
    ]


def test_question_text():
    html = "<p>Is  x &lt; 2<sup>n</sup>?</p>\n<pre>\nif x:\n    y()</pre>"
    html += "<ul><li>one</li><li>two<br>2</li></ul><style>p{}</style>"
    assert plain_text(html) == "Is x < 2^n?\n\n```\nif x:\n    y()\n```\n\n- one\n- two\n2"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("xml", "message"),
    [
        ('<!DOCTYPE q [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><quiz>&b;</quiz>', "DOCTYPE"),
        ('<!DOCTYPE q [<!ENTITY a SYSTEM "canary.txt">]><quiz>&a;</quiz>', "DOCTYPE"),
        ('<!DOCTYPE q SYSTEM "canary.txt"><quiz/>', "DOCTYPE"),
        ("<quiz>" + "<a>" * 200, "limit"),
        ("<quiz>&a;</quiz>", "not well-formed"),
        ("<quiz><question>", "not well-formed"),
        ("", "not well-formed"),
        ("<html/>", "not a question export"),
        ('<?xml version="1.0" encoding="nonesuch"?><quiz/>', "encoding"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_xml_is_refused(write, xml, message, encoding):
    with pytest.raises(InputError, match=message):
        read_quiz(write({"q.xml": xml.encode(encoding), "canary.txt": "secret"}) / "q.xml")


def test_an_export_that_was_saved_in_another_encoding_is_refused_for_that(write):
    data = quiz(question("Café")).decode().encode("cp1252")
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read_quiz(write({"q.xml": data}) / "q.xml")


def test_size_limits(write, monkeypatch):
    path = write({"q.xml": quiz(question("q"))}) / "q.xml"
    monkeypatch.setattr(moodle_xml, "MAX_ELEMENTS", 10)
    with pytest.raises(InputError, match="limit of 10 elements"):
        read_quiz(path)
    with path.open("ab") as stream:
        stream.truncate(moodle_xml.MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 50 MB"):
        read_quiz(path)


def test_the_command_names_each_question_and_keeps_edits(write, run):
    folder = write({"q.xml": b"\n" + quiz(question("Square"), question("Java \x9b2J", coderunnertype="java_class"))})
    arguments = ("import", "coderunner", "q.xml", "--out", "course")
    first = run(*arguments)
    assert first.returncode == 0
    assert 'Not carried over: "Java \\x9b2J": "java_class" is another language' in first.stdout
    assert "1 of 2 questions ready" in first.stdout

    edited, spec = folder / "course/reference/square.py", folder / "course/specs/square.yaml"
    edited.write_text("edited")
    spec.unlink()
    refused = run(*arguments)
    assert (refused.returncode, edited.read_text(), spec.exists()) == (2, "edited", False)
    assert "square.py: this exists and differs" in refused.stderr
    assert "square.yaml" not in refused.stderr

    assert (run(*arguments, "--force").returncode, edited.read_text(), spec.exists()) == (0, SQUARE, True)


def test_names_and_paths_survive_an_ascii_locale(write, run):
    xml = question("Квадрат 😀", case("print(open('a.txt', 'rb').read())", "b'1'"), support("a.txt", b"1"))
    folder = write({"q.xml": quiz(xml)})
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "1 of 1 question ready" in run("import", "coderunner", "q.xml", "--out", ".", env=ascii_only).stdout
    assert load_spec(folder / "specs/квадрат.yaml").title == "Квадрат 😀"


def test_nothing_to_carry_over_is_an_error(write, run):
    folder = write({"q.xml": quiz(question("Essay", kind="essay"))})
    done = run("import", "coderunner", "q.xml", "--out", "course")
    assert (done.returncode, "Essay" in done.stdout, (folder / "course").exists()) == (2, True, False)
