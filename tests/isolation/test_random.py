"""The `random` module gives a player the same numbers whenever its side of a game is played."""

import json
import random

import pytest

from scrabble_ref.entries.entry import entries_for
from scrabble_ref.running.game_spec import GameSpec, Side
from tests.classroom import toy_flags
from tests.commands import run
from tests.isolation.kit import isolated, write_player

SET_UP = "import random\nearly = random.random()\nrandom.seed(7)"
TELL = "raise ValueError(early, random.random(), turn.random.random())"


def numbers_in(message):
    return tuple(map(float, message[message.index("(") + 1 : message.index(")")].split(",")))


@pytest.fixture
def ada(tmp_path):
    return write_player(tmp_path, TELL, SET_UP)


def in_a_thread(ada, folder, seed, seat):
    flags = ["--seed", seed, "--seat", f"{seat + 1}/2", "--json", *toy_flags(folder)]
    return numbers_in(json.loads(run("play", ada, *flags).stdout)["faults"]["ada"]["message"])


@pytest.mark.usefixtures("either_launcher")
def test_they_depend_on_the_game_and_the_seat_alone(ada, tmp_path):
    sides = [(1, 0), (1, 1), (2, 0)]
    with isolated() as referee:
        entries = entries_for([ada])
        games = [referee.run(GameSpec(entries, seed, side=Side(n, 2, {}))) for seed, n in sides]
    told = [numbers_in(game.faults["ada"].message) for game in games]
    assert told == [in_a_thread(ada, tmp_path, *side) for side in sides]
    assert len({early for early, *_ in told}) == 1
    assert len({number for _, *in_play in told for number in in_play}) == 6


def test_a_referee_leaves_its_callers_numbers_alone(referee, tmp_path):
    before = random.getstate()
    referee.play([write_player(tmp_path)], seed=1)
    assert random.getstate() == before
