"""A round robin."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import combinations

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.result import GameResult
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.seeds import derive, seed_or_new
from scrabble_ref.plugin.entry import PlayerSpec, entries_for
from scrabble_ref.referee.referee import Referee
from scrabble_ref.words.dictionary import Dictionary

TOURNAMENT_RULES = Rules(deal="mirrored", round_timeout=1.0)


@dataclass(frozen=True)
class Standing:
    name: str
    games: int
    wins: int
    faults: int


@dataclass(frozen=True)
class Standings:
    games: int
    seed: int
    standings: list[Standing]


class Tournament:
    """Every pair of players meets on the same `games` deals."""

    def __init__(
        self,
        players: Iterable[PlayerSpec],
        dictionary: Dictionary,
        *,
        rules: Rules = TOURNAMENT_RULES,
        games: int = 20,
        seed: int | None = None,
        isolation: str = "process",
        clock: str | None = None,
        memory: int | str | None = None,
    ) -> None:
        self._referee = Referee(
            dictionary, rules=rules, isolation=isolation, clock=clock, memory=memory
        )
        self._entries = entries_for(players)
        if len(self._entries) < 2:
            raise ScrabbleError("A tournament needs at least two players.")
        self._dictionary = dictionary
        self._rules = rules
        self._seed = seed_or_new(seed)
        self._schedule = [
            (table[::-1] if number % 2 else table, derive(self._seed, "deal", number))
            for table in combinations(self._entries, 2)
            for number in range(games)
        ]

    def __len__(self) -> int:
        return len(self._schedule)

    def run(self, on_game: Callable[[GameResult], object] | None = None) -> Standings:
        games: Counter[str] = Counter()
        wins: Counter[str | None] = Counter()
        faults: Counter[str] = Counter()
        with self._referee as referee:
            for table, seed in self._schedule:
                result = referee.play(table, seed=seed)
                games.update(result.players)
                faults.update(result.faults.keys())
                wins[result.winner] += 1
                if on_game is not None:
                    on_game(result)
        rows = [Standing(name, games[name], wins[name], faults[name]) for name in games]
        return Standings(len(self), self._seed, sorted(rows, key=lambda row: -row.wins))
