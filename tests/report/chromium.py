"""A real browser: the one named by GRADER_TEST_CHROMIUM, else one on PATH, else Playwright's own."""

import os
import shutil
from contextlib import closing, contextmanager

from playwright.sync_api import sync_playwright


@contextmanager
def chromium():
    on_path = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    path = os.environ.get("GRADER_TEST_CHROMIUM") or next(on_path, None)
    with sync_playwright() as playwright, closing(playwright.chromium.launch(executable_path=path)) as browser:
        yield browser
