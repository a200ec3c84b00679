"""Settings and fixtures for every test."""

import os

# Before Numba loads: a stray index should fail a test, not quietly corrupt memory.
os.environ["NUMBA_BOUNDSCHECK"] = "1"

import jupyterlab_driver
import pyodide_runner
import pytest
from playwright.sync_api import sync_playwright

from lib3d.export.browser import launch_browser
from lib3d.export.lite import runtime
from lib3d.export.notebooks import LessonError


@pytest.fixture(scope="session", autouse=True)
def own_trust_store(tmp_path_factory):
    os.environ["JUPYTER_DATA_DIR"] = str(tmp_path_factory.mktemp("jupyter"))


@pytest.fixture(scope="session")
def unavailable():
    """Call this with the reason when a test needs something that the machine lacks."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def packages(unavailable):
    """Python for a browser."""
    try:
        return runtime.fetch()
    except LessonError as error:
        unavailable(str(error))


@pytest.fixture(scope="session")
def in_pyodide(packages, tmp_path_factory):
    return pyodide_runner.caller(packages, tmp_path_factory)


# Not for the whole session: Playwright's event loop would get in the way of other modules' own.
@pytest.fixture(scope="module")
def browser(unavailable):
    with sync_playwright() as playwright:
        try:
            chromium = launch_browser(playwright)
        except LessonError as error:
            unavailable(str(error))
        yield chromium
        chromium.close()


@pytest.fixture(scope="module")
def lab_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def lab(browser, lab_folder):
    with jupyterlab_driver.serve(lab_folder) as server:
        yield server
