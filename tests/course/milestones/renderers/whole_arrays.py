"""Whole-array numpy: edge functions fill each triangle's box, and matrices move the camera."""

import numpy as np

# The check counts on these three values.
NEAR = 0.1  # The depth at which `render` and `in_shadow` clip.
AMBIENT = 0.4  # The brightness of whatever the lamp does not reach.
SKY = (150, 200, 235)


# 1. Points in perspective (lesson 01)


def project(triangles, lens, width, height):
    out = np.array(triangles, float)
    out[..., :2] = out[..., :2] * (lens, -lens) / out[..., 2:3] + (width / 2, height / 2)
    out[..., 2] = 1 / out[..., 2]
    return out


# 2. Lines (lesson 02)


def line_pixels(x0, y0, x1, y1, width, height):
    if abs(y1 - y0) > abs(x1 - x0):
        return [(x, y) for y, x in line_pixels(y0, x0, y1, x1, height, width)]
    x = np.arange(max(min(x0, x1), 0), min(max(x0, x1) + 1, width))
    run = (x1 - x0) or 1
    y = y0 + (2 * (x - x0) * (y1 - y0) + run) // (2 * run)
    keep = (y >= 0) & (y < height)
    return list(zip(x[keep].tolist(), y[keep].tolist(), strict=False))


# 3. Filled triangles (lesson 02, or 22)

NEXT, LAST = [1, 2, 0], [2, 0, 1]


def edge_functions(corners, x, y):
    """For each corner, twice the signed area between its opposite edge and pixel (x, y)."""
    dx = corners[..., 0] - (x[..., None] + 0.5)
    dy = corners[..., 1] - (y[..., None] + 0.5)
    return dx[..., NEXT] * dy[..., LAST] - dy[..., NEXT] * dx[..., LAST]


def cover(corners, width, height):
    """The x, the y and the three corners' weights of each pixel in one triangle."""
    xy = np.asarray(corners, float)[:, :2]
    dx, dy = (xy[LAST] - xy[NEXT]).T
    turn = np.sign(dx[0] * dy[1] - dy[0] * dx[1])
    left, top = np.clip(np.floor(xy.min(0)), 0, (width, height)).astype(int)
    right, bottom = np.clip(np.ceil(xy.max(0)), 0, (width, height)).astype(int)
    edges = turn * edge_functions(xy, np.arange(left, right), np.arange(top, bottom)[:, None])
    top_left = (turn * dy < 0) | ((dy == 0) & (turn * dx > 0))
    y, x = np.nonzero(np.where(top_left, edges >= 0, edges > 0).all(-1))
    inside = edges[y, x]
    return x + left, y + top, inside / inside.sum(1, keepdims=True)


def triangle_pixels(corners, width, height):
    x, y, _ = cover(corners, width, height)
    return list(zip(x.tolist(), y.tolist(), strict=False))


# 4. Culling and depth (lessons 03 and 09)


def normals(triangles):
    a, b, c = triangles[:, :, :3].swapaxes(0, 1)
    return np.cross(b - a, c - a)


def cull(triangles):
    return triangles[(normals(triangles) * triangles[:, 0, :3]).sum(1) < 0]


def z_buffer(screen, width, height):
    owners, nearness = np.full((height, width), -1), np.zeros((height, width))
    for number, corners in enumerate(screen):
        x, y, weights = cover(corners, width, height)
        here = weights @ corners[:, 2]
        wins = here > nearness[y, x]
        owners[y[wins], x[wins]] = number
        nearness[y[wins], x[wins]] = here[wins]
    return owners, nearness


# 5. A moving camera (lesson 07)


def from_eye(triangles, camera):
    angles = np.radians(camera[3:5])
    (cy, cp), (sy, sp) = np.cos(angles), np.sin(angles)
    yaw = np.array([[cy, 0, -sy], [0, 1, 0], [sy, 0, cy]])
    pitch = np.array([[1, 0, 0], [0, cp, -sp], [0, sp, cp]])
    out = np.array(triangles, float)
    out[..., :3] = (out[..., :3] - camera[:3]) @ (pitch @ yaw).T
    return out


# 6. Near clipping (lesson 08)


def clip_near(triangles, near):
    def rolled(group, first):
        order = (first.argmax(1)[:, None] + np.arange(3)) % 3
        return np.take_along_axis(group, order[..., None], 1).swapaxes(0, 1)

    def cut(kept, lost):
        new = kept + (near - kept[:, 2:3]) / (lost[:, 2:3] - kept[:, 2:3]) * (lost - kept)
        new[:, 2] = near
        return new

    inside = triangles[:, :, 2] >= near
    count = inside.sum(1)
    a, b, c = rolled(triangles[count == 1], inside[count == 1])  # Only a is kept.
    d, e, f = rolled(triangles[count == 2], ~inside[count == 2])  # Only d is lost.
    return np.concatenate(
        [
            triangles[count == 3],
            np.stack([a, cut(a, b), cut(a, c)], 1)[a[:, 2] > near],
            np.stack([cut(e, d), e, f], 1)[e[:, 2] > near],
            np.stack([cut(e, d), f, cut(f, d)], 1)[f[:, 2] > near],
        ]
    )


# 7. Light (lesson 13)


def brightness(triangles, lamp):
    normal, way = normals(triangles), np.array(lamp[:3]) - triangles[:, :, :3].mean(1)
    lengths = np.linalg.norm(normal, axis=1) * np.linalg.norm(way, axis=1)
    cosine = (normal * way).sum(1) / np.where(lengths > 0, lengths, 1)
    return AMBIENT + (1 - AMBIENT) * np.clip(cosine, 0, 1)


# 8. Textures in perspective (lesson 14)


def blend(screen, owners):
    y, x = np.nonzero(owners >= 0)
    corners = screen[owners[y, x]]
    weights = edge_functions(corners, x, y) * corners[:, :, 2]
    weights /= weights.sum(1, keepdims=True)
    out = np.zeros((*owners.shape, screen.shape[2] - 3))
    out[y, x] = np.einsum("nc,nck->nk", weights, corners[:, :, 3:])
    return out


def texels(texture, uv):
    rows, columns = texture.shape[:2]
    across, up = (np.floor(uv * (columns, rows)) % (columns, rows)).astype(int).T
    return texture[rows - 1 - up, across]


# 9. A shadow map (lesson 15)


def in_shadow(points, triangles, lamp, size):
    casters = clip_near(from_eye(triangles[:, :, :3], lamp), NEAR)
    _, nearness = z_buffer(project(casters, size / 2, size, size), size, size)
    seen = from_eye(points, lamp)
    ahead = np.flatnonzero(seen[:, 2] >= NEAR)
    spots = project(seen[ahead], size / 2, size, size)[:, :2]
    framed = ((spots >= 0) & (spots < size)).all(1)
    held, (x, y) = ahead[framed], spots[framed].astype(int).T
    hidden = np.zeros(len(seen), bool)
    hidden[held] = seen[held, 2] * (1 - 3 * 2 / size) * nearness[y, x] > 1
    return hidden


# 10. The whole renderer (lesson 21)


def render(triangles, texture, camera, lamp, lens, width, height, map_size):
    # Each corner carries its place in the world and its brightness as four more attributes.
    lights = np.repeat(brightness(triangles, lamp)[:, None], 3, 1)
    loaded = np.dstack([triangles, triangles[:, :, :3], lights])
    screen = project(clip_near(cull(from_eye(loaded, camera)), NEAR), lens, width, height)
    owners, _ = z_buffer(screen, width, height)
    drawn = owners >= 0
    uv, colour, place, light = np.split(blend(screen, owners)[drawn], [2, 5, 8], axis=1)
    if map_size:
        light[in_shadow(place, triangles, lamp, map_size)] = AMBIENT
    picture = np.full((height, width, 3), SKY, float)
    picture[drawn] = np.clip(colour * texels(texture, uv) / 255 * light, 0, 255)
    return picture
