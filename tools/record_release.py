"""Stores what a release shows its users, so that tests/test_released.py can hold later ones to it.

Usage: record_release.py VERSION, in a checkout of that release
"""

import importlib
import inspect
import json
import re
import sys
from pathlib import Path

import nbformat
import typer

import lib3d
from lib3d.cli import app

ROOT = Path(lib3d.__file__).parent.parent


def documented_names() -> list[tuple[str, str]]:
    """Each (module, name) in the API's table."""
    rows = re.findall(
        r"(?m)^\| `(lib3d[\w.]*)` \| (.*?) \|", (ROOT / "docs/api.md").read_text("utf-8")
    )
    return [(module, name) for module, names in rows for name in re.findall(r"\w+", names)]


def parameters(thing: object) -> list[str] | None:
    """Names in order. A `*` starts one that goes by keyword only, and `=` ends an optional one."""
    if not callable(thing) or (inspect.isclass(thing) and issubclass(thing, Exception)):
        return None
    return [
        "*" * (it.kind >= it.KEYWORD_ONLY)
        + it.name
        + "=" * (it.default is not it.empty or it.kind in (it.VAR_POSITIONAL, it.VAR_KEYWORD))
        for it in inspect.signature(thing).parameters.values()
    ]


def signatures() -> dict[str, list[str] | None]:
    """The parameters of each documented name, and of each public member of a class."""
    found = {}
    for module, name in documented_names():
        thing = getattr(importlib.import_module(module), name)
        found[f"{module}:{name}"] = parameters(thing)
        for member in vars(thing) if inspect.isclass(thing) else ():
            if not member.startswith("_"):
                found[f"{module}:{name}.{member}"] = parameters(getattr(thing, member))
    return found


def options() -> dict[str, list[str]]:
    """The options of each command."""
    commands = vars(typer.main.get_command(app))["commands"]
    return {
        name: [flag for it in command.params for flag in it.opts if flag.startswith("-")]
        for name, command in commands.items()
    }


def record(folder: Path) -> None:
    (folder / "notebooks").mkdir(parents=True, exist_ok=True)
    lines = (f" {json.dumps(name)}: {json.dumps(its)}" for name, its in signatures().items())
    (folder / "names.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    (folder / "commands.json").write_text(json.dumps(options()) + "\n")
    for path in ROOT.glob("notebooks/*.ipynb"):
        notebook = nbformat.read(path, 4)
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.update(outputs=[], execution_count=None)
        nbformat.write(notebook, folder / "notebooks" / path.name)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    record(Path(__file__).parent.parent / "tests/released" / sys.argv[1])
