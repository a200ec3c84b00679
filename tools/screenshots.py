"""Screenshots of a lesson, live in JupyterLab and exported, to look at before it is committed.

Usage: screenshots.py NOTEBOOK FOLDER [--dark]
"""

import io
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import jupyterlab_driver as lab
from PIL import Image
from playwright.sync_api import Browser, sync_playwright

from lib3d.export.browser import launch_browser

SHEET_HEIGHT = 1900


def save_sheets(shots: list[bytes], stem: Path) -> None:
    """Stack screenshots on a few tall sheets."""
    sheets: list[list[Image.Image]] = [[]]
    for image in (Image.open(io.BytesIO(shot)) for shot in shots):
        if sheets[-1] and sum(part.height for part in [*sheets[-1], image]) > SHEET_HEIGHT:
            sheets.append([])
        sheets[-1].append(image)
    for number, parts in enumerate(sheets, 1):
        size = max(part.width for part in parts), sum(part.height + 6 for part in parts)
        sheet, top = Image.new("RGB", size, "grey"), 0
        for part in parts:
            sheet.paste(part, (0, top))
            top += part.height + 6
        sheet.save(f"{stem}_{number}.png")
        print(f"{stem}_{number}.png")


def live_shots(browser: Browser, notebook: Path, dark: bool) -> list[bytes]:
    with tempfile.TemporaryDirectory() as folder, lab.serve(Path(folder)) as server:
        shutil.copy(notebook, folder)
        page = server.open(browser, notebook.name)
        if dark:
            lab.command(page, "apputils:change-theme", theme="JupyterLab Dark")
            page.wait_for_timeout(3000)
        lab.run_all(page)
        areas = page.locator(".jp-OutputArea:has(.jp-OutputArea-child)")
        return [area.screenshot() for area in areas.all()]


def exported_shots(browser: Browser, page_file: Path, dark: bool) -> list[bytes]:
    page = browser.new_page(
        viewport={"width": 960, "height": SHEET_HEIGHT}, color_scheme="dark" if dark else "light"
    )
    page.goto(page_file.resolve().as_uri())
    shots = []
    for top in range(0, page.evaluate("document.body.scrollHeight"), SHEET_HEIGHT):
        page.evaluate(f"scrollTo(0, {top})")
        shots.append(page.screenshot())
    return shots


if __name__ == "__main__":
    lesson, output, is_dark = Path(sys.argv[1]), Path(sys.argv[2]), "--dark" in sys.argv
    output.mkdir(parents=True, exist_ok=True)
    export = subprocess.Popen(
        [Path(sys.executable).with_name("lib3d"), "export", lesson, "-o", output]
    )
    with sync_playwright() as playwright:
        chromium = launch_browser(playwright)
        save_sheets(live_shots(chromium, lesson, is_dark), output / f"{lesson.stem}_live")
        if export.wait() == 0:
            shots = exported_shots(chromium, output / f"{lesson.stem}.html", is_dark)
            save_sheets(shots, output / f"{lesson.stem}_export")
