"""A figure is a function from control values to a picture."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lib3d.teaching.controls import Control
from lib3d.teaching.markup import gesture_of
from lib3d.teaching.panels import View
from lib3d.teaching.readers_code import describe_error, printed_text

MOST_CHOICES = 7  # that are printed after a figure's first setting


@dataclass
class Figure:
    """A function with its controls and its description."""

    function: Callable[..., Any]
    alt: str
    controls: list[Control] = field(default_factory=list)
    fixed: Mapping[str, Any] = field(default_factory=dict)
    live: Sequence[str] | None = None
    every_step: Sequence[str] = ()
    # What the controls hold now, once the figure is live.
    values: Callable[[], dict[str, Any]] | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        if not isinstance(self.alt, str) or not self.alt.strip():
            raise TypeError('give the figure alt="...", for readers who cannot see the picture')
        self._require_controls([*(self.live or ()), *self.every_step], "live or every_step")
        timers = [c.widget.when for c in self.controls if c.kind == "clicks" and c.widget.when]
        self._require_controls(timers, "clicks")

    def starts(self) -> dict[str, Any]:
        """The first value of each control."""
        return {control.name: control.start for control in self.controls}

    def arguments(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """What the function is given when the controls hold `values`."""
        return {**self.fixed, **{c.name: c.argument(values[c.name]) for c in self.controls}}

    def view(self, values: Mapping[str, Any]) -> View:
        """What the figure shows for `values`. A failure becomes part of what it shows."""
        view = View()
        with printed_text() as printed:
            try:
                self.draw(view, self.arguments(values))
                for gesture in filter(None, map(gesture_of, view.panels)):
                    self._check_gesture(gesture)
            except (Exception, SystemExit) as error:
                view.error = describe_error(error, self.function)
        if printed.getvalue():
            view.readout.append(printed.getvalue().rstrip())
        if not (view.panels or view.readout or view.error or view.listing):
            view.error = f"{self.function.__name__} returned nothing. End it with: return picture"
        return view

    def draw(self, view: View, arguments: dict[str, Any]) -> None:
        """Fill `view` for one set of arguments."""
        view.add(self.function(**arguments))

    def key_states(self) -> list[dict[str, Any]]:
        """The settings that stand for the figure on paper, where nobody can choose or play."""
        changes = self.other_choices()
        for film in (c for c in self.controls if c.kind == "play" and not changes):
            changes += [{film.name: value} for value in _other_moments(film)]
        return [self.starts(), *(self.starts() | change for change in changes)]

    def other_choices(self) -> list[dict[str, Any]]:
        """Each box flipped and each choice changed, one at a time, as far as paper has room."""
        rows = [
            [{control.name: value} for _, value in control.stops() if value is not control.start]
            for control in self.controls
            if control.kind in ("toggle", "choice")
        ]
        # Every control gets a turn before any gets a second.
        turns = sorted((n, r) for r, row in enumerate(rows) for n in range(len(row)))
        return [rows[r][n] for n, r in sorted(turns[:MOST_CHOICES], key=lambda turn: turn[::-1])]

    def _check_gesture(self, gesture: Mapping[str, Any]) -> None:
        names = [name for pair in gesture["names"] for name in pair if name]
        self._require_controls(names, "the pointer")
        for control in (control for control in self.controls if control.name in names):
            if gesture["kind"] == "click" and control.kind != "clicks":
                raise ValueError(f"to take clicks, {control.name!r} must be made by clicks()")
            if gesture["kind"] != "click" and not control.slides:
                raise ValueError(f"to follow the pointer, {control.name!r} must be a slider")

    def _require_controls(self, names: Sequence[str], user: str) -> None:
        known = [control.name for control in self.controls]
        for name in names:
            if name not in known:
                raise ValueError(f"{user} names {name!r}, but the figure's controls are {known}")


def _other_moments(film: Control) -> list[Any]:
    """Two more moments of a play, from the thirds of it that its start is not in."""
    values = [value for _, value in film.stops()]
    middles = {values[len(values) * sixth // 6] for sixth in (1, 3, 5)}
    return sorted(middles - {min(middles, key=lambda value: abs(value - film.start))})
