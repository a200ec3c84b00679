"""Listings of a function, read from its live source so that they cannot go stale."""

import ast
import functools
import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from typing import Any

from IPython.display import display
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from lib3d.color import css, mix
from lib3d.palette import NIGHT, WHITE, YELLOW
from lib3d.teaching.readers_code import plain

CODE_STYLE = "github-dark"
CHARACTER_WIDTH = 7.3
LIT = css(mix(NIGHT, YELLOW, 0.2))
BLOCK = (
    f"background-color:{css(NIGHT)};color:{css(WHITE)};margin:0;padding:8px 0;overflow-x:auto;"
    "font-family:ui-monospace,Menlo,Consolas,monospace;font-size:12px;line-height:17px;"
    "white-space:pre;word-break:normal;text-align:left"
)


@dataclass(frozen=True)
class Listing:
    """Lines of Python to show."""

    lines: tuple[str, ...]

    @property
    def width(self) -> int:
        """The screen pixels that its longest line needs."""
        return round(CHARACTER_WIDTH * (max(map(len, self.lines)) + 3))

    def html(self, lit: int | None = None) -> str:
        """The coloured listing, with line number `lit`, counted from 0, picked out."""
        rows = []
        for number, line in enumerate(_colored("\n".join(self.lines))):
            glow = f";background-color:{LIT}" if number == lit else ""
            rows.append(
                f'<span class="l3-line" style="display:block{glow}">'
                f"<span>{'▸' if number == lit else ' '}</span> {line}\n</span>"
            )
        return f'<pre class="l3-listing" tabindex="0" style="{BLOCK}">{"".join(rows)}</pre>'


@functools.lru_cache(maxsize=64)
def _colored(source: str) -> list[str]:
    formatter = HtmlFormatter(style=CODE_STYLE, noclasses=True, nowrap=True)
    return str(highlight(source, PythonLexer(stripnl=False), formatter)).splitlines()


def numbered_lines(function: Callable[..., Any], bare: bool = False) -> dict[int, str]:
    """A function's lines by their numbers in its file. `bare` drops all but the working code."""
    try:
        lines, first = inspect.getsourcelines(plain(function))
    except (OSError, TypeError):
        raise TypeError(f"{function!r} has no Python source: pass a function made by def") from None
    source = textwrap.dedent("".join(lines))
    numbered = dict(enumerate(source.splitlines(), first))
    if bare and source.lstrip().startswith(("def ", "@")):
        node: Any = ast.parse(source).body[0]
        dropped = list(range(1, node.lineno))
        if ast.get_docstring(node) and len(node.body) > 1:
            dropped += range(node.body[0].lineno, node.body[0].end_lineno + 1)
        arguments = [inner for inner in ast.walk(node.args) if isinstance(inner, ast.arg)]
        if node.returns and node.returns.end_lineno < node.body[0].lineno:
            dropped += range(node.lineno + 1, node.returns.end_lineno + 1)
            for argument in arguments:
                argument.annotation = None
            numbered[first + node.lineno - 1] = f"def {node.name}({ast.unparse(node.args)}):"
        for number in dropped:
            del numbered[first + number - 1]
    return numbered


def show_source(*functions: Callable[..., Any]) -> None:
    """Show the source of one or more functions, exactly as it runs."""
    for function in functions:
        lines = tuple(numbered_lines(function).values())
        name = escape(f"{plain(function).__module__}.{function.__name__}")
        html = (
            '<div class="l3-source mathjax_ignore">'
            f"<div><code>{name}</code></div>{Listing(lines).html()}</div>"
        )
        display({"text/html": html, "text/plain": "\n".join(lines)}, raw=True)
