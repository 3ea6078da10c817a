"""What a player can do to a game: the inputs of the state machine."""

from dataclasses import dataclass

from scrabble_ref.game.board import Board
from scrabble_ref.game.checker import Verdict
from scrabble_ref.game.events import Fault


@dataclass(frozen=True)
class Move:
    seat: int
    time: float
    round: int
    """The round of the last draw that the player took."""


@dataclass(frozen=True)
class Submission(Move):
    """A board that has been checked and found legal."""

    board: Board


@dataclass(frozen=True)
class IllegalSubmission(Move):
    """An illegal board. It is recorded, and changes nothing."""

    board: Board
    verdict: Verdict


@dataclass(frozen=True)
class Pass(Move):
    """The player waits for the next tile."""


@dataclass(frozen=True)
class Leave(Move):
    """The player has returned or, with a fault, crashed. It passes in every round from now on."""

    fault: Fault | None = None


@dataclass(frozen=True)
class TimeOut:
    """The round's time has run out. This comes from the clock, not from a player."""

    time: float
