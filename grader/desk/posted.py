"""Reads the fields that a page posts. Whatever is not as a page would send it is refused."""

from collections.abc import Mapping
from typing import Any, TypeVar

from flask import request

from grader.desk.desk import Refused
from grader.spec.marker_files import storable

T = TypeVar("T")
_MOST_CHARACTERS = 20_000


class Posted:
    def __init__(self) -> None:
        body = request.get_json(silent=True)
        if not isinstance(body, dict):
            raise Refused("Not saved: the request was not understood. Reload the page.")
        self._body: Mapping[str, Any] = body

    def get(self, name: str, default: T) -> T:
        value = self._body.get(name, default)
        if type(value) is not type(default):
            raise Refused(f"Not saved: the request's `{name}` was not understood. Reload the page.")
        return value

    def text(self, name: str) -> str:
        if len(text := storable(self.get(name, ""))) > _MOST_CHARACTERS:
            raise Refused(f"Not saved: the text has {len(text):,} characters. Shorten it to {_MOST_CHARACTERS:,}.")
        return text
