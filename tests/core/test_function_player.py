"""Function players and seats, against a scripted referee."""

import math
from random import Random
from types import SimpleNamespace

import pytest

from scrabble_ref import Board, GameOver, Interrupted, Rules, Seat, check, player
from scrabble_ref.core.function_player import instance_of
from scrabble_ref.game.tiles import draws
from tests.entries.kit import WORDS

RULES = Rules(start_tiles=2, final_tiles=4)


class Script:
    """Deals AAAA: a tile whenever the player waits, or sooner if a test sets `arrived`."""

    def __init__(self):
        self.draw, *self.hidden = draws("AAAA", RULES)
        self.arrived = 0
        self.verdicts = []

    def take(self, timeout, newest):
        if not self.hidden:
            raise GameOver
        for _ in range(max(1, self.arrived) if newest else 1):
            self.draw = self.hidden.pop(0)
        self.arrived = 0
        return self.draw

    def empty(self):
        return not self.arrived

    def submit(self, solution, round):
        self.verdicts.append(check(solution, self.draw.tiles, WORDS))
        return self.verdicts[-1]


def turns_of(function, script=None, **options):
    turns = []

    @player(**options)
    def recorded(turn):
        turns.append(turn)
        return function(turn)

    instance = instance_of(recorded)
    instance.set_dictionary(WORDS)
    with pytest.raises(GameOver):
        instance.start_competition(Seat(script or Script(), WORDS, RULES, Random(1)))
    return turns


def spell(turn):
    return dict(Board().across(turn.tiles))


def test_each_turn_gets_the_previous_legal_board():
    turns = turns_of(spell)
    assert [turn.tiles for turn in turns] == ["AA", "AAA", "AAAA"]
    assert [turn.previous for turn in turns] == [None, Board.parse("AA"), Board.parse("AAA")]
    assert isinstance(turns[1].previous, Board)


@pytest.mark.parametrize("second", [None, Board.parse("XYZ"), "AAA"])
def test_a_pass_or_a_mistake_leaves_no_previous_board(second):
    turns = turns_of(lambda turn: second if turn.tiles == "AAA" else spell(turn))
    assert turns[2].previous is None


def test_a_board_from_two_rounds_ago_is_not_previous():
    script = Script()

    def overtaken(turn):
        script.arrived = len(script.hidden)
        return spell(turn)

    turns = turns_of(overtaken, script)
    assert [(turn.tiles, turn.previous) for turn in turns] == [("AA", None), ("AAAA", None)]


@pytest.mark.parametrize("lazy", [False, True], ids=["in the function", "in items()"])
def test_a_new_tile_interrupts_at_a_checkpoint(lazy):
    script = Script()

    def slow(turn):
        script.arrived = min(1, len(script.hidden))

        def items():
            turn.checkpoint()
            return spell(turn).items()

        return SimpleNamespace(items=items) if lazy else dict(items())

    assert len(turns_of(slow, script)) == 3
    assert [bool(verdict) for verdict in script.verdicts] == [True]


def test_setup_runs_once_and_its_result_is_prepared():
    calls = []
    turns = turns_of(spell, setup=lambda dictionary: calls.append(dictionary) or "index")
    assert calls == [WORDS]
    assert [turn.prepared for turn in turns] == ["index"] * 3


def test_a_marked_function_can_still_be_called():
    assert player(spell)(SimpleNamespace(tiles="AA")) == Board.parse("AA")


@pytest.mark.parametrize("signal", [GameOver, Interrupted])
def test_except_exception_does_not_swallow_the_referees_signals(signal):
    assert not issubclass(signal, Exception)


@pytest.mark.parametrize("timeout", [-1, math.nan])
def test_a_time_out_is_zero_or_more_seconds(timeout):
    with pytest.raises(ValueError, match="timeout must be 0 or more"):
        Seat(Script(), WORDS, RULES, Random(1)).queue.get(timeout)
