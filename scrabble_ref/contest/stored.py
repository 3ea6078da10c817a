"""A contest in a database, where each game is stored exactly once.

A run compares today's settings and entries with the database, checks that each new entry can be
set up, and then plays the fixtures that it is given. So starting, resuming and adding a late entry
are all the same steps. Which fixtures to play is for the caller to choose:

    with stored.open() as store, stored.start(store) as run:
        run.play(fixtures_for(run.names, store.played()), on_game)
"""

import logging
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from scrabble_ref.command_lines import for_shell
from scrabble_ref.contest.contest import Contest
from scrabble_ref.contest.copies import copies_in
from scrabble_ref.contest.run import Run
from scrabble_ref.contest.terms import Storage
from scrabble_ref.entries.entry import bundled_players
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.isolation import host
from scrabble_ref.store.database import Store, StoredEntry, open_store
from scrabble_ref.store.migrations import digest_as_of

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


class StoredContest:
    def __init__(self, contest: Contest, storage: Storage) -> None:
        self._contest = contest
        self._intake = contest.intake
        self._storage = storage
        self._replay = contest.intake.names_among(storage.replay)
        self._stored: dict[str, StoredEntry] = {}
        """The entries that have games in the open database."""
        self._changed: set[str] = set()
        """The entries whose files are no longer those that the open database knows."""

    @contextmanager
    def open(self) -> Iterator[Store]:
        """Open the database, and check that today's entries and settings continue it."""
        self._contest.require_safety(self._storage.db)
        self._require_a_table(self._intake.entries.values())
        self._warn_of_names()
        with open_store(self._storage.db, writing=True) as store:
            self._stored, self._changed = {}, set()
            if not store.is_new:
                self._resume_settings(store)
                self._resume_entries(store)
            yield store

    @contextmanager
    def start(self, store: Store) -> Iterator[Run]:
        """Start the workers, set aside the entries that cannot be set up, and enter them all."""
        struck_out = (self._changed | self._replay) & self._stored.keys()
        with self._contest.started(proven=self._stored.keys() - struck_out):
            entries = self._contest.entries
            self._require_a_table(entries.values())
            self._enter(store, entries, struck_out)
            self._replay = set()  # another run resumes, and strikes out nothing more
            for copies in copies_in(self._intake):
                _log.warning(copies)
            names = [name for name, entry in entries.items() if entry.set_aside is None]
            run = Run(store, self._contest.executor, names)
            yield run
            run.kills.warn()

    def _warn_of_names(self) -> None:
        intake = self._intake
        if intake.ignored:
            _log.warning(f"Not entries, so left out: {', '.join(intake.ignored)}.")
        sources = {name: intake.entries[name].source for name in intake.namesakes}
        if len(set(sources.values())) > 1:  # one player entered twice cannot be mixed up
            who = "; ".join(f"{name} is {source}" for name, source in sources.items())
            _log.warning(f"Entries with equal names are numbered: {who}.")
        for name, snapshot in intake.snapshots.items():
            if snapshot.layout and snapshot.layout.warning:
                host.say_once(f"{name}: {snapshot.layout.warning}")

    def _resume_settings(self, store: Store) -> None:
        contest, kind = self._contest, self._contest.settings.kind
        if store.settings.kind != kind:
            raise ScrabbleError(
                f"{store.path} holds a {store.settings.kind}, and a {kind} needs a database of its "
                "own. Choose another --db."
            )
        if contest.terms.seed is None:
            contest.settings = replace(contest.settings, seed=store.settings.seed)
        if differences := contest.settings.differences(store.settings):
            message = (
                f"{store.path} holds a {kind} with other settings: {'; '.join(differences)}. "
                "Use the earlier settings to resume it, or start afresh with another --db."
            )
            if contest.settings.dictionary != store.settings.dictionary:
                path = for_shell([str(store.path)])
                message += f" `--dictionary {path}` gives its own word list."
            raise SettingsChanged(message)

    def _resume_entries(self, store: Store) -> None:
        names, before = {name for table in store.played() for name in table}, store.entries()
        self._stored = {name: entry for name, entry in before.items() if name in names}
        differing = {name for name, entry in before.items() if self._differs_from(entry)}
        # An upgrade of scrabble-ref may improve a bundled player, and must not stop a contest.
        upgraded = {
            name
            for name in differing
            if self._intake.entries[name].source == before[name].source in bundled_players()
        }
        self._changed = differing - upgraded
        resumed = self._stored.keys() - self._replay
        if self._changed & resumed and not self._storage.replay_changed:
            raise EntriesChanged(self._changed & resumed, store)
        self._refuse_newly_forbidden(resumed - self._changed, store)
        for name in sorted(upgraded & resumed):
            _log.warning(
                f"{name} has been improved since its stored games, which still count. To play "
                f"them again, add --replay {for_shell([name])}."
            )

    def _differs_from(self, stored: StoredEntry) -> bool:
        name, intake = stored.name, self._intake
        if intake.entries.get(name, stored).digest == stored.digest:
            return False
        snapshot, given = intake.snapshots.get(name), intake.given[name]
        return not snapshot or digest_as_of(stored.format, given, snapshot) != stored.digest

    def _refuse_newly_forbidden(self, resumed: set[str], store: Store) -> None:
        """Under a stricter policy, an entry would be set aside and yet be ranked by its games."""
        entries = [e for e in self._intake.entries.values() if e.name in resumed and e.set_aside]
        if entries:
            replay = for_shell(word for entry in entries for word in ("--replay", entry.name))
            raise ScrabbleError(
                f"{store.path} holds games of entries that the contest now forbids. Allow them "
                f"again, or add {replay} to strike out their games, or start afresh with another "
                "--db." + "".join(f"\n  {entry.name}: {entry.set_aside}" for entry in entries)
            )

    def _require_a_table(self, entries: Collection[StoredEntry]) -> None:
        for entry in entries:
            if entry.set_aside and entry.name in self._intake.rivals:
                raise ScrabbleError(f"{entry.name} cannot play: {entry.set_aside}")
        settings = self._contest.settings
        reasons = [f"\n  {e.name}: {e.set_aside}" for e in entries if e.set_aside]
        able = len(entries) - len(reasons)
        # A grading has a row even for an entry that cannot play.
        if settings.kind == "tournament" and able < settings.table:
            raise ScrabbleError(
                f"A table needs {settings.table} players, but only {able} can play. Each .py "
                "file, sub-folder or zip in a folder is one entry." + "".join(reasons)
            )

    def _enter(
        self, store: Store, entries: Mapping[str, StoredEntry], struck_out: set[str]
    ) -> None:
        if store.is_new:
            store.create(self._contest.settings, self._contest.terms.dictionary)
        store.migrate()
        if absent := sorted(self._stored.keys() - entries.keys()):
            _log.warning(
                f"Not entered this time, but their games still count: {', '.join(absent)}."
            )
        before, cohort = store.entries(), store.next_cohort()
        afresh = self._changed | self._replay
        entered = {name: before[name] for name in self._stored}
        for name, entry in entries.items():
            if name in before and name not in afresh and before[name].set_aside is None:
                entry = replace(entry, cohort=before[name].cohort)
            elif entry.set_aside is None:  # its author may have seen any deal played so far
                entry = replace(entry, cohort=cohort)
            entered[name] = entry
        store.enter(entered.values(), voided=sorted(struck_out))
