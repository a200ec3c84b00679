"""A row of widgets, and what takes its place when no kernel stands behind it."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import ipywidgets
from IPython.display import display

from lib3d.teaching.catching_up import BUTTON, IN_WORDS

VIEW_TYPE = "application/vnd.jupyter.widget-view+json"
NOTICE = "These controls stopped when Python did."
OUTPUT = ":is(.jp-OutputArea-child, .output_area)"  # in JupyterLab, and in Notebook 6
WORKING = ".l3-working:not(.jupyter-widgets-disconnected)"
# The stand-in is an ordinary output, after the widget's. It hides unless it can see that the widget
# is dead, and then hides the error that is written there. With no style sheets, as in an untrusted
# notebook or on a code host, there are no widgets either, and it shows.
STAND_IN_STYLE = f"""<style>
.l3-saved, {OUTPUT}:has({WORKING}) + {OUTPUT}:has(.l3-saved),
{OUTPUT}:not(:has({WORKING})):has(+ {OUTPUT} .l3-saved) {{display:none}}
{OUTPUT}:not(:has({WORKING})) + {OUTPUT} .l3-saved {{display:block}}
.l3-notice {{animation:l3-wait 1s step-end}} @keyframes l3-wait {{from {{opacity:0}}}}
</style>"""


class ControlBar(ipywidgets.HBox):
    """Widgets side by side, which wrap in a narrow window."""

    def __init__(self, widgets: Sequence[Any]) -> None:
        layout = ipywidgets.Layout(flex_flow="row wrap", align_items="center", grid_gap="0 6px")
        super().__init__(widgets, layout=layout, _dom_classes=["l3-working"])

    def show(self, picture: str = "", alt: str = "") -> None:
        """Display it, and then its stand-in, which keeps the HTML of `picture`."""
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        # A front end that falls back on the HTML has given up on the widget.
        reveal = f'<style>.l3-saved[data-bar="{self.model_id}"] {{display:block}}</style>'
        text = f"{NOTICE} {IN_WORDS}"
        display({VIEW_TYPE: view, "text/html": reveal, "text/plain": text}, raw=True)
        stand_in = (
            f'{STAND_IN_STYLE}<div class="l3-saved" data-bar="{self.model_id}">'
            f'<div class="l3-notice"><i>{NOTICE}</i> {BUTTON}</div>{picture}</div>'
        )
        display({"text/html": stand_in, "text/plain": alt}, raw=True)


def scripts(*names: str) -> str:
    """The module for a widget in a ControlBar: these files, after what they share."""
    folder = files("lib3d.teaching")
    return "\n".join(folder.joinpath(n).read_text("utf-8") for n in ("control_bar.js", *names))
