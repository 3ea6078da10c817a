"""The whole job: entries in, standings out, every game stored exactly once."""

import logging
import os
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import fields, replace
from typing import Any

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.presets import variant
from scrabble_ref.game.result import GameResult
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.seeds import seed_or_new
from scrabble_ref.isolation.cores import allowed_cores
from scrabble_ref.plugin.entry import PlayerSpec
from scrabble_ref.referee.mode import mode_for
from scrabble_ref.tournament import resume, schedule
from scrabble_ref.tournament.cautions import warn_of_exposure, warn_of_plans
from scrabble_ref.tournament.crews.crew import Crew
from scrabble_ref.tournament.crews.local import LocalCrew
from scrabble_ref.tournament.crews.venue import Audition
from scrabble_ref.tournament.intake import Entrant, take_in
from scrabble_ref.tournament.record import Record
from scrabble_ref.tournament.schedule import Fixture
from scrabble_ref.tournament.settings import Settings
from scrabble_ref.tournament.standings import Standings, standings_of
from scrabble_ref.tournament.store import Store, open_store
from scrabble_ref.words.dictionary import Dictionary

TOURNAMENT_RULES = Rules(deal="mirrored", round_timeout=1.0)
GAMES = 20
SAVE_INTERVAL = 0.5
"""Games are stored in groups, as a write to disk can take longer than a game."""

_log = logging.getLogger("scrabble_ref")


class Tournament:
    """The keywords are the flags of `scrabble-ref tournament`; with no `db`, nothing is kept."""

    def __init__(
        self,
        players: Iterable[PlayerSpec] | str | os.PathLike[str],
        dictionary: Dictionary,
        *,
        rules: Rules = TOURNAMENT_RULES,
        preset: str | None = None,
        blanks: bool = False,
        games: int = GAMES,
        table: int = 2,
        opponents: int | None = None,
        seed: int | None = None,
        db: str | os.PathLike[str] | None = None,
        replay_changed: bool = False,
        workers: int | None = None,
        cluster: str | None = None,
        isolation: str = "process",
        clock: str | None = None,
        memory: int | str | None = None,
        **rule_changes: Any,
    ) -> None:
        if not isinstance(dictionary, Dictionary) or not isinstance(rules, Rules):
            raise ScrabbleError("Tournament needs a Dictionary, and rules must be a Rules.")
        if unknown := set(rule_changes) - {field.name for field in fields(Rules)}:
            raise TypeError(f"Tournament() got an unexpected keyword argument {min(unknown)!r}")
        _check_count("games", games, least=1)
        _check_count("table", table, least=2)
        if opponents is not None:
            _check_count("opponents", opponents, least=2)
        if workers is not None:
            _check_count("workers", workers, least=1)
        if cluster is not None and (workers is not None or isolation != "process"):
            raise ScrabbleError(
                "--cluster plays in processes, on the workers that the cluster has. "
                "Leave out --workers and --isolation."
            )
        mode = mode_for(isolation, clock, memory)
        if cluster is not None:  # it is the workers' machines that need the clock
            mode = mode._replace(clock=clock or "cpu")
        self._settings = Settings(
            rules=variant(rules, dictionary.language, table, preset, blanks, **rule_changes),
            dictionary=dictionary.digest,
            language=dictionary.language,
            table=table,
            seed=seed_or_new(seed),
            **mode._asdict(),
        )
        self._seed_is_chosen = seed is not None
        self._intake = take_in(players)
        self._dictionary = dictionary
        self._games = games
        self._opponents = opponents
        self._db = db
        self._replay_changed = replay_changed
        self._cluster = cluster
        # On the wall clock, games side by side would be racing one another for the cores.
        self._workers = workers or (len(allowed_cores()) if mode.clock == "cpu" else 1)
        self._progress = (0, 0)

    @property
    def rules(self) -> Rules:
        """The rules of every game, with the preset and single changes applied."""
        return self._settings.rules

    @property
    def progress(self) -> tuple[int, int]:
        """How many games the current run has played, and how many it has to play in all."""
        return self._progress

    def run(self, on_game: Callable[[GameResult], object] | None = None) -> Standings:
        """Play every game that is not stored yet, calling `on_game` after each."""
        self._require_a_table(self._intake.entrants.values())
        warn_of_plans(self._settings, self._intake, self._games)
        if self._settings.isolation == "process" and self._cluster is None:
            warn_of_exposure(self._intake, self._db)
        with open_store(self._db, writing=True) as store:
            veterans = self._resume(store)
            with closing(self._crew()) as crew:
                entrants = self._audition(crew, veterans)
                self._require_a_table(entrants.values())
                self._enter(store, entrants, veterans)
                names = [name for name, entrant in entrants.items() if not entrant.set_aside]
                self._play(crew, self._plan(store, names), store, on_game)
            return standings_of(store)

    def _resume(self, store: Store) -> dict[str, Entrant]:
        if store.is_new:
            return {}
        if not self._seed_is_chosen:
            self._settings = replace(self._settings, seed=store.settings.seed)
        resume.check_settings(self._settings, store)
        veterans = resume.veterans_of(store)
        changed = resume.changed(self._intake.entrants, veterans)
        if changed and not self._replay_changed:
            raise resume.EntriesChanged(changed, store)
        return veterans

    def _crew(self) -> Crew:
        if self._cluster is None:
            return LocalCrew(self._settings, self._dictionary, self._intake.parcels, self._workers)
        from scrabble_ref.tournament.crews.cluster import ClusterCrew

        return ClusterCrew(self._settings, self._dictionary, self._intake.parcels, self._cluster)

    def _audition(self, crew: Crew, veterans: dict[str, Entrant]) -> dict[str, Entrant]:
        """Set up each entry that has not played yet, and set aside those that fail."""
        entrants = dict(self._intake.entrants)
        proven = {name for name, e in veterans.items() if entrants.get(name, e).digest == e.digest}
        for outcome in crew.run([Audition(n) for n in self._intake.parcels if n not in proven]):
            if isinstance(outcome, Audition) and outcome.problem is not None:
                entrants[outcome.name] = entrants[outcome.name].refused(outcome.problem)
        return entrants

    def _require_a_table(self, entrants: Iterable[Entrant]) -> None:
        entrants = list(entrants)
        reasons = [f"\n  {e.name}: {e.set_aside}" for e in entrants if e.set_aside]
        if (able := len(entrants) - len(reasons)) < self._settings.table:
            raise ScrabbleError(
                f"A table needs {self._settings.table} players, but only {able} can play. Each .py "
                "file, sub-folder or zip in a folder is one entry." + "".join(reasons)
            )

    def _enter(
        self, store: Store, entrants: dict[str, Entrant], veterans: dict[str, Entrant]
    ) -> None:
        if store.is_new:
            store.create(self._settings, self._dictionary)
        if absent := sorted(veterans.keys() - entrants.keys()):
            _log.warning(
                f"Not entered this time, but their games still count: {', '.join(absent)}."
            )
        store.enter((veterans | entrants).values(), voided=resume.changed(entrants, veterans))

    def _plan(self, store: Store, names: list[str]) -> list[Fixture]:
        size, seed, sampled = self._settings.table, self._settings.seed, []
        if self._opponents is None or (self._opponents >= len(names) - 1 and size == 2):
            tables = schedule.round_robin(names, size, self._games)
        else:
            tables = sampled = schedule.sample(
                names, size, self._opponents, seed, store.sampled_tables()
            )
        played = store.played()
        fixtures = [
            Fixture(table, number)
            for table in schedule.in_playing_order(tables)
            for number in range(self._games)
            if number not in played.get(table, ())
        ]
        store.schedule(len(fixtures) + sum(map(len, played.values())), sampled)
        return fixtures

    def _play(
        self,
        crew: Crew,
        fixtures: list[Fixture],
        store: Store,
        on_game: Callable[[GameResult], object] | None,
    ) -> None:
        self._progress = (0, len(fixtures))
        unsaved: list[Record] = []
        saved_at = time.monotonic()
        try:
            for outcome in crew.run(fixtures):
                if isinstance(outcome, Record):
                    unsaved.append(outcome)
                    self._progress = (self._progress[0] + 1, len(fixtures))
                    if on_game is not None:
                        on_game(outcome.result())
                if unsaved and time.monotonic() > saved_at + SAVE_INTERVAL:
                    store.add(unsaved)
                    unsaved, saved_at = [], time.monotonic()
        finally:  # also on Ctrl-C
            store.add(unsaved)


def _check_count(name: str, value: object, *, least: int) -> None:
    if type(value) is not int or value < least:
        raise ScrabbleError(f"{name} must be a whole number, {least} or more, not {value!r}.")
