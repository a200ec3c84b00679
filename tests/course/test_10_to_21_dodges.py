"""Lessons 10 to 19 and 21: exercises refuse answers that skip the task, and take honest ones."""

import pytest
from notebook_cells import verdict_on

SAMPLING = "from lib3d.raster import sampling"
DODGES = [
    ("10.1", "return row[sbuffer.span_at([Span(*it, 0, 0) for it in row], x)][2]"),
    (
        "10.2",
        "free = [left <= x < right and all(not a <= x < b for a, b in covered) for x in range(40)]",
        "return [(a, b) for a, b, is_free in lesson.runs_of(free) if is_free]",
    ),
    (
        "10.3",
        "old, new = ([f for a, b, f in row for _ in range(a, b)] for row in (before, after))",
        "runs = lesson.runs_of([9 if a == b else b for a, b in zip(old, new)])",
        "return [run for run in runs if run[2] != 9]",
    ),
    ("11.2", "return sorted(keys, key=lambda key: key // place % 10)"),
    ("11.2", "keys.sort(key=lambda key: key // place % 10); return keys"),
    ("11.2", "return np.take(keys, np.argsort(np.array(keys) // place % 10, kind='stable'))"),
    ("11.2", "return np.take(keys, (np.array(keys) // place % 10).argsort(kind='stable'))"),
    ("11.2", "return np.take(keys, sorting.depth_order(np.array(keys) // place % 10))"),
    ("11.2", "return deal(keys, place, True)"),
    ("11.2", "return counted_pass(keys, place)"),
    ("12.1", "return sum(all(cut(wall, first)) for wall in walls)"),
    ("13.2", "return lambert(unit(left + t * (right - left)), to_light, 0.2)"),
    ("14.1", SAMPLING, "return sampling.wrapped(u, sampling.MIRROR)"),
    (
        "14.3",
        "from lib3d.raster.filtering import Texture, read_texture",
        "return read_texture(Texture(np.dstack([texture] * 3)), (u, v))[0]",
    ),
    ("16.1", "return math.floor(a * b / 65536 + 0.5)"),
    ("16.2", "root = int(math.hypot(x, y))", "return root - (root * root > x * x + y * y)"),
    (
        "16.3",
        "n = len(table)",
        "return round(np.interp(angle, np.arange(n) << 16, table, period=n << 16))",
    ),
    (
        "16.3",
        "entry, part = divmod(angle / 65536, 1)",
        "return round(np.roll(table, -int(entry))[:2] @ (1 - part, part))",
    ),
    ("17.1", "return blend([[ink]], (front,) * 3, (back,) * 3, gamma=2.2)[0, 0, 0]"),
    (
        "17.2",
        "ink = np.zeros((height + 6, 1))",
        "wu(ink, (0, y + 3), (1, y + 3))",
        "return ink[3:-3, 0]",
    ),
    ("17.2", "return draw_lines([[(-1, y), (2, y)]], (1, height), 'exact')[:, 0]"),
    (
        "18.1",
        "return np.interp(share, (0, 1), np.unwrap([start, end], period=width)) % width",
    ),
    ("18.2", "return wall_distance(eye, ray, radius)"),
    ("18.2", "return roots(eye, ray, radius)[1] if ray[0] or ray[1] else math.inf"),
    (
        "18.2",
        "o, d = np.array(eye[:2]), np.array(ray[:2])",
        "return max(np.roots([d @ d, 2 * o @ d, o @ o - radius**2]), default=math.inf)",
    ),
    ("19.2", "return [x, y] in ExtremaGraph(Field(S)).peaks.tolist()"),
    ("21.2", "return spans_of(triangle, width, height)"),
    (
        "21.2",
        "from lib3d.raster.triangles import triangle_spans",
        "return triangle_spans(triangle, (width, height))",
    ),
]


@pytest.mark.parametrize("answer", DODGES, ids=lambda answer: answer[0])
def test_a_right_answer_that_skips_the_task_is_refused_with_advice(answer):
    verdict = verdict_on(*answer)
    assert (verdict.status, "skips the exercise" in verdict.message) == ("failed", True), verdict
    assert verdict.hint


@pytest.mark.parametrize(
    "answer",
    [
        "math.hypot(x, y)",
        "round(math.hypot(x, y))",
        "int(math.sqrt(x * x + y * y))",
        "int((x * x + y * y) ** 0.5)",
        "int(abs(x + 1j * y))",
        "round(np.linalg.norm([x, y]))",
    ],
)
def test_no_length_in_floating_point_passes(answer):
    verdict = verdict_on("16.2", f"return {answer}")
    assert (verdict.status, "float" in verdict.hint) == ("failed", True)


def test_a_span_for_each_changed_pixel_is_too_many():
    verdict = verdict_on(
        "10.3",
        "old, new = ([f for a, b, f in row for _ in range(a, b)] for row in (before, after))",
        "return [(x, x + 1, face) for x, face in enumerate(new) if face != old[x]]",
    )
    assert (verdict.status, "more spans than they need" in verdict.message) == ("failed", True)


SIGHT = (
    "if node is None: return True",
    "wall, ray = node[0], Wall('ray', p, q)",
    "crosses = side(wall, p) * side(wall, q) < 0",
    "if crosses and side(ray, wall.a) * side(ray, wall.b) {} 0: return False",
    "return can_see(node[1], p, q) and can_see(node[2], p, q)",
)
HONEST = [
    ("10.1", "import bisect", "return row[bisect.bisect(row, x, key=lambda it: it[0]) - 1][2]"),
    (
        "10.2",
        "parts = [(left, right)]",
        "for span in covered: parts = [new for it in parts for new in survivors(*it, *span)]",
        "return parts",
    ),
    (
        "10.3",
        "ends = sorted({end for span in before + after for end in span[:2]})",
        "at = lambda row, x: next(face for _, right, face in row if x < right)",
        "spans = zip(ends, ends[1:])",
        "return [(a, b, at(after, a)) for a, b in spans if at(before, a) != at(after, a)]",
    ),
    ("11.1", "return number + (1 << bits - 1)"),
    (
        "11.2",
        "digits, placed = [key // place % 10 for key in keys], [None] * len(keys)",
        "ends = np.bincount(digits, minlength=10).cumsum()",
        "for key, digit in zip(keys[::-1], digits[::-1]):",
        "    ends[digit] -= 1",
        "    placed[ends[digit]] = key",
        "return placed",
    ),
    ("11.3", "return sorted({n for n in range(4) for k in keys if (k ^ keys[0]) >> 8 * n & 255})"),
    (
        "12.1",
        "ends = [sorted(side(first, end) for end in wall[1:]) for wall in walls]",
        "return sum(a < 0 < b for a, b in ends)",
    ),
    (
        "12.2",
        "sides = np.vstack([shape - np.roll(shape, 1, axis=0) for shape in (first, second)])",
        "ways = [np.array([y, -x]) / np.hypot(x, y) for x, y in [*sides, *-sides]]",
        "return all(gap(way, first, second) <= 0 for way in ways)",
    ),
    ("12.3", *(line.format("<=") for line in SIGHT)),
    (
        "13.1",
        "to_light = unit(lamp - point)",
        "return lambert(normal, to_light, 0) * (np.degrees(np.arccos(-to_light @ aim)) < spread)",
    ),
    (
        "13.2",
        "n = (1 - t) * left + t * right",
        "return max(0.2 + 0.8 * n @ to_light / np.linalg.norm(n), 0.2)",
    ),
    ("14.1", "return abs((u + 1) % 2 - 1)"),
    ("15.2", "return -count_shadows([wall for wall in walls if wall[0] < surface])"),
    ("16.1", "return ((a * b >> 15) + 1) // 2"),
    ("16.2", "from lib3d.geometry.arithmetic import whole_root", "return whole_root(x**2 + y**2)"),
    (
        "16.3",
        "entry, part = divmod(angle, 65536)",
        "here, after = table[entry % len(table)], table[(entry + 1) % len(table)]",
        "return (here * (65536 - part) + after * part + 32768) // 65536",
    ),
    (
        "17.1",
        "return 255 * np.dot((ink, 1 - ink), np.divide((front, back), 255) ** 2.2) ** (1 / 2.2)",
    ),
    ("17.2", "return [max(1 - abs(row + 0.5 - y), 0) for row in range(height)]"),
    ("18.1", "return (start + share * math.remainder(end - start, width)) % width"),
    ("19.2", "return S[x - 1 : x + 2, y - 1 : y + 2].ravel()[::-1].argmax() == 4"),
    (
        "21.3",
        "i, j = int(x), int(z)",
        "while not walls[j, i]:",
        "    across = (i + (dx > 0) - x) / dx if dx else np.inf",
        "    along = (j + (dz > 0) - z) / dz if dz else np.inf",
        "    if across <= along: i += int(np.sign(dx))",
        "    else: j += int(np.sign(dz))",
        "return i, j, min(across, along)",
    ),
]


@pytest.mark.parametrize("answer", HONEST, ids=lambda answer: answer[0])
def test_an_honest_answer_unlike_the_solution_passes(answer):
    verdict = verdict_on(*answer)
    assert verdict.status == "passed", verdict


def test_a_slip_at_an_exact_tie_gets_its_hint():
    assert "two pieces of one wall" in verdict_on("12.3", *(s.format("<") for s in SIGHT)).hint
    strict = "return (depth * np.pad(nearness, 1)[y : y + 3, x : x + 3] < 1).mean()"
    assert "own depth" in verdict_on("15.3", strict).hint
