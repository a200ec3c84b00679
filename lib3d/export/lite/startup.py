"""What a live site's kernel does as it starts. There, this file is the package lib3d_site."""

import importlib
import json
from importlib.resources import files
from typing import Any

from IPython import get_ipython
from IPython.display import display

# The outputs of each installed-only cell, by its source.
SAVED: dict[str, list[dict[str, Any]]] = {}

# Pyodide remembers each name that it has found. If the reader then deletes or renames that file
# in JupyterLite's list, a question about it is never answered, and Python waits for ever.
LOOK_AGAIN = """(FS) => {
  const remembered = FS.lookupNode;
  FS.lookupNode = (parent, name) => {
    const node = remembered(parent, name), drive = parent.mount.type;
    if (!drive.API || drive.API.lookup(drive.realPath(node)).ok) return node;
    FS.destroyNode(node);
    return FS.lookupNode(parent, name);
  };
}"""


def start() -> None:
    """Set up the shell, and import the course's tools while the reader is still reading."""
    shell: Any = get_ipython()
    shell.Completer.use_jedi = False
    SAVED.update(json.loads(files(__name__).joinpath("saved.json").read_bytes()))
    shell.input_transformers_cleanup.insert(0, _instead_of_installed_only)
    mend = importlib.import_module("pyodide.code").run_js(LOOK_AGAIN)
    mend(importlib.import_module("pyodide_js").FS)
    importlib.import_module("lib3d.teaching")


def _instead_of_installed_only(lines: list[str]) -> list[str]:
    source = "".join(lines).strip()
    return [f"__import__({__name__!r}).show_saved({source!r})\n"] if source in SAVED else lines


def show_saved(source: str) -> None:
    """Show what a cell showed when the site was made."""
    for data in SAVED[source]:
        display(data, raw=True)
