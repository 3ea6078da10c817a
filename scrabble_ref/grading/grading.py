"""A grading: a stored contest in which every entry plays the same deals alone.

Game number n has the same deal for a whole cohort, and a game deals all its racks whatever the
player does. So the entries that are graded together meet the same racks. Each may also race fixed
rivals, on other deals, but it never meets a classmate.
"""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from scrabble_ref.entries.entry import entries_for
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.result import GameResult
from scrabble_ref.game.rules import Rules
from scrabble_ref.grading.grades import RIVAL, Grades, grades_of
from scrabble_ref.tournament.contest import Contest, Run, check_count
from scrabble_ref.tournament.schedule import MOST_GAMES, Fixture
from scrabble_ref.tournament.store import GradingPlan, Store
from scrabble_ref.words.dictionary import Dictionary

GAMES = 20

_log = logging.getLogger("scrabble_ref")


class Grading:
    def __init__(
        self,
        players: Sequence[str],
        dictionary: Dictionary,
        rules: Rules,
        *,
        games: int | None = None,
        against: Sequence[str] = (),
        **options: Any,
    ) -> None:
        """With no `games`, a stored grading keeps its number. The `options` are `Contest`'s."""
        if games is not None:
            check_count("games", games, least=1)
        self._games = games
        rivals = [
            replace(rival, name=rival.name + RIVAL) for rival in entries_for(dict.fromkeys(against))
        ]
        self._contest = Contest(players, dictionary, rules, table=1, rivals=rivals, **options)
        if len(self._contest.intake.entries) == len(rivals):
            raise ScrabbleError(
                f"There is no entry in {', '.join(players)}. Each .py file, sub-folder or zip in a "
                "folder is one entry."
            )
        self._run: Run | None = None
        self._to_play = 0

    @property
    def progress(self) -> tuple[int, int]:
        """How many games the current run has played, and how many it has to play in all."""
        return (self._run.played, self._to_play) if self._run else (0, 0)

    def run(self, on_game: Callable[[GameResult], object] | None = None) -> Grades:
        """Play every game that is not stored yet, calling `on_game` after each."""
        with self._contest.open() as store:
            earlier = GradingPlan() if store.is_new else store.grading_plan()
            today = GradingPlan(self._games_after(earlier), tuple(self._contest.intake.rivals))
            self._check_size(today)
            with self._contest.start(store) as run:
                # A rival that is not named today keeps the games that it has played.
                entered = store.entries()
                rivals = dict.fromkeys(r for r in earlier.rivals + today.rivals if r in entered)
                store.set_grading_plan(today._replace(rivals=tuple(rivals)))
                fixtures = _still_to_play(today, run.names, store)
                self._run, self._to_play = run, len(fixtures)
                run.play(fixtures, on_game)
            return grades_of(store)

    def _games_after(self, earlier: GradingPlan) -> int:
        """The number never falls, or a late entry would be graded on fewer racks than the rest."""
        if self._games is None:
            return earlier.games or GAMES
        if self._games < earlier.games:
            _log.warning(
                f"This grading began with --games {earlier.games}, and keeps that number so that "
                "all entries meet as many racks. For fewer, start afresh with another --db."
            )
        return max(self._games, earlier.games)

    def _check_size(self, plan: GradingPlan) -> None:
        entries = len(self._contest.intake.entries) - len(plan.rivals)
        if entries * plan.games * (1 + len(plan.rivals)) > MOST_GAMES:
            raise ScrabbleError(
                f"A grading plays at most {MOST_GAMES:,} games. Give fewer --games."
            )


def _still_to_play(plan: GradingPlan, names: Sequence[str], store: Store) -> list[Fixture]:
    """Entry by entry, so that a worker seldom has to load one a second time."""
    played = store.played()
    return [
        fixture
        for name in names
        if name not in plan.rivals
        for fixture in plan.fixtures(name)
        if fixture.number not in played.get(fixture.table, ())
    ]
