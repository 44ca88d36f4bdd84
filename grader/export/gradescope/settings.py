"""The instructor's choices, and the names of the files that carry them and the key in the zip."""

from dataclasses import dataclass

KEY_FILE = "key.json"
SETTINGS_FILE = "settings.json"
# Gradescope's fourth, `hidden`, is for tests that are worth nothing: it shows students a total that includes them.
VISIBILITIES = ("after_published", "after_due_date", "visible")


@dataclass(frozen=True)
class Settings:
    hidden_visibility: str
    release_hidden: bool
