"""The island with a lighthouse, which lessons 09 and 11 both draw."""

import functools

from lib3d import Camera, Mesh
from lib3d.color import mix
from lib3d.geometry.mesh import join
from lib3d.geometry.shapes import box, cone, cylinder, lathe, torus
from lib3d.palette import BLUE, GREEN, GREY, ORANGE, PINK, RED, SKY, WHITE
from lib3d.raster.lighting import flat_colors

SIZE = (220, 138)
_SUN = (-2, 4, -3)
_SAND = mix(ORANGE, WHITE, 0.45)


def _lit(mesh: Mesh) -> Mesh:
    return mesh.colored(flat_colors(mesh, _SUN))


def _lighthouse() -> Mesh:
    bands = [
        lathe([(21 - 2 * n, 24 * n), (19 - 2 * n, 24 * n + 24)], 8, (WHITE, RED)[n % 2])
        for n in range(4)
    ]
    floor = lathe([(0, 0), (21, 0)], 8, WHITE)
    gallery, lamp = cylinder(19, 5, 8, GREY).moved(y=97), cylinder(10, 18, 8, SKY).moved(y=107)
    return join(floor, *bands, gallery, lamp, cone(17, 16, 8, RED).moved(y=123))


_HULL = lathe([(0, -9), (9, -9), (16, 9), (0, 9)], 6, RED).scaled((2.4, 1, 1))
_SAIL = Mesh([(-22, 12, 0), (-14, 78, 0), (32, 14, 0)], [(0, 1, 2)], WHITE)
_PARTS = {
    "beach": cone(160, 98, 9, _SAND).moved(-4, 8, 8),
    "hill": cone(92, 170, 6, GREEN).turned(15).moved(-52, 43, 42),
    "crag": cone(62, 115, 5, mix(GREEN, GREY, 0.5)).moved(-98, 16, -25),
    "arch": torus(42, 13, 12, PINK).turned(-20, 90).moved(112, 16, 70),
    "lighthouse": _lighthouse().moved(36, 5, -12),
}
_LAND = _lit(join(*_PARTS.values()))
PART_OF_FACE = [
    name
    for name, part in ({"sea": box()} | _PARTS | {"hull": _HULL, "sail": _SAIL}).items()
    for _ in part.faces
]


@functools.cache
def island(tide: float = 0) -> Mesh:
    """The island, lit, with the top of a box of sea at height `tide`."""
    sea = box(350, tide + 48, 350, mix(BLUE, SKY, 0.25)).moved(y=(tide - 48) / 2)
    return _lit(sea) + _LAND + _lit((_HULL + _SAIL).scaled(0.8).moved(128, tide + 3, -112))


def orbit(yaw: float = -25, pitch: float = -22, size: tuple[int, int] = SIZE) -> Camera:
    """A camera that circles the island."""
    lens = 1.02 * size[0]
    return Camera(lens, lens, 520, (0, 4, 0), yaw, pitch)
