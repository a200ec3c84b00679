"""The reverse painter: draw the nearest first, and let a bitmask refuse what comes later."""

import numpy as np

from lib3d.compiling import compiled, kernel
from lib3d.geometry.screen import ScreenTriangles
from lib3d.raster.bitmask import blank_mask, cover_bits
from lib3d.raster.frame import Stats, Visible, blank_buffers
from lib3d.raster.triangles import scan_triangle


def fill(triangles: ScreenTriangles, size: tuple[int, int]) -> Visible:
    """Draw triangles that are sorted from near to far."""
    seen, writes = blank_buffers(size)
    mask = blank_mask(size)
    counts = compiled(reverse_paint)(triangles.corners, triangles.faces, mask, seen, writes)
    pixels, bytes_tested, bytes_skipped = map(int, counts)
    written = int(writes.sum())
    stats = Stats(
        len(triangles), written, pixels - written, bytes_tested - bytes_skipped, bytes_skipped
    )
    return Visible(seen, writes, stats, mask=mask)


@kernel
def reverse_paint(
    corners: np.ndarray, faces: np.ndarray, mask: np.ndarray, seen: np.ndarray, writes: np.ndarray
) -> tuple[int, int, int]:
    """Write the pixels that are still free. Count pixels tested, bytes tested and bytes skipped."""
    height, width = seen.shape
    spans = np.empty((height, 3), np.uint32)
    pixels = bytes_tested = bytes_skipped = 0
    for triangle in range(len(corners)):
        face = faces[triangle]
        for span in range(scan_triangle(corners[triangle], width, height, spans)):
            y, left, right = spans[span, 0], spans[span, 1], spans[span, 2]
            pixels += int(right - left)
            for byte in range(left // 8, (right + 7) // 8):
                bytes_tested += 1
                free = mask[y, byte] ^ 0xFF
                new = cover_bits(byte, left, right) & free if free else 0
                if new == 0:
                    bytes_skipped += 1
                    continue
                for bit in range(8):
                    if new & (0x80 >> bit):
                        seen[y, 8 * byte + bit] = face
                        writes[y, 8 * byte + bit] += 1
                mask[y, byte] |= new
    return pixels, bytes_tested, bytes_skipped
