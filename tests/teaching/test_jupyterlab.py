"""Figures in real JupyterLab, worked by keyboard and mouse, then saved and opened again."""

import re

import jupyterlab_driver as driver
import nbformat
import pytest
from notebook_cells import write_notebook
from playwright.sync_api import expect

from lib3d.teaching.catching_up import LABEL
from lib3d.teaching.control_bar import NOTICE

pytestmark = pytest.mark.xdist_group("jupyterlab")
expect.set_options(timeout=30_000)

NOTEBOOK = "figures.ipynb"
SETUP = """
import time
import numpy as np
from lib3d import Camera
from lib3d.geometry import shapes
from lib3d.teaching import *
from lib3d.visibility.history import pixel_history

def patch(pointer=None, level=90):
    return Panel(np.full((10, 20), level), "Patch", pointer, zoom=15)
"""
FIGURES = {
    "slider": """
@explore(level=(0, 200, 10), alt="A patch and a diagram")
def figure(level=90):
    return patch(level=level), Drawing((100, 100)), {"level": level}
""",
    "choice": """
@explore(shape=["cube", "ball", "axe"], alt="A choice")
def figure(shape, lit=False):
    return patch(), f"{shape} {lit}"
""",
    "error": """
@explore(n=(0, 2), labels={"n": "<b id=x>n"}, alt="A share")
def figure(n=1):
    return patch(), f"<b id=x>${6 // n} or $0"
""",
    "play": """
@explore(t=play(0, 5, per_second=20), long=play(0, 9999, per_second=50), alt="Time")
def figure(t, long=3):
    time.sleep(0.1 if long > 3 else 0)  # Slower than the play, so that ticks queue up.
    return patch(), {"t": t, "long": long}
""",
    "loop": """
@explore(t=play(0, 2, per_second=3, loop=True), alt="A loop")
def figure(t=1, lit=False):
    return patch(), {"t": t, "lit": lit}
""",
    "diagram": """
@explore(t=play(0, 5, per_second=10, loop=True), x=(0, 10), alt='"><b id=x>A dial')
def figure(t, x=2):
    drawing = Drawing((300, 150), x=(0, 10), y=(0, 10))
    for n in range(t // 2):  # Some pictures have the same marks as the last, and some do not.
        drawing.dot((n, 1))
    drawing.text((5, 8), f"<b id=x>{t}")
    drawing.handle((x, 5), "x")
    return drawing, {"x": x, "t": t}
""",
    "film": """
@explore(t=play(0, 9999, per_second=2), n=(0, 9), alt="A slow film")
def figure(t=0, n=0):
    return patch(), {"t": t, "n": n}
""",
    "stepper": """
def total(count=3):
    result = 0
    for n in range(count):
        result += n
    return result
step_through(total, count=(0, 3), watch=["result"], start=1)
""",
    "drag": """
@explore(yaw=(-180, 180, 10), pitch=(-60, 60, 10), alt="An orbit")
def figure(yaw=120, pitch=0):
    return patch(Drag("yaw", "pitch")), {"yaw": yaw, "pitch": pitch}
""",
    "pick": """
boxes = shapes.box(400, 400, 2).moved(x=-200, z=100) + shapes.box(800, 800, 2)
@explore(x=(0, 19), y=(0, 9), alt="A pixel's history")
def figure(x=19, y=0):
    visits = pixel_history(boxes, Camera(8, 8), (x, y), (20, 10), "reverse_painter")
    return patch(Pick("x", "y")), f"{x} {y} {[visit.written for visit in visits]}"
""",
    "handles": """
@explore(ax=(0, 10), ay=(0, 10), bx=(0, 10), alt="Two handles")
def figure(ax=2, ay=2, bx=8):
    drawing = Drawing((300, 150), x=(0, 10), y=(0, 10))
    drawing.handle((ax, ay), "ax", "ay")
    drawing.handle((bx, 5), "bx")
    return drawing, f"{ax} {ay} {bx}"
""",
    "click": """
@explore(t=(0, 9), drops=clicks("t"), alt="A pond")
def figure(drops, t=4):
    return patch(Click("drops")), str(drops)
""",
}


class Figure:
    def __init__(self, page, name, within=None):
        self.page = page
        self.area = driver.live_figures(within or page).nth(list(FIGURES).index(name))
        self.sliders = self.area.get_by_role("slider")
        self.readout = self.area.locator(".l3-readout")

    def reads(self, text):
        self.area.scroll_into_view_if_needed()  # A cell that is out of view is not laid out.
        expect(self.readout).to_have_text(text, use_inner_text=True)

    def press(self, button):
        self.area.get_by_role("button", name=button, exact=True).first.click()

    def drag(self, *places):
        """Press, move and let go. Each place is (across, down), from 0 to 1 over the picture."""
        self.area.evaluate("area => area.scrollIntoView({block: 'center'})")
        self.area.get_by_role("img").first.hover()  # Waits for the page to stand still.
        box = self.area.get_by_role("img").first.bounding_box()
        points = [(box["x"] + a * box["width"], box["y"] + d * box["height"]) for a, d in places]
        self.page.mouse.move(*points[0])
        self.page.mouse.down()
        for point in points[1:]:
            self.page.mouse.move(*point, steps=6)
        self.page.mouse.up()


@pytest.fixture(scope="module")
def page(browser, lab, lab_folder):
    write_notebook(lab_folder / NOTEBOOK, [SETUP, *FIGURES.values()])
    page = lab.open(browser, NOTEBOOK)
    # As in a busy browser, every widget misses the two seconds that anywidget gives it to load.
    page.evaluate("{const wait = AbortSignal.timeout; AbortSignal.timeout = () => wait(0); null}")
    driver.run_all(page)
    expect(driver.live_figures(page)).to_have_count(len(FIGURES))
    yield page
    driver.close(page)


@pytest.fixture
def figure(page):
    def at_its_start(name):
        found = Figure(page, name)
        found.press("Reset")
        return found

    return at_its_start


def test_a_key_moves_a_slider_and_reset_moves_it_back(figure):
    patch = figure("slider")
    image = patch.area.locator("img").first
    first = image.get_attribute("src")
    driver.nudge(patch.sliders)
    patch.reads("level: 100")
    patch.page.keyboard.press("ArrowRight")  # The redraw must have left the focus where it was.
    patch.reads("level: 110")
    expect(image).not_to_have_attribute("src", first)
    patch.press("Reset")
    expect(image).to_have_attribute("src", first)
    expect(patch.sliders).to_have_attribute("aria-valuenow", "90.0")


@pytest.mark.parametrize("finish", ["Enter", "Tab"])
def test_a_negative_number_can_be_edited_in_place(figure, finish):
    orbit = figure("drag")
    number = orbit.area.locator(".widget-readout").last
    orbit.sliders.last.press("ArrowLeft")
    for value in "30", "50":
        expect(number).to_have_text(re.compile(r"−\d\d"))
        for key in ["End", "Backspace", "Backspace", *value, finish]:
            number.press(key)
        orbit.reads(f"yaw: 120 pitch: -{value}")


def test_keys_work_a_menu_and_a_toggle_and_leave_the_cells_alone(figure, page):
    choice = figure("choice")
    choice.area.get_by_role("combobox").press("ArrowDown")
    choice.reads("ball False")
    page.keyboard.press("a")  # Also JupyterLab's key for a new cell.
    choice.reads("axe False")
    choice.area.get_by_role("checkbox").press("Space")
    choice.reads("axe True")
    expect(page.locator(".jp-Cell")).to_have_count(len(FIGURES) + 1)


def test_an_error_shows_in_its_figure_until_the_control_moves_on(figure):
    share = figure("error")
    share.sliders.press("ArrowLeft")
    expect(share.area.get_by_role("alert")).to_contain_text("ZeroDivisionError")
    share.sliders.press("ArrowRight")
    share.reads("<b id=x>$6 or $0")
    expect(share.area.locator("[role=alert], #x")).to_have_count(0)


def test_play_runs_to_the_end_and_the_buttons_step(figure):
    time = figure("play")
    time.press("+1")
    time.reads("t: 1 long: 3")
    time.press("Play")
    time.reads("t: 5 long: 3")
    time.press("−1")
    time.reads("t: 4 long: 3")


def test_a_loop_follows_other_controls_and_pauses_where_it_is(figure):
    loop = figure("loop")
    loop.press("Play")
    # It began at 1, so 0 means that it went round. `reads` looks too seldom to be sure to see it.
    went_round = "area => area.querySelector('.l3-readout').innerText.startsWith('t: 0')"
    loop.page.wait_for_function(went_round, arg=loop.area.element_handle())
    loop.area.get_by_role("checkbox").click()
    loop.reads(re.compile("lit: True"))
    loop.press("Pause")
    at = round(float(loop.sliders.get_attribute("aria-valuenow")))
    loop.press("+1" if at < 2 else "−1")
    loop.reads(f"t: {at + 1 if at < 2 else 1} lit: True")


def test_a_control_moved_in_a_play_acts_on_the_pictures_in_hand(figure):
    film = figure("film")
    film.readout.evaluate("""(readout) => {
        window.seen = [];
        const note = () => seen.push(readout.innerText.match(/\\d+/g).map(Number));
        new MutationObserver(note).observe(readout, {subtree: true, characterData: true});
    }""")
    film.press("Play")
    film.page.wait_for_function("seen.length >= 2")
    # Time stands still for the page, so only a picture that is drawn again can show the change.
    film.page.evaluate("""{
        const [request, now] = [(window.usualFrame = requestAnimationFrame), performance.now()];
        window.requestAnimationFrame = (tick) => request(() => tick(now));
        null
    }""")
    try:
        for n in 1, 2:
            film.sliders.last.press("ArrowRight")
            film.reads(re.compile(f"n: {n}"))
    finally:
        film.page.evaluate("window.requestAnimationFrame = usualFrame; null")
    film.page.wait_for_function("seen.filter(([t, n]) => n === 2).length >= 3")
    seen = film.page.evaluate("seen")
    film.press("Pause")
    assert sorted({t for t, _ in seen}) == list(range(1, seen[-1][0] + 1))
    assert seen == sorted(seen)


def test_a_playing_diagram_shows_each_picture_whole_and_in_turn(figure):
    dial = figure("diagram")
    dial.press("Play")
    watch = """area => new Promise((resolve) => {
        const seen = [];
        new MutationObserver(() => {
            const svg = area.querySelector(".l3-view svg");
            if (svg) seen.push([svg.textContent, svg.querySelectorAll("path").length]);
            if (seen.length === 14) resolve([...seen]);
        }).observe(area.querySelector(".l3-view"), {subtree: true, attributes: true});
    })"""
    expect(dial.area.locator(".l3-view svg")).to_be_visible()
    seen = dial.area.evaluate(watch)
    times = [(int(seen[0][0][-1]) + n) % 6 for n in range(14)]
    assert seen == [[f"<b id=x>{t}", 3 + t // 2] for t in times]
    expect(dial.area.get_by_role("img")).to_have_accessible_name('"><b id=x>A dial')
    expect(dial.area.locator("#x")).to_have_count(0)
    dial.press("Pause")


def test_a_playing_diagram_can_be_dragged_and_pauses_as_an_image(figure):
    dial = figure("diagram")
    dial.press("Play")
    expect(dial.area.locator(".l3-view svg")).to_be_visible()
    dial.drag((0.2, 0.5), (0.7, 0.5))
    dial.reads(re.compile("x: 7"))
    dial.press("Pause")
    expect(dial.area.locator(".l3-view img")).to_be_visible()
    at = round(float(dial.sliders.first.get_attribute("aria-valuenow")))
    dial.reads(f"x: 7 t: {at}")


def test_reset_stops_a_running_play(figure):
    time = figure("play")
    player = time.area.locator(".l3-play").last
    player.click()
    time.reads(re.compile(r"long: \d\d"))
    time.press("Reset")
    expect(player).to_have_accessible_name("Play")
    time.press("+1")  # Answered only after the ticks that were on their way.
    time.reads("t: 1 long: 3")
    expect(time.sliders.last).to_have_attribute("aria-valuenow", "3.0")


def test_a_stepper_goes_back_and_follows_its_other_control(figure):
    stepper = figure("stepper")
    stepper.press("−1")
    stepper.reads("result: 3")
    expect(stepper.area.locator(".l3-line", has_text="▸")).to_contain_text("for n in range")
    stepper.sliders.last.press("ArrowLeft")
    stepper.reads("result: 1 Finished. It returned 1.")
    stepper.press("Reset")
    stepper.reads("result: 3 Finished. It returned 3.")
    expect(stepper.sliders.first).to_have_attribute("aria-valuenow", "9.0")


def test_a_drag_orbits_past_the_seam_and_ends_when_let_go(figure):
    orbit = figure("drag")
    orbit.drag((0.25, 0.5), (0.75, 0.25))
    orbit.reads("yaw: -120 pitch: 30")
    expect(orbit.sliders.first).to_have_attribute("aria-valuenow", "-120.0")
    orbit.drag((0.5, 0.5), (0.5, 1.4))
    orbit.reads("yaw: -120 pitch: -60")


def test_a_picked_pixel_tells_its_history(figure):
    history = figure("pick")
    history.drag((3.9 / 20, 7.1 / 10))
    history.reads("3 7 [True, False]")
    history.drag((0.1, 0.1), (15.1 / 20, 2.9 / 10))
    history.reads("15 2 [True]")


def test_the_nearest_handle_is_held_even_when_it_passes_another(figure):
    handles = figure("handles")
    handles.drag((0.2, 0.8), (0.8, 0.5), (0.9, 0.1))
    handles.reads("9 9 8")
    handles.drag((0.8, 0.5), (0.3, 0.9))
    handles.reads("9 9 3")


def test_each_click_adds_one_point_to_its_own_figure(figure):
    history, pond = figure("pick"), figure("click")
    for _ in range(2):
        pond.drag((2.5 / 20, 8.5 / 10))
    pond.reads("[(2, 8, 4), (2, 8, 4)]")
    expect(pond.area.get_by_role("textbox")).to_have_value("2 8 4; 2 8 4")
    history.reads("19 0 [True]")


def assert_calm(view):
    """Beside a picture whose kernel is gone stands one line, and no error or dead control."""
    area = view.locator("xpath=ancestor::*[contains(concat(@class, ' '), 'jp-OutputArea ')]")
    expect(area).to_have_text(f"{NOTICE} {LABEL} {view.inner_text()}", use_inner_text=True)


@pytest.mark.parametrize("trusted", [True, False], ids=["trusted", "untrusted"])
def test_the_last_picture_outlives_the_kernel(figure, page, lab_folder, trusted):
    patch = figure("slider")
    patch.reads("level: 90")
    patch.sliders.press("ArrowLeft")
    patch.reads("level: 80")
    pictures = [image.get_attribute("src") for image in patch.area.locator("img").all()]
    driver.command(page, "docmanager:save")

    # Jupyter trusts a notebook by its content, so a copy is trusted and an edited copy is not.
    saved, name = nbformat.read(lab_folder / NOTEBOOK, 4), f"reopened_{trusted}.ipynb"
    saved.cells[0].source += "" if trusted else "\n# From someone else."
    nbformat.write(saved, lab_folder / name)
    no_kernel = {"shouldStart": False, "canStart": False}
    driver.command(page, "docmanager:open", path=name, kernelPreference=no_kernel)
    try:
        panel = page.get_by_role("tabpanel", name=name)
        view = panel.locator(".l3-view").first
        expect(view).to_contain_text("level: 80")
        assert_calm(view)
        shown = "jupyterapp.shell.currentWidget"
        assert page.evaluate(f"{shown}.context.path") == name
        assert not page.evaluate(f"{shown}.sessionContext.session")
        assert page.evaluate(f"{shown}.model.cells.get(1).trusted") == trusted
        for image, source in zip(view.locator("img").all(), pictures, strict=True):
            expect(image).to_be_visible()
            expect(image).to_have_attribute("src", source)
            expect(image).not_to_have_js_property("naturalWidth", 0)
        assert view.locator("img").first.bounding_box()["width"] == pytest.approx(300, abs=1)
    finally:
        page.evaluate("jupyterapp.shell.currentWidget.dispose()")


def assert_everything_works(page, within=None):
    patch, stepper, orbit, time = (
        Figure(page, name, within) for name in ("slider", "stepper", "drag", "play")
    )
    for each in patch, stepper, orbit, time:
        each.press("Reset")
    patch.reads("level: 90")
    patch.sliders.press("ArrowRight")
    patch.reads("level: 100")
    stepper.reads("result: 3 Finished. It returned 3.")
    stepper.press("−1")
    stepper.reads("result: 3")
    orbit.reads("yaw: 120 pitch: 0")
    orbit.drag((0.25, 0.5), (0.75, 0.25))
    orbit.reads("yaw: -120 pitch: 30")
    time.press("Play")
    time.reads("t: 5 long: 3")
    time.press("−1")
    time.reads("t: 4 long: 3")


def wait_for_notebook(page):
    page.wait_for_function(f"window.jupyterapp && {driver.IDLE}")
    driver.wait_for_figures(page)


def test_figures_work_after_a_reload_and_their_pictures_are_saved(figure, page, lab_folder):
    patch = figure("slider")
    patch.reads("level: 90")
    driver.command(page, "docmanager:save")
    patch.sliders.press("ArrowLeft")
    patch.reads("level: 80")
    page.once("dialog", lambda unsaved: unsaved.accept())
    page.reload()
    wait_for_notebook(page)
    patch.reads("level: 80")  # The slider's value, and not the saved picture's.
    assert_everything_works(page)
    driver.command(page, "docmanager:save")
    saved = nbformat.read(lab_folder / NOTEBOOK, 4).cells[1].outputs[-1]
    assert "level: <b>100</b>" in saved.data["text/html"]


def test_controls_that_a_busy_page_gave_up_on_are_shown(browser, lab, lab_folder):
    write_notebook(lab_folder / "busy.ipynb", [SETUP, *FIGURES.values()])
    page = lab.open(browser, "busy.ipynb")
    driver.run_all(page)
    driver.command(page, "docmanager:save")
    # The pauses in the search for controls outlast it, and cells out of view come later still.
    page.add_init_script("""{
        const wait = setTimeout, idle = requestIdleCallback, late = performance.now() + 20000;
        window.setTimeout = (job, ms, ...rest) => wait(job, ms === 100 ? 5000 : ms, ...rest);
        window.requestIdleCallback = (...job) => wait(idle, late - performance.now(), ...job);
    }""")
    page.once("dialog", lambda unsaved: unsaved.accept())
    page.reload()
    wait_for_notebook(page)
    assert_everything_works(page)
    driver.close(page)


def test_figures_work_after_their_tab_is_closed_and_opened(page):
    driver.command(page, "docmanager:save")
    driver.command(page, "application:close")
    expect(driver.live_figures(page)).to_have_count(0)
    driver.command(page, "docmanager:open", path=NOTEBOOK)
    wait_for_notebook(page)
    assert_everything_works(page)


def test_figures_work_in_a_second_view_and_outlive_the_first(page):
    page.evaluate("window.firstView = jupyterapp.shell.currentWidget; null")
    driver.command(page, "docmanager:clone")
    page.wait_for_function("jupyterapp.shell.currentWidget !== firstView")
    wait_for_notebook(page)
    first, second = (
        page.locator(f"[id='{page.evaluate(f'{view}.id')}']")
        for view in ("firstView", "jupyterapp.shell.currentWidget")
    )
    assert_everything_works(page, second)
    Figure(page, "play", first).reads("t: 4 long: 3")
    page.evaluate("firstView.dispose()")
    assert_everything_works(page)


@pytest.mark.parametrize("ending", ["restartKernel()", "shutdown()", "tomorrow"])
def test_a_figure_whose_kernel_has_ended_comes_back_in_one_press(browser, lab, lab_folder, ending):
    name = f"{ending.strip('()')}.ipynb"
    write_notebook(lab_folder / name, [SETUP, FIGURES["play"]])
    page = lab.open(browser, name)
    driver.run_all(page)
    expect(page.get_by_text(NOTICE)).to_be_hidden()
    page.get_by_role("button", name="Play").last.click()
    if ending == "tomorrow":
        driver.command(page, "docmanager:save")
        driver.close(page)
        page = lab.open(browser, name)
        expect(page.get_by_text("model not found")).to_be_attached()
    else:
        page.evaluate(f"jupyterapp.shell.currentWidget.sessionContext.{ending}")
    expect(page.get_by_text(NOTICE)).to_be_visible()
    assert_calm(page.locator(".l3-view"))
    page.get_by_role("button", name=LABEL).click()
    page.get_by_role("button", name="+1").first.click()
    expect(page.locator(".l3-readout")).to_have_text("t: 1 long: 3")
    expect(page.get_by_text(NOTICE)).to_be_hidden()
    driver.close(page)
