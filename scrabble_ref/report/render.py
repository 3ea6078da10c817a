"""Putting the report together within its size limit, and its front page, which needs no script.

The page is rendered twice. The first time it has no examples or replays, which shows how much room
is left for them. A knockout's replays may take a third of that room. Examples may take half of what
is left, and the other replays get the rest.
"""

import difflib
import html
import math
import re
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import jinja2

from scrabble_ref.contest.knockout import outcome_of
from scrabble_ref.contest.play_command import PlayCommands
from scrabble_ref.contest.standings import PAIRED, STOPPED, Standing, replay_warnings, standings_of
from scrabble_ref.entries.refusal import Refusal
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.formatting import count, duration, number, printable
from scrabble_ref.report import players
from scrabble_ref.report.assets import asset, script_fields
from scrabble_ref.report.grades import GradesOverview
from scrabble_ref.report.knockout import bracket_of, games_to_replay
from scrabble_ref.report.packing import Budget, as_script, size_of
from scrabble_ref.report.players import Missed, missed_boards
from scrabble_ref.report.privacy import Audience
from scrabble_ref.report.replays import by_priority, replays
from scrabble_ref.report.tally import Tallies, Tally
from scrabble_ref.store.database import Store
from scrabble_ref.store.settings import Settings

LARGEST = 7_000_000
"""In bytes. Mail adds a third, and that is still under 10 MB."""
LARGEST_LIVE = 150_000
"""The room for examples and replays in a page that will soon be written again."""
LARGEST_GRID = 60

_SCRIPTS = (
    "dom",
    "tiles",
    "chart",
    "grid",
    "games",
    "player",
    "frames",
    "timeline",
    "replay",
    "bracket",
    "print",
    "live",
    "main",
)


class Reports:
    """What all the reports of one database share is worked out once."""

    def __init__(self, store: Store, so_far: Tallies | None = None) -> None:
        self._store, self._so_far = store, so_far or Tallies()
        self._last_game = store.last_id()
        is_grading = store.settings.kind == "grading"
        self._overview = GradesOverview(store) if is_grading else _Overview(store)
        self._commands, self._search = PlayCommands(store), players.Search(store)
        self.authors, self.results = self._overview.authors, self._overview.results

    def check_author(self, author: str) -> None:
        if author not in self.authors:
            close = difflib.get_close_matches(author, self.authors, n=1)
            hint = f"Did you mean {close[0]}?" if close else "`scrabble-ref standings` lists them."
            raise ScrabbleError(f"{self._store.path} has no player named {author}. {hint}")

    @cached_property
    def _tallies(self) -> dict[str, Tally]:
        return self._so_far.catch_up(self._store, self._last_game)

    @cached_property
    def _times(self) -> list[list[int]]:
        return players.times(self._tallies[name] for name in self.authors)

    def render(self, author: str | None, *, live: bool = False) -> str:
        """The public report, or an `author`'s private one. A `live` one is written in mid-run."""
        if author is not None:
            self.check_author(author)
        store, overview = self._store, self._overview
        names = overview.players(author, self._tallies)
        places = {name: at for at, name in enumerate(names)}
        audience, tallies = Audience(store, author, self._commands), self._tallies
        featured = {name: tallies[name] for name in names if author in (None, name)}
        # The solver's search would take most of a live page's time.
        missed = defaultdict(Missed) if live else missed_boards(self._search, featured)
        rules = store.settings.rules
        pages = {n: players.figures(tallies[n], missed[n], places, rules) for n in featured}
        data: dict[str, Any] = {
            "private": author is not None,
            "naming": audience.how_to_name_it(),
            "played": overview.results.games if author is None else len(tallies[author].games),
            "times": [] if author is not None and store.settings.kind == "grading" else self._times,
            "players": [
                {**row, "name": printable(name), "page": pages.get(name)}
                for name, row in names.items()
            ],
            "games": [],
            "live": time.time() if live else None,
        }
        front = {
            **overview.front(author, tallies),
            "results": overview.results,
            "kind": store.settings.kind,
            "author": author,
            "causes": pages[author]["causes"] if author in pages else [],
            "featured": featured,
            "places": places,
            "audience": audience,
            "settings": _settings(store.settings),
            "set_aside": {
                name: audience.set_aside(name, reason)
                for name, reason in overview.set_aside(author).items()
            },
        }
        if live:  # the warnings are about a run that has ended
            front["notes"] = [self._under_way()]
        if knockout := front.get("knockout"):
            data["knockout"] = bracket_of(knockout)

        room = LARGEST_LIVE if live else LARGEST - size_of(_page(front, data))
        if knockout:
            games, budget = games_to_replay(knockout, author, places), Budget(room // 3)
            data["knockout"]["replays"] = replays([games], store, audience, places, budget)
            room -= room // 3 - budget.left
        budget = Budget(room // 2)
        offered = (players.examples(n, tallies[n], missed[n], store, audience) for n in pages)
        players.fill(zip(pages.values(), offered, strict=True), budget)
        budget.left += room - room // 2
        candidates = (
            by_priority(tallies[name], players.cited(page)) for name, page in pages.items()
        )
        data["games"] = replays(candidates, store, audience, places, budget)
        return _page(front, data)

    def _under_way(self) -> str:
        left = self._store.scheduled() - self.results.games
        to_come = f", with {count(left, 'game')} to play" if left > 0 else ""
        is_grading = self._store.settings.kind == "grading"
        return (
            f"The run was under way at {time.strftime('%H:%M:%S')}{to_come}. This page follows it "
            "now and then by itself, and until it ends has few replays and no missed boards."
        ) + " A mark of ? is not known yet." * is_grading


class _Overview:
    """A tournament's standings and grid. For a grading, `GradesOverview` takes its place."""

    def __init__(self, store: Store) -> None:
        self._store, self.results = store, standings_of(store)
        self._names = [row.name for row in self.results.standings]
        self.authors = [*self._names, *(entry.name for entry in self.results.set_aside)]

    def set_aside(self, author: str | None) -> dict[str, Refusal]:
        return {entry.name: entry.refusal for entry in self.results.set_aside}

    def players(self, author: str | None, tallies: Mapping[str, Tally]) -> dict[str, Any]:
        return {row.name: _player(row) for row in self.results.standings}

    def front(self, author: str | None, tallies: Mapping[str, Tally]) -> dict[str, Any]:
        rows = self.results.standings
        grid = _grid(self._names, tallies, author)
        notes = self.results.warnings if author is None else list(self._notes_for_authors())
        return {
            "rows": rows,
            "scale": Scale.of(rows),
            "grid": grid,
            "notes": notes,
            "pairing": self._pairing(),
            "knockout": self.results.knockout,
            "outcome_of": outcome_of,
        }

    def _pairing(self) -> str | None:
        if (budget := self._store.budget()) is None:
            return None
        limit = re.sub(r"(?<=\d)(?=game)", " ", budget.limit)
        return (
            f"With a budget of {limit}, each entry was paired, a few games at a time, with "
            f"those whose order against it was most in doubt. {PAIRED} "
            f"{STOPPED[budget.stopped] if budget.stopped else 'That run has not come to its end.'}"
        )

    def _notes_for_authors(self) -> Iterator[str]:
        """The standings' own warnings tell the organiser what to do, which no author can."""
        if self.results.games < self._store.scheduled():
            yield "This tournament is not finished, so the standings may change."
        yield from replay_warnings(self._store)
        if self.results.knockout and self.results.knockout.history:
            yield self.results.knockout.history


def _player(row: Standing) -> dict[str, Any]:
    # JavaScript rounds halves another way, and would disagree with the standings.
    figures = {"rating": row.rating, "low": row.low, "high": row.high}
    rounded = {name: round(value) for name, value in figures.items() if value is not None}
    return vars(row) | rounded | {"why_unranked": row.why_unranked}


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(printable=printable, duration=duration, count=count, number=number)
    environment.filters["with_code"] = _with_code
    return environment.get_template("report.html")


def _with_code(text: str) -> str:
    """As HTML, with our commands in backticks as code. Other backticks may be part of a name."""
    return re.sub(r"`(scrabble-ref [\w -]+)`", r"<code>\1</code>", html.escape(text))


def _page(front: dict[str, Any], data: dict[str, Any]) -> str:
    return _template().render(
        **front,
        **script_fields(_SCRIPTS),
        is_live=data["live"] is not None,
        data=as_script(data),
        style=asset("report.css"),
    )


@dataclass(frozen=True)
class Scale:
    """The axis that the intervals are drawn on."""

    low: float
    high: float

    @classmethod
    def of(cls, rows: Sequence[Standing]) -> "Scale":
        values = [value for row in rows for value in (row.low, row.high) if value is not None]
        low, high = min([-10, *values]), max([10, *values])
        margin = (high - low) * 0.04
        return cls(low - margin, high + margin)

    def percent(self, rating: float) -> float:
        return round(100 * (rating - self.low) / (self.high - self.low), 2)

    def ticks(self) -> list[int]:
        """None is at the very edge, where its label would run into the next column's title."""
        least = (self.high - self.low) / 4
        unit = 10 ** math.floor(math.log10(least))
        step = next(round(unit * n) for n in (1, 2, 2.5, 5, 10) if unit * n >= least)
        ticks = range(math.ceil(self.low / step) * step, math.ceil(self.high), step)
        return [tick for tick in ticks if 6 < self.percent(tick) < 94]


class Meeting(NamedTuple):
    wins: int
    losses: int
    games: int


def _grid(
    names: Sequence[str], tallies: Mapping[str, Tally], author: str | None
) -> dict[int, list[Meeting]]:
    """A row for each of the leaders and the author, by place in the standings."""
    shown = {at: name for at, name in enumerate(names) if at < LARGEST_GRID or name == author}
    return {
        at: [
            Meeting(tallies[name].beat[rival], tallies[rival].beat[name], tallies[name].met[rival])
            for rival in shown.values()
        ]
        for at, name in shown.items()
    }


def _settings(settings: Settings) -> list[str]:
    rules, clock = settings.rules, "CPU clock" if settings.clock == "cpu" else "wall clock"
    return [
        f"{rules.start_tiles} to {rules.final_tiles} tiles",
        *([] if settings.kind == "grading" else [f"tables of {settings.table}"]),
        f"{rules.deal} deals",
        f"{count(settings.cores, 'core')} each" if settings.cores else clock,
        f"{rules.round_timeout:g} s a round",
    ]
