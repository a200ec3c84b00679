"""A scanline renderer: sort the corners, split at the middle one, and step x and 1/z by slopes."""

import math

import numpy as np

# The check counts on these three values.
NEAR = 0.1  # The depth at which `render` and `in_shadow` clip.
AMBIENT = 0.4  # The brightness of whatever the lamp does not reach.
SKY = (150, 200, 235)

NUDGE = 1e-9  # Adding slopes drifts a little, so this close to a pixel's centre counts as on it.


def pack(rows, like):
    """A list of triangles as an array, with corners as long as those of `like`."""
    return np.array(rows, float).reshape(len(rows), 3, like.shape[2])


def minus(a, b):
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def dot(a, b):
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def normal(a, b, c):
    (ux, uy, uz), (vx, vy, vz) = minus(b, a), minus(c, a)
    return uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx


# 1. Points in perspective (lesson 01)


def project_point(point, lens, width, height):
    x, y, z, *rest = point
    return [width / 2 + lens * x / z, height / 2 - lens * y / z, 1 / z, *rest]


def project(triangles, lens, width, height):
    rows = [[project_point(p, lens, width, height) for p in tri] for tri in triangles.tolist()]
    return pack(rows, triangles)


# 2. Lines (lesson 02)


def line_pixels(x0, y0, x1, y1, width, height):
    steps = max(abs(x1 - x0), abs(y1 - y0))
    dx, dy = (x1 - x0) / max(steps, 1), (y1 - y0) / max(steps, 1)
    x, y = x0 + 0.5, y0 + 0.5
    pixels = []
    for _ in range(steps + 1):
        column, row = math.floor(x + NUDGE), math.floor(y + NUDGE)
        if 0 <= column < width and 0 <= row < height:
            pixels.append((column, row))
        x += dx
        y += dy
    return pixels


# 3. Filled triangles (lesson 02, or 22)


def centres(start, stop, size):
    """The rows or columns of the frame whose centres are from `start` up to, but not at, `stop`."""
    first, last = math.ceil(start - 0.5 - NUDGE), math.ceil(stop - 0.5 - NUDGE)
    return range(max(first, 0), min(last, size))


def walk_edge(top, bottom, height):
    """Yield y, x and 1/z for each scanline that an edge crosses."""
    rows = centres(top[1], bottom[1], height)
    if not rows:
        return
    tall = bottom[1] - top[1]
    dx, dw = (bottom[0] - top[0]) / tall, (bottom[2] - top[2]) / tall
    prestep = rows.start + 0.5 - top[1]
    x, w = top[0] + prestep * dx, top[2] + prestep * dw
    for y in rows:
        yield y, x, w
        x += dx
        w += dw


def scan(corners, width, height):
    """Yield x, y and 1/z for each pixel of a triangle."""
    top, middle, bottom = sorted(corners, key=lambda corner: corner[1])
    if normal(top, middle, bottom)[2] == 0:
        return
    long_edge = walk_edge(top, bottom, height)  # It carries on through both halves.
    for half in (top, middle), (middle, bottom):
        for (y, *short), (_, *long) in zip(walk_edge(*half, height), long_edge, strict=False):
            (left, w), (right, right_w) = sorted((short, long))
            columns = centres(left, right, width)
            if not columns:
                continue
            dw = (right_w - w) / (right - left)
            w += (columns.start + 0.5 - left) * dw
            for x in columns:
                yield x, y, w
                w += dw


def triangle_pixels(corners, width, height):
    flat = [(float(corner[0]), float(corner[1]), 0.0) for corner in corners]
    return [(x, y) for x, y, _ in scan(flat, width, height)]


# 4. Culling and depth (lessons 03 and 09)


def cull(triangles):
    return pack([tri for tri in triangles.tolist() if dot(normal(*tri), tri[0]) < 0], triangles)


def z_buffer(screen, width, height):
    owners = [[-1] * width for _ in range(height)]
    depths = [[0.0] * width for _ in range(height)]
    for number, corners in enumerate(screen.tolist()):
        for x, y, w in scan(corners, width, height):
            if w > depths[y][x]:
                owners[y][x], depths[y][x] = number, w
    return np.array(owners), np.array(depths)


# 5. A moving camera (lesson 07)


def eye_points(points, camera):
    yaw, pitch = math.radians(camera[3]), math.radians(camera[4])
    sin_yaw, cos_yaw = math.sin(yaw), math.cos(yaw)
    sin_pitch, cos_pitch = math.sin(pitch), math.cos(pitch)
    for point in points:
        x, y, z = minus(point, camera)
        x, z = x * cos_yaw - z * sin_yaw, x * sin_yaw + z * cos_yaw
        y, z = y * cos_pitch - z * sin_pitch, y * sin_pitch + z * cos_pitch
        yield [x, y, z, *point[3:]]


def from_eye(triangles, camera):
    return pack([list(eye_points(tri, camera)) for tri in triangles.tolist()], triangles)


# 6. Near clipping (lesson 08)


def cut(inside, outside, near):
    t = (near - inside[2]) / (outside[2] - inside[2])
    corner = [a + t * (b - a) for a, b in zip(inside, outside, strict=False)]
    corner[2] = near
    return corner


def clip_near(triangles, near):
    pieces = []
    for tri in triangles.tolist():
        polygon = []
        for a, b in zip(tri, tri[1:] + tri[:1], strict=False):
            if a[2] >= near:
                polygon.append(a)
            if a[2] > near > b[2]:
                polygon.append(cut(a, b, near))
            elif b[2] > near > a[2]:
                polygon.append(cut(b, a, near))
        for n in range(2, len(polygon)):
            pieces.append([polygon[0], polygon[n - 1], polygon[n]])
    return pack(pieces, triangles)


# 7. Light (lesson 13)


def brightness(triangles, lamp):
    shades = []
    for a, b, c in triangles.tolist():
        out = normal(a, b, c)
        to_lamp = minus(lamp, [(a[n] + b[n] + c[n]) / 3 for n in range(3)])
        lengths = math.hypot(*out) * math.hypot(*to_lamp)
        cosine = dot(out, to_lamp) / lengths if lengths else 0.0
        shades.append(AMBIENT + (1 - AMBIENT) * max(cosine, 0.0))
    return np.array(shades)


# 8. Textures in perspective (lesson 14)


def gradients(corners):
    """For 1/z and each attribute over z: its value at the first corner, and its x and y slopes."""
    a, b, c = corners
    (bx, by, _), (cx, cy, _) = minus(b, a), minus(c, a)
    area = bx * cy - by * cx
    over_z = [[p[2]] + [value * p[2] for value in p[3:]] for p in corners]
    for p, q, r in zip(*over_z, strict=False):
        yield p, ((q - p) * cy - (r - p) * by) / area, ((r - p) * bx - (q - p) * cx) / area


def blend(screen, owners):
    result = np.zeros((*owners.shape, screen.shape[2] - 3))
    triangles, slopes = screen.tolist(), {}
    for y, row in enumerate(owners.tolist()):
        previous = -1
        for x, number in enumerate(row):
            if number >= 0:
                if number != previous:  # A new span starts here.
                    if number not in slopes:
                        slopes[number] = list(gradients(triangles[number]))
                    corner = triangles[number][0]
                    across, down = x + 0.5 - corner[0], y + 0.5 - corner[1]
                    values = [v + across * dx + down * dy for v, dx, dy in slopes[number]]
                    steps = [dx for _, dx, _ in slopes[number]]
                result[y, x] = [value / values[0] for value in values[1:]]
                values = [value + step for value, step in zip(values, steps, strict=False)]
            previous = number
    return result


def texels(texture, uv):
    rows, columns = texture.shape[:2]
    found = [
        texture[rows - 1 - math.floor(v * rows) % rows, math.floor(u * columns) % columns]
        for u, v in uv.tolist()
    ]
    return np.array(found, texture.dtype).reshape(len(found), 3)


# 9. A shadow map (lesson 15)


def in_shadow(points, triangles, lamp, size):
    screen = project(clip_near(from_eye(triangles, lamp), NEAR), size / 2, size, size)
    depths = z_buffer(screen, size, size)[1].tolist()

    def hidden(point):
        z = point[2]
        if z < NEAR:
            return False
        x, y = project_point(point, size / 2, size, size)[:2]
        if not (0 <= x < size and 0 <= y < size):
            return False
        w = depths[int(y)][int(x)]
        return w > 0 and z - 1 / w > 3 * 2 * z / size

    return np.array([hidden(point) for point in eye_points(points.tolist(), lamp)], bool)


# 10. The whole renderer (lesson 21)


def render(triangles, texture, camera, lamp, lens, width, height, map_size):
    # Each corner also carries its place in the world and its triangle's brightness.
    shades = brightness(triangles, lamp).tolist()
    rows = [
        [p + p[:3] + [shade] for p in tri]
        for tri, shade in zip(triangles.tolist(), shades, strict=False)
    ]
    loaded = np.array(rows, float).reshape(len(rows), 3, 12)
    screen = project(clip_near(cull(from_eye(loaded, camera)), NEAR), lens, width, height)
    owners, _ = z_buffer(screen, width, height)
    drawn = blend(screen, owners)[owners >= 0]
    paints = texels(texture, drawn[:, :2]).tolist()
    dark = in_shadow(drawn[:, 5:8], triangles, lamp, map_size) if map_size else [False] * len(drawn)

    picture = np.full((height, width, 3), SKY, float)
    places = np.argwhere(owners >= 0).tolist()
    for (y, x), values, texel, shadowed in zip(places, drawn.tolist(), paints, dark, strict=False):
        light = AMBIENT if shadowed else values[8]
        picture[y, x] = [c * t / 255 * light for c, t in zip(values[2:5], texel, strict=False)]
    return picture.clip(0, 255)
