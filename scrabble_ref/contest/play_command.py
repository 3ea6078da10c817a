"""The commands that play a game's deal, or a finding's schedule, again."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from scrabble_ref.command_lines import flag, for_shell
from scrabble_ref.game.rules import Rules
from scrabble_ref.races.findings import Finding
from scrabble_ref.running.game_spec import Side
from scrabble_ref.running.mode import DEFAULT_MEMORY
from scrabble_ref.store.database import Row, Store
from scrabble_ref.store.fixture import Fixture
from scrabble_ref.store.record import Summary
from scrabble_ref.words.dictionary import DEFAULT_LIST, Dictionary

DIGEST_LENGTH = 12


@dataclass(frozen=True)
class FaultReport:
    game: int
    name: str
    kind: str
    message: str
    command: str
    """Plays that deal again."""


def play_command(
    players: Iterable[str], seed: int, rules: Rules, settings: Mapping[str, object]
) -> list[str]:
    """It has a flag for each of the `settings`, and for each rule that `play` does not assume.

    It may be run in any folder, at any later time, so it keeps `play` from reading a contest.toml.
    """
    assumed = vars(Rules())
    changed = {name: value for name, value in vars(rules).items() if value != assumed[name]}
    flags = [(flag(name), str(value)) for name, value in {**changed, **settings}.items()]
    return ["scrabble-ref", "play", *players, "--seed", str(seed), "--no-contest", *chain(*flags)]


def races_command(player: str, finding: Finding) -> str:
    return for_shell(["scrabble-ref", "races", player, "--schedule", finding.schedule])


class PlayCommands:
    """The commands for a store's games."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._sources = {name: entry.source for name, entry in store.entries().items()}

    def fault_reports(self, row: Row, summary: Summary) -> list[FaultReport]:
        faults = summary.faults.items()
        return [
            FaultReport(row.id, who, *fault, self.command(row.fixture)) for who, fault in faults
        ]

    def command(self, fixture: Fixture) -> str:
        """For the organiser, who has every entry and the database."""
        settings, given = self._store.settings, self._mode_of(fixture)
        if self._has_own_list:
            # --dictionary reads the word list that a database holds, with its language.
            given["dictionary"] = self._store.path.absolute() if self._store.path else "LIST"
        players = [self._sources.get(name, name) for name in fixture.seating()]
        return for_shell(play_command(players, fixture.seed(settings), settings.rules, given))

    def solo_command(self, player: str, fixture: Fixture, seed: int, side: Side) -> str:
        """For an author, who has only `player` and the contest's word list."""
        settings = self._store.settings
        given = {**self._mode_of(fixture), "seat": f"{side.seat + 1}/{side.table}"}
        if side.outrun:
            given["outrun"] = ",".join(f"{n}:{seconds:.6f}" for n, seconds in side.outrun.items())
        if settings.language != "en":
            given["language"] = settings.language
        if self._has_own_list:
            given["dictionary_digest"] = settings.dictionary[:DIGEST_LENGTH]
        words = play_command([player], seed, settings.rules, given)
        if self._has_own_list:
            words.remove("--no-contest")  # with --seat, the file gives nothing but its word list
        return for_shell(words)

    def _mode_of(self, fixture: Fixture) -> dict[str, object]:
        return self._mode | ({"cores": 1} if fixture.is_on_one_core else {})

    @property
    def _has_own_list(self) -> bool:
        return self._bundled_list is None

    @cached_property
    def _bundled_list(self) -> str | None:
        settings = self._store.settings
        names = [DEFAULT_LIST, "english"] if settings.language == "en" else []
        return next((n for n in names if Dictionary.load(n).digest == settings.dictionary), None)

    @cached_property
    def _mode(self) -> dict[str, object]:
        """The settings, other than rules and a list of its own, that `play` does not assume."""
        settings = self._store.settings
        values: dict[str, object] = {}
        if self._bundled_list not in (DEFAULT_LIST, None):
            values["dictionary"] = self._bundled_list
        if settings.isolation == "process":
            values |= {"isolation": "process", "clock": settings.clock}
        elif settings.clock == "cpu":
            values["clock"] = "cpu"
        if settings.cores is not None:
            values["cores"] = settings.cores
        if settings.memory != DEFAULT_MEMORY:
            values["memory"] = f"{settings.memory}B"
        return values
