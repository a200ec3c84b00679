"""The references and model solutions of lessons 10 to 19 and 21, against answers found another way.

Each oracle yields inputs with their answers. Small grids bring up every tie, shared end and zero,
and the sums are exact wherever no root or power comes into them.
"""

import copy
import math
from fractions import Fraction
from itertools import combinations, groupby, pairwise, product

import numpy as np
import pytest
from course_files import notebook_functions
from notebook_cells import exercise_of

from lib3d.course.bsp_and_moving_scenes import WALLS, Wall
from lib3d.course.maze_world import AMBIENT, REACH, STRENGTH

ONE = 65536
BSP = notebook_functions("12_bsp_and_moving_scenes")
ORACLES = {}


def oracle(name):
    return lambda function: ORACLES.setdefault(name, function)


def quarters(low, high):
    return [n / 4 for n in range(4 * low, 4 * high + 1)]


def runs(values):
    groups = [list(group) for _, group in groupby(enumerate(values), lambda it: it[1])]
    return [(group[0][0], group[-1][0] + 1, group[0][1]) for group in groups]


def direction(random):
    vector = random.normal(size=3)
    return vector / math.hypot(*vector)


def angle(a, b):
    return math.atan2(math.hypot(*np.cross(a, b)), np.dot(a, b))


def edge_of(inside):
    """The time at which `inside` stops being true, by halving."""
    low, high = 0, 1e6
    if inside(high):
        return math.inf
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if inside(middle) else (low, middle)
    return low


@oracle("10.1")
def read_the_pixel(random):
    for pixels in product((-1, 0, 7), repeat=4):
        for x, face in enumerate(pixels):
            yield (runs(pixels), x), face


@oracle("10.2")
def mark_each_covered_pixel(random):
    pairs = [[(a, b), (c, d)] for a, b, c, d in product(range(6), repeat=4) if a < b <= c < d]
    for covered in [[], *pairs, *([span] for span in combinations(range(6), 2))]:
        for left, right in product(range(7), repeat=2):
            free = [left <= x < right and not any(a <= x < b for a, b in covered) for x in range(7)]
            yield (covered, left, right), [(a, b) for a, b, is_free in runs(free) if is_free]


@oracle("10.3")
def compare_each_pixel(random):
    for before, after in product(product((-1, 0, 1), repeat=3), repeat=2):
        changed = [(x, new) for x, new in enumerate(after) if new != before[x]]
        yield (runs(before), runs(after)), changed


@oracle("11.1")
def rank_the_numbers(random):
    for bits in 1, 2, 8:
        for rank, number in enumerate(range(-(2**bits) // 2, 2**bits // 2)):
            yield (number, bits), rank
    yield from [((-(2**31), 32), 0), ((2**31 - 1, 32), 2**32 - 1)]


@oracle("11.2")
def pick_out_each_written_digit(random):
    for count, power in product([0, 1, 2, 9, 40], range(4)):
        keys = random.choice([0, 9, 10, 90, 99, 100, 109, 909, 999], count).tolist()
        piles = [key for digit in "0123456789" for key in keys if f"{key:04}"[~power] == digit]
        yield (keys, 10**power), piles


@oracle("11.3")
def look_at_the_bytes(random):
    for count in [1, 2, 2, 3] * 40:
        rows = random.choice([0, 1, 128, 255], (count, 4), p=[0.6, 0.1, 0.1, 0.2])
        keys = [int.from_bytes(bytes(row), "little") for row in rows.tolist()]
        yield (keys,), np.flatnonzero(np.ptp(rows, axis=0)).tolist()


def meeting(p, q, a, b):
    """How far along p to q, and along a to b, the two lines meet: two numerators and a divisor."""
    ux, uz, vx, vz = q[0] - p[0], q[1] - p[1], b[0] - a[0], b[1] - a[1]
    wx, wz, below = a[0] - p[0], a[1] - p[1], ux * vz - uz * vx
    sign = -1 if below < 0 else 1
    return sign * (wx * vz - wz * vx), sign * (wx * uz - wz * ux), sign * below


@oracle("12.1")
def solve_for_the_crossing(random):
    for ends in [*random.integers(-2, 3, (300, 4, 2)), *random.uniform(-5, 5, (30, 4, 2))]:
        p, q, a, b = map(tuple, ends.tolist())
        _, along, whole = meeting(p, q, a, b)
        yield (Wall("A", p, q), [Wall("B", a, b)] * 2), 2 * (0 < along < whole)
    yield (WALLS[0], []), 0


@oracle("12.2")
def look_for_a_shared_point(random):
    def holds(shape, point):
        sides = pairwise([*shape, shape[0]])
        areas = [
            (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0]) for a, b in sides
        ]
        return min(areas) >= 0

    shapes = [(0, 0), (2, 0), (2, 2), (0, 2)], [(0, 0), (3, 1), (1, 3)], [(0, 1), (1, 0), (1, 1)]
    shifts = [*product(range(-3, 4), repeat=2), *random.uniform(-3, 3, (15, 2))]
    for first, shape, shift in product(shapes, shapes, shifts):
        second = np.add(shape, shift).tolist()
        sides = product(*(pairwise([*it, it[0]]) for it in (first, second)))
        cross = any(
            0 < min(m[:2]) <= max(m[:2]) < m[2] for m in (meeting(*s, *t) for s, t in sides)
        )
        inside = any(holds(first, it) for it in second) or any(holds(second, it) for it in first)
        yield (np.array(first), np.array(second)), cross or inside


def sight_lines(walls, points):
    """Each pair of `points` with the tree of `walls`, and whether no uncut wall crosses it."""
    tree = BSP.build(walls, BSP.cut)
    legal = [point for point in points if all(BSP.side(wall, point) for wall in walls)]
    for p, q in combinations(legal, 2):
        # Halves are exact as floats, and so are these products of them.
        meetings = (meeting(p, q, wall.a, wall.b) for wall in walls)
        yield (tree, p, q), not any(0 < t < whole and 0 < u < whole for t, u, whole in meetings)


@oracle("12.3")
def try_every_uncut_wall(random):
    for first in range(5):  # Each first wall makes other cuts, some at thirds and ninths.
        points = [*map(tuple, random.integers(-6, 7, (30, 2)).tolist()), (-9, -8), (1, -3)]
        yield from sight_lines(WALLS[first:] + WALLS[:first], points)
    for cut in (0, 3.5), (0, -3.5):  # Rays straight through the two cuts that A makes.
        for step in product((1, 3), (-1.5, -0.5, 0.5, 2.5)):
            yield from sight_lines(WALLS, [tuple(cut + way * np.array(step)) for way in (-1, 1)])
    yield from sight_lines(WALLS, map(tuple, random.uniform(-9, 9, (20, 2)).tolist()))


@pytest.mark.course
def test_no_ray_between_whole_numbers_sees_through_a_wall():
    task, lines = exercise_of("12.3"), list(sight_lines(WALLS, product(range(-9, 10), repeat=2)))
    assert len(lines) == 50_721
    assert [given[1:] for given, clear in lines if task.solution(*given) != clear] == []
    assert [given[1:] for given, clear in lines if task.exercise.reference(*given) != clear] == []


@oracle("13.1")
def measure_the_angles(random):
    up = np.array([0.0, 1, 0])
    for x, spread in (0, 0), (4, 45), (4 * math.sqrt(3), 60), (4 / math.sqrt(3), 30):  # On the rim.
        yield (np.array([x, 0, 0]), up, 4 * up, -up, spread), math.cos(math.radians(spread))
    yield (4 * up, up, 4 * up, -up, 40), 0
    for spread in random.uniform(0, 180, 60):
        point, lamp, normal, aim = (direction(random) for _ in range(4))
        in_beam = math.degrees(angle(point - lamp, aim)) <= spread
        lit = in_beam and angle(normal, lamp - point) < math.pi / 2
        yield (point, normal, lamp, aim, spread), lit * math.cos(angle(normal, lamp - point))


@oracle("13.2")
def measure_the_blend(random):
    axes = [*np.eye(3), *-np.eye(3)]
    anywhere = [(*(direction(random) for _ in range(3)), random.random()) for _ in range(30)]
    for left, right, to_light, t in [*product(axes, axes, axes[::2], (0, 0.5, 1)), *anywhere]:
        normal = np.average([left, right], axis=0, weights=(1 - t, t))
        facing = normal.any() and angle(normal, to_light) < math.pi / 2
        yield (left, right, t, to_light), 0.2 + 0.8 * facing * math.cos(angle(normal, to_light))


@oracle("13.3")
def compare_each_fraction_with_a_threshold(random):
    for shape in [(1, 1), (1, 4), (3, 1), (3, 5)] * 8:
        for exact in random.choice(quarters(-1, 34), shape), random.uniform(-1, 34, shape):
            levels = np.empty(shape)
            for (y, x), value in np.ndenumerate(exact):
                whole, part = divmod(Fraction(value), 1)
                lifted = 4 * part >= [[4, 2], [1, 3]][y % 2][x % 2]
                levels[y, x] = sorted([1, whole + lifted, 32])[1]
            yield (exact,), levels


@oracle("14.1")
def fold_until_it_fits(random):
    for u in [*quarters(-5, 5), -1e-20, *random.uniform(-9, 9, 30)]:
        folded = Fraction(u)
        while not 0 <= folded <= 1:
            folded = -folded if folded < 0 else 2 - folded
        yield (u,), float(folded)


@oracle("14.2")
def meet_each_ray_with_the_wall(random):
    ends = [*product((0, -3), (1, 4), (0, 1), (1, 4)), *random.uniform(0.1, 9, (9, 4)).tolist()]
    for count, (u0, z0, u1, z1) in product((0, 1, 2, 5), ends):
        # The screen is at depth 1, so the wall runs from (0, z0) to (count × z1, z1).
        hits = [meeting((0, 0), (x + 0.5, 1), (0, z0), (count * z1, z1)) for x in range(count)]
        yield (count, u0, z0, u1, z1), [u0 + (u1 - u0) * part / whole for _, part, whole in hits]


@oracle("14.3")
def add_up_a_tent_for_each_texel(random):
    def tents(place, count):
        centers = [np.arange(-4, 5) * count + n + 0.5 for n in range(count)]
        return np.maximum(1 - abs(np.array(centers) - place * count), 0).sum(axis=1)

    places = [*product(quarters(-1, 2), repeat=2), *random.uniform(-2, 3, (20, 2)).tolist()]
    for height, width in (1, 1), (2, 2), (3, 4):
        texture = random.integers(0, 256, (height, width))
        for u, v in places:
            yield (texture, u, v), tents(v, height) @ texture[::-1] @ tents(u, width)


@oracle("15.1")
def count_the_lamps_that_clear_the_shelf(random):
    # Every shadow's edge falls between two of these 48 lamps, so the count is exact.
    for x, radius, (lamp_y, shelf_y) in product(quarters(-3, 3), (1, 3), [(2, 1), (3, 1), (3, 2)]):
        lamps = [radius * Fraction(2 * n - 47, 48) for n in range(48)]
        seen = sum(Fraction(x) * (lamp_y - shelf_y) + lamp * shelf_y > 0 for lamp in lamps)
        yield (x, radius, lamp_y, shelf_y), seen / 48


@oracle("15.2")
def count_the_shadows_round_the_point(random):
    for count in [0, 1, 2, 3] * 40:
        shadows = [sorted(random.choice(6, 2, replace=False) / 4) for _ in range(count)]
        # A shadow that starts at 1.25 holds the eye, and has no way in.
        walls = [(far, False) for far, _ in shadows] + [(n, True) for _, n in shadows if n < 1.25]
        for surface in 0.25, 0.5, 0.6, 1:  # A face is not in the shadow that starts at it.
            yield (surface, walls), sum(far <= surface < near for far, near in shadows)


@oracle("15.3")
def ask_each_texel(random):
    for shape, depth in product([(1, 1), (2, 5), (4, 3)], (1, 2, 3, 4, 8, 9)):
        nearness = random.choice([0, 0.125, 0.25, 0.5], shape)
        for y, x in np.ndindex(shape):
            near = [it for (j, i), it in np.ndenumerate(nearness) if math.dist((i, j), (x, y)) < 2]
            yield (nearness, x, y, depth), 1 - sum(it > 0 and 1 / it < depth for it in near) / 9


@oracle("16.1")
def pick_the_nearer_word(random):
    words = [0, 1, -1, 3, -5, 16384, 32767, 32768, -32768, 32769, ONE, 181 * ONE]
    for a, b in [*product(words, words), *random.integers(-(2**23), 2**23, (30, 2)).tolist()]:
        true = Fraction(a * b, ONE)
        yield (a, b), min([math.ceil(true), math.floor(true)], key=lambda word: abs(word - true))


@oracle("16.2")
def step_to_the_root(random):
    words = [0, 1, -3, 4, 40_000, ONE, -182 * ONE, 800_000_000, 2**30]
    for x, y in [*product(words, words), *random.integers(-(2**30), 2**30, (30, 2)).tolist()]:
        root = int(math.hypot(x, y)) + 2
        while root**2 > x**2 + y**2:
            root -= 1
        yield (x, y), root


@oracle("16.3")
def weigh_both_entries(random):
    table = [0, 46341, ONE, 46341, 0, -46341, -ONE, -46341]
    angles = [entry * ONE + part for entry in range(-9, 18) for part in (0, 1, ONE // 2, ONE - 1)]
    for word in [*angles, *random.integers(-(2**31), 2**31, 30).tolist()]:
        entry, part = divmod(Fraction(word, ONE) % 8, 1)
        yield (table, word), math.floor(table[entry] * (1 - part) + table[entry - 7] * part)


@oracle("17.1")
def search_for_the_grey(random):
    light = (np.arange(256) / 255) ** 2.2
    borders = (np.arange(0.5, 255) / 255) ** 2.2
    greys = [0, 1, 90, 255, *random.integers(0, 256, 3).tolist()]
    for front, back, ink in product(greys, greys, (0, 0.25, 0.5, 1, random.random())):
        wanted = light[back] + ink * (light[front] - light[back])
        yield (front, back, ink), (borders < wanted).sum()


@oracle("17.2")
def measure_from_each_centre(random):
    for y, height in product([*quarters(-2, 6), *random.uniform(-2, 6, 20)], (1, 4)):
        yield (y, height), [max(1 - abs(row + 0.5 - y), 0) for row in range(height)]


@oracle("17.3")
def count_the_points_within_the_strip(random):
    # These slopes have roots of 1, 5/4 and 13/5, so each edge falls between two of the points.
    heights = (np.arange(4 * 80).reshape(4, 80) + 0.5) / 80
    for y, slope, width in product(quarters(-1, 5), (0, 0.75, -0.75, 2.4), (0, 0.5, 1, 2, 9)):
        aside = abs(heights - y) * math.cos(math.atan(slope))
        yield (y, slope, width, 4), (aside < width / 2).mean(axis=1)


@oracle("18.1")
def try_each_way_round(random):
    for start, end, percent in product(range(0, 64, 7), range(0, 64, 3), (0, 28, 50, 100)):
        gaps = sorted((end + turns * 64 - start for turns in (-1, 0, 1)), key=abs)
        if abs(gaps[0]) < 32:
            yield (
                (start, end, percent / 100, 64),
                float((start + Fraction(percent, 100) * gaps[0]) % 64),
            )
    yield (7, 46, 0.28, 64), 0  # As floats, 0.28 × 25 is a hair over 7.


def tunnel_rays(random):
    rays = [(0, 0, 1), (0, 0, -1), (1, 0, 0), (0, -1, 0), (-0.0, 0.6, 0.8), (0.6, 0.8, 0)]
    rays += [tuple(direction(random).tolist()) for _ in range(9)]
    return product([(0, 0, 0), (3, 2, 5), (-3, 0, 0), (0, 5.999, 0)], rays)


@oracle("18.2")
def close_in_on_the_round_wall(random):
    for eye, ray in tunnel_rays(random):
        place = np.array([eye, ray])[:, :2]
        yield (eye, ray, 6), edge_of(lambda t, place=place: math.hypot(*(1, t) @ place) < 6)


@oracle("18.3")
def close_in_on_the_square_wall(random):
    for eye, ray in tunnel_rays(random):
        place = np.array([eye, ray])[:, :2]
        yield (eye, ray, 6), edge_of(lambda t, place=place: abs((1, t) @ place).max() < 6)


@oracle("19.1")
def look_at_each_sides_range(random):
    for corners in product((4, 5, 5.5), repeat=4):
        sides = pairwise([*corners, corners[0]])
        yield (list(corners), 5), [min(side) < 5 <= max(side) for side in sides]


@oracle("19.2")
def find_the_last_of_the_highest(random):
    for values in product((0, 1), repeat=9):
        S = np.reshape(values, (3, 3))
        yield (S, 1, 1), np.argwhere(S.max() == S)[-1].tolist() == [1, 1]


@oracle("19.3")
def merge_touching_pieces(random):
    for chosen in product((False, True), repeat=9):
        cells, pieces = {(n // 3 - 1, n % 3 - 1) for n in range(9) if chosen[n]}, []
        for cell in cells:
            touching = [it for it in pieces if any(math.dist(cell, other) == 1 for other in it)]
            pieces = [it for it in pieces if it not in touching] + [{cell}.union(*touching)]
        yield (cells,), len(pieces)


@oracle("21.1")
def light_by_angles(random):
    points = [(0.0, 0.0, 90.0), (90.0, 0.0, 0.0), *map(tuple, random.uniform(-200, 200, (20, 3)))]
    for point in points:
        normal, lamp = tuple(direction(random)), tuple(random.uniform(-200, 200, 3))
        facing = max(math.cos(angle(normal, np.subtract(lamp, point))), 0)
        arriving = STRENGTH * REACH**2 / (REACH**2 + math.dist(point, lamp) ** 2)
        beam = 0.1 + 0.9 * math.cos(angle(point, (0, 0, 1))) ** 8
        yield (point, normal, lamp), beam * (AMBIENT + (1 - AMBIENT) * facing * arriving)
    yield ((0.0, 0.0, 0.0), (0.0, 0.0, 1.0), (0.0, 0.0, 0.0)), 0.1 * AMBIENT


@oracle("21.2")
def try_each_pixels_centre(random):
    # A hair to the right of each centre, and far less below it: that is the top-left rule.
    y, x = np.indices((9, 12)) * 2**20 + 2**19 + np.array([1, 2**8])[:, None, None]
    for halves in [
        *random.integers(-5, 26, (300, 3, 2)),
        *random.integers(-2, 13, (300, 3, 2)) * 2 + 1,
    ]:
        sides = pairwise(halves[[0, 1, 2, 0]] * 2**19)
        areas = np.array([(b - a)[0] * (y - a[1]) - (b - a)[1] * (x - a[0]) for a, b in sides])
        inside = (areas > 0).all(axis=0) | (areas < 0).all(axis=0)
        spans = [(n, a, b) for n, row in enumerate(inside) for a, b, on in runs(row) if on]
        yield (tuple(map(tuple, (halves / 2).tolist())), 12, 9), spans


@oracle("21.3")
def list_every_line_that_is_crossed(random):
    ways = [way for way in product((-2, -1, 0, 0.5, 1), repeat=2) if any(way)]
    starts = [*product((2, 2.5), repeat=2), random.uniform(2, 3, 2).tolist()]
    for _ in range(6):
        walls = np.pad(random.random((3, 4)) < 0.4, 1, constant_values=True)
        walls[2, 2] = False
        for start, way in product(starts, [*ways, *random.uniform(-1, 1, (4, 2)).tolist()]):
            crossings = [
                ((line - Fraction(start[axis])) / Fraction(way[axis]), -axis)  # z first, in a tie
                for axis in (0, 1)
                for line in (range(3, 7) if way[axis] > 0 else range(3) if way[axis] else [])
            ]
            cell = [2, 2]
            for t, axis in sorted(crossings):
                cell[-axis] += 1 if way[-axis] > 0 else -1
                if walls[cell[1], cell[0]]:
                    yield (walls, *start, *way), (*cell, float(t))
                    break


@pytest.mark.parametrize("name", ORACLES)
def test_the_reference_and_the_solution_agree_with_the_oracle(name):
    task, cases = exercise_of(name), list(ORACLES[name](np.random.default_rng(14)))
    assert len(cases) >= 20
    for function, (given, expected) in product((task.exercise.reference, task.solution), cases):
        answer = function(*copy.deepcopy(given))
        if name == "10.3":  # The same pixels can be cut into spans in more than one way.
            answer = [(x, face) for left, right, face in answer for x in range(left, right)]
        assert np.shape(answer) == np.shape(expected), (function, given, answer)
        assert np.allclose(answer, expected, 0, 1e-7), (function, given, answer)


def test_every_exercise_has_an_oracle():
    assert list(ORACLES) == [f"{n}.{number}" for n in [*range(10, 20), 21] for number in (1, 2, 3)]
