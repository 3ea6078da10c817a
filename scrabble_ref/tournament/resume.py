"""Holding today's settings and entries against what a store already has."""

import shlex
from collections.abc import Collection, Mapping

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.tournament.intake import Entrant
from scrabble_ref.tournament.settings import Settings
from scrabble_ref.tournament.store import Store


class EntriesChanged(ScrabbleError):
    def __init__(self, names: Collection[str], store: Store) -> None:
        self.names = ", ".join(sorted(names))
        super().__init__(
            f"Changed since their games in {store.path} were played: {self.names}. Put the earlier "
            "files back, or add --replay-changed to strike out just those games and play them "
            "again, or start afresh with another --db."
        )


def check_settings(settings: Settings, store: Store) -> None:
    if differences := settings.differences(store.settings):
        message = (
            f"{store.path} holds a tournament with other settings: {'; '.join(differences)}. "
            "Use the earlier settings to resume it, or start afresh with another --db."
        )
        if settings.dictionary != store.settings.dictionary:
            message += f" `--dictionary {shlex.quote(str(store.path))}` gives its own word list."
        raise ScrabbleError(message)


def changed(entrants: Mapping[str, Entrant], veterans: Mapping[str, Entrant]) -> list[str]:
    """The entries that have games in the store, and are no longer what played them."""
    return [name for name, now in entrants.items() if veterans.get(name, now).digest != now.digest]


def veterans_of(store: Store) -> dict[str, Entrant]:
    """The stored entries that have played."""
    names = {name for table in store.played() for name in table}
    return {name: entrant for name, entrant in store.entrants().items() if name in names}
