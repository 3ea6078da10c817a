"""The command that plays a stored game's deal again."""

import shlex
from dataclasses import asdict
from functools import cached_property

from scrabble_ref.game.rules import Rules
from scrabble_ref.isolation.limits import DEFAULT_MEMORY
from scrabble_ref.tournament.schedule import Fixture
from scrabble_ref.tournament.settings import flag
from scrabble_ref.tournament.store import Store
from scrabble_ref.words.dictionary import Dictionary


class Again:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._sources = {name: entrant.source for name, entrant in store.entrants().items()}

    def command(self, fixture: Fixture) -> str:
        players = [self._sources.get(name, name) for name in fixture.seating()]
        seed = str(fixture.seed(self._store.settings))
        return shlex.join(["scrabble-ref", "play", *players, "--seed", seed, *self._flags])

    @cached_property
    def _flags(self) -> list[str]:
        """Every setting that is not the default of `play`."""
        settings, defaults = self._store.settings, asdict(Rules())
        values = {n: value for n, value in asdict(settings.rules).items() if value != defaults[n]}
        if settings.isolation == "process":
            values |= {"isolation": "process", "clock": settings.clock}
        if settings.memory != DEFAULT_MEMORY:
            values["memory"] = f"{settings.memory}B"
        if settings.language != "en" or settings.dictionary != Dictionary.load("english").digest:
            # --dictionary reads the word list that a database holds, with its language.
            values["dictionary"] = self._store.path.absolute() if self._store.path else "LIST"
        return [word for name, value in values.items() for word in (flag(name), str(value))]
