"""The claims that lesson 18 makes, and how its exercises answer."""

import math

import numpy as np
import pytest
from course_files import notebook_functions

from lib3d import Camera
from lib3d.course import tunnels as lesson
from lib3d.effects.tunnel import Tunnel
from lib3d.teaching.judging import judge

ours = notebook_functions("18_tunnels")
tunnel = Tunnel(lesson.tiles)


def test_the_old_table_is_what_a_camera_on_the_axis_traces():
    traced = Tunnel(lesson.tiles, far=1e9).trace(Camera(128, 128, 0))
    assert np.allclose(ours.make_table(0, 100, 128), traced)


def test_a_slid_table_puts_the_far_end_where_a_turn_does():
    slid = ours.make_table(128 * math.tan(math.radians(36)), 100, 128)
    turned = Tunnel(lesson.tiles, far=1e9).trace(Camera(128, 128, 0, yaw=36))
    assert slid[100, :, 1].argmax() == turned[100, :, 1].argmax()


def test_the_roots_are_minus_15_and_5():
    assert ours.roots((3, 0, 0), (0.6, 0, 0.8), 6) == pytest.approx((-15, 5))


def test_our_trace_is_the_packages():
    assert np.allclose(ours.trace(lesson.flight(31), 1, 900), tunnel.trace(lesson.flight(31)))


def test_the_smaller_root_moves_the_near_wall_to_the_left():
    camera = Camera(128, 128, 0, (60, 0, 0), 10)
    right, wrong = (ours.trace(camera, root, 900)[100, :, 2] for root in (1, 0))
    assert right[-1] < right[0] and wrong[0] < wrong[-1]


@pytest.mark.parametrize(("unwrap", "halfway"), [(False, 128), (True, 256)])
def test_halfway_between_250_and_6(unwrap, halfway):
    turns = np.empty((4, 8))
    ours.fill_block(turns, np.array([250, 6, 248, 8]) / 256, unwrap)
    assert turns[0, 4] * 256 == halfway


def test_blocks_of_8_save_98_percent_and_err_round_the_far_end():
    camera = lesson.flight(14)
    rays = tunnel.cast(camera, block=8).size // 3
    assert (rays, round(100 - rays / 640), round(64_000 / rays)) == (1066, 98, 60)
    error = abs(tunnel.draw(camera, block=8).astype(int) - tunnel.draw(camera)).mean(axis=2)
    distant = tunnel.trace(camera)[..., 2] > 300
    assert error[distant].mean() > 5 * error[~distant].mean()


@pytest.mark.parametrize("frame", range(0, 111, 10))
def test_in_every_frame_the_error_shoots_up_after_8_and_stays_on_the_chart(frame, monkeypatch):
    monkeypatch.setitem(ours.error_of.__globals__, "pipe", Tunnel(lesson.two_tone, around=1))
    errors = [ours.saving_and_error(block, lesson.flight(frame))[1] for block in (8, 16, 32)]
    assert 2 * errors[0] < errors[1] < errors[2] < 10


def test_the_seam_bug_puts_red_on_the_blue_wall():
    pipe, camera = Tunnel(lesson.two_tone, around=1), lesson.flight(9)
    true = pipe.draw(camera).astype(int)
    blue = true[..., 2] > true[..., 0] + 60
    torn, mended = (pipe.paint(pipe.trace(camera, block=8, unwrap=u))[blue] for u in (False, True))
    red = [(pixels[:, 0] > pixels[:, 2] + 60.0).sum() for pixels in (torn, mended)]
    assert red[0] > 200 and red[1] < 20


def test_the_flight_ends_as_it_began():
    first, last = (tunnel.draw(lesson.flight(frame), block=8) for frame in (0, lesson.FRAMES))
    assert abs(first.astype(int) - last).mean() < 0.01


def plain_blend(start, end, share, width):
    return start * (1 - share) + end * share


def only_upwards(start, end, share, width):
    end += width * (end < start)
    return (start + (end - start) * share) % width


def still_without_a(eye, ray, radius):
    p = np.dot(eye[:2], ray[:2])
    return -p + math.sqrt(p**2 + radius**2 - np.dot(eye[:2], eye[:2])) if any(ray[:2]) else math.inf


def divides_by_zero(eye, ray, half):
    return min(max((half - eye[k]) / ray[k], (-half - eye[k]) / ray[k]) for k in range(2))


def always_the_far_gap(eye, ray, half):
    return min([abs((half - eye[k]) / ray[k]) for k in range(2) if ray[k] != 0] + [math.inf])


@pytest.mark.parametrize(
    ("answer", "exercise", "hint"),
    [
        (plain_blend, lesson.between_exercise, "long way round"),
        (only_upwards, lesson.between_exercise, "always goes upwards"),
        (still_without_a, lesson.pipe_exercise, "x and y alone"),
        (divides_by_zero, lesson.shaft_exercise, "do not divide"),
        (always_the_far_gap, lesson.shaft_exercise, "at -half"),
    ],
)
def test_a_typical_mistake_gets_its_hint(answer, exercise, hint):
    verdict = judge(answer, exercise)
    assert verdict.status == "failed"
    assert hint in verdict.hint
