"""Copying what a player hands in. Nothing else ever touches the player's own object.

A solution is any object with `items()`. It could change after it was judged, yield for ever or
raise, so it is read once into an immutable `Board`, and only that copy is judged and recorded.
"""

import operator
import reprlib
import string
from typing import Any

from scrabble_ref.game.board import Board, Square

SHAPE = "A board is anything whose items() yields ((row, column), letter), such as a Board or dict."
SPARE_TILES = 100
"""How far past the rack a copy goes, so that the verdict can name the extra tiles."""
LONGEST_COORDINATE = 1024
"""In bits. Longer numbers could not be written to a record."""

_CAPITALS = frozenset(string.ascii_uppercase)


class Malformed(Exception):
    """The solution is not a board at all."""


def copy_solution(solution: object, tiles: str) -> Board | Malformed:
    """Read `solution` once, into plain ints and strings that cannot change afterwards."""
    if type(solution) is Malformed:
        return solution
    try:
        return _copy(solution, len(tiles) + SPARE_TILES)
    except Malformed as problem:
        return problem
    except Exception as error:
        return Malformed(f"Reading the board raised {_shown(error)}. {SHAPE}")


def plain_cells(solution: object) -> dict[Any, Any] | None:
    """The dict itself, unchecked, if reading the solution is no more than reading a dict."""
    if type(solution) is dict:
        return solution
    is_board = getattr(type(solution), "items", None) is Board.items
    return getattr(solution, "_cells", None) if is_board else None


def _copy(solution: Any, most: int) -> Board:
    if not callable(getattr(solution, "items", None)):
        raise Malformed(f"{_shown(solution)} is not a board. {SHAPE}")
    cells: dict[Square, str] = {}
    for item in solution.items():
        try:
            (row, column), letter = item
        except (TypeError, ValueError):
            raise Malformed(f"The board yielded {_shown(item)}. {SHAPE}") from None
        # Copying is on the player's clock, so the usual tile is let through with no calls.
        usual = type(row) is type(column) is int and type(letter) is str and letter in _CAPITALS
        usual = usual and -1000 < row < 1000 and -1000 < column < 1000
        square = (row, column) if usual else (_coordinate(row), _coordinate(column))
        if square in cells:
            raise Malformed(f"The board has two tiles on {square}. Give each square once.")
        if len(cells) == most:
            raise Malformed(f"The board has over {most} tiles. Use just the tiles of your rack.")
        cells[square] = letter if usual else _letter(letter, square)
    return Board(cells)


def _coordinate(value: Any) -> int:
    if type(value) is not int:
        if isinstance(value, bool) or not hasattr(value, "__index__"):
            raise Malformed(f"Rows and columns are whole numbers, not {_shown(value)}.")
        value = int.__int__(operator.index(value))
    if value.bit_length() > LONGEST_COORDINATE:
        raise Malformed("A row or column has over 300 digits. Build nearer to (0, 0).")
    return int(value)


def _letter(value: object, square: Square) -> str:
    if isinstance(value, str):
        letter = str.__str__(value)  # a subclass could say one thing now and another later
        if len(letter) == 1 and letter.isalpha() and len(letter.upper()) == 1:
            return letter
    raise Malformed(
        f"Square {square} holds {_shown(value)}. A square holds one capital letter, "
        "or for a blank the lower-case letter that it stands for."
    )


def _shown(value: object) -> str:
    shorten = reprlib.Repr()
    shorten.maxother = 120
    try:
        return shorten.repr(value)
    except Exception:
        return f"a {type(value).__name__}"
