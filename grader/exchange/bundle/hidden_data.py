"""Hidden inputs that stand outside their case: in `files` or `setup`, under a name that only hidden cases use."""

import ast
import re
from pathlib import PurePosixPath

from grader.judge.parsing import statements_of
from grader.judge.rules.scopes import DEFINITIONS
from grader.model.files import File
from grader.model.key import CaseKey, Key, TaskKey


class HiddenData:
    """It looks at the whole key, because every task inherits the spec's `files` and `setup`."""

    def __init__(self, key: Key) -> None:
        cases = [each for task in key.tasks for each in task.cases]
        self._hidden = "\n".join(_text_of(each) for each in cases if each.case.hidden)
        public = [_text_of(each) for each in cases if not each.case.hidden]
        self._public = "\n".join([key.spec.description, *public, *map(_shared_text, key.tasks)])

    def is_input(self, file: File, setup: str) -> bool:
        """In `count_words("long.txt")`, the input is the file."""
        return self._is_hidden(PurePosixPath(file.name).name, setup)

    def public_setup(self, setup: str) -> tuple[str, list[str]]:
        """The setup without the data that only hidden cases use, and the names of such data that has to stay."""
        statements = statements_of(setup)
        kept, exposed = list(statements), []
        for statement in reversed(statements):
            others = "\n".join(ast.unparse(each) for each in kept if each is not statement)
            names = _defined_by(statement)
            if not names or not all(self._is_hidden(name, "") for name in names):
                continue
            if _has_no_effect(statement) and not any(_mentions(others, name) for name in names):
                kept.remove(statement)
            else:
                exposed += names
        return setup if kept == statements else "\n".join(map(ast.unparse, kept)), exposed

    def _is_hidden(self, name: str, also_public: str) -> bool:
        return _mentions(self._hidden, name) and not _mentions(f"{self._public}\n{also_public}", name)


def _mentions(text: str, name: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) is not None


def _text_of(case_key: CaseKey) -> str:
    case = case_key.case
    stated = (case.stated.returns or "", *(value for _, value in case.stated.after))
    generated = case_key.inputs.values if case_key.inputs else ()
    return "\n".join((case.source, *case.input, *case.argv, *stated, *generated))


def _shared_text(task_key: TaskKey) -> str:
    """What the reference uses, students' code may use too."""
    task = task_key.task
    sources = (*task.references, task.pytest, task.starter, task.rules.fixed)
    return "\n".join([task.description, *(source.text for source in sources if source)])


def _defined_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, DEFINITIONS):
        return [statement.name]
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        names = (node for target in targets for node in ast.walk(target) if isinstance(node, ast.Name))
        return [name.id for name in names if isinstance(name.ctx, ast.Store)]
    return []


def _has_no_effect(statement: ast.stmt) -> bool:
    """A call might draw a random number or change something, and public cases must run as they do in a batch."""
    if isinstance(statement, ast.FunctionDef):
        return not statement.decorator_list
    return not any(isinstance(node, ast.Call) for node in ast.walk(statement))
