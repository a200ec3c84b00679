"""Figures in real JupyterLab, worked by keyboard and mouse, then saved and opened again."""

import re

import jupyterlab_driver as driver
import nbformat
import pytest
from playwright.sync_api import expect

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
    def __init__(self, page, name):
        self.page = page
        self.area = driver.live_figures(page).nth(list(FIGURES).index(name))
        self.sliders = self.area.get_by_role("slider")
        self.readout = self.area.locator(".l3-readout")

    def reads(self, text):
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
    cells = [nbformat.v4.new_code_cell(source.strip()) for source in [SETUP, *FIGURES.values()]]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), lab_folder / NOTEBOOK)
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
        if not trusted:
            expect(panel).to_contain_text("Run this cell to get the figure's controls.")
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
