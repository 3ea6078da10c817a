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
from scrabble_ref.words.dictionary import DEFAULT_LIST, Dictionary, Provenance

DIGEST_LENGTH = 12
MOST_EXCLUDED = 1000
"""A command leaves out no more words than this, as Windows limits it to 8,191 characters."""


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
        settings, words = self._store.settings, self._words
        if "dictionary_digest" in words and self._store.path:
            # --dictionary reads the word list that a database holds, with its language.
            words = {"dictionary": self._store.path.absolute()}
        given = self._mode_of(fixture) | words
        players = [self._sources.get(name, name) for name in fixture.seating()]
        return for_shell(play_command(players, fixture.seed(settings), settings.rules, given))

    def solo_command(self, player: str, fixture: Fixture, seed: int, side: Side) -> str:
        """For an author, who has only `player` and any word list that is not bundled."""
        settings = self._store.settings
        given = {**self._mode_of(fixture), "seat": f"{side.seat + 1}/{side.table}"}
        if side.outrun:
            given["outrun"] = ",".join(f"{n}:{seconds:.6f}" for n, seconds in side.outrun.items())
        words = play_command([player], seed, settings.rules, given | self._words)
        if self._provenance.bundled is None or len(self._provenance.excluded) > MOST_EXCLUDED:
            words.remove("--no-contest")  # with --seat, the file gives nothing but its word list
        return for_shell(words)

    def _mode_of(self, fixture: Fixture) -> dict[str, object]:
        return self._mode | ({"cores": 1} if fixture.is_on_one_core else {})

    @cached_property
    def _provenance(self) -> Provenance:
        """An earlier release did not store it, and a file may hold just a bundled list's words."""
        settings = self._store.settings
        if settings.language == "en" and settings.provenance.bundled is None:
            for name in (DEFAULT_LIST, "english"):
                if Dictionary.load(name).digest == settings.dictionary:
                    return Provenance(name)
        return settings.provenance

    @cached_property
    def _words(self) -> dict[str, object]:
        """The settings that give the contest's words, with none of the organiser's files."""
        settings, made = self._store.settings, self._provenance
        digest = settings.dictionary[:DIGEST_LENGTH]
        if 0 < len(made.excluded) <= MOST_EXCLUDED:
            digest += ":" + ",".join(map(str, made.excluded))
        is_whole = made.bundled and not (made.common or made.excluded)
        values = {
            "dictionary": None if is_whole and made.bundled == DEFAULT_LIST else made.bundled,
            "language": None if settings.language == "en" else settings.language,
            "common": made.common,
            "column": made.column,
            "encoding": made.encoding,
            "dictionary_digest": None if is_whole else digest,
        }
        return {name: value for name, value in values.items() if value is not None}

    @cached_property
    def _mode(self) -> dict[str, object]:
        """The settings, other than rules and words, that `play` does not assume."""
        settings = self._store.settings
        values: dict[str, object] = {}
        if settings.isolation == "process":
            values |= {"isolation": "process", "clock": settings.clock}
        elif settings.clock == "cpu":
            values["clock"] = "cpu"
        if settings.cores is not None:
            values["cores"] = settings.cores
        if settings.memory != DEFAULT_MEMORY:
            values["memory"] = f"{settings.memory}B"
        return values
