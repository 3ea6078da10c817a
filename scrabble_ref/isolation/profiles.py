"""A player's profile. Its process sends one after each game, in its last message.

The player could send such a message itself, so it is read as plain data. No result depends on it.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from scrabble_ref.isolation.protocol import text

_MOST_FUNCTIONS = 25


class FunctionTime(NamedTuple):
    function: str
    file: str
    line: int
    calls: int
    own_time: float
    total_time: float
    """With the functions that it called."""


class Timings(NamedTuple):
    time: float
    """Of all functions, including any that are too small to be listed."""
    functions: list[FunctionTime]
    """The one with the most time of its own comes first."""

    def shortened(self) -> "Timings":
        return self._replace(functions=self.functions[:_MOST_FUNCTIONS])


class Profile(NamedTuple):
    games: int
    setup: Timings
    """Of one set-up."""
    play: Timings
    """Of all the games together."""


def summed(functions: Iterable[FunctionTime]) -> Timings:
    """Add up the figures of each function, over threads or over games."""
    sums: dict[tuple[str, str, int], FunctionTime] = {}
    for new in functions:
        if old := sums.get(new[:3]):
            new = new._replace(
                calls=old.calls + new.calls,
                own_time=old.own_time + new.own_time,
                total_time=old.total_time + new.total_time,
            )
        sums[new[:3]] = new
    ranked = sorted(sums.values(), key=lambda function: -function.own_time)
    return Timings(sum(function.own_time for function in ranked), ranked)


def over_games(profiles: Sequence[Profile]) -> Profile:
    functions = summed(function for each in profiles for function in each.play.functions).functions
    play = Timings(sum(each.play.time for each in profiles), functions)
    return Profile(len(profiles), profiles[0].setup, play)


def profile_from(sent: Any) -> Profile | None:
    """One game's profile, as it came in JSON."""
    try:
        _, setup, play = sent
        return Profile(1, _timings(*setup), _timings(*play))
    except (ValueError, TypeError, OverflowError):
        return None


def _timings(time: Any, rows: Any) -> Timings:
    functions = [
        FunctionTime(text(name), text(file), int(line), int(calls), _seconds(own), _seconds(total))
        for name, file, line, calls, own, total in rows
    ]
    return Timings(_seconds(time), functions)


def _seconds(value: Any) -> float:
    if not 0 <= value < 1e9:
        raise ValueError(value)
    return float(value)
