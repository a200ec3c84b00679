"""Timing a job, by clocks as coarse as browsers have."""

import math

import pytest
from course_files import PATHS

from lib3d.export.notebooks import read_notebook
from lib3d.teaching import milliseconds, timing


class Clock:
    """Time passes only as it is read, or as a job is done. It shows only whole ticks."""

    def __init__(self, tick):
        self.tick, self.now, self.jobs = tick, 5 + 0.7 * tick, 0

    def __call__(self):
        self.now += 1e-7
        return math.floor(self.now / self.tick) * self.tick

    def work(self, seconds):
        self.now += seconds
        self.jobs += 1


@pytest.fixture
def clock(monkeypatch, tick):
    monkeypatch.setattr(timing, "perf_counter", Clock(tick))
    return timing.perf_counter


@pytest.mark.parametrize("tick", [1e-9, 1e-4, 1e-3, 2e-3])
@pytest.mark.parametrize("seconds", [4e-6, 3e-4, 1e-3, 1.4e-3, 0.0199, 0.7])
def test_it_is_within_a_twentieth_of_the_truth(clock, seconds):
    assert milliseconds(lambda: clock.work(seconds)) == pytest.approx(1000 * seconds, rel=0.05)


@pytest.mark.parametrize("tick", [0.1])
def test_a_clock_that_is_blunted_for_privacy_gives_a_time_without_a_long_wait(clock):
    assert milliseconds(lambda: clock.work(3e-4), tries=1) == pytest.approx(0.3, rel=0.05)
    assert clock.now < 5.5


@pytest.mark.parametrize("tick", [1e-3])
def test_a_slow_job_runs_once_a_try_and_its_best_counts(clock):
    times = iter([0.9, 0.1232, 0.3])
    assert milliseconds(lambda: clock.work(next(times)), tries=3) == 123 and clock.jobs == 3


def test_bad_arguments_are_named():
    with pytest.raises(TypeError, match="job must be a function"):
        milliseconds(sum([1, 2]))
    with pytest.raises(ValueError, match="tries must lie from 1"):
        milliseconds(list, tries=0)


def test_no_lesson_reads_the_clock_by_itself():
    cells = [cell for path in PATHS for cell in read_notebook(path).cells]
    assert [it.id for it in cells if "import time" in it.source] == []
