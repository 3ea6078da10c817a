"""The command that plays a game's deal again."""

import shlex
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import chain

from scrabble_ref.game.rules import Rules
from scrabble_ref.isolation.limits import DEFAULT_MEMORY
from scrabble_ref.tournament.schedule import Fixture
from scrabble_ref.tournament.settings import flag
from scrabble_ref.tournament.store import Store
from scrabble_ref.words.dictionary import Dictionary


def play_command(
    players: Iterable[str], seed: int, rules: Rules, settings: Mapping[str, object]
) -> str:
    """It has a flag for each of the `settings`, and for each rule that `play` does not assume."""
    assumed = vars(Rules())
    changed = {name: value for name, value in vars(rules).items() if value != assumed[name]}
    flags = [(flag(name), str(value)) for name, value in {**changed, **settings}.items()]
    return shlex.join(["scrabble-ref", "play", *players, "--seed", str(seed), *chain(*flags)])


class Again:
    """The commands for a store's games."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._sources = {name: entrant.source for name, entrant in store.entrants().items()}

    def command(self, fixture: Fixture) -> str:
        settings = self._store.settings
        players = [self._sources.get(name, name) for name in fixture.seating()]
        return play_command(players, fixture.seed(settings), settings.rules, self._unusual)

    @cached_property
    def _unusual(self) -> dict[str, object]:
        """The settings, rules apart, that are not the defaults of `play`."""
        settings = self._store.settings
        values: dict[str, object] = {}
        if settings.isolation == "process":
            values |= {"isolation": "process", "clock": settings.clock}
        if settings.memory != DEFAULT_MEMORY:
            values["memory"] = f"{settings.memory}B"
        if settings.language != "en" or settings.dictionary != Dictionary.load("english").digest:
            # --dictionary reads the word list that a database holds, with its language.
            values["dictionary"] = self._store.path.absolute() if self._store.path else "LIST"
        return values
