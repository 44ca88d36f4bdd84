"""Which students wrote the same code, apart from names, comments and layout."""

import hashlib

from grader.formats.outline import outline
from grader.model.results import SubmissionResult
from grader.model.spec import Task


def same_code(result: SubmissionResult, task: Task) -> str | None:
    """A key that is equal for the same code. None where nothing can safely be said to be the same."""
    statements = [each for source in result.sources for each in outline(source.text)]
    if not statements or not all(each.tree for each in statements):
        return None
    return hashlib.sha256(ascii([each.form for each in statements]).encode()).hexdigest()[:16]
