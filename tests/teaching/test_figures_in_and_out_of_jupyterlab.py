"""Figures worked by keyboard and mouse: in JupyterLab, and with only the widget protocol."""

import functools
import re

import bare_front_end
import jupyterlab_driver as driver
import pytest
from live_figures import FIGURES, SETUP, at_its_start, open_in_jupyterlab
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("front_ends")
expect.set_options(timeout=30_000)

FRONT_ENDS = ["JupyterLab", "bare", pytest.param("bare, Colab's Python", marks=pytest.mark.peers)]


@pytest.fixture(scope="module", params=FRONT_ENDS)
def page(request, browser, lab, lab_folder):
    if request.param == "JupyterLab":
        page = open_in_jupyterlab(browser, lab, lab_folder)
        yield page
        driver.close(page)
        return
    server = request.getfixturevalue("lab" if request.param == "bare" else "colabs_server")
    with bare_front_end.run(browser, server, [SETUP, *FIGURES.values()]) as page:
        yield page


@pytest.fixture
def figure(page):
    return functools.partial(at_its_start, page)


def test_each_figure_shows_one_picture_and_no_notice(figure, page):
    figure("click").reads("[]")
    for selector, count in (".l3-view", len(FIGURES)), (".l3-notice", 0):
        everywhere = [frame.locator(selector) for frame in page.frames]
        assert sum(found.count() for found in everywhere) == count + len(FIGURES)
        assert sum(found.filter(visible=True).count() for found in everywhere) == count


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
    expect(page.locator(".jp-Cell, .cell")).to_have_count(len(FIGURES) + 1)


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
    loop.document.wait_for_function(went_round, arg=loop.area.element_handle())
    loop.area.get_by_role("checkbox").click()
    loop.reads(re.compile("lit: True"))
    loop.press("Pause")
    at = round(float(loop.sliders.get_attribute("aria-valuenow")))
    loop.press("+1" if at < 2 else "−1")
    loop.reads(f"t: {at + 1 if at < 2 else 1} lit: True")


def test_a_control_moved_in_a_play_acts_on_the_pictures_in_hand(figure):
    film = figure("film")
    film.area.evaluate("""(area) => {
        window.seen = [];
        const shown = () => area.querySelector(".l3-readout").innerText.match(/\\d+/g).map(Number);
        const note = () => seen.push(shown());
        new MutationObserver(note).observe(area, {subtree: true, characterData: true});
    }""")
    film.press("Play")
    film.document.wait_for_function("seen.length >= 2")
    # Time stands still for the page, so only a picture that is drawn again can show the change.
    film.document.evaluate("""{
        const [request, now] = [(window.usualFrame = requestAnimationFrame), performance.now()];
        window.requestAnimationFrame = (tick) => request(() => tick(now));
        null
    }""")
    try:
        for n in 1, 2:
            film.sliders.last.press("ArrowRight")
            film.reads(re.compile(f"n: {n}"))
    finally:
        film.document.evaluate("window.requestAnimationFrame = usualFrame; null")
    film.document.wait_for_function("seen.filter(([t, n]) => n === 2).length >= 3")
    seen = film.document.evaluate("seen")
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
    orbit.drag((0.5, 0.9), (0.5, -0.8))  # It is let go above its output.
    orbit.reads("yaw: -120 pitch: 60")
    orbit.area.get_by_role("img").hover(position={"x": 20, "y": 140})
    orbit.sliders.last.press("ArrowLeft")
    orbit.reads("yaw: -120 pitch: 50")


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
