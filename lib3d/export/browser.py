"""Starting a browser that is already installed, since Playwright's own is a large download."""

import shutil
from typing import Any

from playwright.sync_api import Browser, Error, Playwright

from lib3d.export.notebooks import LessonError

PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "microsoft-edge")


def launch_browser(playwright: Playwright, **options: Any) -> Browser:
    """A headless Chromium, Chrome or Edge, started with Playwright's `options`."""
    if program := next(filter(None, map(shutil.which, PROGRAMS)), None):
        try:
            return playwright.chromium.launch(executable_path=program, **options)
        except Error as error:
            reason = error.message.partition("\n")[0]
            raise LessonError(f"the browser {program} would not start: {reason}") from None
    for channel in ("chrome", "msedge"):  # Windows and macOS keep these off the PATH.
        try:
            return playwright.chromium.launch(channel=channel, **options)
        except Error:
            continue
    raise LessonError("no browser was found: install Chromium, Google Chrome or Microsoft Edge")
