"""A referee for speed-Scrabble contests between programs."""

import importlib
from typing import TYPE_CHECKING

from scrabble_ref.core.function_player import Interrupted, Turn, player
from scrabble_ref.core.player import GameOver, PlayScrabble, Seat
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.board import Board
from scrabble_ref.game.checker import Verdict, check
from scrabble_ref.game.events import Event, Fault
from scrabble_ref.game.result import GameResult
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.tiles import Draw
from scrabble_ref.words.dictionary import Dictionary

if TYPE_CHECKING:
    from scrabble_ref.contest.grading import Grading
    from scrabble_ref.contest.tournament import Tournament
    from scrabble_ref.report.live import LiveReport
    from scrabble_ref.results import Results, load
    from scrabble_ref.running.referee import Referee

__all__ = [
    "Board",
    "Dictionary",
    "Draw",
    "Event",
    "Fault",
    "GameOver",
    "GameResult",
    "Grading",
    "Interrupted",
    "LiveReport",
    "PlayScrabble",
    "Referee",
    "Results",
    "Rules",
    "ScrabbleError",
    "Seat",
    "Tournament",
    "Turn",
    "Verdict",
    "check",
    "load",
    "player",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # Every player's process imports this package, and needs none of these.
        modules = {
            "Grading": "contest.grading",
            "LiveReport": "report.live",
            "Referee": "running.referee",
            "Results": "results",
            "Tournament": "contest.tournament",
            "load": "results",
        }
        if name not in modules:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{modules[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
