import signal

import pytest
from hypothesis import settings

from scrabble_ref import Referee
from tests.toys import RULES, WORDS

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A run in the background inherits an ignored SIGINT, and would pass that on to the commands.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def referee():
    """A referee in threads, for toy games."""
    with Referee(WORDS, rules=RULES) as referee:
        yield referee


MODES = {
    "threads": {"isolation": "thread"},
    "cpu": {"isolation": "process"},
    "wall": {"isolation": "process", "clock": "wall"},
    "fallback": {"isolation": "process"},
}


@pytest.fixture(params=MODES)
def mode(request, monkeypatch):
    """The arguments for a Referee in each mode. The fallback is forced by taking fork away."""
    if request.param == "fallback":
        monkeypatch.delattr("os.fork", raising=False)
    return MODES[request.param]
