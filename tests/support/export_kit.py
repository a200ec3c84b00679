"""Small notebooks written on the spot, and ways to export and open them."""

import contextlib
import io
import textwrap

import nbformat
import needs
from axe_playwright_python.sync_playwright import Axe
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image
from typer.testing import CliRunner

from lib3d.cli import app
from lib3d.export.handout import KERNEL


def md(source, *tags, slide=None, **fields):
    return _described(new_markdown_cell(textwrap.dedent(source).strip(), **fields), tags, slide)


def py(source, *tags, slide=None):
    return _described(new_code_cell(textwrap.dedent(source).strip()), tags, slide)


def _described(cell, tags, slide):
    cell.metadata.tags = list(tags)
    if slide:
        cell.metadata.slideshow = {"slide_type": slide}
    return cell


def write(path, *cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=list(cells), metadata={"kernelspec": KERNEL}), path)
    return path


def png(width):
    file = io.BytesIO()
    Image.new("RGB", (width, 4), "red").save(file, "PNG")
    return file.getvalue()


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def lib3d(*arguments):
    """Run a command. If it needs a browser and there is none, the test is not run."""
    if {"mark", "pdf"} & {*arguments}:
        needs.playwright()
    result = invoke(*arguments)
    if "no browser was found" in result.stderr:
        needs.unavailable("this needs a browser")
    return result


def export(*arguments):
    """Run an export that has to succeed. It keeps every cell, unless it names another edition."""
    result = lib3d("export", "--edition", "teacher", *arguments)
    assert result.exit_code == 0, result.output
    return result


@contextlib.contextmanager
def opened(browser, file, width=1366, height=768, **options):
    """A page with the network cut, which has to raise no error and ask for nothing."""
    viewport, faults = {"width": width, "height": height}, []
    with browser.new_page(viewport=viewport, offline=True, **options) as page:
        page.on("pageerror", faults.append)
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
        page.goto(file.as_uri())
        page.wait_for_function("!document.querySelector('.figure:has(> script):not([data-ready])')")
        yield page
    assert faults == []


def serious_findings(page):
    violations = Axe().run(page).response["violations"]
    return [
        (found["id"], found["nodes"][0]["html"][:200])
        for found in violations
        if found["impact"] in ("serious", "critical")
    ]


MARKUP = "<img src=x onerror=boom()></script>"
FIGURES = [
    md(f"# 07 · Figures `{MARKUP}`\n\nHalf is $\\frac{{1}}{{2}}$.\n\n$$v = \\frac{{x}}{{z}}$$"),
    py("""
        import numpy as np
        from lib3d.teaching import Drag, Drawing, Panel, Pick, Table
        from lib3d.teaching import clicks, explore, play, step_through
        """),
    md("## Controls\n\nMove them."),
    py(f"""
        @explore(level=(0, 200, 100), tint=["red", {MARKUP!r}], flip=False, marks=clicks(),
                 labels={{"flip": {MARKUP!r}}}, alt="controls")
        def controls(level=100, tint="red", flip=False, marks=()):
            picture = np.full((10, 20, 3), (level, 255 * flip, 0), np.uint8)
            return Panel(picture, {MARKUP!r}), f"{{level}} {{tint}} {{flip}}"
        """),
    md("## Pointer\n\nDrag them."),
    py("""
        @explore(x=(0, 7), y=(0, 3), alt="pick")
        def pick(x=0, y=0):
            return Panel(np.zeros((4, 8)), "Pick", Pick("x", "y"), zoom=40), f"{x} {y}"
        """),
    py("""
        @explore(yaw=(-180, 180, 45), alt="drag")
        def drag(yaw=90):
            return Panel(np.zeros((4, 8)), "Drag", Drag("yaw", reach=(360, 0)), zoom=40), yaw
        """),
    py("""
        @explore(a=(0, 9), b=(0, 9), alt="handles")
        def handles(a=1, b=8):
            drawing = Drawing((400, 80), x=(0, 10), y=(-1, 1))
            drawing.handle((a, 0), "a")
            drawing.handle((b, 0), "b")
            return drawing, f"{a} {b}"
        """),
    md("## Time\n\nPlay them."),
    py("""
        @explore(tick=play(0, 5), alt="play")
        def film(tick=0):
            return np.full((4, 8), tick / 5), f"tick {tick}"

        explore(tick=play(0, 5, loop=True), alt="loop")(film);
        """),
    py("""
        def fill(row):
            for x in range(4):
                row[0, x] = 1  # light it


        step_through(fill, np.zeros((1, 4)), watch=["x"], draw=lambda row: row, alt="steps")
        """),
    md("## Wide things\n\n$$" + " + ".join(f"a_{{{n}}}" for n in range(40)) + "$$"),
    py(f"""
        print("{"long " * 40}printed_end")  # {"wide " * 10}comment_end
        Table([f"heading_{{n}}" for n in range(16)], [range(16)])
        """),
    md("<details><summary>Hint</summary>\n\nA folded hint.\n\n</details>", "hint"),
    md("On to [the next](b%20é.ipynb#Second-part), not [the absent](absent.ipynb)."),
]


def small_course(folder):
    """Three lessons that link to each other, of which the first has every kind of figure."""
    write(folder / "a.ipynb", *FIGURES)
    filler = "\n\n".join(["Some words."] * 45)
    write(folder / "b é.ipynb", md(f"# Bee\n\nAbout bees.\n\n{filler}\n\n## Second part\n\nMore."))
    write(folder / "c.ipynb", md("# Sea\n\nBack to [the first](./a.ipynb)."))
    return folder
