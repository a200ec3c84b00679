"""The play button of a live figure.

Every message to the kernel makes JupyterLab repaint its toolbar and icons, which costs more than a
picture does. So the browser asks for several pictures at a time, and shows them at its own pace.
It may ask again before the answer comes, so that the kernel draws while pictures are on their way.
When another control moves, the pictures in hand are recalled, and a new run takes up the play.
"""

import time
from collections.abc import Callable
from typing import Any

import anywidget
import ipywidgets
import traitlets

from lib3d.teaching.control_bar import scripts
from lib3d.teaching.controls import Control

BATCH_TIME = 240  # milliseconds of play that one request brings
DRAWING_TIME = 120  # milliseconds for which one request may keep the other controls waiting
SILENCE = 2  # seconds without a request, after which the page is taken to be gone


class Player(anywidget.AnyWidget):
    """Plays through the values of `control`, with `picture_at` giving the HTML for each."""

    _esm = scripts("player.js")
    slider = traitlets.Unicode().tag(sync=True)
    interval = traitlets.Int().tag(sync=True)
    batch = traitlets.Int().tag(sync=True)

    def __init__(
        self, control: Control, picture_at: Callable[[int], str], on_pause: Callable[[], None]
    ) -> None:
        play = control.widget
        self.scrubber = ipywidgets.IntSlider(play.value, play.min, play.max, play.step)
        # A stepper's length can change.
        self.length_link = ipywidgets.dlink((play, "max"), (self.scrubber, "max"))
        batch = max(BATCH_TIME // max(play.interval, 1), 1)
        super().__init__(slider=self.scrubber.model_id, interval=play.interval, batch=batch)
        self._loops, self._picture_at, self._on_pause = (
            control.loops,
            picture_at,
            on_pause,
        )
        self._last_sent, self._heard_until = 0, 0.0
        self._run = self._recalled = None
        self.on_msg(self._answer)

    @property
    def is_playing(self) -> bool:
        """Whether the browser is still asking for pictures."""
        return time.monotonic() < self._heard_until

    @property
    def position(self) -> int:
        """The value that it has reached, counting pictures that are sent but not yet shown."""
        return self._last_sent if self.is_playing else self.scrubber.value

    def recall_pictures(self) -> None:
        """Tell the browser that those it holds are out of date."""
        if self._run not in (None, self._recalled):
            self._recalled = self._run
            self.scrubber.send({"run": self._run, "recalled": True})

    def _answer(self, _widget: Any, request: dict[str, Any], _buffers: Any) -> None:
        self._run = request["run"]
        if self._run is None:
            self._heard_until = 0
            self._on_pause()
            return
        if self._run == self._recalled:
            return
        first, last, step = self.scrubber.min, self.scrubber.max, self.scrubber.step
        values = range(request.get("after", self._last_sent) + step, last + 1, step)
        if not values and self._loops:
            values = range(first, last + 1, step)
        pictures, deadline = [], time.monotonic() + DRAWING_TIME / 1000
        for value in values[: request["count"]]:
            pictures.append((value, self._picture_at(value)))
            if time.monotonic() > deadline:
                break
        self._last_sent = pictures[-1][0] if pictures else last
        self._heard_until = time.monotonic() + SILENCE
        # Through the slider: an anywidget that took two seconds to load never hears the kernel.
        self.scrubber.send({"run": request["run"], "pictures": pictures})
