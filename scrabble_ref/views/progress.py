"""A running tournament: its progress, the time left, and the standings so far."""

import time
from collections import Counter
from collections.abc import Callable
from datetime import timedelta
from typing import Self

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from scrabble_ref.formatting import printable
from scrabble_ref.game.result import GameResult

LEADERS = 10


class LiveProgress:
    """In a `with` block, a terminal shows `picture()` and keeps it up to date. A pipe does not."""

    def __init__(self, console: Console, picture: Callable[[], RenderableType]) -> None:
        self._console = console
        self._live = Live(console=console, get_renderable=picture, transient=True)

    def __enter__(self) -> Self:
        if self._console.is_interactive:
            self._live.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._live.stop()


class TournamentProgress(LiveProgress):
    """Call it with each result. `progress` gives the games played and the games to play."""

    def __init__(
        self, console: Console, progress: Callable[[], tuple[int, int]], *, leaders: bool = True
    ) -> None:
        self._shows_leaders = leaders
        self._exploring: Spinner | None = None
        self._progress = progress
        self._games: Counter[str] = Counter()
        self._wins: Counter[str | None] = Counter()
        self._first_game_at = 0.0
        self._tenths = 0
        self._spinner = Spinner("dots", "Setting up the entries")
        super().__init__(console, self._picture)

    def __call__(self, result: GameResult) -> None:
        self._first_game_at = self._first_game_at or time.monotonic()
        self._games.update(result.players)
        self._wins[result.winner] += 1
        done, total = self._progress()
        if not self._console.is_interactive and done * 10 // total > self._tenths:
            self._tenths = done * 10 // total
            self._console.print(self._status())

    def explored(self, done: int, total: int) -> None:
        status = f"Looking for races: {done:,}/{total:,} entries"
        if total and self._console.is_interactive:
            self._exploring = Spinner("dots", status)
        elif total and done * 10 // total > (done - 1) * 10 // total:
            self._console.print(status)

    def _status(self) -> str:
        done, total = self._progress()
        if not self._first_game_at or not 1 < done < total:
            return f"{done:,}/{total:,} games"
        left = (time.monotonic() - self._first_game_at) / (done - 1) * (total - done)
        return f"{done:,}/{total:,} games, {timedelta(seconds=round(left))} left"

    def _picture(self) -> RenderableType:
        done, total = self._progress()
        if self._exploring:
            return self._exploring
        if not total:
            return self._spinner
        bar = Table.grid(padding=(0, 2))
        bar.add_row(ProgressBar(total, done, width=36), self._status())
        if not self._shows_leaders:
            return bar
        games = dict(self._games)  # a copy, as this runs in the display's own thread
        leaders = Table(box=None, pad_edge=False)
        leaders.add_column("So far in this run", overflow="ellipsis", no_wrap=True, max_width=40)
        leaders.add_column("Wins", justify="right")
        leaders.add_column("Share", justify="right")
        for name in sorted(games, key=lambda name: -self._wins[name] / games[name])[:LEADERS]:
            wins = self._wins[name]
            leaders.add_row(
                Text(printable(name)), f"{wins}/{games[name]}", f"{wins / games[name]:.0%}"
            )
        return Group(bar, "", leaders)
