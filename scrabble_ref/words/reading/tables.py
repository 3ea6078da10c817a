"""Lists with columns: finding the separator, the header and the column of words."""

import csv
from collections.abc import Sequence
from itertools import dropwhile

from scrabble_ref.words.reading import cells
from scrabble_ref.words.reading.cells import bare, is_number, is_wordlike, sample, share, sole_case
from scrabble_ref.words.reading.lines import EVERY_COLUMN
from scrabble_ref.words.reading.reading import TITLE, Reading

Rows = Sequence[Sequence[str]]

_SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
_WIDEST = 100
_TOP = 10
"""The header is looked for in this many rows, as titles may stand above it."""


def split_rows(lines: list[str], reading: Reading) -> Rows | None:
    """None unless the lines are a table."""
    for separator, name in _SEPARATORS.items():
        start = next((at for at, line in enumerate(lines[:_TOP]) if separator in line), None)
        if start is None or start > len(lines) - start + 1:
            continue
        split = [separator in line for line in lines[start : start + 1000]]
        if sum(split) < 0.6 * len(split):
            continue
        top = _parsed(lines[start : start + 200], separator)
        # In "CAT a pet, small" the comma is part of the definition.
        if separator == "\t" or _labelled(top) is not None or not _begins_with_prose(top):
            reading.how.append(f"columns split by {name}")
            return _parsed(lines, separator)
    return None


def _parsed(lines: Sequence[str], separator: str) -> Rows:
    try:
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:  # a stray quote must not swallow the lines after it
        rows = [line.split(separator) for line in lines]
    return [row for row in rows if any(row)]


def _begins_with_prose(rows: Rows) -> bool:
    return share(lambda cell: " " in cell.strip() and not is_number(cell), _column(rows, 0)) > 0.5


def from_rows(
    rows: Rows, column: str | None, reading: Reading, *, headed: bool | None = None
) -> list[str]:
    """`headed` says whether the first row is a header, where that is known."""
    if column == EVERY_COLUMN or (
        len(rows) == 1 and not headed and all(map(is_wordlike, filter(None, rows[0])))
    ):
        reading.how.append("every column")
        return [cell for row in rows for cell in row if cell]
    header = _header(rows, column) if headed is None else 0 if headed else None
    labels = [] if header is None else [bare(cell).lower() for cell in rows[header]]
    body = rows if header is None else rows[header + 1 :]
    place = _given(column, labels, body, reading) if column else _guessed(labels, body, reading)
    if header is None and headed is None and _is_odd_one_out(_column(body[:200], place)):
        header, body = 0, rows[1:]
    if header is not None and headed is None:
        reading.drop(TITLE, [" ".join(row) for row in rows[: header + 1]])
    reading.how.append(f"words in column {_named(place, labels)}")
    return [cell for cell in _column(body, place) if cell]


def _column(rows: Rows, place: int) -> list[str]:
    return [row[place].strip() if place < len(row) else "" for row in rows]


def _labelled(rows: Rows) -> int | None:
    """The row whose cells are well-known names of columns."""
    for at, row in enumerate(rows[:_TOP]):
        labels = [bare(cell).lower() for cell in row if cell.strip()]
        known = [label for label in labels if label in cells.WORD_LABELS | cells.OTHER_LABELS]
        plain = all(len(label.split()) <= 3 and not is_number(label) for label in labels)
        if plain and (len(known) > 1 or cells.WORD_LABELS.intersection(known)):
            return at
        if len(labels) > 1 and any(map(is_wordlike, row)) and any(map(is_number, row)):
            break  # the data has begun
    return None


def _header(rows: Rows, column: str | None) -> int | None:
    for at, row in enumerate(rows[:_TOP] if column and not column.isdecimal() else ()):
        if str(column).lower() in (bare(cell).lower() for cell in row):
            return at
    # A well-known name counts only above the data: further down, "word" is a word.
    full = list(dropwhile(lambda row: sum(map(bool, row)) < 2, rows[:_TOP]))
    at = len(rows[:_TOP]) - len(full) if full else 0
    if _labelled(rows[at : at + 1]) is not None:
        return at
    for place, cell in enumerate(rows[at][:_WIDEST] if rows else ()):
        below = _column(rows[at + 1 : at + 200], place)
        if cell.strip() and not is_number(cell) and share(is_number, below) > 0.8:
            return at
    return None


def _is_odd_one_out(words: list[str]) -> bool:
    """Whether the first cell is a header after all: the rest are in order, and it is not."""
    rest = [word for word in words[1:] if is_wordlike(word)]
    if len(rest) < 3:
        return False
    other_case = sole_case(rest) not in (None, cells.case_of(words[0]))
    return other_case or (cells.is_sorted(rest) and not cells.is_sorted([words[0], rest[0]]))


def _given(column: str, labels: list[str], body: Rows, reading: Reading) -> int:
    width = max(map(len, body), default=0)
    if column.lower() in labels:
        return labels.index(column.lower())
    if column.isdecimal() and len(column) < 9 and 1 <= int(column) <= width:
        return int(column) - 1
    known = ", ".join(_named(place, labels) for place in range(min(width, 12)))
    raise reading.refusal(f"has no column {column!r}. Give --column one of: {known}.")


def _guessed(labels: list[str], body: Rows, reading: Reading) -> int:
    rows = body[:: max(1, len(body) // 1000)]
    columns = {
        place: _column(rows, place) for place in range(min(_WIDEST, max(map(len, rows), default=0)))
    }
    wordy = {place: words for place, words in columns.items() if share(is_wordlike, words) >= 0.5}
    named = [place for place in wordy if set(labels[place : place + 1]) & cells.WORD_LABELS]
    if len(named) == 1:
        return named[0]
    variety = {place: len({bare(cell).lower() for cell in words}) for place, words in wordy.items()}
    # A column of few values is a part of speech or the like, and a copy adds nothing.
    distinct: dict[tuple[str, ...], int] = {}
    for place, words in wordy.items():
        if variety[place] > 0.6 * max(variety.values()):
            distinct.setdefault(tuple(word.lower() for word in words), place)
    places = list(distinct.values())
    capitals = [place for place in places if sole_case(sample(wordy[place])) == "upper"]
    if len(places) > 1 and (labels or capitals != [0]):
        choices = " and ".join(_named(place, labels) for place in places[:4])
        raise reading.refusal(
            f"has several columns that could each hold the words: {choices}. Choose one with "
            f"--column, by name or number, or take every word with --column {EVERY_COLUMN}."
        )
    return places[0] if places else 0


def _named(place: int, labels: list[str]) -> str:
    label = "".join(labels[place : place + 1])
    return f"{place + 1} ({label[:30]})" if label else str(place + 1)
