"""The test that pytest shows for each part of an assignment."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from grader.report.log_text import log_safe
from grader.report.view import StudentView
from grader.selfcheck.parts import Part, PartKind, Standing, result_of

_NAMES = {
    PartKind.CASE: "{task}[{case}]",
    PartKind.RULES: "{task}-rules",
    PartKind.STYLE: "{task}",
    PartKind.SYNTAX: "syntax",
}


def name_of(part: Part) -> str:
    return log_safe(_NAMES[part.kind].format(task=part.task, case=part.case))


class GraderItem(pytest.Item):
    def __init__(self, *, view: Callable[[], StudentView], part: Part, **rest: Any) -> None:
        super().__init__(**rest)
        self._view, self.part = view, part

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

    def runtest(self) -> None:
        result = result_of(self.part, self._view())
        self.user_properties += result.facts.items()
        if result.standing is Standing.SKIPPED:
            raise pytest.skip.Exception(result.text, _use_item_location=True)
        if result.standing is Standing.FAILED:
            pytest.fail(result.text, pytrace=False)
