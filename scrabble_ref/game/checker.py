"""Is this board legal for this rack? If not, why not, and where?"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from scrabble_ref.game.board import Board, Run, Square, runs
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.solution import Malformed, copy_solution, plain_cells
from scrabble_ref.words.dictionary import Dictionary
from scrabble_ref.words.index import BLANK
from scrabble_ref.words.languages import language_for

Cells = dict[Square, str]


@dataclass(frozen=True)
class Verdict:
    """True for a legal board. Otherwise `reason` is a fixed code and `message` explains it."""

    reason: str | None = None
    squares: tuple[Square, ...] = ()
    message: str = "The board is legal."

    def __bool__(self) -> bool:
        return self.reason is None

    def __str__(self) -> str:
        return self.message


LEGAL = Verdict()
STALE = Verdict(
    "stale", (), "This board is for a past round. Take the new tiles from seat.queue first."
)


def check(
    solution: object,
    tiles: Iterable[str],
    dictionary: Dictionary,
    *,
    rules: Rules = Rules(),  # noqa: B008 - Rules is frozen
) -> Verdict:
    """Judge `solution` as the referee would for a player that holds `tiles`."""
    rack = "".join(tiles).upper()
    return judge(copy_solution(solution, rack), rack, dictionary, rules)


def judge(board: Board | Malformed, rack: str, dictionary: Dictionary, rules: Rules) -> Verdict:
    """Judge the trusted copy of a solution."""
    if isinstance(board, Malformed):
        return Verdict("malformed", (), str(board))
    cells = plain_cells(board) or {}
    return (
        _same_tiles(cells, rack)
        and (_one_letter_a_blank(cells, dictionary) if BLANK in rack else LEGAL)
        and _one_piece(cells)
        and _all_words(cells, dictionary, rules.min_word_length)
    )


def _same_tiles(cells: Cells, rack: str) -> Verdict:
    tiles = "".join(cells.values())
    if not tiles.isupper():  # most boards have no blank
        tiles = "".join([BLANK if letter.islower() else letter for letter in tiles])
    if sorted(tiles) == sorted(rack):
        return LEGAL
    tile_on = dict(zip(cells, tiles, strict=True))
    laid, held = Counter(tiles), Counter(rack)
    extra, missing = laid - held, held - laid
    squares = tuple(sorted(square for square, tile in tile_on.items() if tile in extra))
    if BLANK in extra and BLANK not in held:
        message = "Write tiles in capitals: a lower-case letter is a blank, and your rack has none."
        return Verdict("no_blank", squares, message)
    if BLANK in extra:
        message = (
            f"The board has {laid[BLANK]} blanks (lower-case letters), but your rack has "
            f"{held[BLANK]}. Write the other tiles in capitals."
        )
        return Verdict("no_blank", squares, message)
    problems = []
    if extra:
        problems.append(f"has {_listed(extra)} beyond your rack")
    if missing:
        problems.append(f"leaves out {_listed(missing)}")
    message = f"The board {' and '.join(problems)}. Use each tile of {rack} once."
    return Verdict("extra_tiles" if extra else "missing_tiles", squares, message)


def _listed(tiles: Counter[str]) -> str:
    return ", ".join(sorted(tiles.elements()))


def _one_letter_a_blank(cells: Cells, dictionary: Dictionary) -> Verdict:
    # Look-ups spell a ligature out, so a blank played as one would count as two tiles.
    fold = language_for(dictionary.language).fold
    for square, letter in cells.items():
        if letter.islower() and len(fold(letter)) > 1:
            message = (
                f"Square {square} holds {letter!r}, which is spelled {fold(letter)}. "
                "A blank stands for one letter."
            )
            return Verdict("malformed", (square,), message)
    return LEGAL


def _one_piece(cells: Cells) -> Verdict:
    if len(cells) < 2:
        return Verdict("lone_tile", tuple(cells), "A board needs a word of two tiles or more.")
    pieces = _pieces(cells)
    if len(pieces) == 1:
        return LEGAL
    main = min(pieces, key=lambda piece: (-len(piece), min(piece)))
    loose = tuple(sorted(cells.keys() - main))
    row, column = loose[0]
    message = (
        f"The board is in {len(pieces)} pieces: {cells[row, column]} (row {row}, column {column}) "
        "is cut off from the largest. Join all tiles edge to edge; corners do not count."
    )
    return Verdict("disconnected", loose, message)


def _pieces(cells: Cells) -> list[list[Square]]:
    unseen = set(cells)
    pieces = []
    while unseen:
        piece = [unseen.pop()]
        for row, column in piece:  # the list grows as the flood spreads
            for near in (
                (row - 1, column),
                (row + 1, column),
                (row, column - 1),
                (row, column + 1),
            ):
                if near in unseen:
                    unseen.remove(near)
                    piece.append(near)
        pieces.append(piece)
    return pieces


def _all_words(cells: Cells, dictionary: Dictionary, shortest: int) -> Verdict:
    bad = [run for run in runs(cells) if len(run.word) < shortest or run.word not in dictionary]
    if not bad:
        return LEGAL
    bad.sort(key=lambda run: run.squares)
    squares = tuple(sorted({square for run in bad for square in run.squares}))
    message = " ".join(_complaint(run, dictionary, shortest) for run in bad[:3])
    if len(bad) > 3:
        message += f" {len(bad)} runs are wrong in all."
    known = all(run.word in dictionary for run in bad)
    return Verdict("too_short" if known else "not_a_word", squares, message)


def _complaint(run: Run, dictionary: Dictionary, shortest: int) -> str:
    row, column = run.squares[0]
    place = f"row {row}, across" if run.direction == "across" else f"column {column}, down"
    if run.word in dictionary:
        return f"{run.word} ({place}) is too short: words need at least {shortest} letters."
    return f"{run.word} ({place}) is not in the dictionary."
