"""How near a triangle is at each of its pixels.

Depth itself does not change evenly across the screen, but 1/depth does. So we work with that,
and call it nearness: larger is nearer, and 0 is infinitely far away.
"""

import numpy as np

from lib3d.compiling import kernel

# The x, y and nearness of one corner, then the change for a pixel to the right and a pixel down.
Slopes = tuple[float, float, float, float, float]


@kernel
def nearness_slopes(corners: np.ndarray) -> Slopes:
    """What `nearness_at` needs to know of a triangle whose corners are (x, y, nearness)."""
    # Measure from the farthest corner. One close to the eye has huge numbers that swamp the rest.
    a = 0 if corners[0, 2] <= corners[1, 2] else 1
    a = a if corners[a, 2] <= corners[2, 2] else 2
    b, c = (a + 1) % 3, (a + 2) % 3
    x, y, nearness = corners[a, 0], corners[a, 1], corners[a, 2]
    ux, uy, un = corners[b, 0] - x, corners[b, 1] - y, corners[b, 2] - nearness
    vx, vy, vn = corners[c, 0] - x, corners[c, 1] - y, corners[c, 2] - nearness
    area = ux * vy - uy * vx
    if area == 0:
        return x, y, nearness, 0.0, 0.0
    return x, y, nearness, (un * vy - vn * uy) / area, (vn * ux - un * vx) / area


@kernel
def nearness_at(slopes: Slopes, x: int, y: int) -> float:
    """The triangle's nearness at the centre of a pixel."""
    from_x, from_y, nearness, per_column, per_row = slopes
    return nearness + per_row * (y + 0.5 - from_y) + per_column * (x + 0.5 - from_x)
