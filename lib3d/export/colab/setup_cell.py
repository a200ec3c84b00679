"""The one cell that a notebook gains, which fetches all that Colab lacks."""

import ast
import re

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from lib3d.export.lite.companions import files_started_by

# It never changes, so that the copies which students have saved get each correction too.
WHEEL = "lib3d-0-py3-none-any.whl"
RECORD = "lib3d-files.json"  # A corrected module may need files that a saved cell does not list.

# Colab shows these comments as a form, with the code folded away.
HEADING = """\
# @title Run this cell first
# @markdown It fetches the course. Run it again whenever Colab starts a new session.
# @markdown **File ▸ Save a copy in Drive** keeps your work, and **File ▸ Download** gives
# @markdown the .ipynb to hand in. Other files are under the folder icon, on the left.
"""
INSTALL = f"""\
def _fetch_the_course(url, lesson, files):
    import importlib.util, json, os, pathlib, subprocess, sys, urllib.parse, urllib.request

    advice = "Tell your teacher: that folder has to be uploaded, and open to everyone."
    if not getattr(importlib.util.find_spec("lib3d"), "origin", None):  # One that is there stays.
        pip = [sys.executable, "-m", "pip", "install", "--no-cache-dir", "--no-warn-conflicts"]
        done = subprocess.run([*pip, url + "{WHEEL}"], capture_output=True)
        if done.returncode:
            print(done.stderr.decode(errors="replace"))
            raise RuntimeError(f"The course could not be installed from {{url}}. {{advice}}")
"""
DRIVE = """\
    if "google.colab" in sys.modules:  # Its own disk is wiped when the session ends.
        try:
            importlib.import_module("google.colab.drive").mount("/content/drive")
            os.makedirs("/content/drive/MyDrive/lib3d", exist_ok=True)
            os.chdir("/content/drive/MyDrive/lib3d")
            print("Your files are kept in drive/MyDrive/lib3d.")
        except Exception as error:
            print(f"Drive is not connected ({error}). Download your files before you leave!")
"""
ABOUT_DRIVE = "# @markdown It asks for your Google Drive, to keep the file that you write here.\n"
FETCH = f"""\
    def fetch(name):
        try:
            return urllib.request.urlopen(url + urllib.parse.quote(name), timeout=60).read()
        except OSError as error:
            fault = f"{{name}} did not come from {{url}}: {{error}}"
        raise RuntimeError(f"{{fault}}. {{advice}}")

    if not all(map(os.path.exists, files)):
        files = json.loads(fetch("{RECORD}"))["needs"].get(lesson, files)
        for name, content in [(it, fetch(it)) for it in files if not os.path.exists(it)]:
            pathlib.Path(name).parent.mkdir(parents=True, exist_ok=True)
            pathlib.Path(name).write_bytes(content)
    importlib.invalidate_caches()
    print("The course is ready.")
"""
QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
OURS = re.compile(
    r"(?m)(?:^# @.*\n)*^def _fetch_the_course\(.*\n(?:(?: .*)?\n)*_fetch_the_course\(.*\)$"
)


def add_setup_cell(notebook: NotebookNode, url: str, lesson: str, files: list[str]) -> None:
    """Put it above the first code. It fetches lib3d and `files` from the folder at `url`."""
    remove_setup_cell(notebook)
    parts = [HEADING, INSTALL, FETCH]
    if files_started_by(notebook):
        parts = [HEADING, ABOUT_DRIVE, INSTALL, DRIVE, FETCH]
    cell = new_code_cell(f"{''.join(parts)}\n\n_fetch_the_course({url!r}, {lesson!r}, {files!r})")
    cell.update(id="lib3d-colab", metadata=NotebookNode(cellView="form"))
    code = (at for at, it in enumerate(notebook.cells) if it.cell_type == "code")
    notebook.cells.insert(next(code, len(notebook.cells)), cell)


def fetched_by(notebook: NotebookNode) -> tuple[str, str]:
    """The URL and the lesson that its cell names. Both are empty if it has no such cell."""
    sources = "\n".join(cell.source for cell in notebook.cells)
    call = re.search(rf"(?m)^_fetch_the_course\(({QUOTED}, {QUOTED}), \[", sources)
    return ast.literal_eval(call[1]) if call else ("", "")


def remove_setup_cell(notebook: NotebookNode) -> None:
    """Take it out, but for any code that a student has put there. Only its text is sure to last."""
    for at, cell in reversed(list(enumerate(notebook.cells))):
        if cell.cell_type == "code" and "def _fetch_the_course(" in cell.source:
            cell.source = OURS.sub("", cell.source)
            if not cell.source.strip():
                del notebook.cells[at]
