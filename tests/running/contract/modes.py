"""A game in threads is nearly free, but each new player in a process costs a start of Python."""

import pytest

from tests.conftest import NEEDS
from tests.platforms import PROCESS_CLOCK


def in_threads_and(*process_modes):
    """Run a test on both clocks in threads, and in just these of the modes with processes.

    `cpu` alone will do for code that they all share. `wall` adds the other clock, and `fallback`
    adds that and a start with no fork. Off Linux there is only the fallback.
    """
    names = ["threads", "threads-cpu", *(process_modes if PROCESS_CLOCK == "cpu" else ["fallback"])]
    modes = [pytest.param(name, marks=NEEDS.get(name, ())) for name in names]
    return pytest.mark.parametrize("mode", modes, indirect=True)
