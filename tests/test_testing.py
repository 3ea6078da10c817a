import queue
from dataclasses import replace
from types import SimpleNamespace

import pytest

from scrabble_ref import Board, Dictionary, PlayScrabble, ScrabbleError, player
from scrabble_ref.testing import rehearse
from scrabble_ref.words.index import index_by_length
from tests.toys import RULES, WORDS, Idle, Quick, line, quick


@pytest.mark.parametrize("toy", [Quick, quick])
def test_each_round_has_its_rack_boards_and_verdicts(toy):
    rounds = rehearse(toy, "a" * 9, WORDS)
    assert [(r.round, r.tiles, r.boards, r.solved) for r in rounds] == [
        (number, "A" * size, [line("A" * size)], True) for number, size in [(1, 7), (2, 8), (3, 9)]
    ]


def test_the_tiles_come_in_the_order_given_and_a_short_rack_is_one_round():
    @player
    def spells(turn):
        return Board().across(turn.tiles)

    words = Dictionary(["CAT", "CATS"])
    rounds = rehearse(spells, "CATS", words, rules=RULES)
    assert [[verdict.reason for verdict in r.verdicts] for r in rounds] == [
        ["not_a_word"],
        [None],
        [None],
    ]
    assert [r.tiles for r in rehearse(spells, "CAT", words)] == ["CAT"]


def test_a_function_gets_its_previous_board():
    seen = []

    @player
    def remembers(turn):
        seen.append(turn.previous)
        return line(turn.tiles)

    rehearse(remembers, "AAA", WORDS, rules=RULES)
    assert seen == [None, line("AA")]


def test_a_player_that_passes_or_returns_has_empty_rounds():
    class Returns(PlayScrabble):
        def start_competition(self, seat):
            pass

    for toy in (Idle, Returns):
        assert [r.boards for r in rehearse(toy, "AAAA", WORDS, rules=RULES)] == [[], [], []]


def test_waiting_with_a_timeout_takes_no_real_time():
    class Patient(Quick):
        def start_competition(self, seat):
            with pytest.raises(queue.Empty):
                seat.queue.get(timeout=5000)
            seat.queue.get(timeout=6000)
            super().start_competition(seat)

    rounds = rehearse(Patient, "AAA", WORDS, rules=replace(RULES, round_timeout=10_000))
    assert [r.solved for r in rounds] == [False, True]


def test_a_player_that_polls_for_ever_gets_its_tile_when_the_round_runs_out():
    @player
    def searches(turn):
        while True:
            turn.checkpoint()

    rounds = rehearse(searches, "AAA", WORDS, rules=replace(RULES, round_timeout=0.01))
    assert [r.solved for r in rounds] == [False, False]


def test_an_exception_reaches_the_authors_test():
    @player
    def breaks(turn):
        raise KeyError(turn.tiles)

    with pytest.raises(KeyError, match="AA"):
        rehearse(breaks, "AA", WORDS)


@pytest.mark.parametrize(("toy", "tiles"), [(quick, "A"), (quick, "A1"), ("exec:true", "AA")])
def test_what_cannot_be_rehearsed_is_refused(toy, tiles):
    with pytest.raises(ScrabbleError):
        rehearse(toy, tiles, WORDS)


def test_a_word_lists_name_is_not_a_dictionary():
    with pytest.raises(ScrabbleError, match="needs a Dictionary"):
        rehearse(Quick, "AA", "english")


def test_neither_set_up_nor_the_dictionarys_index_is_on_the_first_rounds_clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)

    def slowly(work):
        clock.now += 1000
        return work

    @player(setup=slowly)
    def studious(turn):
        return line(turn.dictionary.words_from(turn.tiles)[0])

    monkeypatch.setattr("scrabble_ref.testing.time", clock)
    monkeypatch.setattr(
        "scrabble_ref.words.dictionary.index_by_length", lambda w: slowly(index_by_length(w))
    )
    [first] = rehearse(studious, "AA", Dictionary(["AA"]), rules=RULES)
    assert first.solved
