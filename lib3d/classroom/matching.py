"""Which lesson a learner's notebook is, and which of its cells is which.

Ids settle it. But version 0.1.0 numbered cells by their places, pasting gives a cell a new id,
and some editors drop them all, so what the cells say counts too.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from itertools import count, takewhile
from pathlib import Path

from lib3d.export.cells import Node, digest, given_in, shown_in

# That version recorded nothing of what it handed out, so here is the digest of each cell.
RELEASED = json.loads(Path(__file__).with_name("given_in_0.1.0.json").read_bytes())
NAMED = re.compile(r"(?m)^(?:(?:def|class) (\w+)|from \S+ import (.*)|([\w, ]+)(?::.*)?=(?!=))")


def as_given(notebook: Node, lesson: str, versions: Iterable[str] = ()) -> list[str]:
    """The digests of the cells that `notebook` began with, as a copy of the file `lesson`.

    If it has lost them, they are those of the nearest of the `versions` that it may have been,
    oldest first. With none of those either, the list is empty: it cannot be known.
    """
    if given := given_in(notebook):
        return given
    if _is_from_first_release(notebook) and lesson in RELEASED:
        return RELEASED[lesson].split()
    held = {shown_in(cell) or digest(cell) for cell in notebook["cells"]}
    # A tie goes to the older, which at worst offers a correction twice.
    return max(map(str.split, versions), key=lambda it: len(held & {*it}), default=[])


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
    cells, theirs, pairs = notebook["cells"], lesson["cells"], dict[int, int]()

    def pair_by(keys_of: Callable[[Node], set[str]], places: list[int], near: bool = False) -> None:
        """Pair cells that share a key. If `near`, only those between the same two neighbors."""
        free = {at: keys_of(it) for at, it in enumerate(theirs) if at not in pairs.values()}
        for place in (place for place in places if place not in pairs):
            among: Iterable[int] = free
            if near:
                start = next((pairs[it] + 1 for it in range(place, -1, -1) if it in pairs), 0)
                among = takewhile(free.__contains__, count(start))
            keys = keys_of(cells[place])
            if (at := next((at for at in among if free[at] & keys), None)) is not None:
                pairs[place] = at
                del free[at]

    everywhere = list(range(len(cells)))
    named = [at for at in everywhere if not _is_numbered(notebook, at)]
    pair_by(lambda cell: {str(cell.get("id"))} - {"None"}, named)
    nameless = [at for at in everywhere if at not in named or not pairs]
    # The rest that were handed out come before those that the learner added.
    handed = [at for at in everywhere if at not in named or digest(cells[at]) in given]
    for places in handed, everywhere:
        pair_by(lambda cell: {digest(cell)}, places)
        pair_by(lambda cell: {*_functions(cell)[:1]}, places)
    pair_by(lambda cell: {*_functions(cell)}, everywhere)
    pair_by(_names, everywhere, near=True)
    pair_by(lambda cell: {cell["cell_type"]}, nameless, near=True)
    return pairs


def _is_from_first_release(notebook: Node) -> bool:
    """Its copies had numbered cells, and its exports a fingerprint but no edition."""
    about = notebook.get("metadata", {}).get("lib3d")
    is_export = isinstance(about, dict) and "handout" in about and "edition" not in about
    return is_export or any(_is_numbered(notebook, at) for at in range(len(notebook["cells"])))


def _is_numbered(notebook: Node, place: int) -> bool:
    name = str(notebook["cells"][place].get("id"))
    return bool(re.fullmatch(r"cell-\d+", name)) and not given_in(notebook)


def _signs(notebook: Node) -> set[str]:
    ids = {str(cell.get("id")) for cell in notebook["cells"]} - {"None"}
    return {it for it in ids if not it.startswith("cell-")} | {*map(digest, notebook["cells"])}


def _functions(cell: Node) -> list[str]:
    return re.findall(r"(?m)^def (\w+)", cell["source"]) if cell["cell_type"] == "code" else []


def _names(cell: Node) -> set[str]:
    """The names to which a cell gives values. An unfinished answer may not parse."""
    found = NAMED.findall(cell["source"]) if cell["cell_type"] == "code" else []
    lines = (" ".join(groups) for groups in found if not groups[2].startswith(" "))
    return {name for line in lines for name in re.findall(r"\w+", line)}
