"""What a CompetitorThread needs in order to run a player, wherever that player lives."""

from typing import Protocol

from scrabble_ref.game.events import Fault

SETUP_GRACE = 30.0
"""Seconds past `setup_time` after which set-up is a fault."""
STOP_GRACE = 0.25
"""Seconds that a player has to stop after the game."""

SLOW_TO_STOP = Fault("timeout", f"stop_playing did not return within {STOP_GRACE} s")


class Runner(Protocol):
    """Runs one player for one game, in its CompetitorThread."""

    isolated: bool
    """An isolated runner can kill its player, so it keeps the time limits itself."""
    stage: str
    """Where the player is now: "import", "the constructor", "play", "stop_playing" and so on."""
    output: str

    def set_up(self) -> float:
        """Return the seconds that set-up took, or raise `PlayerFailed` or `LoadError`."""

    def play(self, penalty: float) -> None:
        """Play, starting `penalty` seconds late, until the player has stopped after the game."""

    def close(self) -> None:
        """Called last, whatever has happened."""
