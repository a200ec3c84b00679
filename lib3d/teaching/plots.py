"""The course's look for matplotlib, which draws the plots that follow no slider."""

from typing import Any

from lib3d.color import css
from lib3d.palette import GREY, HUES, NIGHT, SLATE, WHITE

# Colour alone is lost in a grey print, so each curve has a pattern too.
PATTERNS = ("-", "--", ":", "-.", "--", ":", "-.")


def plot_style() -> dict[str, Any]:
    """Settings for `plt.style.use`, after which a plot has the colours of the other figures."""
    return {
        **dict.fromkeys(("figure.facecolor", "axes.facecolor"), css(NIGHT)),
        **dict.fromkeys(("text.color", "axes.labelcolor"), css(WHITE)),
        **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), css(GREY)),
        **dict.fromkeys(("axes.spines.top", "axes.spines.right", "legend.frameon"), False),
        "axes.prop_cycle": f"cycler(color={[css(hue)[1:] for hue in HUES]}, linestyle={PATTERNS})",
        "axes.grid": True,
        "axes.titlesize": "medium",
        "grid.color": css(SLATE),
        "lines.linewidth": 2,
        "font.size": 10,
        "figure.dpi": 100,
        "figure.figsize": (7.6, 3.2),
        "figure.constrained_layout.use": True,
        "figure.constrained_layout.w_pad": 0.1,
        "figure.constrained_layout.h_pad": 0.1,
    }
