import json
from dataclasses import replace

import pytest

from scrabble_ref import Board, PlayScrabble, Referee
from scrabble_ref.game import events
from scrabble_ref.game.audit import Discrepancy, audit
from scrabble_ref.game.moves import Pass, Submission
from scrabble_ref.game.state import Game
from scrabble_ref.game.timeline import DEAL_DELAY
from scrabble_ref.store.game_log import events_from
from tests.toys import RULES, WORDS, Idle, Quick, line


class Clumsy(PlayScrabble):
    def start_competition(self, seat):
        print("thinking")
        for board in (None, {(0, 0): "AA"}, line("a" * len(seat.tiles)), line("A" * 30)):
            seat.submit(board)
        seat.submit(line(seat.tiles))


class Crashes(PlayScrabble):
    def start_competition(self, seat):
        raise ValueError("\ud800")


class NeverReady(Idle):
    def set_dictionary(self, dictionary):
        raise ValueError


class Untidy(Quick):
    def stop_playing(self):
        raise ValueError


class Dawdles(PlayScrabble):
    def start_competition(self, seat):
        while True:
            if not seat.queue.empty():
                seat.queue.get()


def test_honest_games_pass(mode):
    tables = [[Quick, Quick, Untidy], [Clumsy, Crashes, NeverReady], [NeverReady], [Idle, Clumsy]]
    results = []
    for timeout, games in ((60, tables), (0.002, [[Dawdles, Clumsy]])):
        with Referee(WORDS, rules=replace(RULES, round_timeout=timeout), **mode) as referee:
            results += map(referee.play, games)
    for result in results:
        stored = json.dumps([event.to_dict() for event in result.events])
        audit(events_from(json.loads(stored)), WORDS)
    kinds = {event.kind for result in results for event in result.events}
    assert kinds >= {"go", "illegal", "pass", "leave", "stall", "fault"}


@pytest.fixture
def record():
    """start, deal, ada's go, deal, bob's late board, bob's pass, stall, deal, bob's go, end."""
    game = Game(["ada", "bob"], ["AAAA"] * 2, RULES, DEAL_DELAY)
    record = [events.Started(0.0, game.players, 1, RULES, "cpu"), *game.start()]
    record += game.apply(Submission(0, 1.0, 1, line("AA")))
    record += game.apply(Submission(1, 1.0005, 1, line("AA")))
    record += game.apply(Pass(1, 2.0, 2))
    record += game.time_out(game.deadline)
    record += game.apply(Submission(1, 70.0, 3, line("AAAA")))
    record.append(game.end())
    audit(record, WORDS)
    return record


@pytest.mark.parametrize(
    ("index", "values", "message"),
    [
        (1, {"racks": ("AA", "AB")}, "deal in round 1 has racks"),
        (2, {"board": Board.parse("A.A")}, "ada's go in round 1 has an illegal board"),
        (2, {"player": "bob"}, "bob's late in round 1 cannot have happened"),
        (2, {"round": 2}, "had not been dealt"),
        (2, {"took": 0.5}, "has took 0.5"),
        (4, {"time": 0.5}, "has time 0.5"),
        (5, {"time": 65.0}, "after the round's time had run out"),
        (6, {"time": 30.0}, "stall in round 2 cannot have happened"),
        (9, {"winner": "ada"}, "has winner 'ada', but the seed and the moves give 'bob'"),
    ],
)
def test_an_altered_event_is_named(record, index, values, message):
    record[index] = replace(record[index], **values)
    with pytest.raises(Discrepancy, match=message):
        audit(record, WORDS)


@pytest.mark.parametrize("index", [1, 2, 3, 6, 7, 8, 9])
def test_no_step_of_the_game_can_be_left_out(record, index):
    del record[index]
    with pytest.raises(Discrepancy):
        audit(record, WORDS)


def test_a_late_board_cannot_be_called_the_go(record):
    record[4] = events.Go(**vars(record[4]))
    with pytest.raises(Discrepancy, match="where the moves lead to bob's late"):
        audit(record, WORDS)


def test_a_legal_board_cannot_be_called_illegal(record):
    record.insert(2, events.Illegal(0.5, "bob", 1, line("AA"), "not_a_word", (), ""))
    with pytest.raises(Discrepancy, match="bob's board in round 1 was legal"):
        audit(record, WORDS)
