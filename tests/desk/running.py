"""Starts the real `grader mark`, and talks to it as a page would."""

import json
import subprocess
import tempfile
import threading
import urllib.error
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO
from urllib.parse import urljoin

from tests.helpers.commands import GRADER, environment

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass
class RunningDesk:
    address: str
    """Of the home page. It has the token, and ends in a slash."""
    process: subprocess.Popen
    printed: str
    """Its standard output, up to the address."""
    _errors: IO[bytes]

    def request(self, path="", data=None, headers=None, method=None):
        """The status and the text. `path` is relative to the home page."""
        request = urllib.request.Request(urljoin(self.address, path), data, headers or {}, method=method)
        try:
            answer = _DIRECT.open(request, timeout=60)
        except urllib.error.HTTPError as refusal:
            answer = refusal
        with answer:
            return answer.status, answer.read().decode(errors="replace")

    def get(self, path=""):
        status, text = self.request(path)
        assert status == 200, text
        return text

    def post(self, path, body):
        """The status and the JSON."""
        status, text = self.request(path, json.dumps(body).encode(), {"Content-Type": "application/json"})
        return status, json.loads(text)

    def errors(self):
        """Its standard error, once it has ended."""
        self._errors.seek(0)
        return self._errors.read().decode(errors="replace")


@contextmanager
def running_desk(*arguments, cwd, env=None):
    """`with running_desk("spec.yaml", "class", "--marker", "ann", cwd=folder) as desk:`"""
    command = [*GRADER, "mark", *map(str, arguments), "--no-browser"]
    with (
        tempfile.TemporaryFile("a+b") as errors,
        subprocess.Popen(
            command, cwd=cwd, env=environment(env), stdout=subprocess.PIPE, stderr=errors, encoding="utf-8"
        ) as process,
    ):
        desk = RunningDesk("", process, "", errors)
        watchdog = threading.Timer(300, process.kill)
        watchdog.start()
        try:
            for line in process.stdout:
                desk.printed += line
                if line.strip().startswith("http://127.0.0.1:"):
                    desk.address = line.strip()
                    break
            watchdog.cancel()
            assert desk.address, desk.printed + desk.errors()
            yield desk
        finally:
            watchdog.cancel()
            process.terminate()
            try:
                process.wait(20)
            finally:
                process.kill()
        assert "Traceback (most recent call last)" not in desk.errors(), desk.errors()
