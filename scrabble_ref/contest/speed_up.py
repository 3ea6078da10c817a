"""How much quicker an entry is on several cores than on one, and why it may be no quicker."""

import ast
import math
import statistics
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from random import Random
from typing import Literal

from scrabble_ref.entries.imports import parse
from scrabble_ref.entries.snapshot import Snapshot
from scrabble_ref.formatting import count
from scrabble_ref.game.attempts import Attempt, board_times, median_time

LEAST_GAIN = 1.2
RESAMPLES = 200

Cause = Literal["gil", "one_thread", "unknown"]
Games = Sequence[Sequence[Attempt]]

_CAUSES: dict[Cause, str] = {
    "gil": "The GIL is the likely reason: it lets only one thread at a time run Python code. Work "
    "of several milliseconds or more can be shared among processes, as with ProcessPoolExecutor.",
    "one_thread": "It has only one thread, so the other cores have nothing to do.",
    "unknown": "One thread may do nearly all of the work, or sharing it may cost what it saves.",
}
_PROCESSES = {"multiprocessing", "subprocess", "ProcessPoolExecutor", "fork"}


@dataclass(frozen=True)
class SpeedUp:
    """The times are medians for a board. A figure is None if there were too few boards for it."""

    cores: int
    time: float | None
    time_on_one_core: float | None
    ratio: float | None = None
    low: float | None = None
    high: float | None = None
    cause: Cause | None = None
    """If it shows no gain, the likely reason."""

    @property
    def share_of_ideal(self) -> float:
        return (self.ratio or 0) / self.cores

    def __str__(self) -> str:
        if self.ratio is None:
            return "-"
        interval = "" if self.low is None else f" ({self.low:.2f} to {self.high:.2f})"
        return f"{self.ratio:.2f}{interval}"

    def explanation(self) -> str:
        """Nothing, for an entry that clearly gains."""
        if self.ratio is None:
            where = count(self.cores, "core") if self.time is None else "one core"
            return f"It finished no board on {where}, so it has no speed-up."
        if self.cause:
            return f"It shows no gain. {_CAUSES[self.cause]}"
        is_unsure = self.low is None or self.low <= 1
        return "So few games cannot tell this gain from luck. Play more --games." * is_unsure


def figures_of(found: SpeedUp | None) -> dict[str, object]:
    """As JSON keys and a spreadsheet's columns. `median_time` is the time on all of the cores."""
    return {
        "speed_up": found and found.ratio,
        "speed_up_low": found and found.low,
        "speed_up_high": found and found.high,
        "median_time_one_core": found and found.time_on_one_core,
        "no_gain_cause": found and found.cause,
    }


def is_under_the_gil(entry: Snapshot) -> bool:
    """Whether all of an entry's Python has one GIL to share, as far as its files show."""
    if sysconfig.get_config_var("Py_GIL_DISABLED") or entry.command:
        return False
    code = (file.content for name, file in entry.files.items() if name.endswith(".py"))
    return not any(_starts_processes(tree) for tree in map(parse, code) if tree)


def _starts_processes(tree: ast.Module) -> bool:
    """An import that is not used does not count: it is often left over from an experiment."""
    imported, used = set(), set()
    for node in ast.walk(tree):
        match node:
            case ast.Import() | ast.ImportFrom():
                for alias in node.names:
                    parts = f"{getattr(node, 'module', '')}.{alias.name}".split(".")
                    if _PROCESSES.intersection(parts):
                        imported.add(alias.asname or alias.name.partition(".")[0])
            case ast.Name(id=name) | ast.Attribute(attr=name):
                used.add(name)
    return not used.isdisjoint(imported | _PROCESSES)


def speed_up_of(
    on_one_core: Games, on_all: Games, cores: int, under_gil: bool, threads: int | None
) -> SpeedUp:
    """`threads` are the entry's own, if the race finder could count them."""
    slow, quick = median_time(chain(*on_one_core)), median_time(chain(*on_all))
    if not (slow and quick):
        return SpeedUp(cores, quick, slow)
    ratio, low, high = slow / quick, None, None
    sides = [[times for times in map(board_times, side) if times] for side in (on_one_core, on_all)]
    if min(map(len, sides)) > 1:
        errors = list(map(_standard_error, sides))
        # Welch's degrees of freedom, for two samples whose spreads may differ.
        parts = sum(error**4 / (len(side) - 1) for error, side in zip(errors, sides, strict=True))
        freedom = math.hypot(*errors) ** 4 / parts if parts else math.inf
        margin = math.exp(_t_value(freedom) * math.hypot(*errors))
        low, high = ratio / margin, ratio * margin
    cause: Cause | None = None
    if ratio < LEAST_GAIN:
        cause = "unknown" if not under_gil else "one_thread" if threads == 0 else "gil"
    return SpeedUp(cores, quick, slow, ratio, low, high, cause)


def _standard_error(games: list[list[float]]) -> float:
    """Of the logarithm of the median, by the bootstrap.

    It draws whole games, as the racks of one share most of their tiles, and the machine's luck.
    """
    random, size = Random(0), len(games)
    draws = (chain(*random.choices(games, k=size)) for _ in range(RESAMPLES))
    spread = statistics.stdev([math.log(statistics.median(times)) for times in draws])
    return spread * math.sqrt(size / (size - 1))


def _t_value(freedom: float) -> float:
    """Student's t for a 95% interval, by a series that is within 2% of it."""
    return 1.96 + 2.37 / freedom + 2.82 / freedom**2 + 2.56 / freedom**3 + 3 / freedom**4
