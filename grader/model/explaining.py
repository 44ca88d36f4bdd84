"""The guard round all that only explains a result, so that no fault in it can cost a mark."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from grader.model.errors import GraderFault


@contextmanager
def only_explaining() -> Iterator[None]:
    """Give up the block if it fails. The code after it must go on without the explanation.

    Under GRADER_DEBUG the error is raised, as every bug is, unless it is the machine that failed.
    """
    try:
        yield
    except Exception as error:
        if os.environ.get("GRADER_DEBUG") and not isinstance(error, GraderFault):
            raise
