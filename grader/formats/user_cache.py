"""Where the grader keeps what belongs to a user, and to no course."""

import os


def user_cache() -> str:
    """The grader's folder in the user's cache. It may not exist yet."""
    cache = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.join(cache, "refgrader")
