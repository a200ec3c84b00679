"""Mending a live site's /drive, where Python sees the files in JupyterLite's list."""

import importlib
import os
import sys

# Pyodide remembers each name that it has found. If the reader then deletes or renames that file
# in the list, JupyterLite never answers a question about it, and Python waits for ever.
LOOK_AGAIN = """(FS) => {
  const remembered = FS.lookupNode;
  FS.lookupNode = (parent, name) => {
    const node = remembered(parent, name), drive = parent.mount.type;
    if (!drive.API || drive.API.lookup(drive.realPath(node)).ok) return node;
    FS.destroyNode(node);
    return FS.lookupNode(parent, name);
  };
}"""


def notice_deletions() -> None:
    """From now on, a file that has left the list is gone for Python too."""
    if sys.platform == "emscripten" and os.path.isdir("/drive"):
        mend = importlib.import_module("pyodide.code").run_js(LOOK_AGAIN)
        mend(importlib.import_module("pyodide_js").FS)
