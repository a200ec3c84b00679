"""Tables of text and numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from lib3d.teaching.text import is_number, readable

STYLE = "margin:0;font-size:13px;table-layout:auto"


@dataclass(frozen=True)
class Table:
    """Rows of text or numbers under headings. `width` holds it steady as its rows change."""

    headings: Sequence[str]
    rows: Sequence[Sequence[Any]]
    width: int | None = None

    def html(self) -> str:
        """The table, with its numbers set to the right."""
        rows = [list(row) for row in self.rows]
        sides = ["left"] * len(self.headings)
        for row in rows:
            if len(row) != len(sides):
                raise ValueError(
                    f"the table has {len(sides)} headings, but a row of {len(row)}: {row}"
                )
            sides = ["right" if is_number(v) else side for v, side in zip(row, sides, strict=True)]

        head = _line("th", self.headings, sides)
        body = "".join(_line("td", row, sides) for row in rows)
        return (
            f'<table class="l3-table mathjax_ignore" style="{STYLE}">'
            f"<thead>{head}</thead><tbody>{body}</tbody></table>"
        )

    _repr_html_ = html


def _line(tag: str, values: Sequence[Any], sides: list[str]) -> str:
    cells = (
        f'<{tag} style="text-align:{side};padding:3px 9px">{escape(readable(value))}</{tag}>'
        for value, side in zip(values, sides, strict=True)
    )
    return f"<tr>{''.join(cells)}</tr>"
