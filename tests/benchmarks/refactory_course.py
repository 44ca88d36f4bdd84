"""The Refactory data set, laid out as a course: its own tests, references and global.py, as specs."""

import random
import shutil
from pathlib import Path

import yaml

GENERATED = "generated"
FORBIDDEN = ["sorted", ".sort"]
NO_SORTING = ("question_4", "question_5")

_MONTH = "sampled_from(['May', 'June', 'July'])"
_DAY = "sampled_from(['1', '2', '14', '15'])"
_BIRTHDAYS = f"lists(tuples({_MONTH}, {_DAY}), min_size=1, max_size=6, unique=True).map(tuple)"
_ASCENDING = "lists(integers(-9, 9), max_size=6, unique=True).map(sorted)"
# Only inputs that the question allows. The first question doesn't say where a value goes among its equals, so no
# sequence repeats one; the fourth says that no two people are the same age.
_STRATEGIES = {
    "search": {"x": "integers(-10, 10)", "seq": f"one_of({_ASCENDING}, {_ASCENDING}.map(tuple))"},
    "unique_day": {"day": _DAY, "possible_birthdays": _BIRTHDAYS},
    "unique_month": {"month": _MONTH, "possible_birthdays": _BIRTHDAYS},
    "contains_unique_day": {"month": _MONTH, "possible_birthdays": _BIRTHDAYS},
    "remove_extras": {"lst": "lists(integers(0, 5), max_size=8)"},
    "sort_age": {"lst": "lists(tuples(sampled_from('MF'), integers(1, 99)), max_size=7, unique_by=lambda p: p[1])"},
    "top_k": {"lst": "lists(integers(-5, 9), min_size=1, max_size=8)", "k": "integers(0, len(lst))"},
}
# Two of the references change their argument, and no question says whether that is allowed.
_LISTS = ("remove_extras", "sort_age", "top_k")


def read(path):
    return path.read_text(encoding="utf-8") if path.exists() else ""


def tests_of(question):
    """(call, the literal that it returns) for each of the course's own tests."""
    inputs = sorted(question.glob("ans/input_*.txt"))
    return [(read(path).strip(), read(path.with_name(path.name.replace("input", "output"))).strip()) for path in inputs]


def labelled_files(question):
    return sorted([*question.glob("code/correct/*.py"), *question.glob("code/wrong/*.py")])


def build_course(questions, folder: Path, *, generate, forbid, sample, seed):
    """Writes specs/, reference/ and submissions/. Returns each submission's original file, by its id."""
    files = [(question, path) for question in questions for path in labelled_files(question)]
    if sample:
        files = random.Random(seed).sample(files, min(sample, len(files)))
    for question, path in files:
        student = folder / "submissions" / question.name / path.stem
        student.mkdir(parents=True)
        shutil.copy(path, student / "solution.py")
    (folder / "specs").mkdir()
    (folder / "reference").mkdir()
    for question in {question for question, _ in files}:
        shutil.copy(question / "code/reference/reference.py", folder / "reference" / f"{question.name}.py")
        spec = _spec(question, generate, forbid and question.name in NO_SORTING)
        text = yaml.dump(spec, Dumper=_Blocks, sort_keys=False)
        (folder / "specs" / f"{question.name}.yaml").write_text(text, encoding="utf-8")
    return {path.stem: path for _, path in files}


class _Python(str):
    """Written as a `|` block, in which YAML leaves Python alone."""


class _Blocks(yaml.SafeDumper):
    pass


_Blocks.add_representer(_Python, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, style="|"))


def _spec(question, generate, forbid):
    cases = {}
    for call, returns in tests_of(question):
        cases.setdefault(call.partition("(")[0], []).append({"call": _Python(call), "returns": _Python(returns)})
    setup = read(question / "code/global.py").strip()
    return {
        "format": 1,
        "title": read(question / "description.txt").splitlines()[0].removeprefix("Task: "),
        "file": "solution.py",
        "reference": f"../reference/{question.name}.py",
        **({"setup": _Python(setup)} if setup else {}),
        "tasks": [_task(function, written, generate, forbid) for function, written in cases.items()],
    }


def _task(function, cases, generate, forbid):
    task = {"id": function, "marks": 1, "function": function}
    if function in _LISTS:
        task["arguments"] = {"lst": "free"}
    if forbid:
        task["rules"] = {"forbid": FORBIDDEN}
    if generate:
        strategies = {name: _Python(strategy) for name, strategy in _STRATEGIES[function].items()}
        cases = [*cases, {"id": GENERATED, "generate": strategies, "count": 200}]
    return task | {"cases": cases}
