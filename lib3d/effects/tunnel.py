"""The free-directional tunnel, after BlackAxe of KoLOr: rays cast at the inside of a cylinder.

pixels = Tunnel(texture).draw(Camera(128, 128, 0, position=(30, 0, 0), yaw=20), block=8)
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from lib3d import palette, valid
from lib3d.color import Color
from lib3d.compiling import compiled, kernel
from lib3d.geometry.camera import Camera
from lib3d.geometry.texture import Texture
from lib3d.geometry.vectors import Triple, Vector, blend, column, minus, plus, row, times, unit
from lib3d.raster.atlas import Atlas, atlas_of
from lib3d.raster.rays import view_of
from lib3d.raster.sampling import BILINEAR, sample


@dataclass(frozen=True)
class Tunnel:
    """An endless pipe round the z axis.

    Its texture goes `around` times round the wall, and repeats after `length` along it.
    The wall fades into the colour `fog`, and is lost in it at the distance `far`.
    """

    texture: Texture
    radius: float = 100
    length: float = 200
    around: int = 3
    far: float = 900
    fog: Color = palette.NIGHT

    def __post_init__(self) -> None:
        if not isinstance(self.texture, Texture):
            object.__setattr__(self, "texture", Texture(self.texture))
        for name in ("radius", "length", "far"):
            size = valid.between(getattr(self, name), 1e-9, valid.LARGEST_NUMBER, name)
            object.__setattr__(self, name, size)
        # A fraction would leave the texture's ends unmatched.
        valid.whole(self.around, 1, valid.LARGEST_SIDE, "around")
        fog = valid.vector(valid.colors(self.fog, "fog"), "fog")
        object.__setattr__(self, "fog", tuple(fog.tolist()))

    @cached_property
    def _wall(self) -> Texture:
        """The texture without its alpha, since nothing lies behind the wall."""
        return Texture(self.texture.pixels[..., :3], (self.texture.wrap[0], self.texture.wrap[1]))

    def draw(
        self, camera: Camera, size: tuple[int, int] = (320, 200), block: int = 1
    ) -> np.ndarray:
        """The (H, W, 3) pixels that `camera` sees, with one ray every `block` pixels each way."""
        return self.paint(self.trace(camera, size, block))

    def cast(
        self, camera: Camera, size: tuple[int, int] = (320, 200), block: int = 1
    ) -> np.ndarray:
        """The (turn, z, distance) of the ray at each corner of each block. A full turn is 1."""
        valid.instance(camera, Camera, "camera")
        size, eye = valid.frame_size(size), camera.eye.tolist()
        block = valid.whole(block, 1, valid.LARGEST_SIDE, "block")
        if eye[0] * eye[0] + eye[1] * eye[1] >= self.radius * self.radius:
            raise ValueError(
                f"the eye is {math.hypot(*eye[:2]):g} from the axis, so it is not inside a tunnel "
                f"of radius {self.radius:g}: move the camera, and use sz=0 to turn it on the spot"
            )
        columns, rows = (math.ceil((side - 1) / block) + 1 for side in size)
        hits, rays = np.empty((rows, columns, 3)), view_of(camera, size).rays
        compiled(cast_rays)(tuple(eye), rays, block, self.radius, self.far, hits)
        return hits

    def trace(
        self,
        camera: Camera,
        size: tuple[int, int] = (320, 200),
        block: int = 1,
        unwrap: bool = True,
    ) -> np.ndarray:
        """The (turn, z, distance) of every pixel. Switch off `unwrap` to see the seam."""
        corners = self.cast(camera, size, block)
        if block == 1:
            return corners
        hits = np.empty((*valid.frame_size(size)[::-1], 3))
        compiled(fill_blocks)(corners, int(block), bool(unwrap), hits)
        return hits

    def paint(self, hits: ArrayLike, forward: float = 0, roll: float = 0) -> np.ndarray:
        """Texture and fog for a table of (turn, z, distance).

        Going `forward`, and a `roll` in degrees about the axis, need no new table.
        """
        table = valid.numbers(hits, "hits")
        if table.ndim != 3 or table.shape[2] != 3:
            raise ValueError(f"hits must have shape (height, width, 3), not {table.shape}")
        table[..., 0] = (table[..., 0] - valid.number(roll, "roll") / 360) * self.around
        table[..., 1] = (table[..., 1] + valid.number(forward, "forward")) / self.length
        pixels = np.empty(table.shape, np.uint8)
        compiled(paint_wall)(table, atlas_of((self._wall,), False), self.far, self.fog, pixels)
        return pixels


@kernel
def wall_distance(eye: Vector, ray: Vector, radius: float) -> float:
    """How many times `ray` reaches from an `eye` inside the tunnel to the wall."""
    a = ray[0] * ray[0] + ray[1] * ray[1]
    b = 2 * (eye[0] * ray[0] + eye[1] * ray[1])
    c = eye[0] * eye[0] + eye[1] * eye[1] - radius * radius
    if a == 0:  # The ray runs along the tunnel.
        return math.inf
    return (-b + math.sqrt(b * b - 4 * a * c)) / (2 * a)  # The other root is behind the eye.


@kernel
def cast_rays(
    eye: Vector, rays: Triple, block: int, radius: float, far: float, hits: np.ndarray
) -> None:
    """Follow the ray of every `block`th pixel to the wall, or until it is lost in the fog."""
    for j in range(hits.shape[0]):
        for i in range(hits.shape[1]):
            ray = unit(blend((float(i * block), float(j * block), 1.0), *rays))
            distance = min(wall_distance(eye, ray, radius), far)
            x, y, z = plus(eye, times(ray, distance))
            hits[j, i, 0], hits[j, i, 1], hits[j, i, 2] = math.atan2(y, x) / math.tau, z, distance


@kernel
def unwrapped(hit: Vector, turn: float) -> Vector:
    """The same hit, with whole turns added or taken away to bring it closest to `turn`."""
    return hit[0] - np.rint(hit[0] - turn), hit[1], hit[2]


@kernel
def fill_blocks(corners: np.ndarray, block: int, unwrap: bool, hits: np.ndarray) -> None:
    """Blend the four corners of each block down its sides, then step across each row."""
    height, width, _ = hits.shape
    for top in range(0, height, block):
        above, below = corners[top // block], corners[min(top // block + 1, len(corners) - 1)]
        for left in range(0, width, block):
            i, j = left // block, min(left // block + 1, len(above) - 1)
            a, b, c, d = row(above, i), row(above, j), row(below, i), row(below, j)
            if unwrap:
                b, c, d = unwrapped(b, a[0]), unwrapped(c, a[0]), unwrapped(d, a[0])
            for y in range(top, min(top + block, height)):
                hit, end = mix(a, c, (y - top) / block), mix(b, d, (y - top) / block)
                step = times(minus(end, hit), 1 / block)
                for x in range(left, min(left + block, width)):
                    hits[y, x, 0], hits[y, x, 1], hits[y, x, 2] = hit
                    hit = plus(hit, step)


@kernel
def paint_wall(table: np.ndarray, wall: Atlas, far: float, fog: Vector, pixels: np.ndarray) -> None:
    """Colour each pixel from its (u, v, distance)."""
    height, width, _ = table.shape
    uv, zeros = np.empty((2, width)), np.zeros(width, np.float32)
    for y in range(height):
        for x in range(width):
            uv[0, x], uv[1, x] = table[y, x, 0], table[y, x, 1]
        colors = sample(wall, zeros, uv, zeros, BILINEAR)
        for x in range(width):
            clear = min(max(1 - table[y, x, 2] / far, 0.0), 1.0)
            color = mix(fog, column(colors, x), clear)
            for channel in range(3):
                pixels[y, x, channel] = int(color[channel] + 0.5)


@kernel
def mix(start: Vector, end: Vector, share: float) -> Vector:
    return plus(times(start, 1 - share), times(end, share))
