"""One player's side of an earlier game, played again without its rivals.

Rivals reach a player in just one way: a go deals it the next tile. In a round that the player
finished or passed on, a game of one moves on by itself. That leaves the rounds in which it was
outrun, and here each of those runs out of time at the moment when the next tile came.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from scrabble_ref.game import events
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.state import Game
from scrabble_ref.game.timeline import DEAL_DELAY
from scrabble_ref.running.referee import Referee
from scrabble_ref.words.dictionary import Dictionary


class Side(NamedTuple):
    """With the seed and the rules, this is all that one player saw of a game."""

    seat: int
    """From 0."""
    table: int
    outrun: Mapping[int, float]
    """For each round that a rival cut short, the seconds between its tiles and the next."""


def side_of(game: Sequence[events.Event], player: str) -> Side:
    """No round is cut short after the last tile that reached `player` before its fault.

    So on a slower machine, it still has the time to get as far as that fault.
    """
    start = game[0]
    assert isinstance(start, events.Started)
    delay = DEAL_DELAY if start.clock == "cpu" else 0.0
    finished, out_at = set(), math.inf
    for event in game:
        match event:
            case events.Solved() | events.Passed() if event.player == player:
                finished.add(event.round)
            case events.Faulted() | events.Left() if event.player == player:
                out_at = min(out_at, math.inf if _is_after_play(event, game) else event.time)
    outrun = {
        go.round: go.took + delay
        for go in game
        if isinstance(go, events.Go) and go.round not in finished and go.time + delay <= out_at
    }
    return Side(start.players.index(player), len(start.players), outrun)


def _is_after_play(event: events.Event, game: Sequence[events.Event]) -> bool:
    """A fault in `stop_playing` follows the winning go, which stopped the player."""
    end, later = game[-1], game[game.index(event) :]
    has_winner = isinstance(end, events.Ended) and end.winner is not None
    return has_winner and not any(isinstance(each, events.Go) for each in later)


class SoloReferee(Referee):
    """Plays games of one player, who gets the tiles and the random numbers of its `side`."""

    def __init__(self, dictionary: Dictionary, side: Side, **options: Any) -> None:
        super().__init__(dictionary, **options)
        self._side = side

    def _seating(self, players: int) -> tuple[Sequence[int], int]:
        return [self._side.seat], self._side.table

    def _new_game(self, names: Sequence[str], tiles: Sequence[str], delay: float) -> Game:
        return _CutShort(names, tiles, self._rules, delay, self._side.outrun.items())


class _CutShort(Game):
    def __init__(
        self,
        players: Sequence[str],
        tiles: Sequence[str],
        rules: Rules,
        delay: float,
        outrun: Iterable[tuple[int, float]],
    ) -> None:
        super().__init__(players, tiles, rules, delay)
        self._limits = {number: max(0.0, seconds - delay) for number, seconds in outrun}

    def _deal(self, visible_at: float) -> events.Event:
        dealt = super()._deal(visible_at)
        self.deadline = min(self.deadline, visible_at + self._limits.get(self.round, math.inf))
        return dealt
