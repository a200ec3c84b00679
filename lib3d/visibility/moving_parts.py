"""An exact order for convex parts that move: a separating plane for each pair, frame by frame."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from lib3d.geometry.camera import Camera
from lib3d.geometry.mesh import Mesh, join
from lib3d.geometry.screen import screen_triangles
from lib3d.visibility.plane_tree import check_convex

# Proving that two parts collide takes time in proportion to the cube of their faces.
MOST_FACES = 1000
# Parts that overlap by less than this share of the largest coordinate only touch.
SLACK = 1e-9

Pair = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Plan:
    """How to draw one frame. Keep culling on, and call:

    render(plan.mesh, camera, size, plan.method, order=plan.order)
    """

    mesh: Mesh  # the parts, joined
    method: str  # "painter", or "zbuffer" if no order of the parts is right
    order: np.ndarray | None  # the faces from far to near, for the painter
    reason: str  # why this method
    arrows: list[Pair]  # (far, near) for each pair of parts that overlap on screen
    collisions: list[Pair]
    cycle: list[int]  # the parts that are caught in a cycle, or between two
    searches: int  # pairs for which there was no earlier plane that still worked


class PartSorter:
    """Orders convex parts, and remembers each pair's plane to try first in the next frame."""

    def __init__(self) -> None:
        self.normals: dict[Pair, np.ndarray] = {}

    def plan(
        self, parts: Sequence[Mesh], camera: Camera, size: tuple[int, int] = (320, 200)
    ) -> Plan:
        """The plan for `parts` where they are now. List them in the same order in every frame."""
        parts, mesh = _checked(parts), join(*parts)
        owners = np.repeat(np.arange(len(parts)), [len(part.faces) for part in parts])
        triangles = screen_triangles(mesh, camera, size)
        outlines = [triangles.corners[owners[triangles.faces] == n] for n in range(len(parts))]
        eye, arrows, collisions, searches = camera.eye, [], [], 0
        for a, b in overlapping_pairs(outlines, size):
            last = self.normals.get((a, b))
            plane = None if last is None else widest_gap(last[None], parts[a], parts[b])
            if plane is None:
                searches += 1
                plane = separating_plane(parts[a], parts[b])
            if plane is None:
                collisions.append((a, b))
                continue
            self.normals[a, b], offset = plane
            arrows.append((a, b) if self.normals[a, b] @ eye > offset else (b, a))

        ranked = topological_order(len(parts), arrows)
        from_the_front = topological_order(len(parts), [(near, far) for far, near in arrows])
        cycle = sorted(set(range(len(parts))) - {*ranked, *from_the_front})
        faults = [f"parts {a} and {b} collide" for a, b in collisions]
        faults += [f"parts {', '.join(map(str, cycle))} hide each other in a cycle"] * bool(cycle)
        if faults:
            return Plan(
                mesh, "zbuffer", None, "; ".join(faults), arrows, collisions, cycle, searches
            )
        order = np.array([face for n in ranked for face in np.flatnonzero(owners == n)], int)
        return Plan(mesh, "painter", order, "the parts have an order", arrows, [], [], searches)


def overlapping_pairs(outlines: Sequence[np.ndarray], size: tuple[int, int]) -> Iterator[Pair]:
    """The pairs that overlap on screen, of convex shapes that are given as screen triangles."""
    flat = {n: corners[..., :2] for n, corners in enumerate(outlines) if len(corners)}
    lows = {n: np.maximum(corners.min(axis=(0, 1)), 0) for n, corners in flat.items()}
    highs = {n: np.minimum(corners.max(axis=(0, 1)), size) for n, corners in flat.items()}
    for a, b in combinations(flat, 2):
        if (np.maximum(lows[a], lows[b]) >= np.minimum(highs[a], highs[b])).any():
            continue  # Not even their boxes meet.
        both = np.concatenate([flat[a], flat[b]])
        across = (both - both[:, [1, 2, 0]]).reshape(-1, 2)[:, ::-1] * (1, -1)
        first, second = (flat[n].reshape(-1, 2) @ across.T for n in (a, b))
        if not ((first.max(0) < second.min(0)) | (second.max(0) < first.min(0))).any():
            yield a, b


def separating_plane(first: Mesh, second: Mesh) -> tuple[np.ndarray, float] | None:
    """A plane between two convex parts, as `widest_gap` gives it, or None if they collide.

    If there is one at all, one lies along a face, or along an edge of each part.
    """
    if plane := widest_gap(np.vstack([first.normals(), second.normals()]), first, second):
        return plane
    others = _edges(second)
    for edge in _edges(first):
        if plane := widest_gap(np.cross(edge, others), first, second):
            return plane
    return None


def widest_gap(
    directions: np.ndarray, first: Mesh, second: Mesh
) -> tuple[np.ndarray, float] | None:
    """The plane in the widest gap along any of `directions`, or None if there is no gap.

    It is (normal, offset): `normal @ point` is below `offset` for `first`, and above for `second`.
    """
    lengths = np.linalg.norm(directions, axis=1)
    normals = directions[lengths > 0] / lengths[lengths > 0, None]
    normals = np.vstack([normals, -normals])
    ends, starts = (first.vertices @ normals.T).max(0), (second.vertices @ normals.T).min(0)
    slack = SLACK * max(np.abs(first.vertices).max(), np.abs(second.vertices).max())
    gaps = starts - ends
    if not (gaps >= -slack).any():
        return None
    # The first of the widest. Among equal gaps, rounding would choose differently on each system.
    best = np.argmax(gaps >= gaps.max() - slack)
    return normals[best], float(starts[best] + ends[best]) / 2


def topological_order(count: int, arrows: Collection[Pair]) -> list[int]:
    """Parts 0 to `count` - 1, so that each arrow points onwards. A cycle leaves the list short."""
    waiting_for = [0] * count
    followers: list[list[int]] = [[] for _ in range(count)]
    for far, near in arrows:
        waiting_for[near] += 1
        followers[far].append(near)
    order = [part for part in range(count) if waiting_for[part] == 0]
    for part in order:  # The list grows as it is read.
        for near in followers[part]:
            waiting_for[near] -= 1
            if waiting_for[near] == 0:
                order.append(near)
    return order


def _edges(part: Mesh) -> np.ndarray:
    ends = np.unique(np.sort(part.faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)
    return part.vertices[ends[:, 1]] - part.vertices[ends[:, 0]]


def _checked(parts: Sequence[Mesh]) -> list[Mesh]:
    """Copies of `parts`, with only the vertices that their faces use."""
    if not isinstance(parts, Sequence) or not all(isinstance(part, Mesh) for part in parts):
        raise TypeError(f"parts must be a list of meshes, each of them convex, not {parts!r:.60}")
    copies = []
    for number, given in enumerate(parts):
        part = Mesh(given.vertices, given.faces, given.colors)  # Check again: arrays can be edited.
        if len(part.faces) > MOST_FACES:
            raise ValueError(
                f"parts[{number}] has {len(part.faces):,} faces, but the limit is {MOST_FACES:,}: "
                'use a simpler part, or method="zbuffer"'
            )
        check_convex(part, f"parts[{number}]")
        used, faces = np.unique(part.faces, return_inverse=True)
        copies.append(Mesh(part.vertices[used], faces.reshape(-1, 3), part.colors))
    return copies
