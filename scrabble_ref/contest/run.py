"""Playing a stored contest's games, and storing each as it comes."""

import math
import time
from collections.abc import Callable, Sequence

from scrabble_ref.contest.executors.jobs import Executor
from scrabble_ref.contest.forecast import Forecast
from scrabble_ref.contest.kills import Kills
from scrabble_ref.game.result import GameResult
from scrabble_ref.store.database import Store
from scrabble_ref.store.fixture import Fixture
from scrabble_ref.store.record import Record

SAVE_INTERVAL = 0.5
"""Games are stored in groups, as a write to disk can take longer than a game."""

OnGame = Callable[[GameResult], object] | None


class Run:
    """A contest whose workers are ready. `names` are the entries that can play."""

    def __init__(self, store: Store, executor: Executor, names: list[str]) -> None:
        self.names = names
        self.played = 0
        """How many games this run has played."""
        self.kills = Kills()
        self.executor = executor
        self._store = store
        self._cohorts = {name: entry.cohort for name, entry in store.entries().items()}

    def play(
        self,
        fixtures: Sequence[Fixture],
        on_game: OnGame = None,
        forecast: Forecast | None = None,
        deadline: float = math.inf,
    ) -> None:
        """Play and store these games, calling `on_game` after each.

        At the `deadline`, on `time.monotonic`, the games in play are given up and the run must end.
        """
        forecast = forecast or Forecast(len(fixtures))
        fixtures = [
            fixture._replace(cohort=max(self._cohorts[name] for name in fixture.table))
            for fixture in fixtures
        ]
        unsaved: list[Record] = []
        saved_at = time.monotonic()
        try:
            for record in self.kills.records_that_count(self.executor, fixtures):
                if isinstance(record, Record):
                    unsaved.append(record)
                    self.played += 1
                    forecast.count_game()
                    if on_game is not None:
                        on_game(record.result())
                if unsaved and time.monotonic() > saved_at + SAVE_INTERVAL:
                    self._store.add(unsaved)
                    unsaved, saved_at = [], time.monotonic()
                if time.monotonic() >= deadline:
                    break
        finally:  # also on Ctrl-C
            self._store.add(unsaved)
