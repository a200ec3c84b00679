"""A figure for a page with no kernel: every frame that its controls can reach, drawn ahead."""

import base64
import gzip
import itertools
import json
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from lib3d.teaching.controls import Control
from lib3d.teaching.figure import Figure
from lib3d.teaching.markup import Markup

PAPER_VARIABLE = "LIB3D_PAPER"  # Set by an export that needs no frames, only still pictures.
FRAME_BUDGET = 400
MOST_SLIDERS = 3
FEWEST_STOPS = 5  # A slider with fewer is not worth keeping, unless the figure asks for it.


def plan_stops(
    controls: Sequence[Control], live: Sequence[str] | None = None, every_step: Sequence[str] = ()
) -> dict[str, list[tuple[str, Any]]]:
    """The controls that stay live, each with the (text, value) stops that fit the budget."""

    def is_thinned(control: Control) -> bool:
        too_long = control.kind == "play" and control.count() > FRAME_BUDGET
        return (control.kind == "slider" or too_long) and control.name not in every_step

    def frames(group: Sequence[Control]) -> int:
        fewest = math.prod(c.count() for c in group if not is_thinned(c))
        for family in _families(filter(is_thinned, group)):
            needed = max(len(_shared_stops(family, 1)), min(family[0].count(), FEWEST_STOPS))
            fewest *= needed ** len(family)
        return fewest

    movable = [control for control in controls if control.count() > 1]
    if live is not None:
        chosen = [control for control in movable if control.name in live]
    else:
        chosen = []
        for control in sorted(movable, key=lambda c: (c.name not in every_step, c.kind != "play")):
            group = [*chosen, control]
            fits = frames(group) <= FRAME_BUDGET and sum(c.slides for c in group) <= MOST_SLIDERS
            chosen = group if fits or not chosen else chosen

    stops = {control.name: control.stops() for control in chosen if not is_thinned(control)}
    room = FRAME_BUDGET / math.prod(map(len, stops.values()))
    waiting = sum(map(is_thinned, chosen))
    for family in _families(filter(is_thinned, chosen)):
        shared = _shared_stops(family, max(int(room ** (1 / waiting) + 1e-9), 3))
        stops |= {slider.name: shared for slider in family}
        room /= len(shared) ** len(family)
        waiting -= len(family)
    return {control.name: stops[control.name] for control in controls if control.name in stops}


def _families(sliders: Iterable[Control]) -> list[list[Control]]:
    """The sliders grouped by their range, from the shortest."""
    families: dict[tuple[Any, ...], list[Control]] = {}
    for slider in sorted(sliders, key=Control.count):
        widget = slider.widget
        families.setdefault((slider.kind, widget.min, widget.max, widget.step), []).append(slider)
    return list(families.values())


def _shared_stops(family: Sequence[Control], most: int) -> list[tuple[str, Any]]:
    """Sliders with one range share their stops, so that the reader can make them equal."""
    return family[0].stops(most, [slider.argument(slider.start) for slider in family])


def record(figure: Figure) -> dict[str, Any]:
    """What the exporter needs to rebuild `figure` with working controls, or to print it."""
    if os.environ.get(PAPER_VARIABLE):
        return _for_paper(figure)
    starts = figure.starts()
    stops = plan_stops(figure.controls, figure.live, figure.every_step)
    markup = Markup(figure.alt, "export", stops)
    parts: dict[str, int] = {}
    states, errors = [], []
    for setting in itertools.product(*stops.values()):
        values = starts | {name: value for name, (_, value) in zip(stops, setting, strict=True)}
        view = figure.view(values)
        used = [parts.setdefault(part, len(parts)) for part in markup.parts(view, light=False)]
        states.append([used, view.lit_line])
        if view.error:
            errors.append(f"at {_in_words(figure, values)}: {view.error}")
    frames = json.dumps({"parts": list(parts), "states": states}).encode()
    first = figure.view(starts)
    return {
        "alt": figure.alt,
        "controls": [_describe(control, stops.get(control.name)) for control in figure.controls],
        "first": markup.html(first),
        "frames": base64.b64encode(gzip.compress(frames, 6, mtime=0)).decode() if stops else "",
        "failure": first.error,
        "warning": errors[0] if errors else "",
    }


def _for_paper(figure: Figure) -> dict[str, Any]:
    markup, first = Markup(figure.alt, "paper"), figure.view(figure.starts())
    stills: list[dict[str, Any]] = []
    errors = []
    states = figure.key_states()
    shared = {n: v for n, v in states[0].items() if all(state[n] is v for state in states)}
    for values in states:
        view = figure.view(values)
        own = _in_words(figure, {n: v for n, v in values.items() if n not in shared})
        parts = markup.parts(replace(view, listing=None))  # One listing serves the whole strip.
        panels, words = parts[: len(view.panels)], parts[len(view.panels) :]
        stills.append({"settings": own, "line": view.lit_line, "panels": panels, "words": words})
        if view.error:
            errors.append(f"at {_in_words(figure, values)}: {view.error}")
    if not first.listing:  # A picture that a setting leaves as it was is not printed again.
        for still in stills[1:]:
            still["panels"] = [it for it in still["panels"] if it not in stills[0]["panels"]]
    return {
        "alt": figure.alt,
        "listing": first.listing.lines if first.listing else [],
        "stills": stills,
        "controls": [_describe(control, None) for control in figure.controls],
        "is_film": not first.listing and len(states) > 1 and not figure.other_choices(),
        "settings": _in_words(figure, shared),
        "failure": first.error,
        "warning": errors[0] if errors else "",
    }


def _in_words(figure: Figure, values: Mapping[str, Any]) -> str:
    def text(control: Control) -> str:
        value = values[control.name]
        if control.slides:
            return f"{value:g}"
        return next(words for words, option in control.stops() if option is value)

    return ", ".join(f"{c.label} = {text(c)}" for c in figure.controls if c.name in values)


def _describe(control: Control, stops: list[tuple[str, Any]] | None) -> dict[str, Any]:
    described = {"name": control.name, "label": control.label, "text": control.start_text()}
    if stops is None:
        return described | {"kind": "fixed"}
    start = control.argument(control.start)
    matches = [value == start if control.slides else value is start for _, value in stops]
    details: dict[str, Any] = {
        "kind": control.kind,
        "texts": [text for text, _ in stops],
        "start": matches.index(True),
    }
    if control.slides:
        details["values"] = [value for _, value in stops]
    if control.kind == "play":
        details["interval"] = control.widget.interval * control.count() / len(stops)
        details["loop"] = control.loops
    return described | details
