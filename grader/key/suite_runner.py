"""Runs a pytest file. This module is copied into the scratch folder and runs only there, in the sandbox."""

from __future__ import annotations

import io
import os
import sys
import unittest
from contextlib import redirect_stdout
from typing import Any

import pytest
from pytest_jsonreport.plugin import JSONReport

_OPTIONS = ["-c", os.devnull, "--rootdir=.", "--confcutdir=.", "--capture=sys", "--tb=short", "-q"]
_PLUGINS = ["-pno:cacheprovider", "-pno:faulthandler", "-ppytest_jsonreport.plugin", "--json-report-file=none"]


class _Selection:
    def __init__(self, names: list[str] | None) -> None:
        self._names = names
        self.failures: dict[str, str] = {}
        self.skipped: set[str] = set()

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if self._names is not None:
            items[:] = [item for item in items if item.nodeid.partition("::")[2] in self._names]

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """The JSON report can record a test as passed although one of its subtests failed or was skipped."""
        if report.skipped:
            self.skipped.add(report.nodeid)
        if report.failed:
            crash = getattr(report.longrepr, "reprcrash", None)
            self.failures.setdefault(report.nodeid, crash.message if crash else report.longreprtext)


def _stand_in(name: str) -> Any:
    def missing(*arguments: object, **named: object) -> None:
        pytest.fail(f"missing: {name}")

    return missing


def run(file: str, names: list[str] | None, module: str, imported: list[str]) -> list[list[Any]]:
    """[name, outcome, message, [[file, line]…]] for each test; or one with no name, if none could be collected."""
    # So that one missing function doesn't fail the tests of all the others.
    for name in imported:
        vars(sys.modules[module]).setdefault(name, _stand_in(name))
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    # A file that ends in a bare `unittest.main()` would exit while it is collected.
    unittest.main = lambda *arguments, **named: None  # type: ignore[assignment]
    plugin, selection = JSONReport(), _Selection(names)
    try:
        with redirect_stdout(io.StringIO()):
            pytest.main([*_OPTIONS, *_PLUGINS, file], plugins=[plugin, selection])
    finally:
        os.environ.pop("PYTEST_DISABLE_PLUGIN_AUTOLOAD", None)
    report = plugin.report or {}
    for collector in report.get("collectors", ()):
        if collector["outcome"] == "failed":
            return [["", "failed", str(collector.get("longrepr", "")).strip().rpartition("\n")[2].lstrip("E "), []]]
    return [_row(test, selection) for test in report.get("tests", ())]


def _row(test: dict[str, Any], selection: _Selection) -> list[Any]:
    failures = selection.failures
    stages = [test[stage] for stage in ("setup", "call", "teardown") if stage in test]
    frames = [[entry["path"], entry["lineno"]] for stage in stages for entry in stage.get("traceback", ())]
    passed = [stage["outcome"] for stage in stages] == ["passed"] * 3 and test["nodeid"] not in selection.skipped
    outcome = "failed" if test["nodeid"] in failures else "passed" if passed else "skipped"
    message = failures.get(test["nodeid"], "").replace(os.getcwd() + os.sep, "")
    return [test["nodeid"].partition("::")[2], outcome, message[:1500], frames[-10:]]
