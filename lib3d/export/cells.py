"""What a handed-out notebook remembers of its cells, so that it can be corrected later.

The live site merges with this too, and has no nbformat: a notebook here is only a dict.
"""

import hashlib
import re
from typing import Any

Node = dict[str, Any]  # A notebook, or one of its cells.


# An export turns a link to a lesson that it leaves out into plain text.
LINK_TO_A_LESSON = re.compile(r"\[([^\[\]]*)\]\([^()]*\.ipynb(?:#[^()]*)?\)")
ID = re.compile(r"[\w-]{1,64}", re.ASCII)


def digest(cell: Node) -> str:
    """A short fingerprint of a cell's text, blind to the spaces at the ends of lines."""
    text = (
        LINK_TO_A_LESSON.sub(r"\1", cell["source"])
        if cell["cell_type"] != "code"
        else cell["source"]
    )
    lines = "\n".join(line.rstrip() for line in text.rstrip().split("\n"))
    return hashlib.sha256(f"{cell['cell_type']} {lines}".encode(errors="replace")).hexdigest()[:10]


def give_ids(notebook: Node) -> None:
    """Give an id to each cell that has none of its own, as in notebooks from before 2021."""
    taken: set[str] = set()
    for cell in notebook["cells"]:
        if (
            not (isinstance(cell.get("id"), str) and ID.fullmatch(cell["id"]))
            or cell["id"] in taken
        ):
            cell["id"] = digest(cell)
        if cell["id"] in taken:
            cell["id"] += f"-{len(taken)}"
        taken.add(cell["id"])
    notebook["nbformat_minor"] = max(notebook.get("nbformat_minor", 0), 5)


def note_as_given(notebook: Node) -> None:
    """Record the cells as they are now. Whatever differs from that later is the reader's work."""
    give_ids(notebook)
    notebook["metadata"].setdefault("lib3d", {})
    notebook["metadata"]["lib3d"]["given"] = " ".join(map(digest, notebook["cells"]))


def given_in(notebook: Node) -> list[str]:
    """The digests that `note_as_given` recorded, if it did."""
    about = notebook.get("metadata", {}).get("lib3d")
    return str(about.get("given", "")).split() if isinstance(about, dict) else []
