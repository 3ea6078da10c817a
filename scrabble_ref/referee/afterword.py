"""What can be said of a player only once its game is over."""

from collections.abc import Iterator

from scrabble_ref.game.events import Abandoned, Event, Faulted, Lagged, Printed
from scrabble_ref.game.state import Game
from scrabble_ref.referee.competitor import CompetitorThread
from scrabble_ref.referee.runner import SLOW_TO_STOP

NOTABLE_LAG = 0.02
NOTABLE_LAG_IN_THREADS = 0.5
"""Threads take turns, so there a short lag may be no fault of the player's."""


def afterword(competitor: CompetitorThread, game: Game) -> Iterator[Event]:
    player, desk, runner = competitor.player, competitor.desk, competitor.runner
    seconds, round = desk.longest_lag
    if 0 < (taken := desk.draw.round) < game.round and not desk.has_left:
        seconds, round = max((seconds, round), (game.time - game.visible_at[taken], taken + 1))
    if seconds > (NOTABLE_LAG if runner.isolated else NOTABLE_LAG_IN_THREADS):
        yield Lagged(game.time, player, round, seconds)
    if runner.stage == "stop_playing":
        yield Faulted(game.time, player, SLOW_TO_STOP)
    elif runner.stage == "play":
        yield Abandoned(game.time, player)
    if runner.output:
        yield Printed(game.time, player, runner.output)
