"""What every stored contest shares: entries in, and each game stored exactly once.

A run compares today's settings and entries with the database, checks that each new entry can be
set up, and then plays the fixtures that it is given. So starting, resuming and adding a late entry
are all the same steps. Which fixtures to play is for the caller to choose:

    with contest.open() as store, contest.start(store) as run:
        run.play(fixtures_for(run.names, store.played()), on_game)
"""

import logging
import math
import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from scrabble_ref.command_lines import for_shell
from scrabble_ref.entries.entry import Entry, PlayerSpec
from scrabble_ref.entries.policy import NO_POLICY, Policy
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.result import GameResult
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.seeds import seed_or_new
from scrabble_ref.isolation import access, capacity, host
from scrabble_ref.running.referee import mode_for
from scrabble_ref.tournament.copies import copies_in
from scrabble_ref.tournament.executors.jobs import Executor, SetUpCheck, require_confinement
from scrabble_ref.tournament.executors.local import LocalExecutor
from scrabble_ref.tournament.forecast import Forecast
from scrabble_ref.tournament.intake import Intake, StoredEntry, take_in
from scrabble_ref.tournament.kills import Kills
from scrabble_ref.tournament.record import Record
from scrabble_ref.tournament.schedule import Fixture
from scrabble_ref.tournament.settings import Settings
from scrabble_ref.tournament.store import Store, open_store
from scrabble_ref.words.dictionary import Dictionary

SAVE_INTERVAL = 0.5
"""Games are stored in groups, as a write to disk can take longer than a game."""

_EARLIER_BUNDLED = {
    "champion": ("2dfb7f2de1f6176f13170ab36d1c5fbb422cb567318d599a451c5f4a31fdca8b",),
}
"""The digests of bundled players in earlier releases. An upgrade must not stop a tournament."""

_log = logging.getLogger("scrabble_ref")


class SettingsChanged(ScrabbleError):
    """A database holds games that were played under other settings."""


class EntriesChanged(ScrabbleError):
    def __init__(self, names: Collection[str], store: Store) -> None:
        self.names = ", ".join(sorted(names))
        super().__init__(
            f"Changed since their games in {store.path} were played: {self.names}. Put the earlier "
            "files back, or add --replay-changed to strike out just those games and play them "
            "again, or start afresh with another --db."
        )


class Contest:
    """The entries, the settings of all their games, and where these are played and stored."""

    def __init__(
        self,
        players: Iterable[PlayerSpec] | str | os.PathLike[str],
        dictionary: Dictionary,
        rules: Rules,
        *,
        table: int,
        seed: int | str | None = None,
        db: str | os.PathLike[str] | None = None,
        replay_changed: bool = False,
        replay: Iterable[str] = (),
        workers: int | None = None,
        cluster: str | None = None,
        isolation: str = "process",
        clock: str | None = None,
        memory: int | str | None = None,
        unconfined: bool = False,
        policy: Policy = NO_POLICY,
        rivals: Sequence[Entry] = (),
    ) -> None:
        if not isinstance(unconfined, bool):
            raise ScrabbleError(f"unconfined must be true or false, not {unconfined!r}.")
        if workers is not None:
            check_count("workers", workers, least=1)
        if cluster is not None and (workers is not None or isolation != "process"):
            raise ScrabbleError(
                "--cluster plays in processes, on the workers that the cluster has. "
                "Leave out --workers and --isolation."
            )
        mode = mode_for(isolation, clock, memory)
        if cluster is not None:  # it is the workers' machines that need the clock
            mode = mode._replace(clock=clock or "cpu")
        self.settings = Settings(
            rules=rules,
            dictionary=dictionary.digest,
            language=dictionary.language,
            table=table,
            seed=seed_or_new(seed),
            **mode._asdict(),
        )
        self._seed_is_chosen = seed is not None
        self.intake = take_in(players, policy, rivals)
        self._must_confine = bool(self.intake.folders) and not unconfined
        self._dictionary = dictionary
        self._db = db
        self._replay_changed = replay_changed
        self._replay = self.intake.names_among(replay)
        self._cluster = cluster
        seats = table + bool(rivals)
        # On the wall clock, games side by side would be racing one another for the cores.
        self._workers = workers or (
            capacity.games_at_once(seats * mode.memory) if mode.clock == "cpu" else 1
        )
        self._stored: dict[str, StoredEntry] = {}
        """The entries that have games in the open database."""

    @contextmanager
    def open(self) -> Iterator[Store]:
        """Open the database, and check that today's entries and settings continue it."""
        if self._must_confine and self._cluster is None:
            require_confinement()
        self._require_a_table(self.intake.entries.values())
        self._warn_of_names()
        if self.settings.isolation == "process" and self._cluster is None:
            self._check_exposure()
        with open_store(self._db, writing=True) as store:
            self._stored = self._resume(store)
            yield store

    @contextmanager
    def start(self, store: Store) -> Iterator["Run"]:
        """Start the workers, set aside the entries that cannot be set up, and enter them all."""
        with closing(self._executor()) as executor:
            entries = self._check_set_ups(executor, self._stored)
            self._require_a_table(entries.values())
            self._enter(store, entries, self._stored)
            self._replay = set()  # another run resumes, and strikes out nothing more
            for copies in copies_in(self.intake):
                _log.warning(copies)
            run = Run(store, executor, [name for name in entries if not entries[name].set_aside])
            yield run
            run.kills.warn()

    def _warn_of_names(self) -> None:
        intake = self.intake
        if intake.ignored:
            _log.warning(f"Not entries, so left out: {', '.join(intake.ignored)}.")
        sources = {name: intake.entries[name].source for name in intake.namesakes}
        if len(set(sources.values())) > 1:  # one player entered twice cannot be mixed up
            who = "; ".join(f"{name} is {source}" for name, source in sources.items())
            _log.warning(f"Entries with equal names are numbered: {who}.")
        for name, snapshot in intake.snapshots.items():
            if snapshot.layout and snapshot.layout.warning:
                host.say_once(f"{name}: {snapshot.layout.warning}")

    def _check_exposure(self) -> None:
        """Say what this machine cannot hide from a player's process."""
        if warning := host.warning():
            host.say_once(warning)
        if host.why_files_are_exposed():
            return
        private = [e.source for e in self.intake.entries.values() if os.path.isabs(e.source)]
        for path in map(Path, [*private[:1], *([self._db] if self._db else [])]):
            if access.is_readable_by_all(path):
                problem = f"Every player can read {path}, as it lies among installed software."
                if self._must_confine:
                    raise ScrabbleError(f"{problem} Keep it elsewhere, or add --unconfined.")
                _log.warning(problem)

    def _resume(self, store: Store) -> dict[str, StoredEntry]:
        """Check that this run continues the stored one. Return the entries that have games."""
        if store.is_new:
            return {}
        if store.settings.kind != self.settings.kind:
            raise ScrabbleError(
                f"{store.path} holds a {store.settings.kind}, and a {self.settings.kind} needs a "
                "database of its own. Choose another --db."
            )
        if not self._seed_is_chosen:
            self.settings = replace(self.settings, seed=store.settings.seed)
        if differences := self.settings.differences(store.settings):
            message = (
                f"{store.path} holds a {self.settings.kind} with other settings: "
                f"{'; '.join(differences)}. "
                "Use the earlier settings to resume it, or start afresh with another --db."
            )
            if self.settings.dictionary != store.settings.dictionary:
                path = for_shell([str(store.path)])
                message += f" `--dictionary {path}` gives its own word list."
            raise SettingsChanged(message)
        names = {name for table in store.played() for name in table}
        stored = {name: entry for name, entry in store.entries().items() if name in names}
        changed = _changed(self.intake, stored)
        if changed - self._replay and not self._replay_changed:
            raise EntriesChanged(changed - self._replay, store)
        self._refuse_newly_forbidden(stored.keys() - changed - self._replay, store)
        for name in sorted(_upgraded(self.intake.entries, stored) - self._replay):
            _log.warning(
                f"{name} has been improved since its stored games, which still count. To play "
                f"them again, add --replay {for_shell([name])}."
            )
        return stored

    def _refuse_newly_forbidden(self, resumed: set[str], store: Store) -> None:
        """Under a stricter policy, an entry would be set aside and yet be ranked by its games."""
        entries = [e for e in self.intake.entries.values() if e.name in resumed and e.set_aside]
        if entries:
            replay = for_shell(word for entry in entries for word in ("--replay", entry.name))
            raise ScrabbleError(
                f"{store.path} holds games of entries that the contest now forbids. Allow them "
                f"again, or add {replay} to strike out their games, or start afresh with another "
                "--db." + "".join(f"\n  {entry.name}: {entry.set_aside}" for entry in entries)
            )

    def _to_strike_out(self, stored: dict[str, StoredEntry]) -> set[str]:
        return _changed(self.intake, stored) | (self._replay & stored.keys())

    def _executor(self) -> Executor:
        if self._cluster is None:
            return LocalExecutor(
                self.settings, self._dictionary, self.intake.snapshots, self._workers
            )
        from scrabble_ref.tournament.executors.cluster import ClusterExecutor

        return ClusterExecutor(
            self.settings,
            self._dictionary,
            self.intake.snapshots,
            self._cluster,
            self._must_confine,
        )

    def _check_set_ups(
        self, executor: Executor, stored: dict[str, StoredEntry]
    ) -> dict[str, StoredEntry]:
        """Set up each entry that has not played yet, and set aside those that fail."""
        entries = dict(self.intake.entries)
        proven = stored.keys() - self._to_strike_out(stored)
        checks = [SetUpCheck(name) for name in self.intake.snapshots if name not in proven]
        for check in executor.run(checks):
            if isinstance(check, SetUpCheck) and check.problem is not None:
                entries[check.name] = entries[check.name].refused(check.problem)
        return entries

    def _require_a_table(self, entries: Iterable[StoredEntry]) -> None:
        entries = list(entries)
        for entry in entries:
            if entry.set_aside and entry.name in self.intake.rivals:
                raise ScrabbleError(f"{entry.name} cannot play: {entry.set_aside}")
        if self.settings.is_grading:  # which has a row even for an entry that cannot play
            return
        reasons = [f"\n  {e.name}: {e.set_aside}" for e in entries if e.set_aside]
        if (able := len(entries) - len(reasons)) < self.settings.table:
            raise ScrabbleError(
                f"A table needs {self.settings.table} players, but only {able} can play. Each .py "
                "file, sub-folder or zip in a folder is one entry." + "".join(reasons)
            )

    def _enter(
        self, store: Store, entries: dict[str, StoredEntry], stored: dict[str, StoredEntry]
    ) -> None:
        if store.is_new:
            store.create(self.settings, self._dictionary)
        store.migrate()
        if absent := sorted(stored.keys() - entries.keys()):
            _log.warning(
                f"Not entered this time, but their games still count: {', '.join(absent)}."
            )
        before, cohort = store.entries(), store.next_cohort()
        afresh = _changed(self.intake, before) | self._replay
        entered = {name: before[name] for name in stored}
        for name, entry in entries.items():
            if name in before and name not in afresh and before[name].set_aside is None:
                entry = replace(entry, cohort=before[name].cohort)
            elif entry.set_aside is None:  # its author may have seen any deal played so far
                entry = replace(entry, cohort=cohort)
            entered[name] = entry
        store.enter(entered.values(), voided=sorted(self._to_strike_out(stored)))


class Run:
    """A contest whose workers are ready. `names` are the entries that can play."""

    def __init__(self, store: Store, executor: Executor, names: list[str]) -> None:
        self.names = names
        self.played = 0
        """How many games this run has played."""
        self.kills = Kills()
        self._store = store
        self._executor = executor
        self._cohorts = {name: entry.cohort for name, entry in store.entries().items()}

    def play(
        self,
        fixtures: Sequence[Fixture],
        on_game: Callable[[GameResult], object] | None = None,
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
            for record in self.kills.records_that_count(self._executor, fixtures):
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


def check_count(name: str, value: object, *, least: int) -> None:
    if type(value) is not int or value < least:
        raise ScrabbleError(f"{name} must be a whole number, {least} or more, not {value!r}.")


def _changed(intake: Intake, stored: Mapping[str, StoredEntry]) -> set[str]:
    """The entries whose files are no longer those that played the stored games."""
    return intake.changed_since(stored) - _upgraded(intake.entries, stored)


def _upgraded(entries: Mapping[str, StoredEntry], stored: Mapping[str, StoredEntry]) -> set[str]:
    """The bundled players whose stored games were played by an earlier release's version."""
    return {
        name
        for name, now in entries.items()
        if stored.get(name, now).digest in _EARLIER_BUNDLED.get(now.source, ())
    }
