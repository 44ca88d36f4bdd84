"""A pytest run whose tests are an assignment's cases. The work runs in the sandbox, as it does for `grader check`."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import pytest

from grader.intake.submission import read_submission
from grader.model.errors import GraderFault, InputError
from grader.model.key import Key
from grader.pipeline.scope import Selection
from grader.pytest_plugin.items import GraderItem, name_of
from grader.report.log_text import log_safe
from grader.report.view import StudentView
from grader.sandbox.sandbox import open_sandbox
from grader.selfcheck.bundle_folder import is_bundle
from grader.selfcheck.check import open_key, self_check
from grader.selfcheck.folder_notes import look_after
from grader.selfcheck.parts import Part, marks_of, parts_of, selection_for, summary_of


class Checking:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._only: Selection | None = None
        self._has_run = False

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        option, here = self._config.getoption, self._config.invocation_params.dir
        source = here / option("grader_spec")
        default = source if source.is_dir() and is_bundle(source) else here
        work = here / option("grader_submission") if option("grader_submission") else default
        try:
            self._sandbox = open_sandbox(option("grader_python"), option("grader_sandbox"))
            self._config.add_cleanup(self._sandbox.close)
            self.key: Key = open_key(source, self._sandbox)
            self._submission = read_submission(work, self.key.spec)
            is_in_bundle = source.samefile(work if work.is_dir() else work.parent)
            self._notes = look_after(source, self.key, self._submission) if is_in_bundle else []
        except (InputError, GraderFault) as error:
            pytest.exit(log_safe(str(error)), returncode=2 if isinstance(error, InputError) else 3)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> None:
        """Takes our own ids out of the arguments, where pytest would look for a file of the assignment's name."""
        prefix = f"{self.key.spec.name}::"
        # An editor puts the whole path in front.
        starts = (prefix, f"{self._config.rootpath / prefix}")
        ids = [argument for argument in self._config.args if argument.startswith(starts)]
        self._config.args = [argument for argument in self._config.args if argument not in ids]
        self.parts: list[Part] = list(parts_of(self.key))
        asked = {id: id.partition(prefix)[2] for id in ids}
        found = {id: [it for it in self.parts if name in (name_of(it), it.task)] for id, name in asked.items()}
        if unknown := [id for id, parts in found.items() if not parts]:
            raise pytest.UsageError(log_safe(f"There is no test {unknown[0]}. To list them, add --collect-only -q."))
        if found:
            self.parts = list(dict.fromkeys(part for parts in found.values() for part in parts))

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> pytest.CollectReport | None:
        """Takes the place of pytest's search for files, which would import a student's test_*.py."""
        if not isinstance(collector, pytest.Session):
            return None
        name = self.key.spec.name
        assignment = SpecCollector.from_parent(
            collector, name=name, nodeid=name, path=collector.path / name, checking=self
        )
        return pytest.CollectReport(collector.nodeid, "passed", None, [assignment])

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._only = selection_for(self.key, (item.part for item in session.items if isinstance(item, GraderItem)))

    def pytest_runtest_logreport(self) -> None:
        self._has_run = True

    @cached_property
    def view(self) -> StudentView:
        """The result of the selected cases, graded together, as a task's marks and its choice of reference need."""
        return self_check(self.key, self._submission, self._sandbox, self._only, self._notes)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._has_run:
            terminalreporter.section("marks")
            terminalreporter.line(summary_of(self.view))

    @pytest.hookimpl(optionalhook=True)
    def pytest_json_runtest_metadata(self, item: pytest.Item, call: pytest.CallInfo[None]) -> dict[str, object]:
        return dict(item.user_properties) if call.when == "call" else {}

    @pytest.hookimpl(optionalhook=True)
    def pytest_json_modifyreport(self, json_report: dict[str, object]) -> None:
        if self._has_run:
            view = self.view
            tasks = [{"id": task.id, **marks_of(task)} for task in view.tasks]
            json_report["grader"] = {"format": 1, "status": view.status.value, **marks_of(view), "tasks": tasks}


class SpecCollector(pytest.Collector):
    def __init__(self, *, checking: Checking, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._checking = checking

    def collect(self) -> Iterator[pytest.Item]:
        for part in self._checking.parts:
            yield GraderItem.from_parent(self, name=name_of(part), part=part, view=lambda: self._checking.view)
