"""A row of widgets, and the one line that takes its place when no kernel stands behind it."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import ipywidgets
from IPython.display import display

from lib3d.teaching.catching_up import BUTTON

NOTICE = "These controls stopped when Python did."
OFFER = f"<i>{NOTICE}</i> {BUTTON}"
# JupyterLab writes an error where a saved widget was. A style sheet, saved as the output before it,
# hides that. It has an output of its own because restyling the page would slow each redraw.
STAND_IN = f"""\
<div class="l3-stand-in" style="display:none">{OFFER}</div><style>
.jp-OutputArea-child .l3-stand-in {{display:block !important; animation:l3-wait 1s step-end}}
@keyframes l3-wait {{from {{opacity:0}}}}
.jp-OutputArea-child:has(.l3-stand-in):has(+ * .l3-working),
.jp-OutputArea-child:has(.l3-stand-in) + :not(:has(.l3-working)) {{display:none}}
</style>"""


class ControlBar(ipywidgets.HBox):
    """Widgets side by side, which wrap in a narrow window."""

    def __init__(self, widgets: Sequence[Any]) -> None:
        layout = ipywidgets.Layout(flex_flow="row wrap", align_items="center", grid_gap="0 6px")
        super().__init__(widgets, layout=layout, _dom_classes=["l3-working"])

    def show(self) -> None:
        """Display it."""
        display({"text/html": STAND_IN}, raw=True)
        display(self)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        # An untrusted notebook has no style sheets or widgets, and shows this.
        text = f"{NOTICE} Run the cells above, then this one."
        return {**super()._repr_mimebundle_(**options), "text/html": OFFER, "text/plain": text}


def scripts(*names: str) -> str:
    """The module for a widget in a ControlBar: these files, after what they share."""
    folder = files("lib3d.teaching")
    return "\n".join(folder.joinpath(n).read_text("utf-8") for n in ("control_bar.js", *names))
