"""Importing entries into the referee's own process, for games in threads."""

import os
import weakref
from contextlib import ExitStack, chdir
from pathlib import Path
from tempfile import mkdtemp

from scrabble_ref.core.function_player import Player
from scrabble_ref.entries.entry import Entry
from scrabble_ref.entries.folders import remove_if_owner
from scrabble_ref.entries.loader import (
    load_player,
    require_complete,
    warning_about,
)
from scrabble_ref.entries.namespace import Namespace
from scrabble_ref.entries.snapshot import Snapshot, is_project, take_snapshot
from scrabble_ref.entries.working_copy import WorkingCopy
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.isolation.host import SHORTAGES, explained, say_once
from scrabble_ref.player_threads import PlayerThreads
from scrabble_ref.running.pauses import heartbeat


class CannotCopy(ScrabbleError):
    """The machine has no room for an entry's files, which is no fault of the entry's."""

    @classmethod
    def of(cls, entry: Entry, error: OSError) -> "CannotCopy":
        return cls(f"Cannot copy {entry.name} to the temporary folder: {explained(error)}")


class Imports:
    """The entries that a referee has imported into its own process, each just once."""

    def __init__(self, *, changing_folder: bool = False) -> None:
        """With `changing_folder`, an entry's copy is the current folder until `close`.

        That is only for a caller with one entry, as all threads share the current folder.
        """
        self._changing_folder = changing_folder
        self._loaded: dict[Entry, tuple[Player, float]] = {}
        self._copies: dict[Entry, WorkingCopy] = {}
        self._held = ExitStack()
        self.left_behind: dict[Entry, PlayerThreads] = {}
        """The threads of each entry's last game, which its modules may use again."""

    def load(self, entry: Entry) -> tuple[Player, float]:
        """The entry's player, and the seconds that importing it took."""
        player, took = self._load(entry)
        if warning := warning_about(player):
            say_once(f"{entry.name}: {warning}")
        return player, took

    def _load(self, entry: Entry) -> tuple[Player, float]:
        if entry.player is not None:
            return require_complete(entry.player, entry.name), 0.0
        if entry not in self._loaded:
            self._import(entry)
        elif entry in self._copies:
            try:
                self._copies[entry].restore()
            except OSError as error:
                # Any other error is harmless: Windows cannot remove a file that is still open.
                if error.errno in SHORTAGES:
                    raise CannotCopy.of(entry, error) from None
        return self._loaded[entry]

    def _import(self, entry: Entry) -> None:
        with ExitStack() as holding:
            source, copy = entry, None
            if isinstance(entry, Snapshot) or is_project(entry):
                snapshot = take_snapshot(entry)
                try:
                    folder = Path(mkdtemp(prefix="scrabble-ref-")).resolve()
                    holding.callback(weakref.finalize(self, remove_if_owner, folder, os.getpid()))
                    source = snapshot.unpack(folder)
                    copy = source.unpacked_in and WorkingCopy(source.unpacked_in, snapshot.files)
                except OSError as error:
                    raise CannotCopy.of(entry, error) from None
            if self._changing_folder and source.start_folder:
                holding.enter_context(chdir(source.start_folder))
            if source.layout and source.layout.warning:
                say_once(f"{entry.name}: {source.layout.warning}")
            namespace = Namespace(source, original=entry)
            holding.callback(namespace.close)
            started = heartbeat.now()
            loaded = (load_player(source, namespace), heartbeat.now() - started)
            if copy:
                copy.keep()  # it is imported only once, and may need what it wrote then
                self._copies[entry] = copy
            self._loaded[entry] = loaded
            self._held.push(holding.pop_all())

    def close(self) -> None:
        self._loaded.clear()
        self._copies.clear()
        self.left_behind.clear()
        self._held.close()
