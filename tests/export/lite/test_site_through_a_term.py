"""A student who comes back to a live site, week after week, with a browser that keeps its cache."""

import base64
import json
import os
import re
import shutil
import time
import zipfile
from types import SimpleNamespace

import jupyterlab_driver as driver
import pytest
import site_driver
from class_kit import insert, rewrite, table
from export_kit import lib3d, md, py, write
from playwright.sync_api import expect

from lib3d.course.milestones.writing import starter
from lib3d.export.lite.site import SCRIPTS, address_of
from lib3d.export.notebooks import parse_notebook

pytestmark = [pytest.mark.course, pytest.mark.xdist_group("site through a term")]
expect.set_options(timeout=60_000)

FIRST, SECOND = "1 première.ipynb", "2_second.ipynb"
ANSWER = "def double(x):\n    return 2 * x  # Mine, été\ncheck(double, doubling)"
MODULE = """
from lib3d.teaching import Exercise
doubling = Exercise(lambda x: x + x, random_case=lambda random: (int(random.integers(99)),))
WEEK = 1
"""
LINKS = """
from IPython.display import HTML
HTML('<a href="2_second.ipynb">Second</a> <a href="3_never.ipynb">Never</a>')
"""
TYPE = """([place, text]) => {
    jupyterapp.shell.currentWidget.context.model.cells.get(place).sharedModel.setSource(text);
}"""
IS_SAVED = "!jupyterapp.shell.currentWidget.context.model.dirty"


def upload(term, days_ago):
    """With old files, a browser takes what it has cached to be good for hours."""
    result = lib3d("export", term.course, "--to", "lite", "-o", term.site)
    assert result.exit_code == 0, result.output
    then = time.time() - days_ago * 86400
    for path in term.site.rglob("*"):
        os.utime(path, (then, then))


@pytest.fixture(scope="module")
def term(packages, browser, tmp_path_factory):
    home = tmp_path_factory.mktemp("term")
    cells = [
        md("# First\n\nIt has a mistaek. See [the notes](notes.txt)."),
        py(
            "from lib3d.teaching import check\nfrom mine import WEEK, doubling\nprint('week', WEEK)"
        ),
        py("def double(x):\n    return ...\ncheck(double, doubling)", "exercise"),
        py(LINKS),
        md("There is [more](2_second.ipynb)."),
    ]
    write(home / "course" / FIRST, *cells)
    (home / "course/mine.py").write_text(MODULE)
    (home / "course/notes.txt").write_text("Old notes")
    with site_driver.serve(home) as host:
        term = SimpleNamespace(home=home, course=home / "course", site=home / "site", host=host)
        term.visit = lambda name="profile": host.returning_visitor(browser, home / name)
        upload(term, days_ago=7)
        yield term


def sources(page):
    return page.evaluate(
        "jupyterapp.shell.currentWidget.context.model.toJSON().cells.map(it => it.source)"
    )


def stored(page, path):
    return page.evaluate("it => jupyterapp.serviceManager.contents.get(it, {content: true})", path)[
        "content"
    ]


def store(page, path, text):
    file = {"type": "file", "format": "text", "content": text}
    page.evaluate("it => jupyterapp.serviceManager.contents.save(...it)", [path, file])


def test_week_one_has_no_dead_links_and_says_where_the_work_is(term):
    with term.visit() as visitor:
        visitor.add_init_script("navigator.storage.persist = async () => (window.asked = true)")
        visitor.new_page().goto(f"{term.host.url}site/")
        page = term.host.open(visitor, "site", FIRST)
        driver.run_all(page)
        expect(page.get_by_text("Never").last).to_have_attribute("title", re.compile("not on this"))
        expect(page.get_by_role("link", name="Never")).to_have_count(0)
        page.wait_for_function(IS_SAVED)
        expect(page.locator("#l3-bar")).to_contain_text("will be saved in this browser")
        page.evaluate(TYPE, [2, ANSWER])
        expect(page.locator("#l3-bar")).to_contain_text("only in this browser")
        assert page.evaluate("window.asked")
        store(page, "notes.txt", "My notes")
        store(page, "my_renderer.py", "# Mine, été")


def test_a_second_visit_fetches_almost_nothing(term):
    term.host.sent.clear()
    with term.visit() as visitor:
        page = term.host.open(visitor, "site", FIRST)
        driver.run_all(page)
        expect(page.locator(".l3-passed")).to_be_visible()
        assert page.locator("#l3-bar > div").count() == 1
    assert {it.name for it in term.host.sent} - {"service-worker.js"} == {"site.json"}


def test_the_same_link_brings_corrections_and_new_lessons(term):
    rewrite(term.course / FIRST, "mistaek", lambda text: text.replace("mistaek", "correction"))
    insert(term.course / FIRST, "IPython.display", md("A new paragraph."))
    write(term.course / SECOND, md("# Second"))
    (term.course / "mine.py").write_text(MODULE.replace("WEEK = 1", "WEEK = 2"))
    (term.course / "notes.txt").write_text("New notes")
    upload(term, days_ago=8)  # Even its dates are no help.
    with term.visit() as visitor:
        front = visitor.new_page()
        front.goto(f"{term.host.url}site/")
        expect(front.get_by_role("link", name="Second")).to_be_visible()
        page = term.host.open(visitor, "site", FIRST)
        bar = page.locator("#l3-bar")
        page.locator(".jp-Cell .cm-content").nth(2).click()
        expect(bar).to_contain_text("Your own work is kept")
        assert "Mine, été" in page.evaluate(
            "document.activeElement.closest('.cm-editor').innerText"
        )
        expect(page.get_by_role("heading", name="First")).to_be_visible()
        driver.run_all(page)
        expect(bar).to_contain_text(
            f"{FIRST}: 1 cell corrected, 1 cell added. Your own work is kept"
        )
        expect(bar).to_contain_text(f"New since your last visit: {SECOND}")
        expect(page.get_by_text("week 2")).to_be_visible()
        expect(page.locator(".l3-passed")).to_be_visible()
        page.wait_for_function(IS_SAVED)
        cells = [cell["source"] for cell in stored(page, FIRST)["cells"]]
        assert "correction" in cells[0] and cells[2:4] == [ANSWER, "A new paragraph."]
        (backup,) = stored(page, "lib3d-backups")
        assert "mistaek" in json.dumps(stored(page, backup["path"]))
        beside = re.search(r"notes_new_\w+\.txt", bar.inner_text())[0]
        assert site_driver.run_python(page, f"print(open({beside!r}).read())") == "New notes\n"
        assert stored(page, "notes.txt") == "My notes"
        page.reload()
        site_driver.wait_for_notebook(page)
        assert sources(page) == cells and page.locator("#l3-bar > div").count() == 1
        page.get_by_role("link", name="more").click()
        expect(page.get_by_role("heading", name="Second")).to_be_visible()


def test_the_work_goes_to_the_marker_and_to_another_computer(term):
    with term.visit() as visitor:
        page = term.host.open(visitor, "site", FIRST)
        page.evaluate(TYPE, [3, "Typed a moment ago."])
        with page.expect_download() as download:
            page.get_by_role("button", name="Download my work").click()
        download.value.save_as(work := term.home / "in" / "Zoë.zip")
        expect(page.locator("#l3-bar")).to_contain_text("also in your zip")
    with zipfile.ZipFile(work) as archive:
        assert archive.read("my_renderer.py").decode() == "# Mine, été"
        assert parse_notebook(archive.read(FIRST)).cells[3].source == "Typed a moment ago."
        assert not [name for name in archive.namelist() if "backups" in name]
        archive.extractall(term.home / "unpacked/lib3d-work")
    result = lib3d("mark", work, "--from", term.course, "-o", term.home / "marks.csv")
    assert table(term.home / "marks.csv")["Zoë"]["total"] == "1", result.output

    repacked = shutil.make_archive(term.home / "again", "zip", term.home / "unpacked")
    (broken := term.home / "broken.zip").write_bytes(work.read_bytes().replace(b"Mine", b"Mean"))
    with term.visit("another computer") as visitor:
        page = term.host.open(visitor, "site", FIRST)
        store(page, "my_renderer.py", "# Begun here")
        bar = page.locator("#l3-bar")
        for file, words in (
            (broken, "is damaged"),
            (work, "my_renderer_loaded_1.py"),
            (repacked, "here already"),
        ):
            with page.expect_file_chooser() as chooser:
                page.get_by_role("button", name="Load my work…").click()
            chooser.value.set_files(file)
            expect(bar).to_contain_text(words)
        assert sources(page)[2:4] == [ANSWER, "Typed a moment ago."]
        code = "print(open('my_renderer.py').read(), open('my_renderer_loaded_1.py').read())"
        site_driver.wait_for_python(page)
        assert site_driver.run_python(page, code) == "# Begun here # Mine, été\n"


def test_an_untouched_starter_gives_way_to_the_students_own_renderer(term):
    with term.visit("a third computer") as visitor:
        page = term.host.open(visitor, "site", FIRST)
        store(page, "my_renderer.py", starter())
        page.locator("#l3-bar input").set_input_files(term.home / "in" / "Zoë.zip")
        expect(page.locator("#l3-bar")).to_contain_text("Loaded")
        assert base64.b64decode(stored(page, "my_renderer.py")).decode() == "# Mine, été"


def test_two_tabs_follow_each_other_and_lose_nothing(term):
    with term.visit("two tabs") as visitor:
        one, other = (term.host.open(visitor, "site", FIRST) for _ in "ab")
        one.evaluate(TYPE, [0, "From one"])
        expect(other.locator(".jp-Cell").first).to_contain_text("From one")
        # As if from a tab whose word has not come yet.
        notebook = stored(one, FIRST)
        notebook["cells"][0]["source"] = "There"
        save = """async ([path, content]) => {
            const { context } = jupyterapp.shell.currentWidget;
            context.model.cells.get(0).sharedModel.setSource("Here, at once");
            await jupyterapp.serviceManager.contents.save(path, { format: "json", content });
            await context.save();
        }"""
        other.evaluate(save, [FIRST, notebook])
        beside = re.search(r"kept as (.*\.ipynb)", other.locator("#l3-bar").inner_text())[1]
        firsts = [stored(other, it)["cells"][0]["source"] for it in (FIRST, beside)]
        assert firsts == ["Here, at once", "There"]
        assert [page.locator(".jp-Dialog").count() for page in (one, other)] == [0, 0]


def test_a_slow_save_does_not_meet_the_next(term):
    slowly = """() => {
        const { contents } = jupyterapp.serviceManager;
        const save = contents.save.bind(contents);
        window.saves = 0;
        contents.save = async (...given) => {
            const saved = await save(...given);
            await new Promise((later) => setTimeout(later, 5000));
            return window.saves++, saved;
        };
    }"""
    with term.visit() as visitor:
        page = term.host.open(visitor, "site", SECOND)
        page.evaluate(slowly)
        page.evaluate(TYPE, [0, "Once"])
        page.wait_for_function("window.saves > 1 || document.querySelector('.jp-Dialog')")
        assert page.locator(".jp-Dialog").count() == 0


def test_a_cached_page_and_a_renamed_notebook_from_the_last_release_are_brought_along(term):
    """That release's page never asked whether it was current, and its notebooks have no `site`."""
    old = shutil.copytree(term.site, term.home / "old")
    page_file, worker = old / "lab/index.html", old / "service-worker.js"
    ours = re.compile(r"(?s)<script>\(\(\) => \{const VERSION.*?</script>")
    keeps_its_address = "<script>history.pushState = history.replaceState = () => {}</script>"
    page_file.write_text(ours.sub(keeps_its_address, page_file.read_text("utf-8")), "utf-8")
    added = (SCRIPTS / "worker.js").read_text("utf-8")
    worker.write_text(worker.read_text("utf-8").replace(added, ""), "utf-8")
    for path in page_file, worker:
        os.utime(path, (time.time() - 9 * 86400,) * 2)
    notebook = json.loads((old / "files" / FIRST).read_bytes())
    del notebook["metadata"]["lib3d"]["site"]
    notebook["cells"][2]["source"] = ANSWER
    keep = """async (content) => {
        const drive = jupyterapp.serviceManager.contents._defaultDrive;
        await drive.save("renamed.ipynb", { type: "notebook", format: "json", content });
        await navigator.serviceWorker.ready;
        return drive._storageName;
    }"""
    with term.visit("since the last release") as visitor:
        page = term.host.open(visitor, "old", SECOND)
        assert page.evaluate(keep, notebook) == "JupyterLite Storage - /old/"
        page.goto(f"{term.host.url}old/lab/index.html?path=renamed.ipynb")
        site_driver.wait_for_notebook(page)
        site_driver.wait_for_python(page)  # By now JupyterLite has settled on its worker.
    rewrite(term.course / FIRST, "A new paragraph.", "A better paragraph.")
    upload(SimpleNamespace(course=term.course, site=old), days_ago=1)
    # Chromium may keep the new worker waiting until the page has closed.
    with term.visit("since the last release") as visitor:
        visitor.add_init_script("navigator.serviceWorker.ready.then((it) => (window.worker = it))")
        page = visitor.new_page()
        page.goto(f"{term.host.url}old/{address_of('renamed.ipynb')}", wait_until="commit")
        page.wait_for_function("window.worker?.waiting || document.querySelector('#l3-bar')")
    with term.visit("since the last release") as visitor:
        page = term.host.open(visitor, "old", "renamed.ipynb")
        expect(page.locator(".jp-Notebook")).to_contain_text("A better paragraph.")
        assert sources(page)[2:4] == [ANSWER, "A better paragraph."]
