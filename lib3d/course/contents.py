"""The map of the course."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from pathlib import Path

import numpy as np
from IPython.display import display

from lib3d.teaching.images import encode_pixels
from lib3d.teaching.links import address_of, linked

COVER_SIZE = (272, 170)


@dataclass(frozen=True)
class Lesson:
    """A lesson's card on the map. `cover` draws its picture, as RGB of COVER_SIZE."""

    notebook: str
    title: str
    summary: str
    cover: Callable[[], np.ndarray]


def lessons() -> list[Lesson]:
    """Every lesson, in order."""
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    modules = [importlib.import_module(f"{__package__}.{name}") for name in names]
    found = [module.LESSON for module in modules if hasattr(module, "LESSON")]
    return sorted(found, key=lambda lesson: lesson.notebook)


def course_map() -> None:
    """Show a card for each lesson, which links to its notebook."""
    cards, lines = [], []
    width, height = COVER_SIZE
    for lesson in lessons():
        url = encode_pixels(lesson.cover(), 1, False, "still").as_url()
        name = f"{lesson.notebook[:2]} · {lesson.title}"
        cover = (
            f'<img src="{url}" width="{width}" height="{height}" style="display:block;margin:0" '
            f'alt="A picture from lesson {lesson.notebook[:2]}"><b>{escape(name)}</b>'
        )
        link = linked(cover, address_of(f"{lesson.notebook}.ipynb"))
        cards.append(f'<div style="width:{width}px">{link}<br>{escape(lesson.summary)}</div>')
        lines.append(f"{name}: {lesson.summary}")
    style = "display:flex;flex-wrap:wrap;gap:18px;line-height:1.5"
    html = f'<div style="{style}">{"".join(cards)}</div>'
    display({"text/html": html, "text/plain": "\n".join(lines)}, raw=True)
