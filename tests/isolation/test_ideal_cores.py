"""What `--cores` charges for threads whose every step is made up. Times are in milliseconds."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrabble_ref.isolation.linux.ideal_cores import IdealCores, Use


def charged(samples, cores=2):
    """A sample is its real time, and for each thread its CPU, its wait for a core and its wakes."""
    ideal = IdealCores(cores)
    for real, *threads in samples:
        uses = {
            tid: Use(thread[0] / 1000, thread[1] / 1000, thread[2])
            for tid, thread in enumerate(threads)
            if thread
        }
        ideal.run(uses, real / 1000)
    return round(ideal.time * 1000, 6)


WORKS, QUEUES, HALF, GONE = (1, 0, 0), (0, 1, 0), (0.5, 0.5, 0), None


@pytest.mark.parametrize(
    ("samples", "expected"),
    [
        pytest.param([(1, WORKS, WORKS)] * 8, 8, id="side by side"),
        pytest.param([(1, WORKS, QUEUES), (1, QUEUES, WORKS)] * 8, 8, id="made to share a core"),
        pytest.param(
            [(1, WORKS, HALF)] * 8 + [(1, GONE, HALF)] * 8, 8, id="equal halves, one held up"
        ),
        pytest.param([(1, WORKS, HALF)] * 8, 6, id="a shared queue of jobs, one held up"),
        pytest.param([(1, HALF, HALF, HALF, HALF)] * 8, 8, id="more threads than cores"),
        pytest.param(
            [(1, HALF, HALF, WORKS)] * 8 + [(1, GONE, WORKS)] * 4, 12, id="held up by its own"
        ),
        pytest.param([(1, (0.5, 0, 3), (0.5, 0, 3))] * 8, 8, id="the GIL"),
        pytest.param([(2, (0.5, 1.5, 3), (0.5, 1.5, 3))] * 8, 8, id="the GIL on a busy machine"),
        pytest.param([(1, (1, 0, 2), (1, 0, 2))] * 8, 8, id="side by side, with brief waits"),
        pytest.param(
            [(3, (3, 0, 1), (0, 0, 1)), (3, GONE, (3, 3, 0))], 3, id="woken, and then in line"
        ),
        pytest.param(
            [(3, (3, 0, 1), (0, 0, 1)), (3, GONE, (3, 0, 0))], 6, id="woken when the other is done"
        ),
    ],
)
def test_work_is_charged_as_on_two_cores_with_nothing_else_to_do(samples, expected):
    assert charged(samples) == expected


USES = st.tuples(st.floats(0, 4), st.floats(0, 4), st.sampled_from([0, 0, 0, 1, 3]))
SAMPLES = st.lists(st.tuples(st.floats(0, 8), *[USES | st.none()] * 4), max_size=12)


def cpu_in(samples):
    return sum(thread[0] for _, *threads in samples for thread in threads if thread)


@given(SAMPLES, st.integers(2, 4))
def test_no_more_is_charged_than_the_cpu_clock_would_charge(samples, cores):
    assert charged(samples, cores) <= cpu_in(samples) + 1e-5


@given(SAMPLES)
def test_one_core_is_charged_as_the_cpu_clock_is(samples):
    assert charged(samples, cores=1) == pytest.approx(cpu_in(samples), abs=1e-5)


@given(st.lists(st.tuples(st.floats(0, 8), USES), max_size=12), st.integers(1, 4))
def test_one_thread_is_charged_its_cpu_whatever_else_runs(samples, cores):
    assert charged(samples, cores) == pytest.approx(cpu_in(samples), abs=1e-5)
