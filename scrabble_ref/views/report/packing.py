"""The page's data, written small and counted."""

import json
from collections.abc import Collection, Iterable, Iterator
from itertools import zip_longest
from typing import TypeVar

from scrabble_ref.game.board import Board, Square

WIDEST_GAP = 3

T = TypeVar("T")


def as_script(value: object) -> str:
    """JSON that cannot close the <script> element that holds it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def size_of(text: str) -> int:
    return len(text.encode("utf-8", "backslashreplace"))


class Budget:
    def __init__(self, size: int) -> None:
        self.left = size

    def admits(self, value: object) -> bool:
        """Spend the bytes that `value` takes in a list, if there are enough."""
        size = size_of(as_script(value)) + 1
        if size > self.left:
            return False
        self.left -= size
        return True


def in_turns(queues: Iterable[Iterable[T]]) -> Iterator[T]:
    """The first of each, then the second of each: a fair order in which to spend a budget."""
    return (item for turn in zip_longest(*queues) for item in turn if item is not None)


def packed(board: Board, wrong: Collection[Square] = ()) -> str:
    """`CAT/2!O`: `/` ends a row, a number skips squares, and `!` marks the next tile as wrong."""
    rows, columns = _places({r for r, _ in board}), _places({c for _, c in board})
    text, row, column = [], 0, 0
    for square, letter in sorted(board.items()):
        if down := rows[square[0]] - row:
            text.append("/" * down)
            row, column = row + down, 0
        skip = columns[square[1]] - column
        text.append(f"{skip or ''}{'!' * (square in wrong)}{letter}")
        column += skip + 1
    return "".join(text)


def _places(lines: set[int]) -> dict[int, int]:
    """Number the lines from 0, with wide gaps closed up."""
    places: dict[int, int] = {}
    last = None
    for line in sorted(lines):
        places[line] = 0 if last is None else places[last] + min(line - last, WIDEST_GAP + 1)
        last = line
    return places
