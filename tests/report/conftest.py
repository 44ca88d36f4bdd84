"""A real browser: the one named by GRADER_TEST_CHROMIUM, else one on PATH, else Playwright's own."""

import os
import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    on_path = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("GRADER_TEST_CHROMIUM") or next(on_path, None)
        )
        yield browser
        browser.close()


@pytest.fixture
def visit(browser, tmp_path):
    """`visit(html)` opens it from a file. Afterwards, no page may have loaded anything, complained or made a dialog."""
    page = browser.new_page()
    faults = []
    page.route(lambda url: not url.startswith("file:"), lambda route: route.abort())
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))

    def visit(html):
        path = tmp_path / "index.html"
        path.write_text(html, encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield visit
    page.close()
    assert faults == []
