"""Lists with columns.

The separator is the first one that most lines hold. The header is a row near the top that has
known labels, or text above numbers. The words are in the column that is labelled as words, or else
in the only one that is full of different words. If several could be it, the user must choose.
"""

import csv
import re
from collections.abc import Sequence

from scrabble_ref.words.reading.heuristics import (
    COMPARED,
    EVERY_COLUMN,
    OTHER_LABELS,
    WORD_LABELS,
    bare,
    column_number,
    is_number,
    is_wordlike,
    sample,
    share,
    sole_case,
    without_titles,
)
from scrabble_ref.words.reading.report import FIRST_COLUMN, TITLE, Reading

Rows = Sequence[Sequence[str]]

_SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
_WIDEST = 100
_TOP = 10
"""The header is looked for in this many rows, as titles may stand above it."""


def split_rows(lines: list[str], reading: Reading) -> Rows | None:
    """None unless the lines are a table."""
    for separator, name in _SEPARATORS.items():
        if _separates(separator, lines[:COMPARED]):
            reading.how.append(f"columns split by {name}")
            return _parsed(lines, separator)
    return None


def _separates(separator: str, lines: list[str]) -> bool:
    split = [line for line in lines if separator in line]
    headed = bool(split) and _has_known_labels(split[0].split(separator))
    start = lines.index(split[0]) if headed and len(split) > 1 else 0  # titles do not count
    if len(split) < 0.6 * (len(lines) - start):
        return False
    # The comma in "CAT a pet, small", "CAT=pet,small" or "cat 1,200" is part of the text.
    mark = re.escape(separator)
    after_a_space = rf"\s+[^\s{mark}][^{mark}]*{mark}(\s|(?<=\d,)\d\d\d)"
    in_text = re.compile(rf'\s*[^"=\s{mark}]+(=|{after_a_space})')
    return separator == "\t" or headed or share(in_text.match, split) <= 0.5


def _parsed(lines: Sequence[str], separator: str) -> Rows:
    try:
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:  # a stray quote must not swallow the lines after it
        rows = [line.split(separator) for line in lines]
    return [row for row in rows if any(row)]


def from_rows(
    rows: Rows, column: str | None, reading: Reading, *, headed: bool | None = None
) -> list[str]:
    """`headed` says whether the first row is a header, where that is known."""
    one_row_of_words = len(rows) == 1 and all(map(is_wordlike, filter(None, rows[0])))
    header = 0 if headed else None
    if headed is None and (header := _header(rows, column)) is not None:
        reading.drop(TITLE, [" ".join(row) for row in rows[: header + 1]])
    labels = [] if header is None else _labels(rows[header])
    body = rows if header is None else rows[header + 1 :]
    if column == EVERY_COLUMN or one_row_of_words:
        reading.how.append("every column")
        return [cell for row in body for cell in row if cell]

    place = _given(column, labels, body, reading) if column else _guessed(labels, body, reading)
    reading.how.append(f"words in column {_named(place, labels)}")
    if place > 0 and not column and not labels:  # only a guess says that the words are not first
        firsts = dict.fromkeys(cell for cell in _column(body, 0) if cell[:2].isalpha())
        reading.drop(FIRST_COLUMN, list(firsts))
    words = list(filter(None, _column(body, place)))
    if header is None and headed is None:
        top = [row for row in body[: 2 * COMPARED] if any(_column([row], place))]
        if len(top) >= min(len(words), COMPARED):
            return without_titles(words, [" ".join(row).strip() for row in top], reading)
    return words


def _column(rows: Rows, place: int) -> list[str]:
    return [row[place].strip() if place < len(row) else "" for row in rows]


def _labels(row: Sequence[str]) -> list[str]:
    return [bare(cell).lower() for cell in row]


def _header(rows: Rows, column: str | None) -> int | None:
    """Which row names the columns."""
    if len(rows) <= 1:  # a header with no data, or all the words on one line
        return 0 if rows and set(_labels(rows[0])) & WORD_LABELS and len(rows[0]) <= 3 else None
    top = rows[:_TOP]
    if column and column != EVERY_COLUMN and column_number(column) is None:
        return next((at for at, row in enumerate(top) if column.lower() in _labels(row)), None)
    # Only the first row after the titles can be the header: further down, "word" is a word.
    at = next((at for at, row in enumerate(top) if not _is_title(row)), 0)
    below = rows[at + 1 : at + COMPARED]
    if _has_known_labels(rows[at]):
        return at
    # A title such as "Animals, 2024" looks like data, unless the next row is clearly a header.
    if below and _has_known_labels(below[0]) and _is_text_above_numbers(below[0], below[1:]):
        return at + 1
    return at if _is_text_above_numbers(rows[at], below) else None


def _is_title(row: Sequence[str]) -> bool:
    """A title fills one cell, or is a sentence that its commas have cut up."""
    filled = [cell.strip() for cell in row if cell.strip()]
    return len(filled) < 2 or (all(" " in cell for cell in filled) and not _has_known_labels(row))


def _has_known_labels(row: Sequence[str]) -> bool:
    labels = list(filter(None, _labels(row)))
    if any(len(label.split()) > 3 or is_number(label) for label in labels):
        return False
    return bool(WORD_LABELS.intersection(labels)) or len(OTHER_LABELS.intersection(labels)) > 1


def _is_text_above_numbers(row: Sequence[str], below: Rows) -> bool:
    return not any(map(is_number, row)) and any(
        cell.strip() and share(is_number, _column(below, place)) > 0.8
        for place, cell in enumerate(row[:_WIDEST])
    )


def _given(column: str, labels: list[str], body: Rows, reading: Reading) -> int:
    width = max(map(len, body), default=0)
    if column.lower() in labels:
        return labels.index(column.lower())
    if (number := column_number(column)) and number <= width:
        return number - 1
    known = ", ".join(_named(place, labels) for place in range(min(width, 12)))
    raise reading.option_needed(f"has no column {column!r}. Give --column one of: {known}.")


def _guessed(labels: list[str], body: Rows, reading: Reading) -> int:
    """The one column that holds words. If several do, only a label or capitals may choose."""
    rows = sample(body)
    width = min(_WIDEST, max(map(len, rows), default=0))
    columns = {place: _column(rows, place) for place in range(width)}
    wordy = {place: cells for place, cells in columns.items() if share(is_wordlike, cells) >= 0.5}
    named = [place for place, label in enumerate(labels) if label in WORD_LABELS]
    if len(named) == 1 and any(map(is_wordlike, columns.get(named[0], ()))):
        return named[0]
    places = _varied(wordy)
    # As in "CAT<tab>feline": words in capitals, then definitions of one word.
    capitals = [place for place in places if sole_case(wordy[place]) == "upper"]
    if len(places) > 1 and (labels or capitals != [0]):
        choices = " and ".join(_named(place, labels) for place in places[:4])
        raise reading.option_needed(
            f"has several columns that could each hold the words: {choices}. Choose one with "
            f"--column, by name or number, or take every word with --column {EVERY_COLUMN}."
        )
    return places[0] if places else 0


def _varied(columns: dict[int, list[str]]) -> list[int]:
    """Leave out a column of few values, such as parts of speech, and a copy of another column."""
    places, folded = list(columns), list(map(_labels, columns.values()))
    most = max((len(set(cells)) for cells in folded), default=0)
    return sorted({places[folded.index(cells)] for cells in folded if len(set(cells)) > 0.6 * most})


def _named(place: int, labels: list[str]) -> str:
    label = labels[place] if place < len(labels) else ""
    return f"{place + 1} ({label[:30]})" if label else str(place + 1)
