"""A student with only a touch screen does lesson 00 in the live site, and hands it in."""

import zipfile

import jupyterlab_driver as driver
import pytest
import site_driver
from course_files import PATHS
from playwright.sync_api import expect

pytestmark = pytest.mark.browsers
expect.set_options(timeout=60_000)

SCREENS = {"tablet": {"width": 820, "height": 1180}, "phone": {"width": 390, "height": 780}}
ANSWER = "y * width + x"


@pytest.fixture(
    scope="module", params=[pytest.param(it, marks=pytest.mark.xdist_group(it)) for it in SCREENS]
)
def page(request, browser, host):
    screen = {"viewport": SCREENS[request.param], "has_touch": True, "is_mobile": True}
    with host.visitor(browser, **screen) as visitor:
        yield host.open(visitor, "site", PATHS[0].name)


def tap(target):
    """Playwright would scroll sideways to it, where a finger cannot."""
    expect(target).to_be_in_viewport(ratio=0.99)
    target.tap()


def choose(page, menu, *items):
    tap(page.locator(".lm-MenuBar-item").get_by_text(menu, exact=True))
    for item in items:
        page.wait_for_timeout(500)  # Long enough for a menu to close, if it is going to.
        target = page.locator(".lm-Menu-item:visible").get_by_text(item, exact=True).last
        if target.bounding_box()["y"] > page.viewport_size["height"] - 30:
            slide(page.locator(".lm-Menu").last, down=-200)
        tap(target)
    expect(page.locator(".lm-Menu")).to_have_count(0)


def tool(page, name):
    return page.locator(f".jp-NotebookPanel-toolbar > [data-jp-item-name='{name}']")


def slide(target, across=0, down=0):
    target.evaluate("(it) => it.scrollIntoView({ block: 'center' })")
    target.tap(trial=True)  # Until it is at rest.
    box, screen = target.bounding_box(), target.page.context.new_cdp_session(target.page)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    for step, kind in enumerate(["touchStart", *["touchMove"] * 4, "touchEnd"]):
        points = [{"x": x + across * step / 4, "y": y + down * step / 4}] * (kind != "touchEnd")
        if not points:  # A finger that lifts on the move flings, and the next tap only stops that.
            target.page.wait_for_timeout(200)
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


def test_the_lesson_has_the_screen_and_every_menu_is_on_it(page):
    expect(page.locator("#filebrowser")).to_be_hidden()
    assert page.locator(".jp-Notebook").bounding_box()["width"] > page.viewport_size["width"] - 90
    for name in "run", "interrupt", "run-all", "download":
        expect(tool(page, name)).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".lm-MenuBar-item").get_by_text("Help")).to_be_in_viewport(ratio=0.99)


def test_the_first_instruction_runs_it_and_a_finger_moves_its_figure(page):
    choose(page, "Run", "Run All Cells")
    figure = driver.live_figures(page).first
    expect(figure).to_be_attached(timeout=driver.PATIENCE)
    driver.wait_for_figures(page)
    site_driver.show_cell(page, "00-rocket_view")
    view = figure.locator(".l3-view:visible")
    for target in figure.get_by_role("slider").first, view.locator("[data-gesture]"):
        before = view.get_attribute("data-sliders")
        slide(target, 40)
        expect(view).not_to_have_attribute("data-sliders", before)


def test_an_answer_is_run_from_the_toolbar_and_handed_in(page):
    site_driver.show_cell(page, "00-address")
    cell = page.locator(".jp-CodeCell", has_text="def address")
    line = cell.locator(".cm-line").nth(1)
    line.tap(position={"x": 180, "y": 8})  # Beyond its end.
    expect(cell.locator(".cm-content")).to_be_focused()
    for _ in "...":
        page.keyboard.press("Backspace")
    page.keyboard.insert_text(ANSWER)  # As a keyboard on the screen does, with no key presses.
    tap(tool(page, "run"))
    expect(cell.locator(".l3-passed")).to_contain_text("Correct")

    for ask in lambda: tap(tool(page, "download")), lambda: choose(page, "File", "Download"):
        with page.expect_download() as download:
            ask()
        assert f"return {ANSWER}" in download.value.path().read_text("utf-8")
    with page.expect_download() as download:
        tap(page.get_by_role("button", name="Download my work"))
    with zipfile.ZipFile(download.value.path()) as work:
        assert f"return {ANSWER}" in work.read(PATHS[0].name).decode()


def test_a_submenu_stays_open_and_a_tap_does_not_fall_through_it(page):
    page.evaluate("""() => {
        window.clicks = 0;
        document.querySelector("#main").addEventListener("click", (event) => {
            clicks += !event.target.closest(".lm-MenuBar");
        }, true);
    }""")
    choose(page, "Settings", "Theme", "JupyterLab Dark")
    expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
    assert page.evaluate("clicks") == 0


def test_the_file_list_opens_another_lesson_and_gets_out_of_its_way(page):
    tap(page.locator(".jp-SideBar [data-id=filebrowser]"))
    tap(page.locator(".jp-DirListing-item").get_by_text("other.ipynb"))
    expect(page.get_by_role("heading", name="Another lesson")).to_be_in_viewport()
    expect(page.locator("#filebrowser")).to_be_hidden()
