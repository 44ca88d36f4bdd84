"""A <question> element as plain facts, or the reason why it can't be carried over."""

import base64
import re
from dataclasses import dataclass
from decimal import Decimal
from xml.etree.ElementTree import Element

from grader.authoring.coderunner.moodle_xml import text_of
from grader.authoring.coderunner.question_text import plain_text
from grader.model.files import File
from grader.spec.scalars import quoted
from grader.spec.settings import parse_penalty_regime

_ECHOES = {"python3": False, "python3_w_input": True}
_GRADERS = ("EqualityGrader", "NearEqualityGrader", "RegexGrader")
_PLAIN_TEMPLATE = "{{STUDENT_ANSWER}}{{TEST.testcode}}"
_USUAL_SECONDS = Decimal(5)
_SELECTED_PRECHECK, _PRECHECK_ONLY = "3", "1"
_UNSAFE_NAME = re.compile(r'[\x00-\x1f\\/:*?"<>|]|^\.|[. ]$|^$|^.{101}')


class NotCarried(Exception):
    """A question can't be carried over. Its argument is the reason."""


@dataclass(frozen=True)
class QuestionTest:
    code: str
    stdin: str
    expected: str
    mark: Decimal
    hidden: bool


@dataclass(frozen=True)
class Question:
    title: str
    text: str
    marks: Decimal
    answer: str
    starter: str
    tests: tuple[QuestionTest, ...]
    files: tuple[File, ...]
    grader: str
    echo: bool
    all_or_nothing: bool
    penalty_regime: str
    seconds: Decimal
    memory_mb: Decimal
    """0 is no limit of the question's own."""
    notes: tuple[str, ...]
    """What was left behind."""


def title_of(element: Element) -> str:
    return " ".join(text_of(element, "name").split()) or "Untitled"


def read_question(element: Element) -> Question:
    _refuse_other_kinds(element)
    _refuse_custom_running(element)
    tests = [test for test in element.iterfind("testcases/testcase") if not _is_precheck_only(test, element)]
    if not tests:
        raise NotCarried("it has no test cases")
    answer, starter = text_of(element, "answer"), text_of(element, "answerpreload")
    return Question(
        title=title_of(element),
        text=_question_text(element),
        marks=_number(_setting(element, "defaultgrade") or "1", "default mark"),
        answer=answer if answer.strip() else "",
        starter=starter if starter.strip() not in ("", answer.strip()) else "",
        tests=tuple(map(_test, tests)),
        files=_files(element),
        grader=_setting(element, "grader") or _GRADERS[0],
        echo=_ECHOES[_setting(element, "coderunnertype")],
        all_or_nothing=_setting(element, "allornothing") != "0",
        penalty_regime=_penalty_regime(element),
        seconds=_number(_setting(element, "cputimelimitsecs") or "0", "time limit") or _USUAL_SECONDS,
        memory_mb=_number(_setting(element, "memlimitmb") or "0", "memory limit"),
        notes=_notes(element, tests),
    )


def _setting(element: Element, tag: str) -> str:
    return text_of(element, tag).strip()


def _is_on(element: Element, tag: str) -> bool:
    return _setting(element, tag) not in ("", "0")


def _refuse_other_kinds(element: Element) -> None:
    kind = _setting(element, "coderunnertype")
    if element.get("type") != "coderunner":
        raise NotCarried(f"it is a {quoted(element.get('type', ''))} question, not a CodeRunner one")
    if _is_on(element, "prototypetype"):
        raise NotCarried("it is a prototype, not a question")
    if kind not in _ECHOES:
        what = "a custom type, with a template of its own" if kind.startswith("python3") else "another language or type"
        raise NotCarried(f"{quoted(kind)} is {what}; only python3 and python3_w_input are carried over")
    if _setting(element, "language").lower() not in ("", "python3"):
        raise NotCarried(f"it runs in another language, {quoted(_setting(element, 'language'))}")


def _refuse_custom_running(element: Element) -> None:
    if _is_on(element, "twigall") and _uses_twig(element):
        raise NotCarried("it uses Twig, so its text and tests can differ for each student")
    template = "".join((text_of(element, "template") or text_of(element, "pertesttemplate")).split())
    if template and (template != _PLAIN_TEMPLATE or _setting(element, "coderunnertype") != "python3"):
        raise NotCarried("it has a custom template")
    if (grader := _setting(element, "grader")) and grader not in _GRADERS:
        raise NotCarried(f"it is marked by {quoted(grader)}, which needs a custom template")
    if _is_on(element, "attachmentsrequired"):
        raise NotCarried("students must attach files to their answer")


def _uses_twig(element: Element) -> bool:
    has_parameters = _setting(element, "templateparams") not in ("", "{}")
    return has_parameters or any(re.search(r"\{[{%#]", text) for text in element.itertext())


def _is_precheck_only(test: Element, element: Element) -> bool:
    return _setting(element, "precheck") == _SELECTED_PRECHECK and test.get("testtype") == _PRECHECK_ONLY


def _test(test: Element) -> QuestionTest:
    return QuestionTest(
        code=text_of(test, "testcode"),
        stdin=text_of(test, "stdin"),
        expected=text_of(test, "expected" if test.find("expected") is not None else "output"),
        mark=_number(test.get("mark", "").strip() or "1", "test's mark"),
        # A hidden case is the only kind that is not shown to a student who fails it.
        hidden=test.get("hidden") == "1" or _setting(test, "display") in ("HIDE", "HIDE_IF_FAIL"),
    )


def _number(text: str, what: str) -> Decimal:
    if not re.fullmatch(r"\d{1,9}(\.\d{0,15})?|\.\d{1,15}", text):
        raise NotCarried(f"its {what}, {quoted(text)}, is not a number from 0 up")
    return Decimal(text)


def _penalty_regime(element: Element) -> str:
    regime = " ".join(_setting(element, "penaltyregime").split())
    try:
        if regime:
            parse_penalty_regime(regime)
    except ValueError as error:
        raise NotCarried(f"its penalty regime, {quoted(regime)}, can't be read: {error}") from None
    return regime


def _question_text(element: Element) -> str:
    text, holder = text_of(element, "questiontext"), element.find("questiontext")
    is_html = holder is None or holder.get("format", "html") not in ("markdown", "plain_text")
    return plain_text(text) if is_html else text.strip()


def _files(element: Element) -> tuple[File, ...]:
    files: dict[str, File] = {}
    for each in element.iterfind("testcases/file"):
        name = each.get("name", "")
        if _UNSAFE_NAME.search(name) or name.casefold() in files:
            raise NotCarried(f"its support file {quoted(name)} has no plain name of its own")
        try:
            files[name.casefold()] = File(name, base64.b64decode("".join((each.text or "").split()), validate=True))
        except ValueError:
            raise NotCarried(f"its support file {quoted(name)} is damaged") from None
    return tuple(files.values())


def _notes(element: Element, tests: list[Element]) -> tuple[str, ...]:
    answer = _setting(element, "answer")
    old_penalty = not _setting(element, "penaltyregime") and _setting(element, "penalty").strip("0.")
    notes = {
        "it has no sample answer, so nothing has checked its expected output": not answer,
        "its preloaded answer is the sample answer, so it has no starter": answer
        and answer == _setting(element, "answerpreload"),
        '"hide rest if fail" is dropped: each case is either public or hidden': any(
            test.get("hiderestiffail") == "1" for test in tests
        ),
        "its precheck-only tests, which earn no marks, are dropped": len(tests)
        < len(element.findall("testcases/testcase")),
        "the images and files in its text are dropped": element.find("questiontext/file") is not None,
        "its sandbox parameters are dropped": _setting(element, "sandboxparams"),
        '"Twig all" is on, but it holds no Twig': _is_on(element, "twigall"),
        "it has Moodle's plain penalty, which is dropped: add a penalty_regime": old_penalty,
    }
    return tuple(note for note, applies in notes.items() if applies)
