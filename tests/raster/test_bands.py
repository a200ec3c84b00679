"""Threads change nothing but the time."""

import multiprocessing
import os
import pickle
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from engine_oracles import tangle

from lib3d import Camera, Lamp, render
from lib3d.geometry.screen import screen_triangles
from lib3d.geometry.shapes import torus
from lib3d.raster import bands
from lib3d.visibility import zbuffer

SIZE = (500, 310)
RING = torus(90, 40, 60).smoothed().textured(np.random.default_rng(0).integers(0, 256, (90, 70, 3)))
CAMERA = Camera(400, 400, 300, pitch=-50)
OPTIONS = {"light": [Lamp((99, 200, -99)), (1, 2, 3)], "shading": "pixel", "sampling": "trilinear"}
SHADOWS = OPTIONS | {"shadows": True}


def fingerprint(*_):
    frames = (
        render(RING, CAMERA, SIZE, **OPTIONS),
        render(RING.replaced(textures=[], face_textures=None), CAMERA, SIZE),
        render(RING + RING.moved(30, 30).replaced(opacity=0.6), CAMERA, SIZE, **SHADOWS),
        render(RING, CAMERA, SIZE, shader=lambda it: it.lit() * (it.x % 2)[:, None], **SHADOWS),
    )
    return [(it.pixels.tobytes(), it.faces.tobytes(), it.stats) for it in frames]


@pytest.fixture
def eight_cores(monkeypatch):
    monkeypatch.setattr(bands, "thread_count", lambda: 8)


@pytest.mark.parametrize("band", [1, 700, 10**6])
@pytest.mark.parametrize("seed", range(4))
def test_the_engines_z_buffer_is_the_lessons_in_any_bands(seed, band, eight_cores, monkeypatch):
    monkeypatch.setattr(bands, "LEAST_SHARED", 0)
    monkeypatch.setattr(bands, "BAND", band)
    mesh, camera = tangle(seed, (70, 45), 150)
    mesh += torus(90, 40, 20)
    plain = zbuffer.draw(screen_triangles(mesh, camera, (70, 45), cull=False), (70, 45))
    frame = render(mesh, camera, (70, 45), cull=False)
    assert np.array_equal(frame.faces, plain.faces) and frame.stats == plain.stats
    assert np.array_equal(frame.nearness, plain.nearness)
    assert np.array_equal(frame.writes, plain.writes)


def test_any_number_of_threads_and_callers_draws_the_same(eight_cores, monkeypatch):
    with ThreadPoolExecutor(4) as callers:
        shared = list(callers.map(fingerprint, range(8)))
    monkeypatch.setattr(bands, "LEAST_SHARED", 10**9)
    assert shared == [fingerprint()] * 8


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows cannot fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")
def test_it_draws_after_a_fork(eight_cores):
    before = fingerprint()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(fingerprint).get(60) == before


@pytest.mark.parametrize(("cap", "rows"), [("1", 1000), ("", 50)])
def test_a_cap_or_a_small_frame_keeps_to_one_thread(cap, rows, monkeypatch):
    monkeypatch.setenv(bands.THREADS_VARIABLE, cap)
    threads = set()
    bands.in_bands(
        lambda *_: threads.add(threading.current_thread()) or threading.Event().wait(0.002),
        (1000, rows),
    )
    assert threads == {threading.current_thread()}


def test_a_large_job_is_shared_and_a_helpers_error_is_raised(eight_cores):
    met = threading.Event()

    def job(rows):
        if threading.current_thread().name.startswith("lib3d"):
            met.set()
            raise KeyError(rows)
        assert not rows or met.wait(30)

    with pytest.raises(KeyError):
        bands.in_bands(job, (1000, 1000))


@pytest.mark.parametrize("cap", ["0", "two", "-1"])
def test_a_bad_cap_is_named(cap, monkeypatch):
    monkeypatch.setenv(bands.THREADS_VARIABLE, cap)
    with pytest.raises(ValueError, match="LIB3D_THREADS must be a whole number"):
        render(RING, CAMERA, SIZE)


@pytest.mark.parametrize("options", [{}, {"samples": 4}, SHADOWS, {"method": "reverse_painter"}])
def test_a_frame_is_plain_data_of_its_own_size(options):
    mesh = torus(90, 40, 150) + RING.replaced(opacity=0.5)
    render(mesh, CAMERA, **options)
    tracemalloc.start()
    frame = render(mesh, CAMERA, **options)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 1_500_000
    assert not any(map(callable, vars(frame).values()))
    assert np.array_equal(pickle.loads(pickle.dumps(frame)).writes, frame.writes)
