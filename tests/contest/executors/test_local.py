import pytest

from scrabble_ref import ScrabbleError
from tests.classroom import IDLE, QUICK, counted, games_of, hand_in, tournament

# In threads an entry lives in its worker, and so can end it at a chosen moment.
KILLS_ONCE = """
import os, pathlib, signal
from scrabble_ref import player

turns = []

@player
def mine(turn):
    turns.append(turn)
    mark = pathlib.Path({mark!r})
    if len(turns) == 8 and not mark.exists():
        mark.touch()
        os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
"""

# It ends its worker at the first go, so it passes its set-up check, which has no rival.
KILLS_IN_COMPANY = """
import os
from scrabble_ref import PlayScrabble

class Mine(PlayScrabble):
    def start_competition(self, seat):
        seat.queue.get(timeout=60)
        os._exit(1)
"""
ONE_GO = QUICK.replace("(turn.tiles)", "(turn.tiles) if len(turn.tiles) == 2 else None")


def test_a_killed_worker_loses_no_game_and_doubles_none(tmp_path):
    mark, db, results = tmp_path / "killed", tmp_path / "r.db", []
    entries = hand_in(tmp_path / "class", ada=IDLE, bob=KILLS_ONCE.format(mark=str(mark)))
    tournament(entries, games=12, db=db).run(results.append)
    assert mark.exists()
    assert [number for _, number in counted(db)] == list(range(12))
    assert len(results) == 12


def test_an_entry_that_ends_its_worker_in_set_up_is_set_aside(tmp_path):
    result = tournament(hand_in(tmp_path, ada=QUICK, bob="import os; os._exit(1)", cy=QUICK)).run()
    assert games_of(result) == {"ada": 2, "cy": 2}
    assert "ended the worker's process" in result.set_aside[0].reason


def test_a_game_that_ends_every_worker_stops_the_tournament(tmp_path):
    with pytest.raises(ScrabbleError, match="died 3 times while running ada and bob"):
        tournament(hand_in(tmp_path, ada=ONE_GO, bob=KILLS_IN_COMPANY)).run()
