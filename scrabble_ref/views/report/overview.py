"""The report's first page, which needs no script: standings and the head-to-head grid."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from scrabble_ref.tournament.settings import Settings
from scrabble_ref.tournament.standings import Standing
from scrabble_ref.views.report.survey import Notes

LARGEST_GRID = 60


@dataclass(frozen=True)
class Scale:
    """The axis that the intervals are drawn on."""

    low: float
    high: float

    @classmethod
    def of(cls, rows: Sequence[Standing]) -> "Scale":
        values = [value for row in rows for value in (row.low, row.rating, row.high)]
        low, high = min([-10, *values]), max([10, *values])
        margin = (high - low) * 0.04
        return cls(low - margin, high + margin)

    def percent(self, rating: float) -> float:
        return round(100 * (rating - self.low) / (self.high - self.low), 2)

    def ticks(self) -> range:
        least = (self.high - self.low) / 5
        unit = 10 ** math.floor(math.log10(least))
        step = next(unit * n for n in (1, 2, 5, 10) if unit * n >= least)
        return range(math.ceil(self.low / step) * step, math.ceil(self.high), step)


class Meeting(NamedTuple):
    wins: int
    losses: int
    games: int


def grid(
    names: Sequence[str], notes: Mapping[str, Notes], author: str | None
) -> dict[int, list[Meeting]]:
    """A row for each of the leaders and the author, by place in the standings."""
    shown = {at: name for at, name in enumerate(names) if at < LARGEST_GRID or name == author}
    return {
        at: [
            Meeting(notes[name].beat[rival], notes[rival].beat[name], notes[name].met[rival])
            for rival in shown.values()
        ]
        for at, name in shown.items()
    }


def terms(settings: Settings) -> list[str]:
    rules = settings.rules
    return [
        f"{rules.start_tiles} to {rules.final_tiles} tiles",
        f"tables of {settings.table}",
        f"{rules.deal} deals",
        "CPU clock" if settings.clock == "cpu" else "wall clock",
        f"{rules.round_timeout:g} s a round",
    ]
