"""Working with one colour: (red, green, blue), each from 0 to 255."""

from typing import Any

Color = tuple[int, int, int]


def mix(start: Color, end: Color, amount: float) -> Color:
    """The colour that lies `amount` of the way, 0 to 1, from `start` to `end`."""
    red, green, blue = (round(a + (b - a) * amount) for a, b in zip(start, end, strict=True))
    return red, green, blue


def whole_rgb(color: Any) -> Color:
    """Any three numbers as a plain tuple."""
    if isinstance(color, str) or len(color) != 3:
        raise ValueError(f"a colour is (red, green, blue), each from 0 to 255, not {color!r}")
    red, green, blue = color
    return int(red), int(green), int(blue)


def css(color: Any) -> str:
    """An RGB triple as CSS and SVG write it."""
    red, green, blue = whole_rgb(color)
    return f"#{red:02x}{green:02x}{blue:02x}"
