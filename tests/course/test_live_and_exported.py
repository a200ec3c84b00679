"""Every lesson in a real browser: live in JupyterLab, and exported with the network cut."""

import shutil
import subprocess
import sys

import jupyterlab_driver as driver
import pytest
from course_files import LESSONS
from playwright.sync_api import expect

pytestmark = [pytest.mark.course, pytest.mark.parametrize("path", LESSONS)]

LARGEST_PAGE = 8_000_000  # bytes
TALLEST_FIGURE = 620  # what a 1366×768 window has left under JupyterLab's bars


def test_it_runs_live_and_each_figure_fits_the_window(path, browser, lab, lab_folder):
    shutil.copy(path, lab_folder)
    page = lab.open(browser, path.name)
    driver.run_all(page)
    expect(page.locator(".l3-error, [data-mime-type$='stderr']")).to_have_count(0)
    figures = driver.live_figures(page).all()
    assert figures
    for figure in figures:
        view = figure.locator(".l3-view")
        assert figure.bounding_box()["height"] <= TALLEST_FIGURE, view.inner_text()
        for handle in figure.get_by_role("slider").all()[:1]:
            before = view.get_attribute("data-sliders")
            driver.nudge(handle)
            expect(view).not_to_have_attribute("data-sliders", before, timeout=driver.PATIENCE)
    driver.close(page)


def test_its_export_works_offline(path, browser, tmp_path):
    command = [sys.executable, "-c", "from lib3d.cli import app; app()", "export", path]
    subprocess.run([*command, "-o", tmp_path], check=True)
    exported = tmp_path / f"{path.stem}.html"
    assert exported.stat().st_size <= LARGEST_PAGE

    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", faults.append)
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
    page.goto(exported.as_uri())
    assert "$" not in " ".join(page.locator(".prose p").all_inner_texts())
    figures = page.locator(".figure:has([data-name])").all()
    assert figures
    for figure in figures:
        expect(figure).to_have_attribute("data-ready", "", timeout=30_000)
        looks = figure.evaluate(TRY_EVERY_CONTROL)
        assert len(set(looks)) > 1, figure.get_attribute("aria-label")
        assert not [look for look in looks if "l3-error" in look]
    assert faults == []
    page.close()


# Not only at its ends, since a full turn looks the same at both.
TRY_EVERY_CONTROL = """(figure) => [...figure.querySelectorAll("[data-name]")].flatMap((input) =>
  [0, 0.4, 1].map((share) => {
    const position = Math.round(share * (Number(input.max) || (input.options?.length ?? 2) - 1));
    input[input.type === "checkbox" ? "checked" : "value"] = position;
    input.dispatchEvent(new Event("input", { bubbles: true }));
    return figure.querySelector(".l3-view").innerHTML;
  }))"""
