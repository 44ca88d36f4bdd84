"""A real scheduler and two workers, over TLS, on the loopback interface alone."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace

import psutil
import pytest

from grader.batch import remote
from grader.batch.store.hashes import grader_stamp
from tests.helpers.commands import GRADER
from tests.helpers.course import RIGHT, SPEC, SQUARES, Course, distinct, slow, until

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Dask:
    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=grader"
        files = ["-keyout", "key.pem", "-out", "cert.pem"]
        subprocess.run(["openssl", *make.split(), *files], cwd=folder, check=True, capture_output=True)
        cert, key = str(folder / "cert.pem"), str(folder / "key.pem")
        self.tls = ["--tls-ca-file", cert, "--tls-cert", cert, "--tls-key", key]
        self.start("scheduler", "--port", "0", "--protocol", "tls", "--scheduler-file", "scheduler.json")
        self.address = until(self._address)
        assert self.address.startswith("tls://127.0.0.1:")

    def _address(self):
        try:
            return json.loads((self.folder / "scheduler.json").read_bytes())["address"]
        except (OSError, ValueError):
            return None

    def start(self, kind, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.dask_{kind}", *arguments, *LOOPBACK, *self.tls]
        env = os.environ | {"TMPDIR": str(self.folder)}
        process = subprocess.Popen(command, cwd=self.folder, env=env, stderr=subprocess.DEVNULL)
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return psutil.Process(process.pid)

    def worker(self):
        return self.start("worker", self.address, "--no-nanny", "--nthreads", "1")


@pytest.fixture
def dask(tmp_path_factory):
    with ExitStack() as stack:
        yield Dask(tmp_path_factory.mktemp("dask"), stack)


def test_results_equal_the_local_ones_though_a_worker_is_killed(tmp_path, dask):
    doomed, _ = dask.worker(), dask.worker()
    course = Course(tmp_path, distinct(24, slow(0.15)) | {"squares": SQUARES, "again": SQUARES, "empty": ""})
    command = [*GRADER, *course.arguments, "--cluster", dask.address, *dask.tls]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            # Some results are in, and this worker has a student's code running under its fork server.
            cached = lambda: any(path.stat().st_size for path in course.out.glob(".grader/cache/*"))  # noqa: E731
            until(lambda: process.poll() is not None or cached())
            assert process.poll() is None, process.communicate()
            until(lambda: len(doomed.children(recursive=True)) > 1)
            doomed.kill()
            out, err = process.communicate(timeout=120)
        finally:
            process.kill()
    assert (process.returncode, err) == (0, "")
    assert "Ran 26; 1 needed no run" in out
    reports = course.reports()
    assert course.grade(no_cache=True, jobs=4).ran == 26
    assert course.reports() == reports


@pytest.mark.parametrize(
    ("change", "confines", "message"),
    [
        ({}, False, "can't confine"),
        ({"grader": "another"}, True, "another version of the grader"),
        ({"python_version": "3.0.1"}, True, "the key was made with 3.0.1"),
        ({"python": "/no/such/python"}, True, "can't be run as Python"),
    ],
)
def test_a_worker_that_cannot_grade_alike_refuses(make_key, sandbox, monkeypatch, change, confines, message):
    terms = remote.Terms(make_key(SPEC, RIGHT), None, sandbox.python_version, True, grader_stamp())
    monkeypatch.setattr(remote, "can_confine", lambda: confines)
    with pytest.raises(remote.Refusal, match=message):
        remote.grade_remotely(replace(terms, **change), [])
