"""The contract: what holds for every player in every mode.

A player may run in another process, so it tells a test what it saw by asserting (which makes
a fault) and by winning. Tests that need shared memory are in tests/core/.

A test runs in all five modes, unless `in_threads_and` names those in which it can differ.
"""

import os
from dataclasses import replace

import pytest

from scrabble_ref import Referee
from scrabble_ref.entries.entry import entries_for
from scrabble_ref.running.game_spec import GameSpec
from tests.toys import RULES, WORDS


@pytest.fixture(scope="module")
def referees():
    """One for each mode, so that the players that many tests use stay warm."""
    referees = {}
    yield referees
    for referee in referees.values():
        referee.close()


@pytest.fixture
def play(mode, referees):
    key = (*mode.values(), hasattr(os, "fork"))
    if key not in referees:
        referees[key] = Referee(WORDS, rules=RULES, **mode)

    def play(*players, seed=1, on_event=None, **rules):
        spec = GameSpec(entries_for(players), seed, replace(RULES, **rules))
        return referees[key].run(spec, on_event)

    return play
