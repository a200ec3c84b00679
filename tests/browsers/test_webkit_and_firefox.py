"""Lesson 00 in Safari's engine and in Firefox: as a live site, and as a page."""

import shutil

import jupyterlab_driver as driver
import pytest
import site_driver
from course_files import PATHS

from lib3d.export.lite.site import address_of

pytestmark = pytest.mark.browsers

LESSON = PATHS[0]
ANSWER = "y * width + x"
NOTE_FAULTS = """() => {
    window.faults = [];
    addEventListener("error", ({ message }) => faults.push(message));
}"""
# Each turn drops one of Pyodide's proxies, prompts the collector, and waits for a file.
LITTER = """
import os, pyodide.code
drop = pyodide.code.run_js("(it) => void [it.copy(), new Uint8Array(2e7).fill(1)]")
print(sum(drop([turn]) is None and not os.path.exists("absent") for turn in range(60)))
"""


@pytest.fixture(
    scope="module",
    params=[pytest.param(it, marks=pytest.mark.xdist_group(it)) for it in ("webkit", "firefox")],
)
def window(request, host, unavailable):
    import other_browsers  # Only the browsers group has Selenium.

    for program in other_browsers.PROGRAMS[request.param]:
        if not shutil.which(program):
            unavailable(f"{program} is not installed")
    with getattr(other_browsers, request.param)(host.url) as window:
        yield window


@pytest.fixture(scope="module")
def running(window, host):
    """The site, where Run all was pressed as soon as it was there."""
    window.browser.get(f"{host.url}site/{address_of(LESSON.name)}")
    window.evaluate(NOTE_FAULTS)
    site_driver.wait_for_notebook(window)
    find(window, None, "[data-command='notebook:run-all-cells']").click()
    window.wait_for_function("document.body.innerText.includes('Python is loading')")
    cells = "jupyterapp.shell.currentWidget.content.widgets"
    window.wait_for_function(f"{cells}.every((cell) => cell.model.executionCount !== null)")
    driver.wait_for_figures(window)
    return window


@pytest.fixture
def site(running):
    yield running
    assert running.evaluate("faults.splice(0)") == []


def find(window, within, selector):
    """The first such element that is shown."""
    script = """([within, selector]) =>
        [...(within ?? document).querySelectorAll(selector)].find((it) => it.offsetParent)"""
    return window.wait_for_function(script, [within, selector])


def changes(window, figure, action):
    """Do something, and wait for the figure to show another picture."""
    picture = """(figure) => [...figure.querySelectorAll(".l3-view :is(img, svg)")]
        .find((it) => it.checkVisibility())?.outerHTML"""
    before = window.wait_for_function(picture, figure)
    action()
    window.wait_for_function(f"([it, old]) => (({picture})(it) ?? old) !== old", [figure, before])


def drag(window, element, across):
    from selenium.webdriver import ActionChains

    window.evaluate("(it) => it.scrollIntoView({ block: 'center' })", element)
    hand = ActionChains(window.browser).click_and_hold(element)
    hand.move_by_offset(across // 2, 0).move_by_offset(across // 2, 0).release().perform()


def test_a_page_has_a_slider_a_drag_and_a_play(window, host):
    window.browser.get(f"{host.url}{LESSON.stem}.html")
    window.evaluate(NOTE_FAULTS)
    rocket = find(window, None, ".figure[data-ready]:has([data-gesture])")
    changes(window, rocket, lambda: drag(window, find(window, rocket, "[type=range]"), 40))
    changes(window, rocket, lambda: drag(window, find(window, rocket, "[data-gesture]"), 200))
    steps = find(window, None, ".figure[data-ready]:has([data-play])")
    changes(window, steps, find(window, steps, "[data-play]").click)
    assert window.evaluate("faults") == []


def test_run_all_waits_for_python_and_nothing_fails(site):
    saved = site.evaluate("jupyterapp.shell.currentWidget.model.toJSON().cells")
    outputs = [output for cell in saved for output in cell.get("outputs", [])]
    assert {it["output_type"] for it in outputs} <= {"display_data", "execute_result"}
    assert "l3-unattempted" in str(outputs) and "l3-error" not in str(outputs)


def test_a_slider_and_a_drag_redraw_the_picture(site):
    cell = site_driver.show_cell(site, "00-rocket_view")
    changes(site, cell, lambda: drag(site, find(site, cell, "[role=slider]"), 40))
    yaw = find(site, cell, "[role=slider]").get_attribute("aria-valuenow")
    changes(site, cell, lambda: drag(site, find(site, cell, "[data-gesture]"), 60))
    assert find(site, cell, "[role=slider]").get_attribute("aria-valuenow") != yaw


def test_a_play_runs_to_its_end(site):
    cell = site_driver.show_cell(site, "00-fade")
    changes(site, cell, find(site, cell, ".l3-play").click)
    at_end = "(it) => +it.getAttribute('aria-valuenow') === +it.getAttribute('aria-valuemax')"
    site.wait_for_function(at_end, find(site, cell, "[role=slider]"))


def test_garbage_can_be_collected_while_python_waits_for_a_file(site):
    assert site_driver.run_python(site, LITTER) == "60\n"


def test_a_job_that_is_quicker_than_the_clock_has_a_time(site):
    code = "from lib3d.teaching import milliseconds\nmilliseconds(lambda: sum(range(99)))"
    assert 0 < float(site_driver.run_python(site, code)) < 1


def test_an_answer_is_checked_and_is_there_after_a_reload(site):
    from selenium.webdriver import ActionChains, Keys

    cell = site_driver.show_cell(site, "00-address")
    find(site, cell, ".cm-line:nth-child(2)").click()
    keys = ActionChains(site.browser).send_keys(Keys.END, 3 * Keys.BACKSPACE, ANSWER)
    keys.key_down(Keys.SHIFT).send_keys(Keys.ENTER).key_up(Keys.SHIFT).perform()
    assert "Correct" in find(site, cell, ".l3-passed").text
    site.wait_for_function("!jupyterapp.shell.currentWidget.model.dirty")
    assert site.evaluate("faults") == []

    site.browser.refresh()
    site.evaluate(NOTE_FAULTS)
    site_driver.wait_for_notebook(site)
    cell = site_driver.show_cell(site, "00-address")
    assert "Correct" in find(site, cell, ".l3-passed").text
    assert find(site, cell, ".cm-line:nth-child(2)").text.strip() == f"return {ANSWER}"
