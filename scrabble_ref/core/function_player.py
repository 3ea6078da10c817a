"""Function players: called afresh for each rack, and interrupted by a new tile."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import update_wrapper
from random import Random
from typing import Any, overload

from scrabble_ref.core.player import PlayScrabble, Seat, TileQueue
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.board import Board
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.solution import copy_solution, plain_cells
from scrabble_ref.words.dictionary import Dictionary


class Interrupted(BaseException):
    """A new tile has arrived. Do not catch it: the function is called again with the new rack."""


@dataclass(frozen=True)
class Turn:
    """One rack to solve."""

    tiles: str
    previous: Board | None
    """The player's own legal board from the round just ended, if it had one."""
    prepared: Any = field(repr=False)
    """What the player's `setup` function returned."""
    dictionary: Dictionary
    rules: Rules
    random: Random = field(repr=False)
    _queue: TileQueue = field(repr=False)

    def checkpoint(self) -> None:
        """Raise `Interrupted` if a tile has arrived. Call it often in a long search."""
        if not self._queue.empty():
            raise Interrupted


Function = Callable[[Turn], object]
Setup = Callable[[Dictionary], object]


class FunctionPlayer:
    """A function marked with `@player`. It can still be called."""

    def __init__(self, function: Function, setup: Setup | None) -> None:
        self.function = function
        self.setup = setup
        self.__name__ = type(function).__name__  # for a callable object, which has no name
        update_wrapper(self, function, updated=())

    def __call__(self, turn: Turn) -> object:
        return self.function(turn)


@overload
def player(function: Function, /, *, setup: Setup | None = None) -> FunctionPlayer: ...
@overload
def player(*, setup: Setup | None = None) -> Callable[[Function], FunctionPlayer]: ...
def player(
    function: Function | None = None, /, *, setup: Setup | None = None
) -> FunctionPlayer | Callable[[Function], FunctionPlayer]:
    """Mark a function as a player. It takes a `Turn` and returns a board, or None to pass."""
    if setup is not None and not callable(setup):
        raise ScrabbleError(
            f"setup must be a function that takes the dictionary, not {type(setup).__name__}. "
            "Write @player(setup=build_index), without calling it."
        )
    if function is None:
        return lambda function: player(function, setup=setup)
    if isinstance(function, type) or not callable(function):
        raise ScrabbleError(
            "@player marks a function. A class needs only to subclass PlayScrabble."
        )
    return FunctionPlayer(function, setup)


class TurnTaker(PlayScrabble):
    """Plays a whole game with a function player."""

    def __init__(self, function_player: FunctionPlayer) -> None:
        self._player = function_player
        self._prepared: object = None
        self.thinking = False
        """True only inside the player's function. In a process, a signal handler in `isolation/`
        raises `Interrupted`, and it may do so only there: anywhere else nothing would catch it."""

    def set_dictionary(self, dictionary: Dictionary) -> None:
        if self._player.setup is not None:
            self._prepared = self._player.setup(dictionary)

    def start_competition(self, seat: Seat) -> None:
        rack, board = seat.tiles, None
        while True:
            board = self._play_round(seat, rack, board)
            draw = seat.queue.latest()
            if draw.tiles != rack + draw.added:
                board = None  # latest() skipped a draw, so it is not from the round just ended
            rack = draw.tiles

    def _play_round(self, seat: Seat, rack: str, previous: Board | None) -> Board | None:
        turn = Turn(
            rack, previous, self._prepared, seat.dictionary, seat.rules, seat.random, seat.queue
        )
        try:
            solution = self._think(turn)
            if solution is None:
                return None
            # Copying calls the solution's items(): the player's code, which may be interrupted.
            if plain_cells(solution) is None:
                solution = copy_solution(solution, rack)
        except Interrupted:
            return None
        if not seat.submit(solution):
            return None
        board = copy_solution(solution, rack)  # after submitting, so that it delays no board
        return board if isinstance(board, Board) else None

    def _think(self, turn: Turn) -> object:
        try:
            self.thinking = True
            turn.checkpoint()
            return self._player.function(turn)
        finally:
            self.thinking = False


Player = type[PlayScrabble] | FunctionPlayer


def instance_of(player: Player) -> PlayScrabble:
    """A clean instance of either kind of player."""
    return TurnTaker(player) if isinstance(player, FunctionPlayer) else player()
