"""Settings and fixtures for every test."""

import copy
import os
from dataclasses import replace
from unittest import mock

# Before Numba loads: a stray index should fail a test, not quietly corrupt memory.
os.environ["NUMBA_BOUNDSCHECK"] = "1"

import jupyterlab_driver
import nbformat
import needs
import pyodide_runner
import pytest
from playwright.sync_api import sync_playwright

from lib3d.export import batch
from lib3d.export.browser import launch_browser
from lib3d.export.lite import runtime
from lib3d.export.notebooks import LessonError
from lib3d.export.preparing import Format


def pytest_xdist_setupnodes():
    """A worker is sent its folder's name in UTF-8, and on Windows would read it as a code page."""
    os.environ["PYTHONIOENCODING"] = "utf-8"


def pytest_configure(config):
    if hasattr(config, "workerinput"):  # It has started, and what it runs should be as a user's.
        os.environ.pop("PYTHONIOENCODING", None)


@pytest.fixture(scope="session", autouse=True)
def own_trust_store(tmp_path_factory):
    os.environ["JUPYTER_DATA_DIR"] = str(tmp_path_factory.mktemp("jupyter"))


@pytest.fixture(scope="session")
def unavailable():
    """Call this with the reason when a test needs something that the machine lacks."""
    return needs.unavailable


@pytest.fixture(scope="session")
def packages(unavailable):
    """Python for a browser."""
    try:
        return runtime.fetch()
    except LessonError as error:
        unavailable(str(error))


@pytest.fixture(scope="session")
def in_pyodide(packages, tmp_path_factory):
    needs.playwright()
    return pyodide_runner.caller(packages, tmp_path_factory)


@pytest.fixture(scope="session")
def shared_runs():
    """The site and the book need the same run of each lesson. Inside this, it is made once."""
    done, prepare = {}, batch.prepare

    def prepare_once(notebook, folder, options, *others):
        key = nbformat.writes(notebook), options.edition
        if key not in done:
            done[key] = prepare(notebook, folder, replace(options, format=Format.LITE), *others)
        return copy.deepcopy(done[key])

    return lambda: mock.patch.object(batch, "prepare", prepare_once)


# Not for the whole session: Playwright's event loop would get in the way of other modules' own.
@pytest.fixture(scope="module")
def browser(unavailable):
    needs.playwright()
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
