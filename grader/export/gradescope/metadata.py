"""submission_metadata.json: when this was handed in, when it was due, and what came before."""

import json
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path
from typing import Any

from grader.model.errors import InputError
from grader.model.spec import Deadline

EXTRA = "grader"
"""Our key in a result's `extra_data`, which Gradescope hands back with the next submission."""


@dataclass(frozen=True)
class Earlier:
    score: Fraction
    attempt: int | None
    """Its number, where its results came back with it."""
    digest: str


@dataclass(frozen=True)
class Metadata:
    created_at: datetime
    due: datetime | None
    earlier: tuple[Earlier, ...]
    """Oldest first, and without those on which the autograder failed."""

    def attempt(self, digest: str) -> int:
        """This submission's number. A repeat of the one before is not a new attempt."""
        number = 0
        for each in self.earlier:
            number = number + 1 if each.attempt is None else each.attempt
        is_repeat = bool(self.earlier) and self.earlier[-1].digest == digest
        return number if is_repeat else number + 1

    def deadline(self, in_spec: Deadline | None) -> Deadline | None:
        """The student's deadline. Gradescope says when the work is due, and the spec what lateness costs."""
        return replace(in_spec or Deadline(self.due), due=self.due) if self.due else in_spec


def read_metadata(path: Path) -> Metadata:
    try:
        return _metadata(json.loads(path.read_bytes()))
    except OSError as error:
        raise InputError.at(path, f"it can't be read: {error.strerror}.") from None
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise InputError.at(path, f"this is not Gradescope's metadata ({error!r}).") from None


def _metadata(data: dict[str, Any]) -> Metadata:
    created_at = _time(data["created_at"])
    previous = [each for each in data.get("previous_submissions") or () if not each.get("autograder_error")]
    timed = sorted(((_time(each["submission_time"]), each) for each in previous), key=lambda pair: pair[0])
    # When an old submission is run again, later ones must not count against it.
    return Metadata(created_at, _due(data), tuple(_earlier(each) for time, each in timed if time < created_at))


def _due(data: dict[str, Any]) -> datetime | None:
    """When the work is due, with any extension. A group gets the latest of its members' dates."""
    common = (data.get("assignment") or {}).get("due_date")
    own = [(user.get("assignment") or {}).get("due_date") or common for user in data.get("users") or ()]
    return max(map(_time, filter(None, own or [common])), default=None)


def _earlier(submission: dict[str, Any]) -> Earlier:
    ours = ((submission.get("results") or {}).get("extra_data") or {}).get(EXTRA) or {}
    attempt = int(ours["attempt"]) if "attempt" in ours else None
    return Earlier(Fraction(str(submission.get("score") or 0)), attempt, ours.get("digest", ""))


def _time(text: str) -> datetime:
    time = datetime.fromisoformat(text)
    return time if time.tzinfo else time.replace(tzinfo=UTC)
