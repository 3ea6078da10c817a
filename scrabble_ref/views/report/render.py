"""Putting the page together, within its size."""

import base64
import difflib
import hashlib
from collections.abc import Collection
from importlib.resources import files
from typing import Any

import jinja2

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.tournament.standings import Standing, standings_of
from scrabble_ref.tournament.store import Store
from scrabble_ref.views.report import overview, players
from scrabble_ref.views.report.missed import missed_boards
from scrabble_ref.views.report.packing import Budget, as_script, size_of
from scrabble_ref.views.report.privacy import Audience
from scrabble_ref.views.report.replays import replays, wanted
from scrabble_ref.views.report.survey import survey
from scrabble_ref.views.text import count, duration, printable

LARGEST = 7_000_000
"""In bytes. Mail adds a third, and that is still under 10 MB."""

_SCRIPTS = ("dom", "tiles", "chart", "games", "player", "replay", "main")


def render(store: Store, author: str | None = None) -> str:
    """The public report, or the private one for the `author` of an entry."""
    last_game, standings = store.last_id(), standings_of(store)
    names = [row.name for row in standings.standings]
    if author is not None:
        _check_author(author, [*names, *(entry.name for entry in standings.set_aside)], store)
    places = {name: at for at, name in enumerate(names)}
    audience, notes = Audience(store, author), survey(store, last_game)
    featured = {name: notes[name] for name in names if author in (None, name)}
    missed = missed_boards(store, featured)
    pages = {name: players.figures(notes[name], missed[name], places) for name in featured}
    data: dict[str, Any] = {
        "private": author is not None,
        "played": standings.games if author is None else len(notes[author].games),
        "times": players.times(notes.values()),
        "players": [_player(row, pages.get(row.name)) for row in standings.standings],
        "games": [],
    }
    front = {
        "standings": standings,
        "author": author,
        "featured": featured,
        "places": places,
        "terms": overview.terms(store.settings),
        "scale": overview.Scale.of(standings.standings),
        "grid": overview.grid(names, notes, author),
        "set_aside": {e.name: audience.set_aside(e.name, e.reason) for e in standings.set_aside},
    }

    room = LARGEST - size_of(_page(front, data))
    budget = Budget(room // 2)
    offered = (players.examples(n, notes[n], missed[n], store, audience) for n in pages)
    players.fill(zip(pages.values(), offered, strict=True), budget)
    budget.left += room - room // 2
    wishes = (wanted(notes[name], players.cited(page)) for name, page in pages.items())
    data["games"] = replays(wishes, store, audience, places, budget)
    return _page(front, data)


def _player(row: Standing, page: object) -> dict[str, Any]:
    # JavaScript rounds halves another way, and would disagree with the standings.
    rounded = {"rating": round(row.rating), "low": round(row.low), "high": round(row.high)}
    return {**vars(row), **rounded, "name": printable(row.name), "page": page}


def _check_author(author: str, names: Collection[str], store: Store) -> None:
    if author not in names:
        close = difflib.get_close_matches(author, names, n=1)
        hint = f"Did you mean {close[0]}?" if close else "`scrabble-ref standings` lists them."
        raise ScrabbleError(f"{store.path} has no player named {author}. {hint}")


def _page(front: dict[str, Any], data: dict[str, Any]) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(printable=printable, duration=duration, count=count)
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    return environment.from_string(_asset("report.html")).render(
        **front,
        data=as_script(data),
        style=_asset("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return (files("scrabble_ref.views.report") / "page" / name).read_text(encoding="utf-8")
