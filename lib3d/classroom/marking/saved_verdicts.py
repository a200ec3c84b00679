"""What `check` said on the student's own computer. It may be stale or forged, and earns nothing."""

import re
from collections.abc import Iterator

from nbformat import NotebookNode

VERDICT = re.compile(r'<div class="l3-check l3-(\w+)[^">]*"(?: data-lines="([\w ]*)")?')
ABSENT = re.compile(r"(?:No module named|No such file or directory:) (?:'|&#x27;)([^'&]+)")


def keep_only_verdicts(notebook: NotebookNode) -> None:
    """Swap each cell's outputs, which may be huge or malformed, for the little that is needed."""
    for cell in notebook.cells:
        text = "".join(_texts(cell.pop("outputs", None)))
        cell.verdicts, cell.absent = VERDICT.findall(text), ABSENT.findall(text)


def saved_passes(notebook: NotebookNode, exercise: str) -> Iterator[set[str]]:
    """For each "Correct" in `exercise`, the digests of the lines that earned it, if it has any."""
    name = exercise.rpartition(".")[2]
    for cell in notebook.cells:
        calls = re.findall(r"(?m)^[^#\n]*\bcheck\((.*)", cell.source)
        if len(calls) != len(cell.verdicts) or not any(name in call for call in calls):
            calls = [cell.source] * len(cell.verdicts)
        for call, (status, lines) in zip(calls, cell.verdicts, strict=True):
            if status == "passed" and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", call):
                yield set(lines.split())


def lacked_too(notebook: NotebookNode, thing: str) -> bool:
    """Whether the student's own Python could not find that module or file."""
    return any(thing in cell.absent for cell in notebook.cells)


def _texts(value: object, depth: int = 0) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict) and depth < 5:
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item, depth + 1)
