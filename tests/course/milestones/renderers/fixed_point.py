"""A GPU-style renderer: 28.4 fixed-point corners, stepped integer edges and Bresenham lines."""

import math

import numpy as np

# The check counts on these three values.
NEAR = 0.1  # The depth at which `render` and `in_shadow` clip.
AMBIENT = 0.4  # The brightness of whatever the lamp does not reach.
SKY = (150, 200, 235)

ONE = 16  # Sub-pixel steps in a pixel.
HALF = ONE // 2


# 1. Points in perspective (lesson 01)


def project(triangles, lens, width, height):
    screen = np.array(triangles, float)
    for triangle in screen:
        for corner in triangle:
            x, y, z = corner[:3]
            corner[:3] = width / 2 + lens * x / z, height / 2 - lens * y / z, 1 / z
    return screen


# 2. Lines (lesson 02)


def line_pixels(x0, y0, x1, y1, width, height):
    dx, dy = abs(x1 - x0), abs(y1 - y0)
    step_x, step_y = (1 if x1 > x0 else -1), (1 if y1 > y0 else -1)
    x, y, error, pixels = x0, y0, dx - dy, []
    for _ in range(max(dx, dy) + 1):
        if 0 <= x < width and 0 <= y < height:
            pixels.append((x, y))
        twice = 2 * error
        if twice >= -dy:
            error -= dy
            x += step_x
        if twice <= dx:
            error += dx
            y += step_y
    return pixels


# 3. Filled triangles (lesson 02, or 22)


def snap(corners):
    return [(round(float(c[0]) * ONE), round(float(c[1]) * ONE)) for c in corners]


def edge_functions(points):
    # For the edge opposite each corner, (a, b, c) such that a x + b y + c is positive inside.
    # At any point, the three add up to `area`, which is twice the triangle's area.
    edges = []
    for n in range(3):
        (x0, y0), (x1, y1) = points[n - 2], points[n - 1]
        edges.append((y0 - y1, x1 - x0, x0 * y1 - x1 * y0))
    area = sum(c for _, _, c in edges)
    if area < 0:
        edges = [(-a, -b, -c) for a, b, c in edges]
    return edges, abs(area)


def edges_at(edges, x, y):
    return [a * (x * ONE + HALF) + b * (y * ONE + HALF) + c for a, b, c in edges]


def fragments(corners, width, height):
    # Yields x, y and the three corners' weights for each pixel that is covered.
    points = snap(corners)
    edges, area = edge_functions(points)
    if area == 0:
        return
    xs, ys = zip(*points, strict=False)
    left, right = max(0, (min(xs) + HALF - 1) // ONE), min(width - 1, (max(xs) - HALF) // ONE)
    top, bottom = max(0, (min(ys) + HALF - 1) // ONE), min(height - 1, (max(ys) - HALF) // ONE)
    least0, least1, least2 = (0 if a > 0 or (a == 0 and b > 0) else 1 for a, b, _ in edges)
    across0, across1, across2 = (a * ONE for a, _, _ in edges)
    down0, down1, down2 = (b * ONE for _, b, _ in edges)
    row0, row1, row2 = edges_at(edges, left, top)
    for y in range(top, bottom + 1):
        e0, e1, e2 = row0, row1, row2
        for x in range(left, right + 1):
            if e0 >= least0 and e1 >= least1 and e2 >= least2:
                yield x, y, e0 / area, e1 / area, e2 / area
            e0, e1, e2 = e0 + across0, e1 + across1, e2 + across2
        row0, row1, row2 = row0 + down0, row1 + down1, row2 + down2


def triangle_pixels(corners, width, height):
    return [(x, y) for x, y, _, _, _ in fragments(corners, width, height)]


# 4. Culling and depth (lessons 03 and 09)


def normal(triangle):
    a, b, c = triangle[:, :3]
    return np.cross(b - a, c - a)


def cull(triangles):
    return triangles[[n for n, t in enumerate(triangles) if normal(t) @ t[0, :3] < 0]]


def z_buffer(screen, width, height):
    owners = [[-1] * width for _ in range(height)]
    depths = [[0.0] * width for _ in range(height)]
    for number, corners in enumerate(screen.tolist()):
        q0, q1, q2 = (corner[2] for corner in corners)
        for x, y, w0, w1, w2 in fragments(corners, width, height):
            q = w0 * q0 + w1 * q1 + w2 * q2
            if q > depths[y][x]:
                owners[y][x], depths[y][x] = number, q
    return np.array(owners), np.array(depths)


# 5. A moving camera (lesson 07)


def seen_from(x, y, z, camera):
    yaw, pitch = math.radians(camera[3]), math.radians(camera[4])
    x, y, z = x - camera[0], y - camera[1], z - camera[2]
    x, z = x * math.cos(yaw) - z * math.sin(yaw), x * math.sin(yaw) + z * math.cos(yaw)
    return x, y * math.cos(pitch) - z * math.sin(pitch), y * math.sin(pitch) + z * math.cos(pitch)


def from_eye(triangles, camera):
    moved = np.array(triangles, float)
    for triangle in moved:
        for corner in triangle:
            corner[:3] = seen_from(*corner[:3], camera)
    return moved


# 6. Near clipping (lesson 08)


def clip_near(triangles, near):
    pieces = []
    for triangle in np.asarray(triangles, float):
        ring = []
        for n in range(3):
            a, b = triangle[n], triangle[(n + 1) % 3]
            if a[2] >= near:
                ring.append(a)
            if a[2] < near < b[2] or b[2] < near < a[2]:
                # Always cut from the kept end, so that neighbours get the very same corner.
                kept, lost = (a, b) if a[2] > near else (b, a)
                cut = kept + (lost - kept) * ((near - kept[2]) / (lost[2] - kept[2]))
                cut[2] = near
                ring.append(cut)
        for n in range(2, len(ring)):
            pieces.append([ring[0], ring[n - 1], ring[n]])
    return np.array(pieces, float).reshape(-1, 3, triangles.shape[2])


# 7. Light (lesson 13)


def brightness(triangles, lamp):
    levels = []
    for triangle in triangles:
        out, way = normal(triangle), np.array(lamp[:3]) - triangle[:, :3].mean(axis=0)
        lengths = math.hypot(*out) * math.hypot(*way)
        facing = max(0.0, out @ way / lengths) if lengths else 0.0
        levels.append(AMBIENT + (1 - AMBIENT) * facing)
    return np.array(levels, float)


# 8. Textures in perspective (lesson 14)


def blend(screen, owners):
    result = np.zeros((*owners.shape, screen.shape[2] - 3))
    triangles = screen.tolist()
    setups = [edge_functions(snap(corners)) for corners in triangles]
    for y, row in enumerate(owners.tolist()):
        for x, number in enumerate(row):
            if number < 0:
                continue
            (a, b, c), (edges, area) = triangles[number], setups[number]
            e0, e1, e2 = edges_at(edges, x, y) if area else (1, 1, 1)
            w0, w1, w2 = e0 * a[2], e1 * b[2], e2 * c[2]
            total = w0 + w1 + w2
            if total:
                result[y, x] = [
                    (w0 * a[k] + w1 * b[k] + w2 * c[k]) / total for k in range(3, len(a))
                ]
    return result


def texels(texture, uv):
    rows, columns = texture.shape[:2]
    found = np.zeros((len(uv), 3), texture.dtype)
    for n, (u, v) in enumerate(uv.tolist()):
        row, column = rows - 1 - math.floor(v * rows) % rows, math.floor(u * columns) % columns
        found[n] = texture[row, column]
    return found


# 9. A shadow map (lesson 15)


def in_shadow(points, triangles, lamp, size):
    lens = size / 2
    screen = project(clip_near(from_eye(triangles[:, :, :3], lamp), NEAR), lens, size, size)
    depths = z_buffer(screen, size, size)[1].tolist()
    hidden = np.zeros(len(points), bool)
    for n, point in enumerate(points.tolist()):
        x, y, z = seen_from(*point[:3], lamp)
        if z < NEAR:
            continue
        column, row = math.floor(lens + lens * x / z), math.floor(lens - lens * y / z)
        if 0 <= column < size and 0 <= row < size and depths[row][column] > 0:
            hidden[n] = z - 1 / depths[row][column] > 3 * 2 * z / size
    return hidden


# 10. The whole renderer (lesson 21)


def render(triangles, texture, camera, lamp, lens, width, height, map_size):
    # Each corner also carries its place in the world and its triangle's brightness.
    levels = np.repeat(brightness(triangles, lamp), 3).reshape(-1, 3, 1)
    loaded = np.concatenate([triangles[:, :, :8], triangles[:, :, :3], levels], axis=2)
    screen = project(clip_near(cull(from_eye(loaded, camera)), NEAR), lens, width, height)
    owners, _ = z_buffer(screen, width, height)
    shown = owners >= 0
    values = blend(screen, owners)[shown]
    uv, colors, places, light = values[:, :2], values[:, 2:5], values[:, 5:8], values[:, 8:]
    if map_size:
        light[in_shadow(places, triangles, lamp, map_size)] = AMBIENT
    picture = np.full((height, width, 3), SKY, float)
    picture[shown] = np.clip(colors * texels(texture, uv) / 255 * light, 0, 255)
    return picture
