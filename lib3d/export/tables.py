"""Markdown tables, read as JupyterLab reads them. mistune gives up on any that is not perfect."""

import re
from collections.abc import Callable
from typing import Any

from lib3d.export.markdown import SPAN

_DASHES = r"[ \t]*:?-+:?[ \t]*"
# A heading, with dashes below it that cannot be a title's underline.
TABLE_START = rf"^ {{0,3}}\S.*\n(?=.*[|:]) {{0,3}}(?!- )\|?{_DASHES}(?:\|{_DASHES})*(?:\|[ \t]*)?$"
# Every line is a row, with bars or without, until one that is blank or starts another block.
_END = re.compile(
    r"[ \t]*$| {4}| {0,3}(?:\t|>|```|~~~|#{1,6}(?:\s|$)|(?:[*+-]|1[.)])[ \t]"
    r"|([-_*])[ \t]*(?:\1[ \t]*){2,}$"
    r"|<!--|</?(?:center|details|div|h[1-6r]|[ou]l|p|pre|script|style|summary|table)\b)",
    re.MULTILINE,
)
ALIGNMENTS = {":-": "left", "-:": "right", ":-:": "center", "-": None}


def read_table(
    text: str, start: int, formula: str, warn: Callable[[str], None]
) -> tuple[dict[str, Any], int] | None:
    """mistune's token for the table at `start`, and where it ends. `formula` matches any one."""
    heading, dashes = text[start:].split("\n", 2)[:2]
    aligns = [ALIGNMENTS[re.sub("-+", "-", cell)] for cell in _split(dashes)]
    titles = _cells(heading, formula, len(aligns))
    if len(titles) != len(aligns):
        counts = f"{len(titles)} headings over {len(aligns)} columns of dashes"
        warn(f"this table has {counts}, and stays as text: {heading.strip()}")
        return None

    def tokens(cells: list[str], head: bool) -> list[dict[str, Any]]:
        return [
            {"type": "table_cell", "text": cell, "attrs": {"align": align, "head": head}}
            for cell, align in zip(cells + [""] * len(aligns), aligns, strict=False)
        ]

    rows, end = [], start + len(heading) + len(dashes) + 2
    # A row goes on to the next line only inside an environment, such as a matrix.
    row = re.compile(r"(?:(?s:\\begin\{(\w+\*?)\}(?:(?!\n\s*\n).)*?\\end\{\1\})|.)+\n?")
    while not _END.match(text, end) and (found := row.match(text, end)):
        cells, end = _cells(found[0], formula, len(aligns)), found.end()
        if any(cells[len(aligns) :]):
            advice = "write \\| for a bar that is text"
            warn(f"this row loses the cells beyond its table's ({advice}): {found[0].strip()}")
        rows.append({"type": "table_row", "children": tokens(cells, head=False)})
    head = {"type": "table_head", "children": tokens(titles, head=True)}
    token = {"type": "table", "children": [head, {"type": "table_body", "children": rows}]}
    return token, min(end, len(text))


def _cells(row: str, formula: str, columns: int) -> list[str]:
    """A bar in a formula is the formula's, unless the row adds up only if its dollars are money."""
    cells, plain = _split(row, formula), _split(row)
    return plain if len(cells) < columns == len(plain) else cells


def _split(row: str, formula: str = "(?!)") -> list[str]:
    cells = [""]
    for piece in re.finditer(rf"(?P<formula>{formula})|{SPAN}|\\.|(?s:.)", row.strip()):
        # Code shelters a dollar sign, but not a bar.
        parts = [part.replace("\\|", "|") for part in re.split(r"(?<!\\)\|", piece[0])]
        first, *others = [piece[0]] if piece["formula"] else parts
        cells[-1] += first
        cells += others
    return [cell.strip() for cell in cells[not cells[0] : -1 if not cells[-1] else None]]
