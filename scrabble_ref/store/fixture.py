"""What tells one of a contest's games from the others, and the deal and seats that follow."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from scrabble_ref.entries.origin import Origin
from scrabble_ref.game.seeds import derive
from scrabble_ref.store.points import DEFAULT_POINTS, Points
from scrabble_ref.store.settings import Settings

Table = tuple[str, ...]
"""Its players' names: sorted in a tournament, and elsewhere an entry and then any rival."""

SHARED_BY_ALL_TABLES = 0
"""The cohort whose deals depend on a game's number alone, and so are no secret."""


class Fixture(NamedTuple):
    """A table's game, and all that decides its deal.

    An entry's code can remember racks, and its author can read them in a report. So no entry gets
    a deal twice, and none gets a deal that was played before its present code was entered.
    """

    table: Table
    number: int
    """From 0. The games that an entry plays on one core, for its speed-up, count down from -1."""
    cohort: int = 1
    """That of the table's newest entry. Those that one run enters, new or changed, are a cohort."""
    replays: tuple[str, ...] = ()
    """Why each earlier attempt at this game was given up."""
    knockout: int = 0
    """The `id` of the knockout that it belongs to, or 0 if it counts in the standings."""

    @property
    def slot(self) -> tuple[Table, int]:
        """Its place in the schedule, which is the same for every attempt."""
        return self.table, self.number

    @property
    def is_on_one_core(self) -> bool:
        return self.number < 0

    def twin_on_one_core(self) -> "Fixture":
        """It has a deal of its own, or the entry could gain by remembering the racks."""
        return self._replace(number=-1 - self.number)

    @property
    def key(self) -> tuple[object, ...]:
        """The parts that decide its deal and seats."""
        if self.cohort == SHARED_BY_ALL_TABLES:
            return self.slot
        return self if self.knockout else self[:-1]

    def again(self, cause: str) -> "Fixture":
        """The same game on a new deal.

        A count would not do. A worker may begin a second attempt and die, and its executor, which
        never heard of that, would then deal the second attempt again.
        """
        return self._replace(replays=(*self.replays, cause))

    def seed(self, settings: Settings) -> int:
        # A shared deal is played once from each seat: everyone gets every rack, and nobody twice.
        deal = self.number // len(self.table) if settings.rules.deal == "shared" else self.number
        if self.cohort == SHARED_BY_ALL_TABLES:
            return derive(settings.seed, "deal", deal)
        # Entries that are measured side by side, and never meet, share their deals.
        is_measured = settings.kind == "grading" or len(self.table) == 1
        names = json.dumps(self.table[1:] if is_measured else self.table)
        purpose = f"knockout {self.knockout}" if self.knockout else "deal"
        return derive(settings.seed, purpose, self.cohort, names, deal, *self.replays)

    def may_share_its_deal(self, settings: Settings) -> bool:
        """Whether other games of a tournament have the same tiles, and so some of the same luck."""
        return self.cohort == SHARED_BY_ALL_TABLES or settings.rules.deal == "shared"

    def seating(self) -> tuple[str, ...]:
        turn = self.number % len(self.table)
        return self.table[turn:] + self.table[:turn]


@dataclass(frozen=True)
class SchedulePlan:
    """That of a tournament's last run without a budget."""

    games: int
    opponents: int | None


@dataclass(frozen=True)
class BudgetPlan:
    """A tournament's last run was under a budget, and so it has no schedule to finish."""

    limit: str
    """As it was typed."""
    cohort: int
    """The one that was to come next, which tells whether an entry has been added or changed."""
    stopped: Literal["budget", "settled"] | None = None


@dataclass(frozen=True)
class GradingPlan:
    """Every entry plays this many games alone, and as many against each of the rivals."""

    games: int
    rivals: Mapping[str, str]
    """Each rival's own name, by the name that it has in the games."""
    under_gil: Sequence[str] = ()
    """With a speed-up to explain, the entries whose threads would share one GIL."""
    points: Points = DEFAULT_POINTS
    decisions: Mapping[str, tuple[str, bool]] = field(default_factory=dict)
    """Whether the organiser gives an entry the points for concurrency, while it has that digest."""
    origins: Mapping[str, Origin] = field(default_factory=dict)

    def fixtures(self, name: str, settings: Settings) -> list[Fixture]:
        """The entry is first at its table, so its name does not decide which seat it gets."""
        alone = [Fixture((name,), number) for number in range(self.games)]
        races = [each._replace(table=(name, rival)) for rival in self.rivals for each in alone]
        return [*with_twins(alone, settings), *races]

    def includes(self, fixture: Fixture, settings: Settings) -> bool:
        name, *rivals = fixture.table
        is_table = name not in self.rivals and rivals in [[], *([each] for each in self.rivals)]
        first = -self.games if settings.measures_speed_up and not rivals else 0
        return is_table and first <= fixture.number < self.games


def with_twins(alone: list[Fixture], settings: Settings) -> list[Fixture]:
    """Any games on one core come in between, so that a slow spell of the machine slows both."""
    if not settings.measures_speed_up:
        return alone
    return [fixture for each in alone for fixture in (each, each.twin_on_one_core())]
