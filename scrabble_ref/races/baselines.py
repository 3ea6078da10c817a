"""Playing trials of one player, and the plain games that the others are judged against.

For every trial the player is imported afresh, so that none depends on another.
"""

import gc
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

from scrabble_ref.core.function_player import Player
from scrabble_ref.player_threads import PlayerThreads
from scrabble_ref.races import library
from scrabble_ref.races.choosing import Chooser, Weights
from scrabble_ref.races.judge import Baseline, Judge
from scrabble_ref.races.schedule import TILES, Schedule, rounds_in
from scrabble_ref.races.scheduler import Observer, scheduler
from scrabble_ref.races.trial import Trial
from scrabble_ref.words.dictionary import DEFAULT_LIST, Dictionary

CONTROLS = 3
"""The games that must show that a player can solve a rack, before it is blamed for not doing so."""


class Baselines(dict[str, Baseline]):
    """By game. Only a game that has one can be played under another schedule."""

    def __init__(self, load: Callable[[], Player], english: Dictionary) -> None:
        """`load` imports the player afresh."""
        super().__init__()
        self.weights: dict[str, Weights] = {}
        self.solves_afresh = cache(self._try_afresh)
        self._load = load
        rows = ["A" * length for length in range(2, len(TILES["a"]) + 1)]
        with_bs = [TILES[game][:size] for game in "bc" for size in (8, 9, 10)]
        with_bs = [word for word in with_bs if "A" in word]
        self._words = dict.fromkeys("bc", Dictionary([*rows, *with_bs]))
        self._words |= {"a": Dictionary(rows), "e": english}

    @property
    def solves_any(self) -> bool:
        return any(each.solved for each in self.values())

    @property
    def concurrent_games(self) -> list[str]:
        return [game for game, each in self.items() if each.threads or library.has_made_a_loop()]

    def add(self, games: Iterable[str]) -> None:
        """Game `a` must come first."""
        for game in games:
            if game == "f":
                self._words[game] = Dictionary.load(DEFAULT_LIST)
            self[game] = baseline = self._baseline(game)
            # In English a search may fail by bad luck, so a board is due only as a last resort.
            if game in "ef" and self["a"].solved:
                baseline.passed, baseline.solved = baseline.passed | baseline.solved, set()

    def play(
        self,
        schedule: Schedule,
        chooser: Chooser | None = None,
        *,
        hurries: bool = False,
        seed: int = 0,
    ) -> tuple[Trial, Judge]:
        judge = Judge(schedule.game, self[schedule.game], hurries=hurries)
        return self._run(schedule, [judge], chooser, seed=seed), judge

    def _baseline(self, game: str) -> Baseline:
        seen: list[Baseline] = []
        for eager in (False, True):
            judge = Judge(game, None)
            trial = self._run(Schedule(game, rounds_in(game), eager), [judge])
            if judge.load_error:
                raise judge.load_error
            seen.append(judge.seen)
            self.weights.setdefault(game, Weights.of(trial.places, rounds_in(game)))
            if judge.seen.trouble and not judge.seen.errors:  # it would take as long again
                break
        baseline = seen[0].merged(seen[-1])
        return replace(baseline, survivors=baseline.survivors and self._kept_threads(game))

    def _kept_threads(self, game: str) -> int:
        """A module may keep a worker for all its games. Then there are no more after each game."""
        judges = [Judge(game, None) for _ in range(3)]
        self._run(Schedule(game, rounds_in(game)), judges)
        before, after = (judge.seen.survivors for judge in judges[1:])
        return after if after == before else 0

    def _try_afresh(self, game: str, rounds: int, round: int) -> bool:
        """Whether it solves that round's rack with no earlier board, and not by luck."""

        def solves(seed: int, eager: bool) -> bool:
            judge = Judge(game, None, hurries=True)
            self._run(Schedule(game, rounds, eager), [judge], first_round=round, seed=seed)
            return 1 in judge.seen.solved

        return all(solves(seed, False) or solves(seed, True) for seed in range(CONTROLS))

    def _run(
        self,
        schedule: Schedule,
        judges: list[Judge],
        chooser: Chooser | None = None,
        first_round: int = 1,
        seed: int = 0,
    ) -> Trial:
        """Play a game for each judge, with one import of the player. Return the last."""
        trials: list[Trial] = []

        def play() -> None:
            library.reset(seed)
            threads, load, words = PlayerThreads(), cache(self._load), self._words[schedule.game]
            for judge in judges:
                trials.append(Trial(schedule, words, judge, threads, chooser, first_round))
                trials[-1].is_last = judge is judges[-1]
                trials[-1].play(load)

        scheduler.run(play, Observer())
        gc.collect()  # only here: at any other time, a finalizer would run at a line that varies
        return trials[-1]
