"""Markdown and code as HTML."""

import re
from collections.abc import Callable
from html import escape, unescape

from mistune import BlockState
from nbconvert.filters.markdown_mistune import (
    IPythonRenderer,
    MarkdownWithMath,
    MathBlockParser,
    MathInlineParser,
)
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from lib3d.export.arrays import Undrawable
from lib3d.export.formulas import formula_html, tex_html
from lib3d.export.tables import TABLE_START, read_table

# Jupyter takes whatever lies between two dollar signs for a formula. This leaves prices alone.
_BODY = r"(?:\\.|[^$`\\])+?"
INLINE_FORMULA = (
    r"(?<![$\\])(?!(?<=\d)\$[\s.,;:)])"  # Not the sign in "5$ or 10$",
    rf"\$(?!\d{_BODY}\$\d)"  # nor the first in "$5-$10",
    rf"(?!(?=\S){_BODY}(?<=[\s(])\$[^\s.,;:)])"  # nor the first in "$HOME and $PATH".
    rf"(?P<math_inline_tex>{_BODY})\$"
)
BLOCK_FORMULA = r"(?<!\\)\$\$(?P<math_block_tex>[^`]+?)(?<!\\)\$\$"
IN_HTML = re.compile(
    rf"<(pre|code|script|style)\b.*?</\1>|<!--.*?-->|<[^>]*>|{BLOCK_FORMULA}|{INLINE_FORMULA}",
    re.DOTALL,
)
# A browser would start a new line between a formula and its full stop.
PUNCTUATED_FORMULA = re.compile(r'\(?<svg [^>]*class="formula"(?:(?!</svg>).)*</svg>[.,;:?!)]+')


class _Blocks(MathBlockParser):
    SPECIFICATION = MathBlockParser.SPECIFICATION | {
        "multiline_math": rf"^ {{0,3}}{MathBlockParser.MULTILINE_MATH}"
    }


class _Spans(MathInlineParser):
    SPECIFICATION = MathInlineParser.SPECIFICATION | {
        "inline_math_tex": INLINE_FORMULA,
        "block_math_tex": BLOCK_FORMULA,
    }


ANY_FORMULA = "|".join(
    pattern for name, pattern in _Spans.SPECIFICATION.items() if re.search("math|latex", name)
)


class _Renderer(IPythonRenderer):
    def __init__(self, warn: Callable[[str], None]) -> None:
        super().__init__(escape=False, exclude_anchor_links=True)
        self.warn = warn

    def image(self, text: str, url: str, title: str | None = None) -> str:
        # The address stays as it is, to be built in along with those in HTML and in outputs.
        alt = escape(unescape(re.sub(r"<[^>]*>", "", text)))
        return f'<img src="{escape(unescape(url))}" alt="{alt}" title="{escape(title or "")}">'

    def block_html(self, html: str) -> str:
        def draw(match: re.Match[str]) -> str:
            inline, block = match["math_inline_tex"], match["math_block_tex"]
            tex = inline or block
            return self._formula(unescape(tex), not block) if tex and "</" not in tex else match[0]

        return IN_HTML.sub(draw, html) + "\n"

    def block_mermaidjs(self, code: str) -> str:
        self.warn("a Mermaid diagram stays as its source: put a picture of it in its place")
        return f"<pre>{escape(code)}</pre>"

    def inline_math(self, body: str) -> str:
        return self._formula(body, inline=True)

    def block_math(self, body: str) -> str:
        return self._formula(body, inline=False)

    def latex_environment(self, name: str, body: str) -> str:
        return self._formula(f"\\begin{{{name}}}{body}\\end{{{name}}}", inline=False)

    def _formula(self, tex: str, inline: bool) -> str:
        try:
            return formula_html(tex, inline)
        except Exception as error:  # ziamath and its parser raise many kinds, with no common base.
            why = f" ({error})" if isinstance(error, Undrawable) else ""
            self.warn(f"this formula could not be drawn{why}, and stays as TeX: {tex.strip()}")
            return tex_html(tex, inline)


def prose_html(markdown: str, warn: Callable[[str], None]) -> str:
    """Markdown as HTML, with its formulas drawn."""

    def parse_table(_blocks: object, start: re.Match[str], state: BlockState) -> int | None:
        if not (table := read_table(state.src, start.start(), ANY_FORMULA, warn)):
            return None
        state.append_token(table[0])
        return table[1]

    blocks = _Blocks()
    parser = MarkdownWithMath(_Renderer(warn), blocks, _Spans(hard_wrap=False))
    # Of mistune's own tables, only the writing of their HTML is kept.
    blocks.rules = [rule for rule in blocks.rules if rule not in ("table", "nptable")]
    blocks.register("table", TABLE_START, parse_table, before="paragraph")
    blocks.list_rules.append("table")
    blocks.block_quote_rules.append("table")
    html = parser.render(markdown)
    return PUNCTUATED_FORMULA.sub(r'<span class="unbroken">\g<0></span>', html)


def code_lines(source: str) -> list[str]:
    """Each line of some Python as coloured HTML."""
    colored = highlight(source, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return str(colored).removesuffix("\n").split("\n")
