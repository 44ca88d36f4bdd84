"""`pytest --grader-spec SPEC_OR_BUNDLE`: one test for each case.

Every pytest run on the machine loads this file, so it only adds the options. The rest is imported when they are used.
It stands outside the package because many courses have a grader.py of their own, whose tests would break if our
`grader` were imported first.
"""

import importlib
import os
import sys

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("grader", "checking a submission with grader")
    group.addoption("--grader-spec", metavar="SPEC_OR_BUNDLE", help="Run this assignment's cases, and no other tests.")
    group.addoption("--grader-submission", metavar="PATH", help="The work. Default: the bundle, or else this folder.")
    group.addoption("--grader-python", metavar="PYTHON", help="Run the work with this interpreter.")
    group.addoption(
        "--grader-sandbox",
        choices=("auto", "native", "wasm"),
        default="auto",
        help="Run it natively or in WebAssembly.",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    options = early_config.known_args_namespace
    if options.grader_spec:
        # A conftest.py here may be the student's.
        options.noconftest = True


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    spec, submission = config.getoption("grader_spec"), config.getoption("grader_submission")
    if not spec:
        if submission:
            raise pytest.UsageError("--grader-submission needs --grader-spec.")
        return
    # `python -m pytest` puts this folder on the path, where a student's numbers.py would be imported as Python's own.
    folders = {os.path.realpath(path) for path in (".", spec, submission or ".", os.path.dirname(submission or "."))}
    sys.path[:] = [path for path in sys.path if os.path.realpath(path) not in folders or _holds_grader(path)]
    plugin = importlib.import_module("grader.pytest_plugin.checking").Checking(config)
    config.pluginmanager.register(plugin, "grader-checking")


def _holds_grader(folder: str) -> bool:
    return os.path.isdir(os.path.join(folder, "grader", "pytest_plugin"))
