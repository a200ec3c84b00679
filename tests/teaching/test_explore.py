"""A figure in its three modes, what it may return, and how it fails."""

import sys
import threading

import numpy as np
import pytest
from bs4 import BeautifulSoup
from matplotlib.figure import Figure as Plot
from PIL import Image
from teaching_readers import MARKUP, content, labels, pixels, recorded_frames

from lib3d import render
from lib3d.geometry import shapes
from lib3d.palette import RED
from lib3d.teaching import Drawing, Panel, Table, explore, show
from lib3d.teaching.mode import MODES, RECORDING_TYPE
from lib3d.teaching.readers_code import printed_text

every_mode = pytest.mark.parametrize("name", MODES)


def grey(level=20, dark=False):
    return np.full((2, 3), 0 if dark else level, np.uint8), {"level": level}


def show_grey():
    return explore(level=(0, 40, 10), alt="A grey patch")(grey)


@every_mode
def test_each_mode_opens_on_the_defaults_and_leaves_the_function_alone(screen, mode, name):
    mode(name)
    assert show_grey() is grey
    assert (pixels(screen.page.img) == 20).all()
    assert screen.page.img["alt"] == screen.outputs[-1]["text/plain"] == "A grey patch"
    assert screen.readout == "level: 20"


def test_a_live_figure_redraws_in_place_and_resets_in_one_go(screen):
    show_grey()
    screen.widget("level").value = 40
    assert (pixels(screen.page.img) == 40).all()
    screen.widget("dark").value = True
    assert not pixels(screen.page.img).any()
    screen.widget("Reset").click()
    assert (pixels(screen.page.img) == 20).all()
    assert (len(screen.outputs), screen.redraws) == (2, 3)


def test_a_still_has_no_widget_and_is_enlarged_in_the_file(screen, mode):
    mode("still")
    show_grey()
    show_grey()
    first, second = screen.outputs
    assert first == second
    assert set(first) == {"text/html", "text/plain", "image/png"}
    assert pixels(screen.page.img).shape == (400, 600, 3)
    assert "level = 20, dark = off" in screen.text(".l3-caption")


def test_an_export_holds_the_picture_for_every_setting(screen, mode):
    mode("export")
    show_grey()
    (output,) = screen.outputs
    images = [BeautifulSoup(html, "html.parser").img for html, _ in recorded_frames(output)]
    assert [pixels(image).max() for image in images] == [0, 0, 10, 0, 20, 0, 30, 0, 40, 0]
    assert [control["start"] for control in output[RECORDING_TYPE]["controls"]] == [2, 0]


def test_an_unknown_mode_is_refused(mode):
    mode("print")
    with pytest.raises(ValueError, match="LIB3D_MODE must be one of"):
        show_grey()


def test_a_buffer_that_is_reused_still_redraws(screen):
    buffer = np.zeros((2, 2, 3), np.uint8)

    @explore(level=(0, 9), alt="One buffer")
    def refill(level=1):
        buffer[:] = level
        return buffer

    screen.widget("level").value = 7
    assert (pixels(screen.page.img) == 7).all()


@pytest.mark.parametrize(
    ("picture", "color"),
    [
        (np.ones((2, 2), bool), (255, 255, 255)),
        (np.full((2, 2), 0.2), (51, 51, 51)),
        (np.full((2, 2, 4), (1, 2, 3, 4)), (1, 2, 3)),
        (Image.new("L", (2, 2), 9), (9, 9, 9)),
        (Panel([[7, 7]]), (7, 7, 7)),
    ],
)
def test_arrays_and_images_keep_their_colours(screen, picture, color):
    show(picture, alt="A patch")
    assert (pixels(screen.page.img) == color).all()


def test_frames_meshes_plots_and_svg_are_pictures(screen):
    frame, plot = render(shapes.box(), size=(8, 6)), Plot((2, 1), dpi=50)
    svg = '<svg viewBox="0 0 30 20" width="100%"><text>hello</text></svg>'
    show(Panel(frame, zoom=1), shapes.box(), plot.add_subplot(), svg, alt="Four kinds")
    images = screen.page.select("img")
    assert np.array_equal(pixels(images[0]), frame.pixels)
    assert [int(image["width"]) for image in images] == [8, 640, 100, 30]
    assert labels(content(images[3])) == ["hello"]
    assert all(image["alt"] for image in images)


@pytest.mark.parametrize("count", [1, 2, 3])
def test_enlarged_panels_fit_one_row(screen, count):
    show(*[np.zeros((20, 70))] * count, alt="A row")
    widths = [int(image["width"]) for image in screen.page.select("img")]
    assert all(width % 70 == 0 for width in widths)
    assert 900 - 80 * count < sum(widths) + 10 * (count - 1) <= 900


def test_numbers_are_written_for_a_reader(screen):
    show({"a": 12345, "b": 1 / 3, "c": True, "d": np.float32(2500.4)}, alt="Numbers")
    assert screen.readout == "a: 12,345 b: 0.3333 c: True d: 2,500"


@every_mode
def test_an_error_shows_in_the_figure_with_the_readers_line(screen, mode, name):
    mode(name)

    @explore(n=(0, 2), alt="A share")
    def share(n=0):
        print("about to divide")
        return {"share": 6 // n}

    assert screen.error.startswith("ZeroDivisionError")
    assert screen.error.endswith('in share: return {"share": 6 // n}')
    assert screen.readout == "about to divide"


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (lambda: None, "returned nothing"),
        (object, "cannot show a"),
        (lambda: np.zeros(3), "shape (3,)"),
        (lambda: np.zeros((0, 3)), "shape (0, 3)"),
        (lambda: np.full((2, 2), 2.0), "from 0 to 1"),
        (lambda: np.full((2, 2), np.nan), "nan"),
        (lambda: render(shapes.box(), method="magic"), "method must be one of"),
        (lambda: Table(["a", "b"], [[1]]), "2 headings"),
        (lambda: Panel(np.zeros((2, 2)), key={"hot": "red"}), "(red, green, blue)"),
        (lambda: "<svg><g></svg>", "mismatched tag"),
        (sys.exit, "SystemExit"),
    ],
)
def test_a_live_figure_reports_a_failure_and_then_recovers(screen, bad, words):
    explore(alt="Fails on demand")(lambda fail=False: bad() if fail else "fine")
    screen.widget("fail").value = True
    assert words in screen.error
    screen.widget("fail").value = False
    assert (screen.error, screen.readout) == ("", "fine")


def test_misuse_says_what_to_change(screen):
    with pytest.raises(TypeError, match="alt="):
        explore()(grey)
    with pytest.raises(TypeError, match=r"as in @explore\(alt="):
        explore(grey)
    with pytest.raises(ValueError, match="live or every_step names 'size'"):
        explore(alt="A patch", live=["size"])(grey)
    with pytest.raises(TypeError, match="cannot show"):
        show(object(), alt="Nothing")
    assert not screen.outputs


@every_mode
def test_the_users_text_stays_text(screen, mode, name):
    mode(name)

    @explore(word=[MARKUP], labels={"word": MARKUP}, alt=MARKUP)
    def echo(word):
        print(word)
        picture = Panel(np.zeros((2, 2)), word, key={word: RED})
        return picture, Table([word], [[word]]), word, {word: word}

    assert not screen.page.select("script, #x")
    assert screen.page.img["alt"] == MARKUP
    assert screen.page.get_text().count(MARKUP) == (7 if name == "live" else 9)


def test_text_in_errors_drawings_and_keys_stays_text(screen):
    drawing = Drawing()
    drawing.text((0, 0), MARKUP, anchor=MARKUP)
    show(Panel(drawing, key={MARKUP: RED}), alt="Labels")
    assert [labels(content(image)) for image in screen.page.select("img")] == [[MARKUP]] * 2

    @explore(alt="Fails")
    def fail(n=1):
        raise ValueError(MARKUP)

    assert MARKUP in screen.error
    assert not screen.page.select("script, #x")


def test_a_figure_keeps_only_the_start_of_what_its_own_thread_prints(capsys):
    with printed_text() as printed:
        other = threading.Thread(target=print, args=["from a cell"])
        other.start()
        other.join()
        for _ in range(9):
            print("x" * 999)
    assert printed.getvalue() == ("x" * 999 + "\n") * 2
    assert capsys.readouterr().out == "from a cell\n"
