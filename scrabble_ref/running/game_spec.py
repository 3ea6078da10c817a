"""All that sets one game apart from the others that its referee plays."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from scrabble_ref.entries.entry import Entry
from scrabble_ref.game import events
from scrabble_ref.game.rounds import rounds_of
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.timeline import DEAL_DELAY
from scrabble_ref.isolation.profiles import Profile


class Side(NamedTuple):
    """With the seed and the rules, this is all that one player saw of a game.

    Rivals reach a player in just one way: a go deals it the next tile. In a round that the player
    finished or passed on, a game of one moves on by itself. That leaves the rounds in which it was
    outrun, and alone, each of those runs out of time at the moment when the next tile came.
    """

    seat: int
    """From 0."""
    table: int
    outrun: Mapping[int, float]
    """For each round that a rival cut short, the seconds between its tiles and the next."""


@dataclass(frozen=True)
class GameSpec:
    entries: Sequence[Entry]
    seed: int
    rules: Rules | None = None
    """None for the referee's own."""
    side: Side | None = None
    """The one entry plays this side of an earlier game again, without its rivals."""
    unattended: bool = False
    """No author is there to mend an entry that will not load. So it has a fault, and the others
    play on."""
    seeds_random_module: bool = False
    """Seed it for a player in a thread, as is done in a process. It is the whole program's, so only
    a program that does nothing else may ask for this."""
    on_profile: Callable[[Profile], object] | None = None
    """Called after the game, for each entry that is `profiled` and has handed its profile over."""
    on_trace: Callable[[str, str], object] | None = None
    """Called after the game for each player in a process, with its name and what it sent as its
    trace. That is nothing unless the entry is `traced`."""


def side_of(game: Sequence[events.Event], player: str) -> Side:
    """No round is cut short after the last tile that reached `player` before its fault.

    So on a slower machine, it still has the time to get as far as that fault.
    """
    start, rounds = game[0], rounds_of(game)
    assert isinstance(start, events.Started)
    delay = DEAL_DELAY if start.clock == "cpu" else 0.0
    out, outrun = rounds[-1].hands[player].out, {}
    for round in rounds:
        hand, go = round.hands[player], round.go
        if go and not (hand.board or hand.passed or (out and out.time < go.time + delay)):
            outrun[round.number] = go.took + delay
    return Side(start.players.index(player), len(start.players), outrun)
