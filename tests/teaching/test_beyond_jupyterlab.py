"""What happens next in other front ends: a reload, a kernel that has gone, files, and fingers."""

import bare_front_end as bare
import pytest
from live_figures import FIGURES, SETUP, Figure, assert_everything_works
from notebook_cells import write_notebook
from playwright.sync_api import expect

from lib3d.teaching.catching_up import IN_WORDS, LABEL
from lib3d.teaching.control_bar import NOTICE

pytestmark = pytest.mark.xdist_group("front_ends")
expect.set_options(timeout=30_000)

FILES = """
from lib3d.teaching.upload import Upload
upload = Upload("uploads")
save_button(lambda: np.zeros((2, 2)), upload.folder / "black.png")
"""
BEFORE = "it => getComputedStyle(it, '::before').content"


def test_figures_work_when_their_documents_are_made_again(browser, lab):
    with bare.run(browser, lab, [SETUP, *FIGURES.values()]) as page:
        patch = Figure(page, "slider")
        patch.sliders.press("ArrowLeft")
        patch.reads("level: 80")
        page.evaluate("reopen()")
        patch.reads("level: 80")
        assert_everything_works(page)


def test_saved_state_keeps_its_picture_and_shows_no_dead_controls(browser, lab):
    with bare.run(browser, lab, [SETUP, FIGURES["slider"]]) as page:
        patch = Figure(page, "slider")
        patch.sliders.press("ArrowLeft")
        patch.reads("level: 80")
        page.evaluate("reopen({isSaved: true})")
        expect(patch.area).to_have_text("Patch level: 80", use_inner_text=True)
        assert patch.area.evaluate(BEFORE) == f'"{NOTICE} {IN_WORDS}"'


def test_a_front_end_that_falls_back_on_html_shows_the_saved_picture(browser, lab):
    with bare.run(browser, lab, [SETUP, FIGURES["slider"], FIGURES["choice"]]) as page:
        outputs = "[...document.querySelectorAll('iframe')].map((it) => it.output['text/html'])"
        first_widget, first_saved, _, second_saved = page.evaluate(outputs)
        page.set_content(first_widget + first_saved + second_saved)
        expect(page.locator("body")).to_have_text(f"{NOTICE} Patch level: 90", use_inner_text=True)
        offer = page.locator(".l3-offer").first
        assert offer.evaluate(BEFORE.replace("before", "after")) == f'"{IN_WORDS}"'
        expect(page.get_by_role("button", name=LABEL)).to_have_count(0)


def test_a_file_goes_in_and_a_picture_comes_out(browser, lab, tmp_path):
    (model := tmp_path / "point.obj").write_bytes(b"v 1 2 3\n")
    with bare.run(browser, lab, [SETUP, FILES]) as page:
        upload, save = bare.widget(page, 0), bare.widget(page, 1)
        upload.locator("input").set_input_files(model)
        expect(upload.locator("body")).to_contain_text("Received point.obj")
        assert (lab.folder / "uploads/1/point.obj").read_bytes() == model.read_bytes()
        save.get_by_role("button").click()
        with page.expect_download() as download:
            save.get_by_role("link", name="Download").click()
        assert download.value.path().read_bytes() == (lab.folder / "uploads/black.png").read_bytes()


def test_a_finger_gets_a_large_handle_and_moves_it(browser, lab):
    tablet = {"viewport": {"width": 820, "height": 1180}, "has_touch": True, "is_mobile": True}
    with bare.run(browser, lab, [SETUP, FIGURES["slider"]], **tablet) as page:
        patch = Figure(page, "slider")
        expect(patch.sliders).to_have_css("width", "32px")
        expect(patch.sliders).to_have_css("height", "32px")
        patch.area.locator(".noUi-base").tap(position={"x": 1, "y": 1})
        patch.reads("level: 0")


@pytest.mark.peers
def test_notebook_6_has_figures_after_a_reload_and_pictures_after_its_kernel(
    browser, colabs_server
):
    server, page = colabs_server, browser.new_page()
    write_notebook(server.folder / "old.ipynb", [SETUP, FIGURES["stepper"]])
    page.goto(f"{server.url}notebooks/old.ipynb?token={server.token}")
    page.wait_for_function("window.Jupyter?.notebook?.kernel?.info_reply?.status")
    page.evaluate("Jupyter.notebook.execute_all_cells()")
    readout = page.locator(".l3-readout:visible")
    page.get_by_role("button", name="−1").click()
    expect(readout).to_have_text("result: 3")
    page.evaluate("Jupyter.notebook.save_notebook().then(() => null)")
    page.reload()
    page.get_by_role("button", name="Play").click()
    expect(readout).to_contain_text("Finished")
    expect(page.get_by_text(NOTICE)).to_be_hidden()
    page.evaluate("Jupyter.notebook.session.delete()")
    for _ in "at once", "tomorrow":
        expect(page.get_by_text(NOTICE)).to_be_visible()
        expect(readout).to_contain_text("Finished")
        expect(page.get_by_role("button", name="Play")).to_have_count(0)
        page.reload()
    page.close()
