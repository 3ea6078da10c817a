"""The contract: what holds for every player in every mode.

A player may run in another process, so it tells a test what it saw by asserting (which makes
a fault) and by winning. Tests that need shared memory are in tests/core/.
"""

from dataclasses import replace

import pytest

from scrabble_ref import (
    Referee,
)
from tests.toys import RULES, WORDS


@pytest.fixture
def play(mode):
    def play(*players, words=WORDS, seed=1, on_event=None, **rules):
        with Referee(words, rules=replace(RULES, **rules), **mode) as referee:
            return referee.play(players, seed=seed, on_event=on_event)

    return play
