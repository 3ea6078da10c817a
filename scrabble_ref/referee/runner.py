"""What a CompetitorThread needs in order to run a player, wherever that player lives."""

from typing import Protocol

from scrabble_ref.game.events import Fault
from scrabble_ref.referee.desk import Desk

SETUP_GRACE = 30.0
"""Seconds past `setup_time` after which set-up is a fault."""
STOP_GRACE = 0.25
"""Seconds that a player has to stop after the game."""

SLOW_TO_STOP = Fault("timeout", f"stop_playing did not return within {STOP_GRACE} s")


class PlayerFailed(Exception):
    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.message)
        self.fault = fault


def slow_setup(stage: str, limit: float) -> Fault:
    return Fault("timeout", f"set-up did not finish within {limit:g} s: it was still in {stage}")


class Runner(Protocol):
    """Runs one player for one game, in its CompetitorThread."""

    stage: str
    """Where the player is now: "import", "the constructor", "play", "stop_playing" and so on."""

    def set_up(self) -> float:
        """Return the seconds that set-up took, or raise `PlayerFailed` or `LoadError`."""

    def play(self, desk: Desk, penalty: float) -> None:
        """Play until the player has stopped after the end of the game."""
