"""Faces that let something through: cut-outs, and glass that has to be blended.

A method decides the solid faces. Of the others, each fragment that is solid goes through the
z-buffer. The rest go into an A-buffer, a sorted list for each pixel, so even faces that cross
come out right.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lib3d.compiling import compiled, kernel
from lib3d.geometry.mesh import Mesh
from lib3d.geometry.screen import ScreenTriangles
from lib3d.raster.bands import in_bands
from lib3d.raster.fragments import View, fragments_of
from lib3d.raster.frame import Visible
from lib3d.raster.nearness import nearness_at
from lib3d.raster.rays import depths_of
from lib3d.raster.sampling import ROUNDING
from lib3d.raster.spans import Layers, spans_in
from lib3d.raster.stages import Model, model_of, surface_colors
from lib3d.visibility.depth_buffer import (
    Buffers,
    binned,
    empty_batch,
    keep_nearest,
    rasterize,
    slopes_of,
)

MOST_BLENDED = 20_000_000
LEAD = 1 + 1e-9  # Rounding decides nothing smaller. A sticker on a wall is in front of it.

# Each pixel's first entry, or -1. Then each entry's next one and face, and its nearness.
ABuffer = tuple[np.ndarray, np.ndarray, np.ndarray]


def see_through_faces(mesh: Mesh) -> np.ndarray:
    """Which faces may let something through."""
    has_holes = [not texture.is_solid for texture in mesh.textures]
    is_clear = np.zeros(len(mesh.faces), bool) if mesh.opacity is None else mesh.opacity < 1
    if mesh.face_textures is not None:
        is_clear |= np.array([*has_holes, False])[mesh.face_textures]
    return is_clear


def find_layers(
    mesh: Mesh,
    view: View,
    triangles: ScreenTriangles,
    size: tuple[int, int],
    draw: Callable[[ScreenTriangles, tuple[int, int]], Visible],
    sampling: str,
    cutoff: float | None = None,
) -> tuple[Visible, dict[range, Layers] | None]:
    """The nearest face that leaves any colour, and each band's layers, if there is any glass.

    `draw` takes the solid triangles. With a `cutoff`, every alpha is made all or nothing.
    """
    if mesh.is_solid or not (chosen := see_through_faces(mesh)[triangles.faces]).any():
        return draw(triangles, size), None
    visible, clear = draw(triangles.take(~chosen), size), triangles.take(chosen).near_to_far()
    model, bins = model_of(mesh, sampling), binned(clear, size)
    model, arrays = model._replace(colors=model.colors[:0]), (clear.corners, clear.faces)
    blended: dict[range, int] = {}

    def add_to_band(rows: range) -> tuple[Layers | None, int]:
        buffers, order, batch = (
            _buffers(mesh, view, visible, rows),
            bins(rows),
            empty_batch(len(rows)),
        )
        heads = np.full((0 if cutoff else len(rows), size[0]), -1, np.int32)
        links, nears, done, tried, kept = np.empty((0, 2), np.int32), np.empty(0), 0, 0, 0
        while True:  # Even an empty band goes round once, to have this compiled.
            done, count, more = compiled(rasterize)(*arrays, order, done, buffers, batch)
            spans, slopes, tried = batch[0][:count], batch[1], tried + more
            alphas = compiled(alphas_of)(spans, model, view)
            holes = alphas < (cutoff or 1) - ROUNDING
            compiled(keep_nearest)(spans, slopes, holes, LEAD, buffers)
            if cutoff is None and (glass := holes & (alphas > ROUNDING)).any():
                if (room := kept + more) > len(nears):
                    links, nears = _grown(links, 2 * room), _grown(nears, 2 * room)
                entries = heads, links, nears
                blended[rows] = kept = compiled(add_to_lists)(
                    spans, slopes, glass, buffers, entries, kept
                )
                if sum(blended.values()) > MOST_BLENDED:
                    raise ValueError(
                        f"see-through faces cover more than {MOST_BLENDED:,} pixels, counting each "
                        "layer: draw a smaller frame, or give their texture a cutoff"
                    )
            if done == len(order):
                return None if cutoff else _peeled((heads, links, nears), kept, buffers), tried

    results = in_bands(add_to_band, size)
    written, stats = int(visible.writes.sum()), visible.stats
    tried = stats.pixel_writes + stats.pixels_skipped + sum(it[1] for it in results.values())
    stats = replace(stats, triangles=len(triangles), pixel_writes=written)
    visible = replace(visible, stats=replace(stats, pixels_skipped=int(tried) - written))
    return visible, {rows: layers for rows, (layers, _) in results.items() if layers}


def _buffers(mesh: Mesh, view: View, visible: Visible, rows: range) -> Buffers:
    """A band of the z-buffer, or for another method, what a z-buffer would hold for its faces."""
    part = slice(rows.start, rows.stop)
    seen = visible.faces[part]
    if visible.nearness is not None:
        return rows.start, visible.nearness[part], seen, visible.writes[part]
    fragments = compiled(fragments_of)(spans_in(seen, rows.start), mesh.vertices, mesh.faces, view)
    nearness = np.zeros(seen.shape)
    nearness[seen >= 0] = 1 / np.maximum(depths_of(fragments, mesh, view)[0], 1e-300)
    return rows.start, nearness, seen, visible.writes[part]


def _grown(array: np.ndarray, length: int) -> np.ndarray:
    larger = np.empty((length, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


def _peeled(entries: ABuffer, count: int, buffers: Buffers) -> Layers:
    """A band's solid spans, and then its `count` entries of glass, taken off a layer at a time."""
    top, _, seen, _ = buffers
    layers, layer = [spans_in(seen, top)], np.empty_like(seen)
    if count:
        compiled(sort_lists)(entries)
    while count:
        count -= compiled(peel_farthest)(entries, buffers, layer)
        layers.append(spans_in(layer, top))
    return Layers(np.concatenate(layers), len(layers[0]))


@kernel
def alphas_of(spans: np.ndarray, model: Model, view: View) -> np.ndarray:
    """How much of what lies behind it each fragment of `spans` hides, from 0 to 1."""
    fragments = fragments_of(spans, model.vertices, model.faces, view)
    return surface_colors(fragments, model, view.spacing)[3]


@kernel
def add_to_lists(
    spans: np.ndarray,
    slopes: np.ndarray,
    glass: np.ndarray,
    buffers: Buffers,
    entries: ABuffer,
    count: int,
) -> int:
    """Add the `glass` fragments that nothing solid hides to `count` entries, and count again."""
    (top, nearness, _, _), (heads, links, nears) = buffers, entries
    fragment = 0
    for span in range(len(spans)):
        y, left, right, face = spans[span, 0], spans[span, 1], spans[span, 2], spans[span, 3]
        plane = slopes_of(slopes, span)
        line = np.uint32(y - top)
        for x in range(left, right):
            here = nearness_at(plane, x, y)
            if glass[fragment] and here * LEAD > nearness[line, x]:
                links[count, 0], links[count, 1], nears[count] = heads[line, x], face, here
                heads[line, x] = count
                count += 1
            fragment += 1
    return count


@kernel
def sort_lists(entries: ABuffer) -> None:
    """Put each pixel's list from far to near. Of two at one depth, the later face is on top."""
    heads, links, nears = entries
    order = np.empty(len(nears), np.int32)
    for y in range(heads.shape[0]):
        for x in range(heads.shape[1]):
            count, entry = 0, heads[y, x]
            while entry >= 0:
                order[count], entry, count = entry, links[entry, 0], count + 1
            gap = count
            while gap > 1:  # Shell's sort: an insertion sort, with long steps at first.
                gap = (gap + 1) // 3
                for n in range(gap, count):
                    new, place = order[n], n
                    while place >= gap:
                        old = order[place - gap]
                        lead = LEAD if links[old, 1] > links[new, 1] else 1 / LEAD
                        if nears[old] * lead < nears[new]:
                            break
                        order[place], place = old, place - gap
                    order[place] = new
            heads[y, x] = -1
            for n in range(count - 1, -1, -1):
                links[order[n], 0], heads[y, x] = heads[y, x], order[n]


@kernel
def peel_farthest(entries: ABuffer, buffers: Buffers, layer: np.ndarray) -> int:
    """Move each pixel's farthest entry to `layer` and to the frame's buffers. Count them."""
    (_, nearness, seen, writes), (heads, links, nears) = buffers, entries
    count = 0
    for y in range(heads.shape[0]):
        for x in range(heads.shape[1]):
            entry, layer[y, x] = heads[y, x], -1
            if entry >= 0:
                heads[y, x], count = links[entry, 0], count + 1
                if nears[entry] * LEAD > nearness[y, x]:  # A later cut-out may have hidden it.
                    layer[y, x] = seen[y, x] = links[entry, 1]
                    nearness[y, x] = nears[entry]
                    writes[y, x] += 1
    return count
