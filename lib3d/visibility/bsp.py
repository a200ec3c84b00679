"""A BSP tree: separating planes that are found automatically, among the faces' own planes.

Faces that a plane passes through are cut, so an exact order exists for any mesh and any eye.
The method is that of Fuchs, Kedem and Naylor. Trees can be very deep, so nothing here recurses.
"""

import copy
import functools
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid
from lib3d.compiling import compiled, kernel
from lib3d.geometry.camera import Camera
from lib3d.geometry.clipping import clip_once
from lib3d.geometry.mesh import Mesh
from lib3d.geometry.screen import ScreenTriangles, projected

# Building can take time in proportion to the square of the faces, and cutting multiplies them.
MOST_FACES = 10_000
MOST_PIECES = 100_000
# A corner this close to a plane, as a share of the largest coordinate, is on it.
SLACK = 1e-11
ON, BEHIND, IN_FRONT, ACROSS = 0, 1, 2, 3

# The face that it is cut from, and the corners of a convex polygon, as (x, y, z, spare).
Piece = tuple[int, np.ndarray]
Node = tuple[int, int, int, int, int]


class BspTree:
    """The faces of a mesh, cut and filed so that `order` can list them from far to near.

    `mesh` holds the pieces as triangles, and `sources` the face that each came from. Faces with no
    area are left out. Each node tries the planes of `tries` faces, and takes the one that cuts
    fewest. A row of `nodes` has that face, the nodes behind and in front (or -1), and the start
    and stop of the triangles that lie in its plane.
    """

    def __init__(self, mesh: Mesh, tries: int = 8) -> None:
        mesh = valid.instance(mesh, Mesh, "mesh").checked(surface=False)
        tries = valid.whole(tries, 1, MOST_FACES, "tries")
        _require_few_faces(mesh)
        corners, normals = mesh.vertices[mesh.faces], mesh.normals()
        self.planes: np.ndarray = np.column_stack([normals, -(normals * corners[:, 0]).sum(axis=1)])
        # Backwards, so the first of two equal faces is painted last, and wins as in a z-buffer.
        faces = np.flatnonzero(np.linalg.norm(normals, axis=1) > 0.5)[::-1].copy()
        slack = SLACK * float(np.abs(corners).max(initial=0))
        polygons = np.pad(corners, [(0, 0), (0, 0), (0, 1)])
        nodes, triangles, count = compiled(grow)(polygons, faces, self.planes, slack, int(tries))
        if count > MOST_PIECES:
            raise ValueError(
                f"a BSP tree would cut these {len(corners):,} faces into more than "
                f'{MOST_PIECES:,} pieces: use fewer faces that cross, or method="zbuffer"'
            )
        self.nodes: np.ndarray = np.array(nodes, np.int64).reshape(-1, 5)
        self.sources: np.ndarray = np.array([face for face, _ in triangles], np.int64)
        points = np.array([triangle for _, triangle in triangles]).reshape(-1, 3)
        self.mesh: Mesh = _separate(points).colored(mesh.colors[self.sources])

    @property
    def depth(self) -> int:
        """The number of nodes on the longest way down from the root."""
        levels = [1] * len(self.nodes)
        for node, branches in enumerate(self.nodes[:, 1:3].tolist()):
            for branch in branches:
                if branch >= 0:
                    levels[branch] = levels[node] + 1
        return max(levels, default=0)

    def order(self, eye: ArrayLike) -> np.ndarray:
        """The faces of `mesh` from far to near, for an eye at the point `eye`."""
        order = np.empty(len(self.sources), np.int64)
        compiled(walk)(self.nodes, self.planes, valid.vector(eye, "eye"), order)
        return order

    def __repr__(self) -> str:
        return f"<BspTree of {len(self.sources)} triangles, {self.depth} levels deep>"


def project(
    mesh: Mesh, camera: Camera, size: tuple[int, int], cull: bool, order: np.ndarray | None
) -> ScreenTriangles:
    """Like `projected`, but cut and ordered by the mesh's tree, which is kept for reuse."""
    if order is not None:
        raise ValueError('method="bsp" finds its own order: drop order, or use method="painter"')
    _require_few_faces(mesh)
    tree = _tree_of(mesh.vertices[mesh.faces].tobytes())
    cut = copy.copy(tree.mesh)
    cut.double_sided = None if mesh.double_sided is None else mesh.double_sided[tree.sources]
    pieces = projected(cut, camera, size, cull, tree.order(camera.eye))
    return replace(pieces, faces=tree.sources[pieces.faces])


@functools.lru_cache(maxsize=4)
def _tree_of(corners: bytes) -> BspTree:
    # Keyed on the numbers themselves, because a mesh's arrays can be edited.
    return BspTree(_separate(np.frombuffer(corners).reshape(-1, 3)))


def _separate(points: np.ndarray) -> Mesh:
    """A triangle for every three points."""
    return Mesh(points, np.arange(len(points)).reshape(-1, 3))


def _require_few_faces(mesh: Mesh) -> None:
    if len(mesh.faces) > MOST_FACES:
        raise ValueError(
            f"a BSP tree takes at most {MOST_FACES:,} faces, not {len(mesh.faces):,}: "
            'use a simpler mesh, or method="zbuffer"'
        )


@kernel
def distance(plane: np.ndarray, point: np.ndarray, slack: float) -> float:
    """How far in front of `plane` a point is: exactly 0 if it is within `slack` of it."""
    ahead = plane[0] * point[0] + plane[1] * point[1] + plane[2] * point[2] + plane[3]
    return ahead if abs(ahead) > slack else 0.0


@kernel
def place(piece: Piece, face: int, planes: np.ndarray, slack: float) -> int:
    """Whether a piece is ON the plane of `face`, BEHIND it, IN_FRONT of it, or ACROSS it."""
    source, corners = piece
    if source == face:  # Whatever rounding says. This is why building always ends.
        return ON
    where = ON
    for corner in corners:
        ahead = distance(planes[face], corner, slack)
        if ahead != 0:
            where |= IN_FRONT if ahead > 0 else BEHIND  # Both together make ACROSS.
    return where


@kernel
def fewest_cuts(group: list[Piece], planes: np.ndarray, slack: float, tries: int) -> int:
    """Of `tries` faces spread through `group`, the one whose plane cuts the fewest pieces."""
    best, fewest, tries = -1, len(group), min(tries, len(group))
    for attempt in range(tries):
        face, cuts = group[attempt * len(group) // tries][0], 0
        for piece in group:
            cuts += place(piece, face, planes, slack) == ACROSS
        if cuts < fewest:
            best, fewest = face, cuts
        if cuts == 0:
            break
    return best


@kernel
def part_on(side: int, piece: Piece, plane: np.ndarray, slack: float) -> Piece:
    """The part of a piece that lies in front of `plane` if `side` is 1, or behind it for -1."""
    face, corners = piece
    for corner in corners:
        corner[3] = side * distance(plane, corner, slack)
    kept = np.empty((2 * len(corners), 4))
    return face, kept[: clip_once(corners, 3, 0.0, kept)]


@kernel
def add_fan(piece: Piece, triangles: list[Piece]) -> None:
    """Add a piece to `triangles`, as a fan."""
    face, corners = piece
    points = [(corner[0], corner[1], corner[2]) for corner in corners]
    for second in range(1, len(points) - 1):
        a, b, c = points[0], points[second], points[second + 1]
        if a != b and b != c and c != a:  # A corner on a cutting plane comes out twice.
            triangles.append((face, np.array((a, b, c))))


@kernel
def grow(
    corners: np.ndarray, faces: np.ndarray, planes: np.ndarray, slack: float, tries: int
) -> tuple[list[Node], list[Piece], int]:
    """The nodes, their triangles, and a count of pieces that is over MOST_PIECES if it gave up."""
    groups = [[(face, corners[face]) for face in faces]]  # Group n is waiting to become node n.
    nodes, placed = [(0, 0, 0, 0, 0)][:0], groups[0][:0]  # Empty, but the compiler sees the types.
    count = len(faces)
    while len(nodes) < len(groups) and 0 < count <= MOST_PIECES:
        group = groups[len(nodes)]
        groups[len(nodes)] = group[:0]  # Or a long chain would hold on to every level's list.
        face = fewest_cuts(group, planes, slack, tries)
        behind, in_front, start = group[:0], group[:0], len(placed)
        for piece in group:
            where = place(piece, face, planes, slack)
            if where == ON:
                add_fan(piece, placed)
            elif where == BEHIND:
                behind.append(piece)
            elif where == IN_FRONT:
                in_front.append(piece)
            else:
                behind.append(part_on(-1, piece, planes[face], slack))
                in_front.append(part_on(1, piece, planes[face], slack))
                count += 1
        nodes.append((face, branch(groups, behind), branch(groups, in_front), start, len(placed)))
    return nodes, placed, count


@kernel
def branch(groups: list[list[Piece]], group: list[Piece]) -> int:
    """Queue `group`, and give the number of the node that it will become, or -1 if it is empty."""
    if not group:
        return -1
    groups.append(group)
    return len(groups) - 1


@kernel
def walk(nodes: np.ndarray, planes: np.ndarray, eye: np.ndarray, order: np.ndarray) -> None:
    """Fill `order`: at each node the far side, then its own triangles, then the eye's side."""
    to_do = [(0 if len(nodes) else -1, False)]  # The last in is the first out.
    count = 0
    while to_do:
        node, far_side_done = to_do.pop()
        if node < 0:
            continue
        face, behind, in_front, start, stop = nodes[node]
        if far_side_done:
            for triangle in range(start, stop):
                order[count] = triangle
                count += 1
        else:
            eye_in_front = distance(planes[face], eye, 0.0) > 0
            far, near = (behind, in_front) if eye_in_front else (in_front, behind)
            to_do.extend([(near, False), (node, True), (far, False)])
