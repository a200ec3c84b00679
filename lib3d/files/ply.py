"""PLY: a table of vertices and a table of faces, each with any columns."""

import numpy as np

from lib3d import palette, valid
from lib3d.files.colors import to_bytes_scale
from lib3d.files.extras import sound_corners, warn_dropped
from lib3d.files.folder import Folder
from lib3d.files.ply_data import Element, read_tables
from lib3d.files.polygons import check_corners, strip, triangulate
from lib3d.files.reading import NOT_FINITE, ModelError, check_triangles, usable, used_mesh
from lib3d.files.textures import Picture, read_textures
from lib3d.geometry.mesh import UNTINTED, Mesh
from lib3d.geometry.texture import Texture

COLOR_COLUMNS = ("red green blue", "diffuse_red diffuse_green diffuse_blue", "r g b")
UV_COLUMNS = ("s t", "u v", "texture_u texture_v", "texture_s texture_t")


def read_ply(data: bytes, folder: Folder) -> Mesh:
    """The model in a PLY file, on the file's own axes."""
    elements, images = read_tables(data)
    vertex, face = elements.get("vertex", Element()), elements.get("face", Element())
    if (vertices := vertex.pick("x y z")) is None:
        raise ModelError("it has no vertices with x, y and z")
    if not face.rows and "tristrips" in elements:
        face = _from_strips(elements["tristrips"], len(vertices))
    name = next((name for name in face.lengths if name.startswith("vertex_ind")), None)
    if name is None:
        return Mesh([], [])
    corners, counts = _indices(face, name, face.columns[name], len(vertices)), face.lengths[name]
    if not (sound := usable(vertices)[corners]).all():
        raise ModelError(f"{vertex.where(corners[sound.argmin()])}: {NOT_FINITE}")
    _check_sizes(face, counts, folder)
    triangles, origins = triangulate(vertices, corners, counts)
    faces, normals = corners[triangles], vertex.pick("nx ny nz")
    normals, _ = sound_corners(None if normals is None else normals[faces], "normals", folder)
    colors = _triangle_colors(vertex, face, faces, origins, folder)
    if face.columns.get("texcoord", np.zeros(0)).size and "texcoord" in face.lengths:
        uv = _corner_uv(face, counts, folder)[triangles]
    elif (uv := vertex.pick(*UV_COLUMNS)) is not None:
        uv = uv[faces]
    uv, has_uv = sound_corners(uv, "uv", folder)
    textures, worn = _dress(images, face, origins, has_uv, folder)
    colors[worn >= 0] = UNTINTED
    parts = {"uv": uv, "textures": textures, "face_textures": worn, "corner_normals": normals}
    return used_mesh(vertices, faces, colors, **parts)


def _indices(table: Element, name: str, values: np.ndarray, vertices: int) -> np.ndarray:
    """The `values` of the column `name` as vertex numbers."""
    try:
        return valid.indices(values, vertices, "a face", "vertices")
    except ValueError:
        first = np.argmin((values >= 0) & (values < vertices) & (values % 1 == 0))
    row = int(np.searchsorted(table.lengths[name].cumsum(), first, side="right"))
    raise ModelError(
        f"{table.where(row)}: a face has the index {values[first]:.12g}, "
        f"but there are {vertices} vertices, counted from 0"
    )


def _check_sizes(face: Element, counts: np.ndarray, folder: Folder) -> None:
    if (short := np.flatnonzero(counts < 3)).size:
        warn_dropped(folder, "short faces", f"{face.where(short[0])}: this face is too short")
    try:
        check_corners(counts.max(initial=0))
    except ModelError as error:
        raise ModelError(f"{face.where(int(counts.argmax()))}: {error}") from None


def _triangle_colors(
    vertex: Element, face: Element, faces: np.ndarray, origins: np.ndarray, folder: Folder
) -> np.ndarray:
    """A triangle has its face's colour, or else one for each corner, or else the default."""
    colors = np.full((len(faces), 3), np.nan)
    if (rgb := _colors(face, folder)) is not None:
        colors = rgb[origins]
    if np.isnan(colors).any() and (rgb := _colors(vertex, folder)) is not None:
        colors = np.where(np.isnan(colors[:, None]), rgb[faces], colors[:, None])
    return np.where(np.isnan(colors), palette.SKY, colors)


def _colors(table: Element, folder: Folder) -> np.ndarray | None:
    """Each row's RGB from 0 to 255, with NaN for one that is broken."""
    for names in COLOR_COLUMNS:
        if (rgb := table.pick(names)) is not None:
            break
    else:
        return None
    kind = table.types[names.split()[0]]
    rgb[~usable(rgb)] = np.nan
    # Text can hold fractions, whatever its header says.
    if kind in "fd" or (table.text and (rgb % 1 > 0).any() and not (rgb > 2).any()):
        rgb = to_bytes_scale(rgb)
    elif table.text and (rgb == 1).any() and not (rgb > 1).any():
        folder.warn(
            "its colours are all 0 or 1, so 1 is taken as full, though the header says that they "
            "are whole numbers; if that is right, change their type in the header to float"
        )
        rgb = to_bytes_scale(rgb)
    elif kind == "H":
        rgb /= 257
    if not (fits := (rgb >= 0) & (rgb <= 255)).all():
        broken = np.flatnonzero(~fits.all(axis=1))
        warn_dropped(folder, "colors", f"{table.where(broken[0])}: its colour is out of range")
        rgb[broken] = np.nan
    return rgb


def _corner_uv(face: Element, counts: np.ndarray, folder: Folder) -> np.ndarray:
    """The (u, v) of every corner of every face, or NaN where a face has too few or too many."""
    listed, lengths = face.columns["texcoord"], face.lengths["texcoord"]
    if (fits := lengths == 2 * counts).all():
        return listed.reshape(-1, 2)
    cause = "its texcoord needs two numbers for each corner"
    warn_dropped(folder, "uv", f"{face.where(int(fits.argmin()))}: {cause}")
    uv = np.full((counts.sum(), 2), np.nan)
    uv[fits.repeat(counts)] = listed[fits.repeat(lengths)].reshape(-1, 2)
    return uv


def _dress(
    images: list[str], face: Element, origins: np.ndarray, has_uv: np.ndarray, folder: Folder
) -> tuple[list[Texture], np.ndarray]:
    """The textures, and which each triangle wears."""
    worn = np.full(len(origins), -1)
    if images and not has_uv.any():
        warn_dropped(folder, "uv", "it has no texture coordinates")
    if not images or not has_uv.any():
        return [], worn
    wanted = face.pick("texnumber")
    wanted = np.zeros(len(origins)) if wanted is None else wanted[origins, 0]
    if not (known := np.isin(wanted, range(-1, len(images)))).all():
        place = face.where(origins[known.argmin()])
        warn_dropped(folder, "textures", f"{place}: its texnumber has no TextureFile")
    pictures = [Picture(name, folder.find_image(name), opaque=False) for name in images]
    textures = read_textures(pictures, folder)
    for number, picture in enumerate(pictures):
        if picture in textures:
            worn[(wanted == number) & has_uv] = list(textures).index(picture)
    return list(textures.values()), worn


def _from_strips(strips: Element, vertices: int) -> Element:
    name = next(iter(strips.lengths), None)
    if name is None:
        return Element()
    _indices(strips, name, np.where(strips.columns[name] == -1, 0, strips.columns[name]), vertices)
    corners = np.insert(strips.columns[name].astype(float), strips.lengths[name].cumsum(), -1)
    check_triangles(len(corners) - 3 * int((corners == -1).sum()))
    runs = np.split(corners, np.flatnonzero(corners == -1) + 1)  # Each ends with a -1.
    faces = np.concatenate([run[strip(len(run) - 1)] for run in runs])
    name = "vertex_indices"
    return Element("face", len(faces), {}, {name: faces.ravel()}, {name: np.full(len(faces), 3)})
