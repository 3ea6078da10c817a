"""A player's profile, and how it gets from the player's process to the referee.

After each game the process prints it as one last line, which arrives in the `output` event. The
player could print such a line itself, so it is read as plain data, and no result depends on it.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from scrabble_ref.game.events import Printed
from scrabble_ref.game.result import GameResult
from scrabble_ref.isolation.protocol import text

_MARK = "\nscrabble-ref profile: "
_MOST_FUNCTIONS = 25
"""For set-up, and again for play. The line must fit in the end of the output that is kept."""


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


def profile_line(setup: Timings, play: Timings) -> bytes:
    parts = [
        (part.time, [(*f[:4], round(f[4], 7), round(f[5], 7)) for f in _largest(part.functions)])
        for part in (setup, play)
    ]
    return text(f"{_MARK}{json.dumps(parts, ensure_ascii=False)}\n").encode()


def _largest(functions: list[FunctionTime]) -> list[FunctionTime]:
    return functions[:_MOST_FUNCTIONS]


def profile_of(results: Iterable[GameResult]) -> Profile | None:
    """From the games of one profiled entry, alone. None if it handed over no profile."""
    setups, plays = [], []
    for event in (event for result in results for event in result.events):
        if type(event) is Printed and _MARK in event.text:
            line = event.text.rpartition(_MARK)[2].partition("\n")[0]
            with suppress(ValueError, TypeError, OverflowError, RecursionError):
                setup, play = (_timings(*part) for part in json.loads(line))
                setups.append(setup)
                plays.append(play)
    if not plays:
        return None
    functions = summed(function for play in plays for function in play.functions).functions
    return Profile(len(plays), setups[0], Timings(sum(play.time for play in plays), functions))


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
