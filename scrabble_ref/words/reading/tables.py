"""Lists with columns.

The separator is the first one that most lines hold. The words are in the column that is labelled as
words, or else in the only one that is full of different words. If several could be it, the user
must choose.
"""

import csv
import re
from collections.abc import Sequence

from scrabble_ref.words.reading import titles
from scrabble_ref.words.reading.cells import is_wordlike, sample, share, sole_case
from scrabble_ref.words.reading.report import FIRST_COLUMN, TITLE, Reading, warn
from scrabble_ref.words.reading.titles import Rows, cells_in, has_known_labels, labels_of

EVERY_COLUMN = "all"

_SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}


def is_a_name(column: str) -> bool:
    """Whether `--column` gives a label, and not a number."""
    return column != EVERY_COLUMN and not re.fullmatch("[1-9][0-9]{0,5}", column)


def split_rows(lines: list[str], reading: Reading) -> Rows | None:
    """None unless the lines are a table."""
    for separator, name in _SEPARATORS.items():
        if _separates(separator, lines[: titles.COMPARED]):
            reading.how.append(f"columns split by {name}")
            try:
                rows = [*csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)]
            except csv.Error:  # a stray quote must not swallow the lines after it
                rows = [line.split(separator) for line in lines]
            return list(filter(any, rows))
    return None


def _separates(separator: str, lines: list[str]) -> bool:
    split = [line for line in lines if separator in line]
    headed = bool(split) and has_known_labels(split[0].split(separator))
    start = lines.index(split[0]) if headed and len(split) > 1 else 0  # titles do not count
    if len(split) < 0.6 * (len(lines) - start):
        return False
    # The comma in "CAT a pet, small", "CAT=pet,small" or "cat 1,200" is part of the text.
    mark = re.escape(separator)
    after_a_space = rf"\s+[^\s{mark}][^{mark}]*{mark}(\s|(?<=\d,)\d\d\d)"
    in_text = re.compile(rf'\s*[^"=\s{mark}]+(=|{after_a_space})')
    return separator == "\t" or headed or share(in_text.match, split) <= 0.5


def from_table(rows: Rows, column: str | None, gap: bool, reading: Reading) -> list[str]:
    if (at := _header(rows, column)) is None:
        if len(rows) == 1 and all(map(is_wordlike, filter(None, rows[0]))):
            column = EVERY_COLUMN
        words = from_columns([], rows, column, reading)
        if column == EVERY_COLUMN:
            return words
        top = [" ".join(row).strip() for row in rows[: titles.TOP + titles.COMPARED]]
        return titles.without_titles(words, top, gap, reading)
    reading.drop(TITLE, [" ".join(row) for row in rows[: at + 1]])
    header, body = rows[at], list(rows[at + 1 :])
    if not _is_title(header):  # joined files repeat their header
        body = [row for row in body if row != header]
    labelled = bool(body) and has_known_labels(body[0])
    above_numbers = bool(body) and titles.is_text_above_numbers(body)
    if labelled and above_numbers:
        reading.drop(TITLE, [second := " ".join(body.pop(0))])
        warn(f"{reading.source} has a second header row, {second[:40]!r}. Put # before it.")
    words = from_columns(labels_of(header), body, column, reading)
    is_label = bool(words) and titles.is_word_label(words[0].lower())  # as in headword,2019,2020
    if labelled != above_numbers or is_label:
        titles.doubt_first_word(words[0], reading)
    return words


def _header(rows: Rows, column: str | None) -> int | None:
    """Which row names the columns."""
    if len(rows) <= 1:  # a header with no data, or all the words on one line
        return 0 if rows and has_known_labels(rows[0]) and len(rows[0]) <= 3 else None
    top = list(enumerate(rows[: titles.TOP]))
    if column and is_a_name(column):
        return next((at for at, row in top if column.lower() in labels_of(row)), None)
    # Only the first row after the titles can be the header: further down, "word" is a word.
    at = next((at for at, row in top if not _is_title(row)), 0)
    if has_known_labels(rows[at]):
        return at
    # A title such as "Animals, 2024" looks like data, unless the next row is clearly a header.
    below = rows[at + 1 : at + titles.COMPARED]
    if below and has_known_labels(below[0]) and titles.is_text_above_numbers(below):
        return at + 1
    return at if titles.is_text_above_numbers(rows, at) else None


def _is_title(row: Sequence[str]) -> bool:
    """A title fills one cell, or is a sentence that its commas have cut up."""
    filled = [cell.strip() for cell in row if cell.strip()]
    return len(filled) < 2 or (all(" " in cell for cell in filled) and not has_known_labels(row))


def from_columns(labels: list[str], rows: Rows, column: str | None, reading: Reading) -> list[str]:
    """The cells of the column of words, one for each row; or all cells, if so asked."""
    if column == EVERY_COLUMN:
        reading.how.append("every column")
        return [cell for row in rows for cell in row]
    place = _given(column, labels, rows, reading) if column else _guessed(labels, rows, reading)
    reading.how.append(f"words in column {_named(place, labels)}")
    if place > 0 and not column and not labels:  # only a guess says that the words are not first
        firsts = dict.fromkeys(cell for cell in cells_in(rows, 0) if cell[:2].isalpha())
        reading.drop(FIRST_COLUMN, list(firsts))
    return cells_in(rows, place)


def _given(column: str, labels: list[str], rows: Rows, reading: Reading) -> int:
    width = max(map(len, rows), default=0)
    if column.lower() in labels:
        return labels.index(column.lower())
    if not is_a_name(column) and int(column) <= width:
        return int(column) - 1
    known = ", ".join(_named(place, labels) for place in range(min(width, 12)))
    raise reading.option_needed(
        "column", f"has no column {column!r}. Give --column one of: {known}."
    )


def _guessed(labels: list[str], rows: Rows, reading: Reading) -> int:
    """The one column that holds words. If several do, only a label or capitals may choose."""
    rows = sample(rows)
    width = min(titles.WIDEST, max(map(len, rows), default=0))
    columns = {place: cells_in(rows, place) for place in range(width)}
    named = [place for place, label in enumerate(labels) if titles.is_word_label(label)]
    if len(named) == 1 and any(map(is_wordlike, columns.get(named[0], ()))):
        return named[0]
    wordy = {place: cells for place, cells in columns.items() if share(is_wordlike, cells) >= 0.5}
    places = _varied(wordy)
    # As in "CAT<tab>feline": words in capitals, then definitions of one word.
    capitals = [place for place in places if sole_case(wordy[place]) == "upper"]
    if len(places) > 1 and (labels or capitals != [0]):
        choices = " and ".join(_named(place, labels) for place in places[:4])
        raise reading.option_needed(
            "column",
            f"has several columns that could each hold the words: {choices}. Choose one with "
            f"--column, by name or number, or take every word with --column {EVERY_COLUMN}.",
        )
    return places[0] if places else 0


def _varied(columns: dict[int, list[str]]) -> list[int]:
    """Leave out a column of few values, such as parts of speech, and a copy of another column."""
    places, folded = list(columns), list(map(labels_of, columns.values()))
    most = max((len(set(cells)) for cells in folded), default=0)
    return sorted({places[folded.index(cells)] for cells in folded if len(set(cells)) > 0.6 * most})


def _named(place: int, labels: list[str]) -> str:
    label = labels[place] if place < len(labels) else ""
    return f"{place + 1} ({label[:30]})" if label else str(place + 1)
