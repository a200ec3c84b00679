"""A student's copy of a lesson: which cells they have edited, and which hold their answers."""

import re
from pathlib import PurePosixPath

from nbformat import NotebookNode

from lib3d.classroom.marking.questions import Cell, Model
from lib3d.classroom.marking.submissions import NUMBERED
from lib3d.classroom.matching import as_given, pair_cells
from lib3d.export.cells import digest, given_in
from lib3d.export.editions import tags_of
from lib3d.export.exercises import Task


class Copy:
    """The `notebook` at `path` among a student's files."""

    def __init__(self, path: str, notebook: NotebookNode, model: Model) -> None:
        self.path, self.notebook, self.model = path, notebook, model
        self._given = given = as_given(notebook, model.name)
        self._pairs = pair_cells(notebook, model.notebook, given)
        # The teacher may have typed the very same answer into their own copy.
        theirs = [it for at, it in enumerate(model.notebook.cells) if not model.has_answer(at)]
        untouched = {*given, *map(digest, theirs)}
        for place, at in self._pairs.items():  # An editor may have dropped the tags.
            cell, tags = notebook.cells[place], tags_of(model.notebook.cells[at])
            if digest(cell) in untouched:
                cell.metadata.setdefault("tags", sorted(tags))
        self.cells = [
            Cell.of(cell, cell.source, digest(cell) in untouched, place)
            for place, cell in enumerate(notebook.cells)
            if cell.cell_type == "code"
        ]

    def lessons_cells(self) -> list[Cell]:
        """What the student was handed, in the teacher's words. Later cells may be answers."""
        own, theirs = self.notebook.cells, self.model.notebook.cells
        known = {*self._given, *self.model.installed}
        ids = {cell.get("id") for cell in own}
        # Without its metadata, a notebook may have lost its ids too.
        same = (
            [n for n, it in enumerate(theirs) if it.id in ids]
            if given_in(self.notebook)
            else self._pairs.values()
        )
        places = {at for at in same if not self.model.has_answer(at)}
        return self.model.cells(places | {n for n, it in enumerate(theirs) if digest(it) in known})

    def modules_among(self, modules: dict[str, str]) -> list[str]:
        """The source of each of a student's `modules` that this names, or that those name."""
        texts = ["\n".join(cell.code for cell in self.cells)]
        for text in texts:  # The list grows.
            named = (
                path for path in modules if NUMBERED.sub("", PurePosixPath(path).name)[:-3] in text
            )
            texts += {modules[path] for path in named} - {*texts}
        return sorted(texts[1:])

    def homes_of(self, task: Task) -> set[Cell]:
        """The edited cells that are meant to answer `task`, even if they cannot run."""
        definition = re.compile(rf"\bdef +{re.escape(task.function)}\b")
        return {
            cell
            for cell in self.cells
            if not cell.is_given
            and (self._pairs.get(cell.place) == task.cell or definition.search(cell.code))
        }

    def may_answer(self, cell: Cell, name: str) -> bool:
        """A lesson may itself define or check a function of the same name, which is no answer."""
        (task,) = (task for task in self.model.tasks if task.name == name)
        return not cell.is_given or self._pairs.get(cell.place) in (task.cell, task.checked_in)
