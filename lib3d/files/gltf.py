"""glTF and GLB: a tree of nodes that place meshes, each with its materials."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from lib3d import valid
from lib3d.files.colors import light_to_bytes
from lib3d.files.extras import sound_corners, warn_dropped
from lib3d.files.folder import Folder
from lib3d.files.gltf_data import Document, faults_explained
from lib3d.files.gltf_materials import Material, read_material
from lib3d.files.polygons import fan, strip
from lib3d.files.reading import ModelError, check_triangles, usable, used_mesh
from lib3d.files.textures import Picture, read_textures
from lib3d.geometry.directions import units
from lib3d.geometry.mesh import Mesh, join
from lib3d.geometry.texture import Texture

TRIANGLES, STRIP, FAN = 4, 5, 6
DRACO = "KHR_draco_mesh_compression"
# Extensions that are read here, or that leave the shape alone.
HARMLESS = re.compile(r"\w+_(materials|textures?|lights)_\w+|KHR_mesh_quantization")


@dataclass
class Part:
    """One primitive, as one node shows it."""

    document: Document
    primitive: dict
    node: int
    weights: list[float]  # of its morph targets
    material: Material

    def attribute(self, name: str, used: np.ndarray) -> Any:
        """The values of the vertices numbered `used`, or None if there is no such attribute."""
        if name not in self.primitive["attributes"]:
            return None
        values = self.document.array(self.primitive["attributes"][name])
        if used.max(initial=-1) >= len(values):
            raise ModelError(f"a part has more vertices than its {len(values)} values of {name}")
        values = values[used]
        for weight, target in zip(self.weights, self.primitive.get("targets", []), strict=False):
            if weight and name in target:
                values += weight * self.document.array(target[name])[used]
        return values

    def extra(self, name: str, used: np.ndarray, kind: str, *widths: int) -> np.ndarray | None:
        """An attribute that the part can do without. If it is broken, this warns."""
        with self.document.extra(kind, name):
            values = self.attribute(name, used)
            if values is not None and values.shape[1] not in widths:
                raise ModelError(f"it has {values.shape[1]} numbers a vertex, not {widths[0]}")
            return values
        return None


def read_gltf(data: bytes, folder: Folder) -> Mesh:
    """The scene in a glTF or GLB file as one mesh, on the file's own axes."""
    with faults_explained():
        return _scene(Document(data, folder))


def _scene(document: Document) -> Mesh:
    needed = set(document.json.get("extensionsRequired", []))
    needed |= {"EXT_mesh_gpu_instancing"} & set(document.json.get("extensionsUsed", []))
    if unknown := sorted(name for name in needed if not HARMLESS.fullmatch(name)):
        raise ModelError(f"it needs the extension {unknown[0]!r}; export it again without that")
    places, shown = _place_nodes(document)
    parts, total = [], 0
    for index in shown:
        node = document.item("nodes", index)
        mesh = document.item("meshes", node["mesh"]) if "mesh" in node else {"primitives": []}
        for primitive in mesh["primitives"]:
            mode, attributes = primitive.get("mode", TRIANGLES), primitive["attributes"]
            if mode in range(TRIANGLES) or "POSITION" not in attributes:  # It has no surface.
                continue
            positions = document.item("accessors", attributes["POSITION"])
            if DRACO in primitive.get("extensions", {}) and "bufferView" not in positions:
                raise ModelError(f"it has no data but {DRACO}; export it without compression")
            listed = document.item("accessors", primitive.get("indices", attributes["POSITION"]))
            total += max(listed["count"] // 3 if mode == TRIANGLES else listed["count"] - 2, 0)
            check_triangles(total)
            weights = node.get("weights", mesh.get("weights", []))
            material = read_material(document, primitive)
            if material.picture and material.uv_name not in attributes:
                warn_dropped(document.folder, "uv", f"a part has no {material.uv_name}")
                material.picture = None
            parts.append(Part(document, primitive, index, weights, material))
    pictures = (part.material.picture for part in parts if part.material.picture)
    textures = read_textures(pictures, document.folder)
    return join(*(_mesh(part, places, textures) for part in parts))


def _place_nodes(document: Document) -> tuple[dict[int, np.ndarray], list[int]]:
    """Each node's 4×4 matrix to the world, and the nodes that are in the scene."""
    nodes = document.json.get("nodes", [])
    roots = set(range(len(nodes))) - {child for node in nodes for child in node.get("children", [])}
    chosen = roots
    if document.json.get("scenes"):
        chosen = set(document.item("scenes", document.json.get("scene", 0)).get("nodes", []))
    places: dict[int, np.ndarray] = {}
    shown, waiting = [], [(root, np.eye(4), False) for root in sorted(roots, reverse=True)]
    while waiting:
        index, parent, is_shown = waiting.pop()
        node = document.item("nodes", index)
        if index in places:
            raise ModelError(f"nodes[{index}] has two parents")
        places[index] = parent @ _matrix(node)
        if is_shown := is_shown or index in chosen:
            shown.append(index)
        waiting += [(child, places[index], is_shown) for child in node.get("children", [])[::-1]]
    if lost := chosen - set(places):
        raise ModelError(f"nodes[{lost.pop()!r}] is missing, or is its own ancestor")
    return places, shown


def _matrix(node: dict) -> np.ndarray:
    if "matrix" in node:
        return valid.numbers(node["matrix"], "a node's matrix").reshape(4, 4).T
    quaternion = valid.numbers(node.get("rotation", (0, 0, 0, 1)), "a node's rotation")
    x, y, z, w = units(quaternion)
    cross, matrix = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]), np.eye(4)
    matrix[:3, :3] += 2 * w * cross + 2 * cross @ cross
    matrix[:3, :3] *= valid.vector(node.get("scale", (1, 1, 1)), "a node's scale")
    matrix[:3, 3] = valid.vector(node.get("translation", (0, 0, 0)), "a node's translation")
    return matrix


def _mesh(part: Part, places: dict[int, np.ndarray], textures: dict[Picture, Texture]) -> Mesh:
    """One primitive, posed and placed."""
    document, primitive = part.document, part.primitive
    count = len(document.array(primitive["attributes"]["POSITION"]))
    used, faces = np.unique(_faces(document, primitive, count), return_inverse=True)
    if not len(used):
        return Mesh([], [])
    faces = faces.reshape(-1, 3)
    matrix, skin = places[part.node], document.item("nodes", part.node).get("skin")
    if np.linalg.det(matrix) < 0:  # A mirror image runs the other way round.
        faces = faces[:, ::-1]
    if skin is not None and "JOINTS_0" in primitive["attributes"]:
        matrix = _skinned(part, used, document.item("skins", skin), places)
    turn = matrix[..., :3, :3]
    vertices = (turn @ part.attribute("POSITION", used)[..., None])[..., 0] + matrix[..., :3, 3]
    if (normals := part.extra("NORMAL", used, "normals", 3)) is not None:
        # Normals go by the transposed inverse. This is a multiple of it that always exists.
        cofactors = np.cross(np.roll(turn, -1, axis=-2), np.roll(turn, -2, axis=-2))
        cofactors *= np.sign(np.linalg.det(turn))[..., None, None]
        normals = (cofactors @ normals[..., None])[..., 0][faces]
    normals, _ = sound_corners(normals, "normals", document.folder)
    looks = _texturing(part, used, faces, textures)
    looks["double_sided"] = part.material.double_sided or None
    return used_mesh(vertices, faces, *_colors(part, used, faces), corner_normals=normals, **looks)


def _faces(document: Document, primitive: dict, count: int) -> np.ndarray:
    listed = document.array(primitive["indices"]) if "indices" in primitive else np.arange(count)
    corners = valid.indices(listed.ravel(), count, "a face", "vertices")
    mode, listed_corners = primitive.get("mode", TRIANGLES), len(corners)
    if listed_corners % 3 if mode == TRIANGLES else listed_corners < 3:
        warn_dropped(document.folder, "short faces", f"a part has {listed_corners} corners")
    if mode == TRIANGLES:
        return corners[: listed_corners // 3 * 3].reshape(-1, 3)
    return corners[{STRIP: strip, FAN: fan}[mode](listed_corners)]


def _skinned(part: Part, used: np.ndarray, skin: dict, places: dict) -> np.ndarray:
    """A matrix for each vertex: a blend of the joints that it follows."""
    joints, total, number = np.array([places[joint] for joint in skin["joints"]]), np.zeros(1), 0
    if "inverseBindMatrices" in skin:
        binds = part.document.array(skin["inverseBindMatrices"])[: len(joints)]
        joints = joints @ binds.reshape(-1, 4, 4).transpose(0, 2, 1)
    while (picks := part.attribute(f"JOINTS_{number}", used)) is not None:
        picks = valid.indices(picks, len(joints), "a skin", "joints")
        for pick, weight in zip(picks.T, part.attribute(f"WEIGHTS_{number}", used).T, strict=True):
            total = total + joints[pick] * weight[:, None, None]
        number += 1
    return total / total[:, 3:, 3:]  # The weights should add up to 1, and now do.


def _colors(part: Part, used: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray | None, Any]:
    """The material's colour times the vertices' own, or None if there is neither; and opacity."""
    light, alpha = part.material.light, 1.0
    painted = None if part.material.glows else part.extra("COLOR_0", used, "colors", 3, 4)
    if painted is not None and not (sound := usable(painted)).all():
        warn_dropped(part.document.folder, "colors", "COLOR_0 has a number that is not finite")
        painted = np.where(sound[:, None], painted, 1) if sound.any() else None
    if painted is not None:
        light = (1 if light is None else light) * painted[:, :3][faces]
        alpha = painted[faces, 3].mean(axis=1) if painted.shape[1] == 4 else alpha
    return None if light is None else light_to_bytes(light), part.material.opacity(alpha)


def _texturing(
    part: Part, used: np.ndarray, faces: np.ndarray, textures: dict[Picture, Texture]
) -> dict[str, Any]:
    """The (u, v) and the texture of a part, as arguments for Mesh."""
    material = part.material
    if (uv := part.extra(material.uv_name, used, "uv", 2)) is None:
        return {}
    uv, has_uv = sound_corners(material.placed(uv)[faces], "uv", part.document.folder)
    if uv is None or material.picture not in textures:
        return {"uv": uv}
    worn = np.where(has_uv, 0, -1)
    return {"uv": uv, "textures": [textures[material.picture]], "face_textures": worn}
