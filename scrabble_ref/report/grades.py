"""What a grading's report has in place of standings. The players' pages and replays are the same.

A grade is its author's business, so a private report holds nobody else's, no other name, and no
figure of the whole class.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from scrabble_ref.contest.grades import Grade, grades_of
from scrabble_ref.entries.refusal import Refusal
from scrabble_ref.formatting import count, duration, percent
from scrabble_ref.races.findings import Table
from scrabble_ref.report.tally import Tally
from scrabble_ref.store.database import Store

Figure = tuple[str, str, str]
"""A title, a value and a note, for the top of a player's page."""


class GradesOverview:
    def __init__(self, store: Store) -> None:
        self.results = grades_of(store)
        self.authors = [grade.name for grade in self.results.grades]
        self._rivals = store.grading_plan().rivals
        self._explorations, self._replayed = store.explorations(), store.replayed()

    def _shown_to(self, author: str | None) -> list[Grade]:
        return [grade for grade in self.results.grades if author in (None, grade.name)]

    def set_aside(self, author: str | None) -> dict[str, Refusal]:
        return {g.name: g.set_aside for g in self._shown_to(author) if g.set_aside is not None}

    def players(self, author: str | None, tallies: Mapping[str, Tally]) -> dict[str, Any]:
        """What the page's script is told of each player. The rivals come last."""
        figures = {g.name: _figures(g) for g in self._shown_to(author) if g.set_aside is None}
        players = {name: {"figures": figures[name], **_totals(tallies[name])} for name in figures}
        for rival in self._rivals:
            totals = _totals(tallies[rival]) if author is None else _against(tallies[author], rival)
            wins = ("Wins", f"{totals['wins']:,}", f"of {totals['games']:,}")
            players[rival] = {"figures": [wins], **totals}
        return players

    def front(self, author: str | None, tallies: Mapping[str, Tally]) -> dict[str, Any]:
        """What page/grades.html needs."""
        races = None if author is None else self._explorations.get(author)
        rows = self._shown_to(author)
        notes = self.results.warnings if author is None else list(self._notes_for(rows[0]))
        return {"rows": rows, "percent": percent, "races": races, "table_of": Table, "notes": notes}

    def _notes_for(self, grade: Grade) -> Iterator[str]:
        if grade.set_aside is None and grade.games < self.results.deals:
            yield "This grading is not finished: your player has not met all the racks."
        if self.results.marked_as[grade.name] != grade.name:
            yield "Your mark is your group's, from the games of another copy of its files."
        if grade.name in self._replayed:
            yield "The organiser struck out its earlier games, with no change to its files."


def _figures(grade: Grade) -> list[Figure]:
    solved = "–" if grade.solved is None else percent(grade.solved)
    time = "–" if grade.median_time is None else duration(grade.median_time)
    return [
        ("Solved", solved, f"{grade.solved_racks:,} of {count(grade.solvable_racks, 'rack')}"),
        ("Per board", time, "median, alone"),
        ("Timeouts", f"{grade.timeouts:,}", "racks, alone"),
        ("Faults", f"{grade.faults:,}", f"in {count(grade.games, 'game')} alone"),
    ]


def _against(author: Tally, rival: str) -> dict[str, int]:
    """The rival's totals in its games against one author."""
    games, wins = author.met[rival], author.lost_to[rival]
    return {"games": games, "wins": wins, "no_winner": games - wins - author.beat[rival]}


def _totals(tally: Tally) -> dict[str, int]:
    """Of all its games, for the filters of a list. A game alone is won by solving the last rack."""
    games, wins = len(tally.games), sum(won for _, _, won in tally.games)
    return {"games": games, "wins": wins, "no_winner": games - wins - tally.lost_to.total()}
