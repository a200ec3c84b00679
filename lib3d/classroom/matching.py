"""Which lesson a learner's notebook is, and which of its cells is which.

Ids settle it. But version 0.1.0 numbered cells by their places, and pasting gives a cell a new
id, so what the cells say counts too.
"""

import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from lib3d.export.cells import Node, digest, given_in

# That version recorded nothing of what it handed out, so here is the digest of each cell.
RELEASED = json.loads(Path(__file__).with_name("given_in_0.1.0.json").read_bytes())


def as_given(notebook: Node, lesson: str) -> list[str]:
    """The digests of the cells that `notebook` began with, as a copy of the file `lesson`."""
    return given_in(notebook) or RELEASED.get(lesson, "").split()


class Recognizer:
    """Tells which of `lessons` a notebook is a copy of, whatever its file is called."""

    def __init__(self, lessons: Mapping[str, Node]) -> None:
        self.signs = {
            name: _signs(lesson) | {*RELEASED.get(name, "").split()}
            for name, lesson in lessons.items()
        }
        self.sizes = {name: len(lesson["cells"]) for name, lesson in lessons.items()}

    def lesson_of(self, notebook: Node, file: str) -> str | None:
        """The lesson with which it shares the most, if that is a fair part. Else by its name."""
        signs = _signs(notebook) | {*given_in(notebook)}
        shared = {name: len(signs & theirs) for name, theirs in self.signs.items()}
        best = max(shared, key=lambda name: (shared[name], name == file))
        return best if shared[best] > self.sizes[best] / 4 else self.lesson_named(file)

    def lesson_named(self, file: str) -> str | None:
        """The lesson whose name is in the name of a file."""
        plain = re.sub(r"[\W_]", "", file.lower())
        held = (it for it in self.signs if re.sub(r"[\W_]", "", Path(it).stem.lower()) in plain)
        return max(held, key=len, default=None)


def pair_cells(notebook: Node, lesson: Node, given: list[str]) -> dict[int, int]:
    """For each cell of `notebook` that stands for a cell of `lesson`, the place of that one."""
    pairs: dict[int, int] = {}

    def pair_by(key: Callable[[Node], object], places: list[int]) -> None:
        free = [at for at in range(len(lesson["cells"])) if at not in pairs.values()]
        keys = {at: key(lesson["cells"][at]) for at in free}
        for place in (place for place in places if place not in pairs):
            own = key(notebook["cells"][place])
            if own and (at := next((at for at in keys if keys[at] == own), None)) is not None:
                pairs[place] = at
                del keys[at]

    everywhere = list(range(len(notebook["cells"])))
    named = [at for at in everywhere if not _is_numbered(notebook, at)]
    pair_by(lambda cell: cell.get("id"), named)
    # The rest that were handed out come before those that the learner added.
    handed = [at for at in everywhere if at not in named or digest(notebook["cells"][at]) in given]
    for places in handed, everywhere:
        pair_by(digest, places)
        pair_by(_first_function, places)
    for place in (place for place in everywhere if place not in (*named, *pairs)):
        at = next((pairs[it] + 1 for it in range(place, -1, -1) if it in pairs), 0)
        is_free = at < len(lesson["cells"]) and at not in pairs.values()
        if is_free and lesson["cells"][at]["cell_type"] == notebook["cells"][place]["cell_type"]:
            pairs[place] = at
    return pairs


def _is_numbered(notebook: Node, place: int) -> bool:
    name = str(notebook["cells"][place].get("id"))
    return bool(re.fullmatch(r"cell-\d+", name)) and not given_in(notebook)


def _signs(notebook: Node) -> set[str]:
    ids = {str(cell.get("id")) for cell in notebook["cells"]} - {"None"}
    return {it for it in ids if not it.startswith("cell-")} | {*map(digest, notebook["cells"])}


def _first_function(cell: Node) -> str | None:
    found = cell["cell_type"] == "code" and re.search(r"(?m)^def (\w+)", cell["source"])
    return found[1] if found else None
