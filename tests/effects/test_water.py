"""The ripple rule against known values, replaying, and the floor seen through the water."""

import numpy as np
import pytest

from lib3d.compiling import compiled, interpreting
from lib3d.effects import water
from lib3d.effects.water import Drop, Pond, paint, ripple

DROPS = [Drop(9, 7), Drop(30, 12, 5, 3, -700), Drop(20, 20, 5), Drop(0, 0, 31, 8)]
TEXTURE = np.random.default_rng(0).integers(0, 256, (24, 37, 3))


def spike(height, steps):
    """Both buffers of a 33×33 pond after each step from one raised cell."""
    now, before = np.zeros((2, 33, 33), np.int32)
    now[16, 16] = height
    for _ in range(steps):
        compiled(ripple)(now, before, np.ones((33, 33), bool), 4)
        now, before = before, now
        yield now.copy(), before.copy()


def test_the_first_two_steps():
    (first, _), (second, _) = spike(1024, 2)
    assert first[15:18, 15:18].tolist() == [[0, 480, 0], [480, 0, 480], [0, 480, 0]]
    assert second[14:19, 14:19].tolist() == [
        [0, 0, 225, 0, 0],
        [0, 450, 0, 450, 0],
        [225, 0, -60, 0, 225],
        [0, 450, 0, 450, 0],
        [0, 0, 225, 0, 0],
    ]
    assert (np.count_nonzero(first), np.count_nonzero(second)) == (4, 9)


@pytest.mark.parametrize(("height", "last"), [(1024, 110), (-1024, 106)])
def test_it_settles_to_exactly_zero(height, last):
    assert [np.any(buffers) for buffers in spike(height, 120)].index(False) + 1 == last


def test_one_cell_stirs_one_color_of_the_chessboard():
    colors = np.indices((33, 33)).sum(axis=0) % 2
    for step, (now, _) in enumerate(spike(1024, 40), 1):
        assert set(colors[now != 0]) == {step % 2}


def test_a_drop_is_a_round_dent_that_shows_at_once():
    pond, drops = Pond((21, 15)), [Drop(8, 7, time=3, radius=4, depth=100)]
    assert not pond.replay(drops, 2).any()
    heights = pond.replay(drops, 3)
    assert heights[7, 4:13].tolist() == [0, -15, -50, -85, -100, -85, -50, -15, 0]
    assert np.array_equal(heights[3:12, 4:13], heights[3:12, 4:13].T)


def test_a_replay_does_not_depend_on_earlier_calls():
    random, pond = np.random.default_rng(1), Pond((37, 24))
    for time in [0, 0, 4, 5, 5, 6, 31, *random.integers(0, 60, 60)]:
        for drops in DROPS, [drop for drop in DROPS if random.random() < 0.7]:
            heights = pond.replay(drops, time)
            assert np.array_equal(heights, Pond((37, 24)).replay(drops, time))
            heights[:] = 99


def test_playing_on_takes_only_the_new_steps(monkeypatch):
    pond, calls = Pond((37, 24)), []
    pond.replay(DROPS, 40)
    monkeypatch.setattr("lib3d.effects.water.compiled", lambda f: calls.append(f) or compiled(f))
    pond.replay([*DROPS, Drop(5, 5, 90)], 42)
    assert calls == [ripple, ripple]


def test_a_wall_holds_the_water_back_until_it_has_a_gap():
    walls = np.zeros((24, 37), bool)
    walls[:, 13] = True
    heights = Pond((37, 24), walls=walls).replay([Drop(9, 7, radius=5)], 50)
    assert heights[:, :13].any() and not heights[:, 13:].any()
    walls[6:9, 13] = False
    heights = Pond((37, 24), walls=walls).replay([Drop(9, 7, radius=5)], 50)
    assert heights[:, 14:].any() and not heights[walls].any()


@pytest.mark.parametrize("size", [(1, 1), (2, 9), (3, 3), (37, 24)])
def test_drops_on_and_past_the_edge_leave_the_border_flat(size):
    drops = [Drop(x, y, radius=9) for x in (-50, -3, 0, 36, 4000) for y in (-2, 23, 90)]
    for time in 0, 7:
        heights = Pond(size).replay(drops, time)
        assert not heights[[0, -1]].any() and not heights[:, [0, -1]].any()


def test_level_water_shows_the_texture_unchanged():
    assert np.array_equal(paint(np.full((24, 37), 500), TEXTURE), TEXTURE)


def test_each_slope_moves_the_look_up_along_its_own_axis():
    y, x = np.indices((24, 37))
    assert np.array_equal(paint(16 * y, TEXTURE)[1:-2], TEXTURE[3:])
    assert np.array_equal(paint(64 * x, TEXTURE)[:, 1:-8], TEXTURE[:, 9:] // 2)
    assert np.array_equal(paint(-128 * x, TEXTURE)[:, 5], (TEXTURE[:, 0] * 255 // 128).clip(0, 255))


def test_the_steepest_slopes_stay_inside_the_texture():
    y, _ = np.indices((24, 37))
    assert (paint(10**9 * y, TEXTURE) == TEXTURE[-1]).all()
    assert (paint(-(10**9) * y, TEXTURE) == TEXTURE[0]).all()


def test_the_interpreter_draws_the_same_pixels():
    fast = paint(Pond((37, 24)).replay(DROPS, 12), TEXTURE)
    before = interpreting.set(True)
    try:
        assert np.array_equal(paint(Pond((37, 24)).replay(DROPS, 12), TEXTURE), fast)
    finally:
        interpreting.reset(before)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Pond(shift=0), ValueError, "shift must lie from 1 to 15"),
        (lambda: Pond(walls=np.zeros((320, 200))), ValueError, r"shape, \(200, 320\)"),
        (lambda: Pond().replay([], -1), ValueError, "time must lie from 0"),
        (lambda: Pond().replay([], 1.5), TypeError, "time must be a whole number"),
        (lambda: Pond().replay(Drop(1, 2), 0), TypeError, "drops must be a list of"),
        (lambda: Pond().replay([(1.5, 2)], 0), TypeError, "a drop's x"),
        (lambda: Pond().replay([Drop(1, 2, radius=0)], 0), ValueError, "a drop's radius"),
        (lambda: Pond().replay([Drop(1, 2, depth=10**10)], 0), ValueError, "a drop's depth"),
        (lambda: paint(np.zeros((37, 24)), TEXTURE), ValueError, "need a texture of"),
        (lambda: paint(np.full((24, 37), np.nan), TEXTURE), ValueError, "heights must be finite"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("room", [0, 20_000, 10**9])
def test_saved_steps_never_change_a_replay(room, monkeypatch):
    monkeypatch.setattr(water, "MOST_SAVED", room)
    random, pond = np.random.default_rng(0), Pond((37, 24))
    drops = [Drop(*it) for it in random.integers(0, (37, 24, 70), (6, 3)).tolist()]
    for _ in range(60):
        if random.random() < 0.4:
            drops = [drops[n] for n in random.integers(0, 6, 5)] + [Drop(9, 9, random.integers(70))]
        time = random.integers(80)
        assert np.array_equal(pond.replay(drops, time), Pond((37, 24)).replay(drops, time))
