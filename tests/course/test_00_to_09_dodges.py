"""The exercises of lessons 00 to 09 refuse answers that skip the task, and take honest ones."""

import pytest
from notebook_cells import verdict_on

DODGES = [
    ("00.1", "return np.ravel_multi_index((y, x), (999, width))"),
    ("01.1", "return lesson._sx_for(fov, width)"),
    (
        "01.4",
        "ahead = [it for it in stars if it[2] > eye[2]]",
        "seen = [perspective(*np.subtract(it, eye), lens, lens, 0) for it in ahead]",
        "pixels = [(math.floor(160 + vx), math.floor(100 - vy)) for vx, vy in seen]",
        "return [(x, y) for x, y in pixels if 0 <= x < 320 and 0 <= y < 200]",
    ),
    (
        "02.4",
        "counts = np.zeros((height, width), int)",
        "for y, left, right in (span for it in triangles for span in spans_of(it)):",
        "    if 0 <= y < height: counts[y, max(left, 0) : max(right, 0)] += 1",
        "return counts",
    ),
    (
        "05.4",
        "flats = [from_lamp(np.array(it), np.array(lamp))[:, ::2] for it in triangles]",
        "spans = [span for it in flats for span in triangle_spans(it, floor.shape[::-1])]",
        "for place in {(y, x) for y, left, right in spans for x in range(left, right)}:",
        "    floor[place] /= 2",
        "return floor",
    ),
    ("01.2", "vx, vy = perspective(x, y, z, sx, sy, sz); return 160 + vx, 100 - vy"),
    ("01.2", "return (160, 100) + project((x, y, z), sx, sy, sz) * (1, -1)"),
    ("01.2", "return Camera(sx, sy, sz).to_screen((x, y, z))[:2]"),
    (
        "02.2",
        "rows = range(first_pixel(start[1]), first_pixel(end[1]))",
        "return [edge_x(start, end, y + 0.5) for y in rows]",
    ),
    ("03.1", "return bool(np.unpackbits(np.uint8(mask))[x])"),
    ("03.3", "return np.unpackbits(np.uint8(mask))[left:right].all()"),
    ("04.2", "order = []; walk(node, eye, order); return order[::-1]"),
    (
        "05.1",
        "if height >= lamp_height: return np.inf",
        "top, lamp = np.array([[distance, height, 0]]), np.array([0, lamp_height, 0])",
        "return from_lamp(top, lamp)[0, 0] - distance",
    ),
    (
        "05.1",
        "if height >= lamp_height: return np.inf",
        "return shadow_points([(distance, height, 0)], lamp=(0, lamp_height, 0))[0, 0] - distance",
    ),
    ("07.2", "return view_matrix(position, yaw, pitch)"),
    ("07.2", "return np.linalg.inv(translation(*position) @ turning(yaw, pitch))"),
    (
        "07.3",
        "x, y, z = target - eye",
        "yaw, pitch = np.degrees([math.atan2(x, z), math.atan2(y, math.hypot(x, z))])",
        "return Camera(yaw=yaw, pitch=pitch).axes.T",
    ),
    (
        "08.1",
        "if any(not clip(polygon, boundary) for boundary in boundaries): return 'drop'",
        "return 'keep' if clip_all(polygon, boundaries) == polygon else 'clip'",
    ),
    ("08.2", "return clip(polygon, (-1, 0, limit))"),
    ("08.2", "return clip_all(polygon, [(-1, 0, limit)])"),
    ("08.2", "cut = clip; return cut(polygon, (-1, 0, limit))"),
    ("08.2", "return clip_polygon(polygon, [(-1, 0, 0, limit)])"),
    (
        "08.3",
        "ts = [corner[2] for corner in clip_all([(*a, 0), (*b, 1)], boundaries)]",
        "return [min(ts), max(ts)] if ts else []",
    ),
    ("09.1", "import statistics; return statistics.harmonic_mean([start, end], [1 - t, t])"),
    (
        "09.3",
        "from lib3d.geometry.transforms import projection_matrix, screen_matrix, transform",
        "back = np.linalg.inv(screen_matrix() @ projection_matrix(lens, lens, 0))",
        "return transform(back, (x + 0.5, y + 0.5, nearness))",
    ),
]


@pytest.mark.parametrize("dodge", DODGES, ids=lambda dodge: dodge[0])
def test_a_ready_made_answer_is_right_but_does_not_pass(dodge):
    verdict = verdict_on(*dodge)
    assert verdict.status == "failed"
    assert "skips the exercise" in verdict.message


HONEST = [
    (
        "02.1",
        "cut = [(y, *np.clip([left, right], 0, width)) for y, left, right in spans]",
        "return [span for span in cut if 0 <= span[0] < height and span[1] < span[2]]",
    ),
    ("03.3", "return all(mask[x // 8] & cover_bits(x // 8, x, x + 1) for x in range(left, right))"),
    ("07.2", "return turning(yaw, pitch).T @ translation(*-position)"),
    (
        "07.3",
        "forward = (target - eye) / np.linalg.norm(target - eye)",
        "right = np.array([forward[2], 0, -forward[0]]) / math.hypot(forward[0], forward[2])",
        "return right, np.cross(forward, right), forward",
    ),
    (
        "08.1",
        "clip = [[distance(it, corner) < 0 for corner in polygon] for it in boundaries]",
        "return 'drop' if any(map(all, clip)) else 'clip' if any(map(any, clip)) else 'keep'",
    ),
    (  # This one makes no second copy of a corner that lies on the limit.
        "08.2",
        "kept = []",
        "for a, b in zip(np.array(polygon), np.roll(polygon, -1, axis=0)):",
        "    if a[0] <= limit: kept.append(a)",
        "    if (a[0] - limit) * (b[0] - limit) < 0:",
        "        kept.append(a + (b - a) * (limit - a[0]) / (b[0] - a[0]))",
        "return kept",
    ),
]


@pytest.mark.parametrize("answer", HONEST, ids=lambda answer: answer[0])
def test_an_honest_answer_unlike_the_solution_passes(answer):
    verdict = verdict_on(*answer)
    assert verdict.status == "passed", verdict


def test_an_answer_that_divides_by_a_level_rays_fall_is_caught():
    verdict = verdict_on(
        "05.3",
        "ray = [a - b for a, b in zip(point, lamp)]",
        "to_floor, to_wall = -lamp[1] / ray[1], (wall_z - lamp[2]) / ray[2]",
        "t = to_floor if 0 < to_floor < to_wall else to_wall",
        "return [start + t * way for start, way in zip(lamp, ray)]",
    )
    assert "A level ray" in verdict.hint


TOP = "(((0, 1, 0), (0, height + 20, 0)), beam, ball)"


@pytest.mark.parametrize(
    ("posts", "top", "words"),
    [
        ("(((1, 0, 0), (0, 0, 0)), right, left)", TOP, "has the right post behind Plane((1, 0,"),
        ("(((1, 0, 0), (60, 0, 0)), left, right)", TOP, "(60, 0, 0)) cuts through the right post"),
        ("(((1, 0, 0), (0, 0, 0)), 'left', 'right')", TOP, "with no quotes"),
        ("(((1, 0, 0), (0, 0, 0)), left, right)", "beam", "the right post, the beam."),
        ("Split(Plane((1, 0, 0), (0, 0, 0)), right, left)", TOP, "on the other side of Plane((1"),
        ("Split(Plane((1, 0, 0), (60, 0, 0)), left, right)", TOP, "(60, 0, 0)) cuts through"),
    ],
)
def test_a_fault_inside_the_gates_tree_is_named_and_the_outermost_plane_is_not(posts, top, words):
    verdict = verdict_on("04.3", f"return ((0, 1, 0), (0, height, 0)), {posts}, {top}")
    assert (verdict.status, verdict.hint) == ("failed", "")
    assert words in verdict.message


def test_the_gates_tree_may_be_plain_triples():
    posts = "(((1, 0, 0), (0, 0, 0)), left, right)"
    answer = f"return ((0, 1, 0), (0, height, 0)), {posts}, {TOP}"
    assert verdict_on("04.3", answer).status == "passed"
