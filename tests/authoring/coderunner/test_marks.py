"""Imported specs give the marks that CodeRunner would, through the real commands."""

import json
import subprocess

import pytest

from tests.authoring.coderunner.exports import SQUARE, case, question, quiz, support
from tests.helpers.commands import GRADER

GREET = 'name = input("Name? ")\nprint("Hello", name)\n'
WORDS = "def count():\n    return len(open('words.txt', encoding='utf-8').read().split())\n"
EXPORT = quiz(
    question(
        "Square",
        case("print(sqr(2))", "4"),
        case("print(sqr(-3))", "9  \n\n", mark=2, display="HIDE"),
        case("sqr(0)", ""),
        defaultgrade="8.0000000",
        allornothing=0,
    ),
    question("All", case("print(sqr(2))", "4"), case("print(sqr(3))", "9", mark=0)),
    question("Echo", case("", "Name? Ünï\nHello Ünï", "Ünï"), answer=GREET, coderunnertype="python3_w_input"),
    question("No echo", case("# A short name", "Name? Hello x", "x\n"), answer=GREET),
    question("Near", case("", "Hello   WORLD"), answer="print('hello world')", grader="NearEqualityGrader"),
    question("Words", case("print(count())", "3"), support("words.txt", "a b é".encode()), answer=WORDS),
    question(
        "Both", case("print(total)", "sum\n3", "1\n2"), answer="print('sum')\ntotal = int(input()) + int(input())"
    ),
    question("Pattern", case("print(sqr(3))", r"^9(\.0)?$"), case("", "^$"), grader="RegexGrader"),
    question("Unanswered", answer=""),
)
RIGHT = {
    "square": "def sqr(x):\n    return x ** 2 if x else 0.5\n",
    "all": "sqr = lambda x: x ** 2\n",
    "echo": "print(f'Hello {input(\"Name? \")}  ')\n",
    "no_echo": "print('Name? ', end='')\nprint('Hello ' + input())\n",
    "near": "print()\nprint('HELLO  World')\n",
    "words": "def count():\n    with open('words.txt', 'rb') as f:\n        return f.read().count(b' ') + 1\n",
    "both": "if __name__ == '__main__':\n    print('sum')\n    total = sum(int(input()) for _ in 'ab')\n",
    "pattern": "def sqr(x):\n    return float(x * x)\n",
    "unanswered": SQUARE,
}
WRONG = {
    "square": "def sqr(x):\n    return x + x\n",
    "all": "def sqr(x):\n    return x + x\n",
    "echo": "print('Hello', input('Name?'))\n",
    "no_echo": "name = input('Name? ')\nprint(name)\nprint('Hello', name)\n",
    "near": "print('helloworld')\n",
    "words": "def count():\n    return len(open('words.txt').readlines())\n",
    "both": "total = int(input()) + int(input())\n",
    "pattern": "def sqr(x):\n    return 99\n",
    "unanswered": "def sqr(x):\n    return x\n",
}


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    course = tmp_path_factory.mktemp("course")
    (course / "export.xml").write_bytes(EXPORT)
    chatty = {"square": "def sqr(x):\n    if x == 0:\n        print('zero')\n    return x * x\n"}
    for student, answers in {"right": RIGHT, "wrong": WRONG, "chatty": chatty}.items():
        for name, source in answers.items():
            (course / "submissions" / name / student).mkdir(parents=True)
            (course / "submissions" / name / student / f"{name}.py").write_text(source, encoding="utf-8")
    for arguments in ("import coderunner export.xml --out .", "grade specs submissions --out reports --jobs 1"):
        done = subprocess.run([*GRADER, *arguments.split()], cwd=course, capture_output=True)
        assert done.returncode == 0, done.stderr
    results = {path.parent.name: json.loads(path.read_bytes()) for path in course.glob("reports/*/results.json")}
    return {name: {each["id"]: each["mark"] for each in result["submissions"]} for name, result in results.items()}


def test_marks_are_shared_by_weight_and_only_printed_text_counts(marks):
    assert marks["square"] == {"right": 8, "wrong": 4, "chatty": 6}


@pytest.mark.parametrize("name", [name for name in RIGHT if name != "square"])
def test_right_and_wrong_answers(marks, name):
    assert marks[name] == {"right": 1, "wrong": 0}


@pytest.mark.parametrize("display", ["SHOW", "HIDE"])
def test_a_test_can_read_the_students_source(write, run, display):
    uses_source = case('print("**" in __student_answer__, "é" in __student_answer__)', "False True", display=display)
    export = quiz(question("Square", case("print(sqr(3))", "9"), uses_source, answer=f"{SQUARE}# é\n"))
    answers = {
        "right": "def open(door): pass\ndef sqr(x): return x * x  # é\n".encode("cp1252"),
        "power": "def sqr(x): return x ** 2  # é\n",
    }
    root = write({"export.xml": export} | {f"class/{name}/square.py": text for name, text in answers.items()})
    assert run("import", "coderunner", "export.xml", "--out", ".").returncode == 0
    assert run("grade", "specs/square.yaml", "class", "--out", "out").returncode == 0
    results = json.loads((root / "out/results.json").read_bytes())["submissions"]
    assert {each["id"]: each["mark"] for each in results} == {"right": 1, "power": 0}

    exported = run("export", "student", "specs/square.yaml", "--out", "bundle")
    assert exported.returncode == 0
    for name, code in {"right": 0, "power": int(display == "SHOW")}.items():
        write({"bundle/square.py": answers[name]})
        assert run("check", cwd=root / "bundle").returncode == code
