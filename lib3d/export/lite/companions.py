"""The modules and data that go with a notebook, into a site, Colab or a learner's folder.

A teacher's folder also holds answers and marks. So a file goes in only if the edition read it as
it ran, or names it. A renderer that the reader is to write never goes to students.
"""

import ast
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from importlib.util import source_from_cache
from pathlib import Path
from urllib.parse import unquote

from nbformat import NotebookNode

from lib3d.export.editions import Edition, tags_of
from lib3d.export.exercises import statements_of
from lib3d.export.library import COURSE_FOLDER
from lib3d.export.lite.hiding import with_exercises_hidden
from lib3d.export.lite.packages import PACKAGE
from lib3d.export.lite.runtime import WHEELS, name_of
from lib3d.export.notebooks import LessonError, cell_name
from lib3d.export.solutions import mentions_a_solution

INSTALLED_ONLY = "installed-only"
NAME = re.compile(r"""(?<=["'`(<])[^"'`()<>\n*?]{1,200}\.\w{1,8}(?=["'`)>#])""")
RENDERER = "my_renderer.py"
START = re.compile(r"""\bstart\(\s*(?:name\s*=\s*)?["']([^"'\n]+\.py)["']""")
IN_THE_SITE = {"lib3d", "png", "pyodide", "js", *sys.stdlib_module_names}
IN_THE_SITE |= {name_of(wanted).replace("-", "_") for wanted in WHEELS}


def companions_of(
    notebook: NotebookNode,
    home: Path,
    opened: Iterable[str],
    edition: Edition,
    warn: Callable[[str], None],
) -> dict[str, Path]:
    """The files for a `notebook` that `opened` some in the folder `home`, by their paths there."""
    home = home.resolve()
    if home == COURSE_FOLDER.resolve():
        return {}
    opened = (name for name in opened if "__pycache__" not in name or name.endswith(".pyc"))
    read = {source_from_cache(it) if "__pycache__" in it else it for it in opened}
    named = {unquote(name) for cell in notebook.cells for name in NAME.findall(cell.source)}
    modules = {module for cell in notebook.cells for module in _imports(cell)}
    own_work = {RENDERER, *files_started_by(notebook)} if edition == Edition.STUDENT else set()
    found = {}
    for name in sorted(read | named | {f"{module}.py" for module in modules}):
        path = Path(home, name)
        if not path.is_file() or _is_installed(path) or any(path == home / it for it in own_work):
            continue
        if ".." in path.parts:
            warn(f"{name} is left out: put it beside the notebook, or in a folder there")
        elif path.is_relative_to(home) and path.suffix != ".ipynb":
            inner = path.relative_to(home)
            is_doubtful = edition == Edition.STUDENT and mentions_a_solution(inner.as_posix())
            if is_doubtful and name not in read:
                warn(f"{name} is left out, since it may hold a solution")
            elif not any(part.startswith(".") for part in inner.parts):
                found[inner.as_posix()] = path
    return found


def content_of(path: Path, edition: Edition) -> bytes:
    """One of those files, as `edition` gets it."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise LessonError(f"cannot read {path}: {error.strerror}") from None
    hides = edition == Edition.STUDENT and path.suffix == ".py"
    return with_exercises_hidden(content, path.name) if hides else content


def files_started_by(notebook: NotebookNode) -> set[str]:
    """The files that `notebook` begins for its reader to fill in."""
    code = (cell.source for cell in notebook.cells if cell.cell_type == "code")
    return {name for source in code for name in START.findall(source)}


def warn_of_imports(
    notebook: NotebookNode, found: Iterable[str], warn: Callable[[str], None]
) -> None:
    """Name each import that is neither in a site's Python nor among the files `found`."""
    at_hand = IN_THE_SITE | {re.split("[/.]", name)[0] for name in found}
    for index, cell in enumerate(notebook.cells):
        lacking = [it for it in _imports(cell) if it not in at_hand and it.lower() not in at_hand]
        if lacking and INSTALLED_ONLY not in tags_of(cell):
            advice = f'tag the cells that need it "{INSTALLED_ONLY}", and import it there'
            warn(f"{cell_name(notebook, index)} imports {lacking[0]}, which a site lacks: {advice}")


def _is_installed(path: Path) -> bool:
    return any(map(path.resolve().is_relative_to, (Path(sys.prefix).resolve(), PACKAGE.resolve())))


def _imports(cell: NotebookNode) -> Iterator[str]:
    for node in ast.walk(ast.Module(statements_of(cell), [])):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]
