"""Drawing in a terminal with rich: the console, boards and racks."""

import sys
from collections.abc import Collection
from textwrap import indent
from typing import TextIO

from rich.console import Console
from rich.text import Text

from scrabble_ref.formatting import printable
from scrabble_ref.game.board import Board, Square, grid

TILE = "bold black on #f2dca5"
OLD_TILE = "black on #b8b2a3"
NEW_TILE = "bold underline black on #ffd54a"
WRONG_TILE = "bold white on #c62828"

BAR = 20


def console_for(file: TextIO | None = None, *, stderr: bool = False) -> Console:
    """Markup is off, so that a name like `[red]` stays text. Piped lines are never wrapped."""
    stream = file or (sys.stderr if stderr else sys.stdout)
    return Console(
        file=stream,
        width=None if stream.isatty() else 500,
        force_terminal=False if file else None,
        markup=False,
        emoji=False,
        highlight=False,
    )


def columns_in(board: Board) -> int:
    return max(map(len, grid(board)), default=0)


def plain_board(board: Board, style: str, width: int, empty: str) -> Text:
    """Each square is three, two or one character wide: the most that fits in `width`."""
    rows = grid(board)
    room = width // len(rows[0]) if rows else 0
    form = " {} " if room >= 3 else "{} " if room == 2 else "{}"
    lines = [
        Text.assemble(
            *((form.format(board[at]), style) if at else (form.format(empty), "dim") for at in row)
        )
        for row in rows
    ]
    return Text("\n", no_wrap=True, overflow="ellipsis").join(lines)


def marked_board(board: Board, wrong: Collection[Square]) -> Text:
    """With the wrong squares in brackets, so that the marks need no colour."""
    lines = []
    for row in grid(board):
        line = Text("    ")
        for at in row:
            if at is None:
                line.append(" . ", "dim")
            else:
                line.append(
                    *((f"[{board[at]}]", WRONG_TILE) if at in wrong else (f" {board[at]} ", TILE))
                )
        lines.append(line)
    return Text("\n", no_wrap=True, overflow="ellipsis").join(lines)


def rack(held: str, new: int) -> Text:
    """The last `new` tiles stand out."""
    old = len(held) - new
    return Text.assemble(printable(held[:old]), (printable(held[old:]), NEW_TILE), overflow="fold")


def printed_output(output: str, margin: int) -> Text:
    """What an entry printed before it failed, to go under the reason."""
    lines = printable(output, keep="\n\t")
    return Text(indent(f"It printed:\n{indent(lines, '  ')}", " " * margin), "dim")


def bar(share: float, width: int = BAR) -> Text:
    filled = min(width, round(width * share))
    return Text.assemble(("#" * filled, "green"), ("." * (width - filled), "dim"))
