"""What is in front. A method is one file in this folder and one entry in METHODS.

Each file's `fill` takes triangles as `render` has projected them, and checks nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass

from lib3d.geometry.screen import ScreenTriangles, projected
from lib3d.raster.frame import Visible
from lib3d.visibility import bsp, depth_buffer, painter, reverse_painter, sbuffer


@dataclass(frozen=True)
class Method:
    """A way to remove hidden surfaces: project the faces, arrange them, and fill them."""

    fill: Callable[[ScreenTriangles, tuple[int, int]], Visible]
    arrange: Callable[[ScreenTriangles], ScreenTriangles] = lambda triangles: triangles
    project: Callable[..., ScreenTriangles] = projected

    def draw(self, triangles: ScreenTriangles, size: tuple[int, int]) -> Visible:
        """Arrange, and fill."""
        return self.fill(self.arrange(triangles), size)


METHODS = {
    "painter": Method(painter.fill, ScreenTriangles.far_to_near),
    "reverse_painter": Method(reverse_painter.fill, ScreenTriangles.near_to_far),
    "zbuffer": Method(depth_buffer.fill),
    "sbuffer": Method(sbuffer.fill),
    "bsp": Method(painter.fill, project=bsp.project),
}
