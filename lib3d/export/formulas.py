"""TeX drawn as SVG, so that a page needs no script for its formulas."""

import functools
import re
from collections.abc import Iterator
from html import escape
from typing import Any
from xml.etree import ElementTree

import ziamath

from lib3d.export.arrays import Undrawable, with_lines_as_text

FORMULA_SIZE = 100  # ziamath's font size, which we call 1.08 em
EM = FORMULA_SIZE / 1.08
# What the parser would print as it is typed, or draw wrongly, and what it is given instead.
REWORDINGS = {
    r"\\label\{.*?\}": "",
    r"(?<=\\\\)\[ *-?[\d.]+ *[a-z]{2} *\]": "",  # More room below a row.
    r"\\not *=": r"\\neq ",
}


@functools.lru_cache(maxsize=1024)
def formula_html(tex: str, inline: bool) -> str:
    """A formula in the colour and size of the text around it. Raises if it cannot be drawn."""
    ziamath.config.svg2 = False  # Glyphs in place, since ids would clash between formulas.
    ziamath.config.precision = 1
    reworded = with_lines_as_text(tex)
    for pattern, instead in REWORDINGS.items():
        reworded = re.sub(pattern, instead, reworded)
    formula = ziamath.Latex(reworded, size=FORMULA_SIZE, inline=inline)
    _refuse_faults(formula)
    svg = formula.svgxml()
    _, top, width, height = map(float, svg.attrib["viewBox"].split())
    for element in svg.iter():
        for paint in ("fill", "stroke"):
            if element.get(paint) == "black":
                element.set(paint, "currentColor")
    svg.attrib.update(
        {
            "width": f"{width / EM:.3f}em",
            "height": f"{height / EM:.3f}em",
            "style": f"vertical-align:{-(top + height) / EM:.3f}em",
            "fill": "currentColor",
            "class": "formula",
            "role": "img",
            "aria-label": tex.strip(),
        }
    )
    drawn = ElementTree.tostring(svg, encoding="unicode")
    return drawn if inline else f'<span class="display-formula">{drawn}</span>'


def _refuse_faults(formula: Any) -> None:
    # The parser passes on a command that it does not know as if it were a variable's name,
    if unknown := re.search(r"\\[A-Za-z]+", " ".join(formula.mathml.itertext())):
        raise Undrawable(f"{unknown[0]} is not known here")
    # and it reads no TeX at all inside \text.
    for text in formula.mathml.iter("mtext"):
        if unread := re.search(r"\\\S|\$.+\$", text.text or ""):
            raise Undrawable(f"{unread[0]} cannot be inside \\text")
    tag = formula.eqnumber or ""  # It is set apart from the rest.
    in_tag = (letter for letter in tag if not formula.font.glyphindex(letter))
    if missing := dict.fromkeys([*_missing_letters(formula.node), *in_tag]):
        raise Undrawable(f"the font has no {' '.join(missing)}")


def _missing_letters(node: Any) -> Iterator[str]:
    if hasattr(node, "char") and node.glyph.index == 0:  # A font's first glyph is its empty box.
        yield node.char
    for child in getattr(node, "nodes", ()):
        yield from _missing_letters(child)


def tex_html(tex: str, inline: bool) -> str:
    """A formula left as it was typed."""
    typed = f'<code class="tex">{escape(tex.strip())}</code>'
    return typed if inline else f'<span class="display-formula">{typed}</span>'
