"""The references and model solutions of lessons 00 to 09, against answers found another way.

Each oracle yields inputs with their answers. Small grids of whole numbers and halves bring up every
tie, shared end and zero, and the sums are exact wherever no root or angle comes into them.
"""

import copy
import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from notebook_cells import exercise_of

from lib3d import Camera, render

HALF = Fraction(1, 2)
ORACLES = {}


def oracle(name):
    return lambda function: ORACLES.setdefault(name, function)


def grid(*axes):
    return itertools.product(*axes)


def exact(values):
    return np.vectorize(Fraction, otypes=[object])(np.array(values).astype(object))


def points(random, count, width=2):
    """Sets of points: many on a coarse grid, where they often coincide, and some anywhere."""
    coarse = random.integers(-4, 13, (150, count, width)) / 2
    for spots in [*coarse.tolist(), *random.uniform(-2, 6, (30, count, width)).tolist()]:
        yield [tuple(spot) for spot in spots]


def bits(byte):
    return [digit == "1" for digit in f"{byte:08b}"]


def packed(flags):
    return int("".join("01"[flag] for flag in flags), 2)


@oracle("00.1")
def count_the_pixels(random):
    for width in 1, 5:
        for place, (y, x) in enumerate(grid(range(3), range(width))):
            yield (x, y, width), place


@oracle("01.1")
def measure_the_angle_of_a_lens(random):
    for sx, width in grid([1, 160, *random.uniform(5, 900, 9)], [1, 320, 641]):
        yield (2 * math.degrees(math.atan2(width / 2, sx)), width), sx


@oracle("01.2")
def walk_out_along_a_pixels_ray(random):
    for column, row, depth in grid([0, 160, 320, 7.25], [0, 100, 200], [1, 256, 0.3]):
        sx, sy, sz = random.uniform(50, 400, 3).tolist()
        point = (column - 160) * depth / sx, (100 - row) * depth / sy, depth - sz
        yield (*point, sx, sy, sz), (column, row)


@oracle("01.3")
def project_a_point_of_the_floor(random):
    for x, z, floor in grid([0, -70, 3.5], [0, -40, 900], [-1, -80]):
        sx, sy, sz = random.uniform(50, 400, 3).tolist()
        yield (x * sx / (z + sz), floor * sy / (z + sz), floor, sx, sy, sz), (x, z)


@oracle("02.1")
def keep_the_pixels_in_the_frame(random):
    yield ([], 3, 2), []
    for y, left, right, width in grid(range(-1, 3), range(-2, 5), range(-2, 5), (0, 1, 3)):
        xs = [x for x in range(left, right) if (x, y) in grid(range(width), range(2))]
        yield ([(y, left, right)], width, 2), [(y, xs[0], xs[-1] + 1)] if xs else []


@oracle("02.2")
def cross_each_row_exactly(random):
    for ends in points(random, 2):
        start, end = sorted(ends, key=lambda it: it[1])
        a, b = exact([start, end])
        if a[1] < b[1]:
            centers = [y + HALF for y in range(-3, 8) if a[1] <= y + HALF < b[1]]
            xs = [(a[0] * (b[1] - y) + b[0] * (y - a[1])) / (b[1] - a[1]) for y in centers]
            yield (start, end), xs


@oracle("02.3")
def try_each_center_nudged_right_and_down(random):
    def inside(corners, x, y):
        # A ray straight up, where the exercise's runs along the row.
        return sum(
            (a[0] < x) != (b[0] < x) and a[1] + (x - a[0]) * (b[1] - a[1]) / (b[0] - a[0]) < y
            for a, b in zip(corners, corners[1:] + corners[:1], strict=True)
        ) % 2  # fmt: skip

    nudge = Fraction(1, 10**30)
    for polygon in points(random, 5):
        corners, y = exact(polygon).tolist(), int(random.integers(-1, 5))
        spots = {x: (x + HALF + nudge, y + HALF + nudge**2) for x in range(-3, 7)}
        yield (polygon, y), [x for x, spot in spots.items() if inside(corners, *spot)]


@oracle("03.1")
def read_the_digits(random):
    for byte, x in grid(range(0, 256, 5), range(16)):
        yield ([byte, 255 - byte], x), (bits(byte) + bits(255 - byte))[x]


@oracle("03.2")
def store_pixel_by_pixel(random):
    for old, new, bit in grid(range(0, 256, 15), range(0, 256, 15), (0, 1)):
        pixels = zip(bits(old), bits(new), strict=True)
        yield (old, new, bit), packed(bit if chosen else was for was, chosen in pixels)


@oracle("03.3")
def look_for_the_one_free_pixel(random):
    for free in 0, 7, 8, 12, 23, None:
        mask = [packed(x != free for x in range(start, start + 8)) for start in (0, 8, 16)]
        for left, right in itertools.combinations_with_replacement(range(25), 2):
            yield (mask, left, right), free not in range(left, right)


@oracle("04.1")
def look_for_a_pair_on_opposite_sides(random):
    for point, *corners in points(random, 4, 3):
        for normal in (1, 0, 0), (1, -1, 0), (2, 1, -1):
            sides = (exact(corners) - exact(point)) @ normal
            yield ((normal, point), corners), any(a * b < 0 for a, b in grid(sides, sides))


@oracle("04.2")
def sort_by_the_planes_in_the_way(random):
    def grow(names, eye, hidden=()):
        """A tree, and for each name whether each plane above it parts it from the eye."""
        if len(names) == 1:
            return names, {names: hidden}
        normal, point = tuple(random.choice([-2, -1, 1, 2], 3)), tuple(random.integers(-3, 4, 3))
        ahead, cut = (exact(eye) - point) @ normal > 0, random.integers(1, len(names))
        behind, back = grow(names[:cut], eye, (*hidden, ahead))
        in_front, front = grow(names[cut:], eye, (*hidden, not ahead))
        return ((normal, point), behind, in_front), back | front

    # With the eye in a plane, either order is right, so the odd quarter keeps it out of them.
    for count, eye in grid(range(1, 8), [(0.25, 0, 0), (-2, 1, 3.25), (5.1, -0.73, 2.007)]):
        tree, hidden = grow("abcdefg"[:count], eye)
        yield (tree, eye), sorted(hidden, key=hidden.get)


@oracle("05.1")
def follow_the_ray_down(random):
    for height, distance, lamp in grid([0, 1, 2.5, 3, 4], [0, 1, 7.3], [1, 3, 3.01]):
        top, light = exact([(distance, height), (0, lamp)])
        ray = top - light
        tip = light + ray * light[1] / -ray[1] if ray[1] < 0 else [math.inf]
        yield (height, distance, lamp), tip[0] - top[0]


@oracle("05.2")
def give_each_pixel_to_its_first_triangle(random):
    for count, on_floor, _ in grid(range(5), [0, 0xFF, 0xE7], range(9)):
        covers = random.choice([0, 0xFF, 0x0F, 0x3C, 0x81], count).tolist()
        first = [next((n for n in range(count) if bits(covers[n])[x]), None) for x in range(8)]
        owners = [it if shown else None for it, shown in zip(first, bits(on_floor), strict=True)]
        yield (covers, on_floor), [packed(it == n for it in owners) for n in range(count)]


@oracle("05.3")
def take_the_first_surface_ahead(random):
    for y, z, lamp_y in grid([0, 1, 2, 3, 4.7], [0, 2, 6, 1.3], [1, 3, 4, 6]):
        point, lamp = exact([(1, y, z), (0, lamp_y, -2)])
        ray = point - lamp
        times = [(6 - lamp[2]) / ray[2], *([lamp[1] / -ray[1]] if ray[1] < 0 else [])]
        yield ((1, y, z), (0, lamp_y, -2), 6), lamp + min(times) * ray


@oracle("06.1")
def read_the_cone_off_its_profile(random):
    for x, y, radius, depth in grid([0, 2, 7], [0, 1, 5], [1, 2.5, 5], [0, 60]):
        heights = random.uniform(-9, 9, (6, 8))
        after = heights.copy()
        for row, column in grid(range(1, 5), range(1, 7)):
            out = math.dist((column, row), (x, y))
            after[row, column] += np.interp(out, [0, radius], [-depth, 0])
        yield (heights, x, y, radius, depth), after


@oracle("06.2")
def damp_in_real_16_bit_words(random):
    words = np.arange(65536, dtype=np.uint16)
    heights = words.view(np.int16)
    damped = (heights - heights // 16).view(np.uint16)
    for word in [*range(-40, 40), *range(32740, 32800), *range(0, 65536, 251)]:
        yield (int(words[word]),), int(damped[word])


@oracle("06.3")
def add_up_the_pulls_between_wet_neighbors(random):
    for share in [0, 0.2, 0.5, 0.8, 1] * 4:
        walls = np.pad(random.random((3, 4)) < share, 1, constant_values=True)
        now, before = random.uniform(-9, 9, (2, 5, 6)) * ~walls
        following, wet = 2 * now - before, list(zip(*np.nonzero(~walls), strict=True))
        for a, b in grid(wet, wet):
            following[a] += (math.dist(a, b) == 1) * (now[b] - now[a]) / 2
        yield (now, before, walls), following


def camera_axes(yaw, pitch):
    """Right, up and forward, from the words: yaw turns right, then pitch looks up."""
    (c, cp), (s, sp) = np.cos(np.radians([yaw, pitch])), np.sin(np.radians([yaw, pitch]))
    return np.array([(c, 0, -s), (-s * sp, cp, -c * sp), (s * cp, sp, c * cp)])


PLACES = [np.zeros(3, int), np.array([10, -3, 7]), np.array([0.3, 41.7, -8.1])]
YAWS = [0, 90, -90, 180, 360, 37.3]


@oracle("07.1")
def keep_the_pivot_still(random):
    for pivot, yaw in grid(PLACES, YAWS):
        turn = camera_axes(yaw, 0).T
        yield (pivot, yaw), [*np.column_stack([turn, pivot - turn @ pivot]), (0, 0, 0, 1)]


@oracle("07.2")
def measure_along_the_cameras_axes(random):
    for position, yaw, pitch in grid(PLACES, YAWS, [0, 90, -90, 21.9]):
        axes = camera_axes(yaw, pitch)
        yield (position, yaw, pitch), [*np.column_stack([axes, -axes @ position]), (0, 0, 0, 1)]


@oracle("07.3")
def put_the_target_straight_ahead(random):
    for eye, yaw, pitch in grid(PLACES, YAWS, [0, 89, -89, 21.9]):
        axes = camera_axes(yaw, pitch)
        yield (eye, eye + 5 * axes[2]), axes


BOX = [(1, 0, 0), (-1, 0, 4), (0, 1, 0), (0, -1, 3)]


@oracle("08.1")
def compare_the_bounding_boxes(random):
    for polygon in points(random, 3):
        low, high = np.min(polygon, axis=0), np.max(polygon, axis=0)
        apart, within = any(high < 0) or any(low > (4, 3)), all(low >= 0) and all(high <= (4, 3))
        yield (polygon, BOX), "drop" if apart else "keep" if within else "clip"


@oracle("08.3")
def try_every_place_where_the_line_could_end(random):
    for a, b in [*points(random, 2), [(1, 1), (1, 1)], [(5, 1), (5, 1)], [(-1, 2), (1, 4)]]:
        start, end = exact([a, b])
        way = end - start
        ts = [(at - start[n]) / way[n] for n, at in [(0, 0), (0, 4), (1, 0), (1, 3)] if way[n]]
        spots = {t: start + t * way for t in [0, 1, *ts] if 0 <= t <= 1}
        inside = [t for t, (x, y) in spots.items() if 0 <= x <= 4 and 0 <= y <= 3]
        yield (a, b, BOX), [min(inside), max(inside)] if inside else []


@oracle("09.1")
def project_a_point_of_a_wall(random):
    # The wall runs from screen position 0 at depth start to 1 at depth end.
    for start, end, share in grid([1, 2, 0.37], [1, 8, 950], [0, 1, 0.5, 0.123]):
        depth = start + share * (end - start)
        yield (start, end, share * end / depth), depth


@oracle("09.2")
def take_the_nearer_at_each_pixel(random):
    spans = itertools.combinations_with_replacement(range(5), 2)
    for (left, right), slope in grid(spans, [0, 1, -1, 0.37]):
        row = random.integers(0, 8, 4).tolist()
        span = {x: 4 + (x - left) * slope for x in range(left, right)}
        yield (row, left, right, 4, slope), [max(it, span.get(x, 0)) for x, it in enumerate(row)]


@oracle("09.3")
def project_a_point_with_the_camera(random):
    for x, y, depth, lens in grid([0, 159, 160, 319], [0, 99, 100, 199], [1, 77.7], [100, 256]):
        # A projection of points at one depth only scales and shifts, so two of them invert it.
        center, corner = Camera(lens, lens, 0).to_screen([(0, 0, depth), (1, 1, depth)])[:, :2]
        yield (x, y, 1 / depth, lens), (*((x + 0.5, y + 0.5) - center) / (corner - center), depth)


@oracle("01.4")
def put_a_star_on_the_ray_of_a_pixel(random):
    for column, row, depth in grid([-1, 0, 160, 319, 320], [-1, 0, 199, 200], [-8, 0, 8, 700]):
        eye, (across, down) = random.uniform(-50, 50, 3), random.uniform(0.01, 0.99, 2)
        ray = (column + across - 160) / 99, (100 - row - down) / 99, 1
        is_seen = depth > 0 and column in range(320) and row in range(200)
        yield ([eye + np.multiply(ray, depth)], eye, 99), [(column, row)] * is_seen


def holds_center(corners, x, y):
    """The top-left rule, as a test of the centre moved a hair right, and far less down."""
    spot = x + HALF + Fraction(1, 10**20), y + HALF + Fraction(1, 10**40)
    ends = exact(corners) - spot
    turns = [a[0] * b[1] - a[1] * b[0] for a, b in zip(ends, np.roll(ends, 1, 0), strict=True)]
    return min(turns) > 0 or max(turns) < 0


@oracle("02.4")
def count_the_triangles_round_each_center(random):
    for spots in itertools.islice(points(random, 6), 0, None, 4):
        pair = [spots[:3], spots[3:]]
        counts = [[sum(holds_center(it, x, y) for it in pair) for x in range(5)] for y in range(4)]
        yield (pair, 5, 4), counts


@oracle("03.4")
def give_each_pixel_to_its_nearest_span(random):
    for _ in range(60):
        ends = [sorted(random.choice(33, 2, replace=False).tolist()) for _ in range(5)]
        spans = [(*ends[depth], depth, 9 - depth) for depth in random.permutation(5).tolist()]
        owners = [min((it[2] for it in spans if it[0] <= x < it[1]), default=-1) for x in range(32)]
        news = [
            (byte, packed([owner == depth for owner in owners[8 * byte :][:8]]), 9 - depth)
            for depth, byte in grid(range(5), range(4))
        ]
        yield (spans,), [write for write in news if write[1]]


@oracle("04.4")
def sort_slabs_by_their_distance(random):
    for eye in [-1, 0.5, 2.5, 4.5, 6.5, 8.5, 20] * 3:
        # The planes come from left to right, so all that is left of the eye is settled first.
        parts = {f"at {x}": [(x, -1), (x + 1, 1)] for x in random.permutation([0, 2, 4, 6, 8])}
        planes = [((random.choice([-2, 3]), 0), (x, 5)) for x in (1.5, 3.5, 5.5, 7.5)]
        left = [f"at {x}" for x in (0, 2, 4, 6) if x + 1.5 < eye]
        right = [f"at {x}" for x in (8, 6, 4, 2, 0) if f"at {x}" not in left]
        yield (parts, planes, (eye, 3)), left + right


@oracle("05.4")
def send_a_ray_from_each_pixel_to_the_lamp(random):
    for _ in range(20):
        triangles, lamp = random.uniform(0.5, 5, (2, 3, 3)), random.uniform((0, 7, 0), (6, 9, 5))
        floor = random.uniform(50, 200, (5, 6))
        expected = floor.copy()
        for row, column in np.ndindex(floor.shape):
            spot = np.array([column + 0.5, 0, row + 0.5])
            if any((np.linalg.solve((it - lamp).T, spot - lamp) > 0).all() for it in triangles):
                expected[row, column] /= 2
        yield (floor, triangles.tolist(), lamp.tolist()), expected


@oracle("06.4")
def let_each_frequency_swing_by_itself(random):
    for shape, steps in grid([(1, 4), (3, 5), (6, 4)], range(6)):
        heights = random.uniform(-99, 99, shape)
        pull = np.add.outer(*(np.cos(2 * np.pi * np.fft.fftfreq(side)) for side in shape))
        now = before = np.fft.fft2(heights)
        for _ in range(steps):
            now, before = (pull * now - before) * 15 / 16, now
        yield (heights, steps), np.fft.ifft2(now).real


def both_answers(name):
    task = exercise_of(name)
    return task.exercise.reference, task.solution


@pytest.mark.parametrize("name", ORACLES)
def test_the_reference_and_the_solution_agree_with_an_oracle(name):
    functions, cases = both_answers(name), list(ORACLES[name](np.random.default_rng(3)))
    assert len(cases) > 10
    for function, (arguments, expected) in grid(functions, cases):
        answer = function(*copy.deepcopy(arguments))
        if np.array(expected).dtype.kind == "U":
            assert answer == expected, (function, arguments)
        else:
            answer, expected = np.array(answer, float), np.array(expected, float)
            assert answer == pytest.approx(expected, abs=1e-8), (function, arguments)


def test_the_gates_trees_draw_what_the_z_buffer_draws_even_from_inside_a_plane():
    task = exercise_of("04.3")
    arguments = task.exercise.inputs()[0]
    for function, yaw, pitch in grid(both_answers("04.3"), [0, 90, 215], [0, -50, 40]):
        tree, camera = function(*arguments), Camera(150, 150, 400, (0, 110, 0), yaw, pitch)
        drawn = render(tree.mesh, camera, (120, 100), "painter", order=tree.order(camera.eye))
        assert np.array_equal(drawn.faces, render(tree.mesh, camera, (120, 100)).faces)


def test_clip_right_keeps_the_area_left_of_the_limit_and_blends_the_shade():
    def area(polygon, limit):
        """The signed area left of `limit`: the integral of y round the edges, as far as that."""
        total = 0
        for (x0, y0, _), (x1, y1, _) in zip(polygon, polygon[1:] + polygon[:1], strict=True):
            a, b = min(x0, limit), min(x1, limit)
            total += (b - a) * (y0 + ((a + b) / 2 - x0) * (y1 - y0) / (x1 - x0)) if a != b else 0
        return total

    for function, spots in grid(both_answers("08.2"), points(np.random.default_rng(3), 5)):
        polygon = [(x, y, 3 * x - 7 * y) for x, y in exact(spots)]
        kept = function(polygon, Fraction(2))
        assert area(kept, 99) == area(polygon, 2)
        assert all(x <= 2 and shade == 3 * x - 7 * y for x, y, shade in kept)
        assert {corner for corner in polygon if corner[0] <= 2} <= set(kept)
