import compileall
import ctypes
import os
import signal
import sys

import pytest
from hypothesis import settings

from scrabble_ref import Referee
from scrabble_ref.contest.executors.jobs import JobRunner
from tests.commands import ROOT
from tests.platforms import WINE, linux_only, needs_thread_clock
from tests.toys import RULES, WORDS

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# numpy's idle threads would double what importing it costs, in each command that a test starts.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

# A run in the background inherits an ignored SIGINT, and would pass that on to the commands.
signal.signal(signal.SIGINT, signal.default_int_handler)


def copy_file(source, target, _flags):
    if not ctypes.windll.kernel32.CopyFileW(source, target, False):
        raise ctypes.WinError()


if WINE:  # it aborts in this call, which `shutil.copy2` and `copytree` make
    sys.modules["_winapi"].CopyFile2 = copy_file


def pytest_configure(config):
    """The tests start Python hundreds of times, mostly where it may not save its bytecode."""
    if not hasattr(config, "workerinput"):  # once, before xdist starts its workers
        compileall.compile_dir(ROOT / "scrabble_ref", quiet=2)


@pytest.fixture
def referee():
    """A referee in threads, for toy games."""
    with Referee(WORDS, rules=RULES) as referee:
        yield referee


@pytest.fixture
def no_workers(monkeypatch):
    """Play a contest's games in this process, as a worker takes longer to start than they do.

    It is not for a test of the workers, or one whose player in a thread exits or never stops.
    """

    def runner(settings, dictionary, snapshots, _size):
        return JobRunner(settings, dictionary, snapshots)

    monkeypatch.setattr("scrabble_ref.contest.contest.LocalExecutor", runner)


MODES = {
    "threads": {"isolation": "thread"},
    "threads-cpu": {"isolation": "thread", "clock": "cpu"},
    "cpu": {"isolation": "process"},
    "wall": {"isolation": "process", "clock": "wall"},
    "fallback": {"isolation": "process"},
}


# Where the machine lacks what a mode needs, that mode would only repeat another.
NEEDS = {"threads-cpu": needs_thread_clock, "cpu": linux_only, "wall": linux_only}


@pytest.fixture(params=[pytest.param(name, marks=NEEDS.get(name, ())) for name in MODES])
def mode(request, monkeypatch):
    """The arguments for a Referee in each mode. The fallback is forced by taking fork away."""
    if request.param == "fallback":
        monkeypatch.delattr("os.fork", raising=False)
    return MODES[request.param]
