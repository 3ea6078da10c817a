"""The entries that a referee has imported into its own process."""

import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from scrabble_ref.plugin.entry import Entry
from scrabble_ref.plugin.loader import load_player, namespace_for
from scrabble_ref.plugin.parcel import is_zip, pack
from scrabble_ref.plugin.turn import Player


class Imports:
    """Each entry is imported once, however often it plays."""

    def __init__(self) -> None:
        self._loaded: dict[Entry, tuple[Player, float]] = {}
        self._held = ExitStack()

    def __contains__(self, entry: Entry) -> bool:
        return entry in self._loaded

    def load(self, entry: Entry) -> tuple[Player, float]:
        """The entry's player, and the seconds that importing it took."""
        if entry in self._loaded:
            return self._loaded[entry]
        with ExitStack() as holding:
            source = entry
            if entry.packed or is_zip(entry):
                source = pack(entry).unpack(Path(holding.enter_context(TemporaryDirectory())))
            namespace = namespace_for(source)
            holding.callback(namespace.close)
            started = time.perf_counter()
            player = load_player(source, namespace)
            if entry.player is not None:  # nothing was imported, so there is nothing to keep
                return player, 0.0
            self._loaded[entry] = (player, time.perf_counter() - started)
            self._held.push(holding.pop_all())
            return self._loaded[entry]

    def close(self) -> None:
        self._loaded.clear()
        self._held.close()
