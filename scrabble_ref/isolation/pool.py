"""The launchers that a referee keeps warm between games.

A game borrows its entry's launcher and gives it back at the end, so no two games share one.
"""

import pickle
import threading
from collections.abc import Collection
from functools import cached_property

from scrabble_ref.entries.entry import Entry
from scrabble_ref.entries.snapshot import Snapshot, take_snapshot
from scrabble_ref.isolation import capacity, host
from scrabble_ref.isolation.process import Launcher
from scrabble_ref.isolation.workspace import Config
from scrabble_ref.words.dictionary import Dictionary, build_index

KEPT_WARM = 12
"""The most that are kept, however much memory there is. Each fork server holds a dictionary."""


def launcher_for(snapshot: Snapshot, config: Config) -> Launcher:
    if host.is_contest_platform():
        from scrabble_ref.isolation.linux.process import ForkLauncher

        return ForkLauncher(snapshot, config)
    from scrabble_ref.isolation.portable import PortableLauncher

    return PortableLauncher(snapshot, config)


class Pool:
    def __init__(
        self,
        dictionary: Dictionary,
        memory: int,
        program: str | None = None,
        cores: int | None = None,
    ) -> None:
        host.require_open_files()
        self._dictionary = dictionary
        self._memory = memory
        self._program = program
        self._cores = cores
        self._idle: dict[Entry, Launcher] = {}  # the longest idle first
        self._lock = threading.Lock()

    @cached_property
    def _config(self) -> Config:
        words = "\n".join([*self._dictionary, ""]).encode()
        build_index(self._dictionary)  # once, for all players
        pickled, language = pickle.dumps(self._dictionary), self._dictionary.language
        return Config(words, pickled, language, self._memory, self._cores, program=self._program)

    def borrow(self, entry: Entry) -> Launcher:
        with self._lock:
            if entry in self._idle:
                return self._idle.pop(entry)
            config = self._config
            if warning := host.warning():
                host.say_once(warning)
        return launcher_for(take_snapshot(entry), config)

    def give_back(self, entry: Entry, launcher: Launcher) -> None:
        # Two games at once may each have started a launcher for this entry. The later to end
        # keeps its own. Closing waits for processes, so it is done outside the lock.
        with self._lock:
            spare = self._idle.pop(entry, None)
            self._idle[entry] = launcher
        if spare is not None:
            spare.close()

    def make_room(self, table: Collection[Entry]) -> None:
        """Before a game that starts new processes: while memory is short, close the longest idle.

        Enough should be free for a game on every core to use its limit, up to half of all there
        is. Workers need not agree on shares, as each sees what the others have left free.
        """
        with self._lock:
            others = [entry for entry in self._idle if entry not in table]
            if not others or all(entry in self._idle for entry in table):
                return
        wanted = min(capacity.cores() * len(table) * self._memory, capacity.memory().total // 2)
        for entry in others:
            if capacity.memory().available >= wanted:
                return
            with self._lock:
                launcher = self._idle.pop(entry, None)  # another game may have borrowed it
            if launcher is not None:
                launcher.close()

    def trim(self, keep: int) -> None:
        """Close all but the `keep` launchers that were used last."""
        with self._lock:
            stale = list(self._idle)[: max(0, len(self._idle) - keep)]
            launchers = [self._idle.pop(entry) for entry in stale]
        for launcher in launchers:
            launcher.close()
