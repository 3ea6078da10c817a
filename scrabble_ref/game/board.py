"""Tiles on an endless grid."""

from collections.abc import ItemsView, Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

from scrabble_ref.errors import ScrabbleError

Square = tuple[int, int]

EMPTY = "."
WIDEST_GAP = 20
"""Drawing a board shortens wider gaps than this, so that far-apart tiles cost nothing."""
LARGEST_PICTURE = 10_000
"""In squares. In a larger picture, every gap is drawn one square wide."""


class Board(Mapping[Square, str]):
    """An immutable mapping `(row, column) -> letter`. A lower-case letter is a blank."""

    __slots__ = ("_cells",)

    def __init__(
        self, cells: Mapping[Square, str] | Iterable[tuple[Square, str]] = MappingProxyType({})
    ) -> None:
        if isinstance(cells, str):
            raise ScrabbleError("Board() takes a mapping of squares. For text, use Board.parse().")
        self._cells: dict[Square, str] = cells._cells if isinstance(cells, Board) else dict(cells)

    @classmethod
    def parse(cls, text: str) -> "Board":
        """Read rows split by newlines or `/`, with `.` for an empty square."""
        cells = {}
        for row, line in enumerate(text.strip().replace("/", "\n").splitlines()):
            for column, letter in enumerate(line.strip()):
                if letter.isalpha():
                    cells[row, column] = letter
                elif letter != EMPTY:
                    raise ScrabbleError(
                        f"Row {row} of the board holds {letter!r}. "
                        f"Write letters, and {EMPTY!r} for an empty square."
                    )
        return cls(cells)

    def across(self, word: str, at: Square = (0, 0)) -> "Board":
        """A new board with `word` laid rightwards from `at`. It may cross equal letters."""
        return self._lay(word, at, 0, 1)

    def down(self, word: str, at: Square = (0, 0)) -> "Board":
        """A new board with `word` laid downwards from `at`. It may cross equal letters."""
        return self._lay(word, at, 1, 0)

    def _lay(self, word: str, at: Square, down: int, across: int) -> "Board":
        cells = dict(self._cells)
        for step, letter in enumerate(word):
            square = (at[0] + step * down, at[1] + step * across)
            if cells.setdefault(square, letter).upper() != letter.upper():
                raise ScrabbleError(
                    f"{word} needs {letter} at {square}, where {cells[square]} lies. "
                    "Lift that tile first with without()."
                )
        return Board(cells)

    def without(self, squares: Iterable[Square]) -> "Board":
        """A new board with the tiles on `squares` lifted."""
        lifted = set(squares)
        return Board(item for item in self._cells.items() if item[0] not in lifted)

    def words(self) -> list[str]:
        """Every whole run of two or more letters, in capitals: first across, then down."""
        found = sorted(runs(self._cells), key=lambda run: (run.direction, run.squares[0]))
        return [run.word for run in found]

    def items(self) -> ItemsView[Square, str]:
        return self._cells.items()

    def __getitem__(self, square: Square) -> str:
        return self._cells[square]

    def __contains__(self, square: object) -> bool:
        return square in self._cells

    def __iter__(self) -> Iterator[Square]:
        return iter(self._cells)

    def __len__(self) -> int:
        return len(self._cells)

    def __hash__(self) -> int:
        return hash(frozenset(self._cells.items()))

    def __str__(self) -> str:
        return "\n".join(
            "".join(self._cells[square] if square else EMPTY for square in row)
            for row in grid(self)
        )

    def __repr__(self) -> str:
        return f"Board({self._cells!r})"


class Run(NamedTuple):
    word: str
    direction: str
    squares: list[Square]


def runs(cells: Mapping[Square, str]) -> Iterator[Run]:
    """Every unbroken line of two or more tiles."""
    for direction, down, across in (("across", 0, 1), ("down", 1, 0)):
        for row, column in cells:
            following = (row + down, column + across)
            if following in cells and (row - down, column - across) not in cells:
                squares = [(row, column)]
                while following in cells:
                    squares.append(following)
                    following = (following[0] + down, following[1] + across)
                yield Run("".join([cells[at] for at in squares]).upper(), direction, squares)


def grid(board: Board) -> list[list[Square | None]]:
    """The rectangle to draw: the square of each tile, and None where there is none."""
    used = {row for row, _ in board}, {column for _, column in board}
    rows, columns = (_lines(lines, WIDEST_GAP, shortened=3) for lines in used)
    if len(rows) * len(columns) > LARGEST_PICTURE:
        rows, columns = (_lines(lines, 1, shortened=1) for lines in used)
    return [[(r, c) if (r, c) in board else None for c in columns] for r in rows]


def _lines(used: set[int], widest: int, shortened: int) -> list[int]:
    lines: list[int] = []
    for line in sorted(used):
        if lines:
            gap = line - lines[-1] - 1
            lines.extend(range(line - (gap if gap <= widest else shortened), line))
        lines.append(line)
    return lines
