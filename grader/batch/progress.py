"""How a batch tells whoever started it what is going on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class ProgressDisplay:
    """Shows a batch's progress. This one shows nothing, and Terminal extends it."""

    def say(self, message: str) -> None:
        """Show a message that can't wait for the end."""

    @contextmanager
    def progress(self, label: str, total: int) -> Iterator[Callable[[], None]]:
        """Gives a function to call as each student is done."""
        yield lambda: None
