"""Whatever a player hands in is read once, and never trusted."""

import enum
import itertools
from collections import defaultdict
from types import SimpleNamespace

import pytest

from scrabble_ref import Board, Dictionary, GameOver, check
from scrabble_ref.game.solution import SPARE_TILES, copy_solution

WORDS = Dictionary(["AT"])
AT = {(0, 0): "A", (0, 1): "T"}


def yielding(items):
    return SimpleNamespace(items=lambda: items)


def raising(error):
    yield (0, 0), "A"
    raise error


class Unprintable(Exception):
    def __repr__(self):
        raise RuntimeError

    __str__ = __repr__


class Index:
    def __index__(self):
        return 1


@pytest.mark.parametrize(
    "solution",
    [AT, Board(AT), defaultdict(str, AT), yielding([[[0, 0], "A"], [[0, Index()], "T"]])],
)
def test_any_storage_will_do(solution):
    assert check(solution, "AT", WORDS)


MALFORMED = {
    "None": (None, "None is not a board"),
    "text": ("AT", "'AT' is not a board"),
    "a list of rows": ([["A", "T"]], "is not a board"),
    "the class itself": (Board, "raised TypeError"),
    "items that is no method": (SimpleNamespace(items=[]), "is not a board"),
    "items that returns nothing": (yielding(None), "raised TypeError"),
    "flat triples": (yielding([(0, 0, "A")]), "yielded (0, 0, 'A')"),
    "a key that is no pair": ({0: "A"}, "yielded (0, 'A')"),
    "an endless key": (yielding([(itertools.count(), "A")]), "yielded"),
    "a float": ({(0.0, 0): "A"}, "whole numbers, not 0.0"),
    "a bool": ({(0, True): "A"}, "whole numbers, not True"),
    "digits as text": ({("0", "0"): "A"}, "whole numbers, not '0'"),
    "a huge coordinate": ({(10**5000, 0): "A"}, "nearer to (0, 0)"),
    "a word on one square": ({(0, 0): "AT"}, "Square (0, 0) holds 'AT'"),
    "an empty string": ({(0, 0): ""}, "Square (0, 0) holds ''"),
    "an unnamed blank": ({(0, 0): "?"}, "lower-case letter that it stands for"),
    "bytes": ({(0, 0): b"A"}, "holds b'A'"),
    "a letter whose capital is two": ({(0, 0): "ß"}, "one capital letter"),
    "a huge letter": ({(0, 0): "A" * 100_000}, "Square (0, 0)"),
    "a huge number for a letter": ({(0, 0): 10**5000}, "Square (0, 0)"),
    "a control character": ({(0, 0): "\x1b"}, "holds '\\x1b'"),
    "one square for ever": (yielding(itertools.repeat(((0, 0), "A"))), "two tiles on (0, 0)"),
    "items that raises": (yielding(raising(KeyError("Q"))), "raised KeyError('Q')"),
    "an error that cannot be printed": (yielding(raising(Unprintable())), "Unprintable"),
}


@pytest.mark.parametrize("case", MALFORMED)
def test_a_malformed_solution_gets_a_short_verdict(case):
    solution, advice = MALFORMED[case]
    verdict = check(solution, "AT", WORDS)
    assert verdict.reason == "malformed"
    assert advice in verdict.message
    assert len(verdict.message) < 300


def test_endless_items_are_read_only_up_to_the_cap():
    columns = itertools.count()
    verdict = check(yielding(((0, column), "A") for column in columns), "AT", WORDS)
    assert verdict.reason == "malformed"
    assert next(columns) == 2 + SPARE_TILES + 1


def test_a_solution_is_read_once():
    answers = [{(0, 0): "T", (0, 1): "A"}, AT]
    assert not check(SimpleNamespace(items=lambda: answers.pop(0).items()), "AT", WORDS)
    assert answers == [AT]


def test_the_copy_holds_plain_values():
    class Chameleon(str):
        def __str__(self):
            return "A"

        upper = __str__

    one = enum.IntEnum("Line", "ONE").ONE
    [((row, column), letter)] = copy_solution({(one, Index()): Chameleon("X")}, "AT").items()
    assert [(type(v), v) for v in (row, column, letter)] == [(int, 1), (int, 1), (str, "X")]


@pytest.mark.parametrize("signal", [GameOver, KeyboardInterrupt])
def test_the_end_of_the_game_passes_through_the_checker(signal):
    with pytest.raises(signal):
        check(yielding(raising(signal)), "AT", WORDS)
