"""A first spec from a solution. Each task is tried before it is written, so the spec works as it stands."""

import ast
import os
import tempfile
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader.authoring.case_yaml import case_yaml, word_yaml, words_yaml
from grader.authoring.class_cases import class_cases
from grader.authoring.drafts import Draft, draft_function, draft_program
from grader.authoring.solution import Solution
from grader.authoring.solution_runs import SolutionRunner
from grader.authoring.stubs import starter_of
from grader.formats.text import clip, printable
from grader.inputs.lock_file import LockedCase, lock_path, read_lock, write_lock
from grader.key.build import build_key
from grader.model.errors import InputError
from grader.model.spec import Case, Stated
from grader.sandbox.sandbox import Sandbox
from grader.spec.keys import FORMAT
from grader.spec.load import load_spec

_HEADER = """\
# The marks, contracts and inputs below are guesses, from what the solution does. Make sure that every input is
# one that your handout allows. Then run `grader verify` and `grader audit` on this file.
"""


@dataclass(frozen=True)
class Written:
    paths: tuple[Path, ...]
    """The spec first."""
    tasks: tuple[str, ...]
    warnings: tuple[str, ...]


def write_new_spec(solution: Solution, folder: Path, sandbox: Sandbox) -> Written:
    stem = solution.path.stem
    spec, lock, starter = folder / f"{stem}.yaml", folder / f"{stem}.inputs.json", folder / "starter" / f"{stem}.py"
    for path in (spec, lock, starter):
        if os.path.lexists(path):
            raise InputError.at(path, "this already exists, and is never overwritten. Move it, or give --out a folder.")
    checker = _DraftChecker(solution, sandbox)
    drafts = [settled for draft in _drafts(solution, sandbox) if (settled := checker.settle(draft))]
    if not drafts:
        message = "nothing here could be made into a task. A task needs a function, a class or a program that returns, "
        message += "prints or changes something."
        raise InputError.at(solution.path, "\n  ".join([message, *checker.warnings]))
    names = {draft.id for draft in drafts}
    try:
        _create(starter, starter_of(solution.tree, names, "program" in names))
        if checker.entries:
            write_lock(lock, checker.entries)
        _create(spec, _spec_yaml(solution, folder, drafts, f"starter/{starter.name}"))
    except OSError as error:
        raise InputError.at(error.filename or folder, f"this can't be written: {error.strerror}.") from None
    paths = (spec, starter, *([lock] if checker.entries else []))
    return Written(paths, tuple(draft.id for draft in drafts), tuple(checker.warnings))


def _create(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8", newline="\n") as stream:
        stream.write(text)


def _drafts(solution: Solution, sandbox: Sandbox) -> Iterator[Draft]:
    definitions = solution.definitions()
    for each in definitions:
        runner = SolutionRunner(solution, sandbox, each.name)
        if isinstance(each, ast.FunctionDef):
            yield draft_function(runner, each)
        elif not any(ast.unparse(base).endswith(("Error", "Exception")) for base in each.bases):
            yield Draft(each.name, cases=class_cases(runner, each))
    # Top-level code that asks for nothing is most often just a few trial calls.
    is_program = not definitions or solution.reads_input("__main__")
    if is_program and all(each.name != "program" for each in definitions):
        yield draft_program(SolutionRunner(solution, sandbox, "__main__"))


class _DraftChecker:
    """Builds the key of each draft as a spec of its own, and keeps as much of it as passes."""

    def __init__(self, solution: Solution, sandbox: Sandbox) -> None:
        self._solution, self._sandbox = solution, sandbox
        self.entries: list[LockedCase] = []
        self.warnings: list[str] = []

    def settle(self, draft: Draft) -> Draft | None:
        plain = replace(draft, generators=[])
        if not draft.cases:
            cause = "it must end, and print" if draft.id == "program" else "give it a doctest"
            self.warnings.append(f"{draft.id} is left out: no input was found that it works on; {cause}.")
            return None
        if failure := self._failure(plain):
            plain.cases = [kept for case in draft.cases if (kept := self._settle_case(plain, case))]
            if not plain.cases or self._failure(plain):
                self.warnings.append(f"{draft.id} is left out: {failure}")
                return None
        if not draft.is_hinted:
            return replace(plain, generators=draft.generators[:1])
        for generator in dict.fromkeys(draft.generators):
            if not self._failure(replace(plain, generators=[generator])):
                return replace(plain, generators=[generator])
        plain.comments.append("It doesn't cope with every input that its hints allow. Add `generate`, with `where`.")
        return plain

    def _settle_case(self, draft: Draft, case: Case) -> Case | None:
        if not self._failure(replace(draft, cases=[case])):
            return case
        unstated = replace(case, stated=Stated())
        if case.stated.returns is None or self._failure(replace(draft, cases=[unstated])):
            return None
        self.warnings.append(f"The doctest of {case.source} says {case.stated.returns}, but the solution disagrees.")
        return unstated

    def _failure(self, draft: Draft) -> str:
        with tempfile.TemporaryDirectory() as name:
            path = Path(name, "trial.yaml")
            _create(path, _spec_yaml(self._solution, None, [draft], ""))
            try:
                spec = load_spec(path)
                build_key(spec, self._sandbox)
            except InputError as error:
                return error.problems[0].message
            self.entries += read_lock(lock_path(spec))
        return ""


def _spec_yaml(solution: Solution, folder: Path | None, drafts: Sequence[Draft], starter: str) -> str:
    """The spec's text, with paths relative to the folder, if there is one."""
    files = [_path_from(folder, solution.path.with_name(each.name)) for each in solution.files]
    keys = {
        "format": str(FORMAT),
        "title": word_yaml(_summary(solution.tree).removesuffix(".") or solution.path.stem),
        "file": word_yaml(solution.path.name),
        "reference": word_yaml(_path_from(folder, solution.path)),
        "starter": starter and word_yaml(starter),
        "files": words_yaml(files) if files else "",
    }
    summaries = {each.name: _summary(each) for each in solution.definitions()}
    tasks = "\n".join(textwrap.indent(_task_yaml(draft, summaries.get(draft.id, "")), "  ") for draft in drafts)
    return _HEADER + "".join(f"{key}: {value}\n" for key, value in keys.items() if value) + f"\ntasks:\n{tasks}"


def _path_from(folder: Path | None, path: Path) -> str:
    real = path.parent.resolve() / path.name
    try:
        return Path(os.path.relpath(real, folder.resolve()) if folder else real).as_posix()
    except ValueError:
        return real.as_posix()  # On Windows, it may be on another drive.


def _summary(node: ast.Module | ast.FunctionDef | ast.ClassDef) -> str:
    paragraph = (ast.get_docstring(node) or "").partition(">>>")[0].partition("\n\n")[0]
    return clip(printable(" ".join(paragraph.split())), 300)


def _task_yaml(draft: Draft, description: str) -> str:
    contracts = ", ".join(f"{name}: {contract}" for name, contract in draft.arguments.items())
    lines = [
        *([f"description: {word_yaml(description)}"] if description else []),
        "marks: 1",
        *([f"function: {draft.function}"] if draft.function else []),
        *(f"# {comment}" for comment in draft.comments),
        *([f"arguments: {{{contracts}}}"] if contracts else []),
        "cases:",
    ]
    cases = "".join(map(case_yaml, draft.cases))
    for generator in map(case_yaml, draft.generators):
        offer = "With no type hints to go by, these types are guesses. Check them before you use this case.\n"
        cases += generator if draft.is_hinted else textwrap.indent(offer + generator, "# ")
    return f"- id: {word_yaml(draft.id)}\n" + textwrap.indent(
        "\n".join(lines) + "\n" + textwrap.indent(cases, "  "), "  "
    )
