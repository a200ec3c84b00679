"""Lesson 00 in Jupyter Notebook 7, with nothing but what its reader has: menus and controls."""

import shutil

import jupyterlab_driver as driver
import pytest
from course_files import PATHS
from playwright.sync_api import expect

pytestmark = [pytest.mark.browsers, pytest.mark.xdist_group("notebook_7")]
expect.set_options(timeout=60_000)


def follows(figure, action):
    """Do something, and wait for the figure's one picture to follow."""
    view = figure.locator(".l3-view:visible")
    before = view.get_attribute("data-sliders")
    action()
    expect(view).not_to_have_attribute("data-sliders", before)


def test_a_slider_and_a_play_work_before_a_reload_and_after_it(browser, lab, lab_folder):
    shutil.copy(PATHS[0], lab_folder)
    # Tall enough for both figures, since a cell that is out of sight leaves the page.
    with browser.new_page(viewport={"width": 1366, "height": 2400}) as page:
        page.set_default_timeout(driver.PATIENCE)
        page.goto(f"{lab.url}notebooks/{PATHS[0].name}?token={lab.token}")
        expect(page.locator("body")).to_have_attribute("data-notebook", "notebooks")
        # The indicator says "idle" also while there is no kernel.
        page.get_by_role("button", name="Python 3").wait_for()
        page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]").wait_for()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
        expect(page.locator(".jp-InputPrompt").get_by_text("[4]:")).to_be_attached()
        rocket, steps = map(driver.live_figures(page).nth, (0, 1))

        def try_both():
            follows(rocket, lambda: driver.nudge(rocket.get_by_role("slider").first))
            follows(steps, steps.locator(".l3-play").first.click)
            steps.get_by_role("button", name="Reset").click()

        try_both()
        with page.expect_response(lambda it: it.request.method == "PUT" and ".ipynb" in it.url):
            page.keyboard.press("Control+s")
        picture = rocket.locator("img:visible").get_attribute("src")
        page.reload()
        expect(rocket.locator("img:visible")).to_have_attribute("src", picture)
        try_both()
