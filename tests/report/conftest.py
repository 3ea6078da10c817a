"""Headless Chromium, for the tests of the report's page."""

import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture(scope="module")
def tab(browser):
    """One for all the tests, as a new one is slow to open. Its clock moves only when told to."""
    tab, problems = browser.new_page(offline=True), []
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("console", lambda message: problems.append(message.text))
    tab.on("request", lambda r: r.url.startswith("file:") or problems.append(r.url))
    tab.clock.install(time=0)
    tab.clock.pause_at(1000)
    return tab, problems


@pytest.fixture
def page(tab):
    """Every test also shows that the page has no error and asks nothing of the network."""
    page, problems = tab
    problems.clear()
    page.set_viewport_size({"width": 1100, "height": 800})
    yield page
    assert problems == []
