"""A new kernel knows nothing of the cells above. This offers to run them, in one press."""

import json
from html import escape
from typing import Any

from IPython import get_ipython
from IPython.display import display

from lib3d.teaching.mode import current_mode
from lib3d.teaching.readers_code import name_missed_by, unknown_name

LABEL = "Run down to this cell"
# Not Run All, which scrolls to the end, and stops short at any unfinished answer on the way.
_STEPS = {"commands": ["notebook:run-all-above", "notebook:run-cell"]}
IN_WORDS = "Run the cells above, then this one."
# JupyterLab itself hears the press, so it needs no kernel. In an untrusted notebook it asks first.
# Anywhere else the button would do nothing, so words take its place.
_ELSEWHERE = ".l3-offer:not(.jp-OutputArea *)"
BUTTON = (
    f'<style>{_ELSEWHERE} button {{display:none}} {_ELSEWHERE}::after {{content:"{IN_WORDS}"}}'
    '</style><span class="l3-offer">'
    '<button type="button" data-commandlinker-command="apputils:run-all-enabled" '
    f'data-commandlinker-args="{escape(json.dumps(_STEPS))}" '
    f'style="font-size:13px;padding:3px 10px;margin:2px 0;cursor:pointer">{LABEL}</button>'
    "</span>"
)
UNKNOWN_NAME = "If a cell above defines {}, it has not been run since Python started."
OTHERWISE = "If this comes back, look for an error further up, or check the spelling."


def _offer(result: Any) -> None:
    """Follow a NameError with the button, even one that a figure or `check` has caught."""
    unknown_name.extend(name_missed_by(result.error_in_exec))
    if not unknown_name or current_mode() != "live":
        return
    name = unknown_name.pop()
    html = UNKNOWN_NAME.format(f"<code>{escape(name)}</code>")
    html = f'<div class="mathjax_ignore">{html} {BUTTON}<br>{OTHERWISE}</div>'
    text = f"{UNKNOWN_NAME.format(name)} {IN_WORDS} {OTHERWISE}"
    display({"text/html": html, "text/plain": text}, raw=True)


_shell: Any = get_ipython()
if hasattr(_shell, "kernel"):  # A terminal has no cells.
    _shell.events.register("pre_run_cell", lambda _cell: unknown_name.clear())
    _shell.events.register("post_run_cell", _offer)
