"""Importing entries into the referee's own process, for games in threads."""

import os
import weakref
from contextlib import ExitStack, chdir, closing
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from scrabble_ref.core.function_player import Player
from scrabble_ref.entries.entry import Entry
from scrabble_ref.entries.folders import remove_if_owner
from scrabble_ref.entries.loader import load_player, require_complete, warning_about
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


class _Loaded(NamedTuple):
    player: Player
    seconds: float
    copy: WorkingCopy | None = None


class Imports:
    """The entries that a referee has imported into its own process, each just once."""

    def __init__(self, *, changing_folder: bool = False) -> None:
        """With `changing_folder`, an entry's copy is the current folder until `close`.

        That is only for a caller with one entry, as all threads share the current folder.
        """
        self._changing_folder = changing_folder
        self._loaded: dict[Entry, _Loaded] = {}
        self._held = ExitStack()
        weakref.finalize(self, self._held.close)  # for a referee that nobody closes
        self.left_behind: dict[Entry, PlayerThreads] = {}
        """The threads of each entry's last game, which its modules may use again."""

    def load(self, entry: Entry) -> tuple[Player, float]:
        """The entry's player, and the seconds that importing it took."""
        loaded = self._loaded  # an import that has run out of time may end after `close`
        if entry.player is not None:
            found = _Loaded(require_complete(entry.player, entry.name), 0.0)
        elif entry in loaded:
            found = loaded[entry]
            _restore(entry, found.copy)
        else:
            found = loaded[entry] = self._import(entry)
        if warning := warning_about(found.player):
            say_once(f"{entry.name}: {warning}")
        return found.player, found.seconds

    def _import(self, entry: Entry) -> _Loaded:
        holding = self._held.enter_context(ExitStack())  # at once, as the import may never end
        try:
            source, copy = entry, None
            if isinstance(entry, Snapshot) or is_project(entry):
                source, copy = _unpack(take_snapshot(entry), holding)
            if self._changing_folder and source.start_folder:
                holding.enter_context(chdir(source.start_folder))
            if source.layout and source.layout.warning:
                say_once(f"{entry.name}: {source.layout.warning}")
            namespace = holding.enter_context(closing(Namespace(source, original=entry)))
            started = heartbeat.now()
            loaded = _Loaded(load_player(source, namespace), heartbeat.now() - started, copy)
            if copy:
                copy.keep()  # it is imported only once, and may need what it wrote then
            return loaded
        except BaseException:
            holding.close()
            raise

    def close(self) -> None:
        self._loaded = {}
        self.left_behind.clear()
        self._held.close()


def _unpack(snapshot: Snapshot, holding: ExitStack) -> tuple[Entry, WorkingCopy]:
    try:
        folder = Path(mkdtemp(prefix="scrabble-ref-")).resolve()
        holding.callback(remove_if_owner, folder, os.getpid())
        entry = snapshot.unpack(folder)
        return entry, WorkingCopy(entry.unpacked_in or folder, snapshot.files)
    except OSError as error:
        raise CannotCopy.of(snapshot, error) from None


def _restore(entry: Entry, copy: WorkingCopy | None) -> None:
    try:
        if copy:
            copy.restore()
    except OSError as error:
        # Any other error is harmless: Windows cannot remove a file that is still open.
        if error.errno in SHORTAGES:
            raise CannotCopy.of(entry, error) from None
