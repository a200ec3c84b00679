"""Finding the lessons, so that a new one is tested without being listed anywhere."""

import ast
import re
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from refresh_notebooks import NOTEBOOKS

PATHS = sorted(NOTEBOOKS.glob("*.ipynb"))
# One worker takes all of a lesson's tests, so that one kernel run feeds them.
LESSONS = [pytest.param(p, id=p.stem, marks=pytest.mark.xdist_group(p.stem)) for p in PATHS]


RELEASED = Path(__file__).parents[1] / "released"


def stated(number, pattern):
    """The number that a lesson's prose gives where `pattern` has a #."""
    (path,) = NOTEBOOKS.glob(f"{number}_*.ipynb")
    cells = nbformat.read(path, 4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    (found,) = re.findall(re.escape(pattern).replace(r"\#", r"(−?\d+(?:[,.]\d+)*)"), prose)
    return float(found.replace(",", "").replace("−", "-"))


def tags(cell):
    return cell.metadata.get("tags", [])


def notebook_functions(name):
    """The functions that a lesson defines, without running its figures or other statements."""
    namespace = {}
    for cell in nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4).cells:
        for node in ast.parse(cell.source).body if cell.cell_type == "code" else []:
            if isinstance(node, ast.FunctionDef):
                node.decorator_list = []
                node.args.defaults = [ast.Constant(None) for _ in node.args.defaults]
            elif not isinstance(node, ast.Import | ast.ImportFrom):
                continue
            module = ast.fix_missing_locations(ast.Module([node], []))
            exec(compile(module, name, "exec"), namespace)
    return SimpleNamespace(**namespace)
