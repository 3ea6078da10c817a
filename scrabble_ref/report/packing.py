"""Writing the page's data compactly, and sharing out the bytes that it may take."""

import json
from collections.abc import Collection, Iterable, Iterator
from itertools import zip_longest
from typing import TypeVar

from scrabble_ref.game.board import Board, Square

WIDEST_GAP = 3
LONGEST_NUMBER = 8

T = TypeVar("T")


def as_script(value: object) -> str:
    """JSON that cannot close the <script> element that holds it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def size_of(text: str) -> int:
    return len(text.encode("utf-8", "backslashreplace"))


class Budget:
    def __init__(self, size: int) -> None:
        self.left = size

    def spend(self, value: object) -> bool:
        """Spend the bytes that `value` takes in a list. False if there are not enough left."""
        size = size_of(as_script(value)) + 1
        if size > self.left:
            return False
        self.left -= size
        return True


def interleave(queues: Iterable[Iterable[T]]) -> Iterator[T]:
    """The first of each, then the second of each: a fair order in which to spend a budget."""
    return (item for turn in zip_longest(*queues) for item in turn if item is not None)


def packed(board: Board, wrong: Collection[Square] = ()) -> str:
    """`CAT/2!O`: `/` ends a row, a number skips squares, and `!` marks the next tile as wrong.

    A verdict cites rows and columns, so a board with wrong tiles ends with the numbers of each:
    `CAT/2!O 0,1 -1,0,1`.
    """
    rows, columns = _places({r for r, _ in board}), _places({c for _, c in board})
    text, row, column = [], 0, 0
    for square, letter in sorted(board.items()):
        if down := rows[square[0]] - row:
            text.append("/" * down)
            row, column = row + down, 0
        skip = columns[square[1]] - column
        text.append(f"{skip or ''}{'!' * (square in wrong)}{letter}")
        column += skip + 1
    if wrong and board:
        text.append(f" {_numbers(rows)} {_numbers(columns)}")
    return "".join(text)


def _numbers(places: dict[int, int]) -> str:
    """The player's own number for each line that is drawn. An empty line has none."""
    numbers = [""] * (max(places.values()) + 1)
    for line, place in places.items():
        text = str(line)
        numbers[place] = text if len(text) <= LONGEST_NUMBER else f"{text[:3]}…{text[-4:]}"
    return ",".join(numbers)


def _places(lines: set[int]) -> dict[int, int]:
    """Number the lines from 0, with wide gaps closed up."""
    places: dict[int, int] = {}
    last = None
    for line in sorted(lines):
        places[line] = 0 if last is None else places[last] + min(line - last, WIDEST_GAP + 1)
        last = line
    return places
