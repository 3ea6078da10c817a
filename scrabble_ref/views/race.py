"""A game in a terminal: one picture a round, with the players side by side.

The pictures scroll rather than redraw, so that a player's own `print` and debugger still work.
"""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from rich.console import Console, Group, RenderableType
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from scrabble_ref.formatting import count, duration, printable
from scrabble_ref.game import events
from scrabble_ref.game.board import Board
from scrabble_ref.views import terminal
from scrabble_ref.views.commentary import Commentary

NARROWEST = 18
WIDEST = 48
GAP = 2


@dataclass
class _Column:
    name: str
    rack: str = ""
    new_tiles: int = 0
    board: Board = field(default_factory=Board)
    board_round: int = 0
    gos: int = 0
    status: Text = field(default_factory=Text)
    is_out: bool = False
    had_illegal_board: bool = False


class RaceView:
    """Call it with each event. Each round stays on show for `pace` seconds.

    Everything is drawn inside `hold()`. That may block, as it does while a debugger's prompt is
    open, so that no picture is printed over the prompt.
    """

    def __init__(
        self, console: Console, pace: float, hold: Callable[[], AbstractContextManager[object]]
    ) -> None:
        self._console = console
        self._pace = pace
        self._hold = hold
        self._commentary = Commentary()
        self._columns: dict[str, _Column] = {}
        self._last_picture = 0.0

    def __call__(self, event: events.Event) -> None:
        column = self._columns.get(getattr(event, "player", ""), _Column(""))
        match event:
            case events.Started(players=players):
                self._columns = {name: _Column(name) for name in players}
                self._remark(event, "bold")
                # This makes the first deal wait too. Most games are over by then, so drawing
                # takes no CPU time from their players.
                self._last_picture = time.monotonic()
            case events.Dealt():
                self._deal(event)
            case events.Go():
                column.board, column.board_round = event.board, event.round
                column.gos += 1
                column.status = Text(f"Go! {duration(event.took)}", "bold green")
                self._picture(event.round)
            case events.Late():
                column.board, column.board_round = event.board, event.round
                self._remark(event, "")
            case events.Passed():
                column.status = Text("passed", "dim")
            case events.Left():
                column.status, column.is_out = Text("has left", "dim"), True
            case events.Illegal():
                column.status = Text("illegal board", "red")
                if not column.had_illegal_board:
                    self._remark(event, "red")
                    if event.board:
                        self._show(terminal.marked_board(event.board, event.squares))
                column.had_illegal_board = True
            case events.Faulted():
                column.status, column.is_out = Text("fault", "bold red"), True
                self._remark(event, "red")
            case events.Printed() if event.raised:
                self._remark(event, "red")
            case events.Stalled():
                self._picture(event.round)
                self._remark(event, "yellow")
            case events.Ended(winner=str(winner)):
                self._show(Rule(Text(f"{printable(winner)} wins", "bold green"), style="green"))
            case _:
                self._remark(event, "")

    def _deal(self, event: events.Dealt) -> None:
        for column, rack in zip(self._columns.values(), event.racks, strict=True):
            column.new_tiles = len(rack) - len(column.rack) if column.rack else 0
            column.rack = rack
            if not column.is_out:
                column.status = Text("still working", "dim")
        time.sleep(max(0.0, self._last_picture + self._pace - time.monotonic()))
        title = f"Round {event.round}: {count(len(event.racks[0]), 'tile')}"
        self._show(Rule(Text(title, "bold"), style="dim", align="left"))

    def _picture(self, round: int) -> None:
        columns = list(self._columns.values())
        broadest = max(terminal.columns_in(column.board) for column in columns)
        room = self._console.width + GAP
        across = max(1, min(len(columns), room // (max(NARROWEST, broadest) + GAP)))
        width = min(max(WIDEST, broadest), room // across - GAP)
        square = 3 if 3 * broadest <= width else 2
        empty = "." if self._console.options.ascii_only else "·"
        drawings = [_drawn(column, round, width, square, empty) for column in columns]
        table = Table.grid(padding=(0, GAP, 1, 0), pad_edge=False)
        for _ in range(across):
            table.add_column(width=width)
        for start in range(0, len(columns), across):
            table.add_row(*drawings[start : start + across])
        self._show(Group(table, ""))
        self._last_picture = time.monotonic()

    def _remark(self, event: events.Event, style: str) -> None:
        if lines := self._commentary(event):
            # A traceback's lines stay whole, so that its paths can be copied.
            soft_wrap = isinstance(event, (events.Faulted, events.Printed))
            self._show(Text(lines, style), soft_wrap)

    def _show(self, thing: RenderableType, soft_wrap: bool | None = None) -> None:
        with self._hold():
            self._console.print(thing, soft_wrap=soft_wrap)


def _drawn(column: _Column, round: int, width: int, square: int, empty: str) -> RenderableType:
    gos = f" {count(column.gos, 'go')}" if column.gos else ""
    name = Text(printable(column.name), "bold")
    name.truncate(width - len(gos), overflow="ellipsis")
    heading = Text.assemble(name, (gos, "dim"), no_wrap=True)
    parts = [heading, terminal.rack(column.rack, column.new_tiles), column.status]
    if column.board:
        is_current = column.board_round == round
        style = terminal.TILE if is_current else terminal.OLD_TILE
        room = min(width, square * terminal.columns_in(column.board))
        parts += [Text(), terminal.plain_board(column.board, style, room, empty)]
        parts += [] if is_current else [Text(f"from round {column.board_round}", "dim")]
    return Group(*parts)
