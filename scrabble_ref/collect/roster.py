"""The CSV file that says who is behind each entry.

A teacher may edit it and save it from a spreadsheet. So its rows, their order, its other columns
and its separator are kept, and a person is still found if the spreadsheet took the id for a number.
"""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Protocol

from scrabble_ref.collect.names import is_entry_name, words_of
from scrabble_ref.decoding import decode, read_file_past
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.saving import save
from scrabble_ref.spreadsheets import as_text, csv_file, from_text

COLUMNS = ("entry", "id", "name", "late")
_MOST_BYTES = 10 * 2**20


class Person(Protocol):
    id: str
    name: str


@dataclass(eq=False)
class Row:
    entry: str = ""
    id: str = ""
    name: str = ""
    late: str = ""
    cells: list[str] = field(default_factory=list, repr=False)
    """The whole row as it was read, with the teacher's own columns."""


@dataclass
class Roster:
    path: Path
    rows: list[Row] = field(default_factory=list)
    heading: list[list[str]] = field(default_factory=lambda: [list(COLUMNS)])
    """The header row, after any rows above it."""
    separator: str = ","

    def save(self) -> None:
        places, lines = _places(self.heading[-1]), list(self.heading)
        for row in self.rows:
            lines.append(row.cells + [""] * (len(self.heading[-1]) - len(row.cells)))
            for column in COLUMNS:
                lines[-1][places[column]] = as_text(getattr(row, column))
        save(self.path, csv_file(lines, self.separator))

    def rows_for(self, people: Sequence[Person], *, ids_last: bool) -> list[Row | None]:
        """The row of each person, or None if there is none or it would be a guess."""
        tests = [_same_id_and_name, _same_number_and_name]
        if ids_last:
            tests += [_same_id, _same_number, _same_name_and_no_id]
        else:
            tests += [_same_name, _same_id]
        found: dict[int, Row] = {}
        for test in tests:
            # Ids that do not last still tell, if the others' ids show it to be the same assignment.
            if test is _same_id and not ids_last:
                kept = [_same_id(row, people[place]) for place, row in found.items()]
                test = _same_id if kept and all(kept) else _same_id_and_part_of_name
            free = [row for row in self.rows if row not in found.values()]
            fitting = {
                place: [row for row in free if test(row, person)]
                for place, person in enumerate(people)
                if place not in found
            }
            wanted = [row for rows in fitting.values() for row in rows]
            for place, rows in fitting.items():
                if len(rows) > 1 and test in (_same_id_and_name, _same_id):
                    raise ScrabbleError(
                        f"{self.path}: {len(rows)} rows have the id {rows[0].id}. Keep one of them."
                    )
                if len(rows) == 1 and wanted.count(rows[0]) == 1:
                    found[place] = rows[0]
        return [found.get(place) for place in range(len(people))]

    def namesakes_of(self, person: Person) -> list[Row]:
        return [row for row in self.rows if _same_name(row, person)]


def read_roster(path: Path) -> Roster:
    """Every entry's name in it is unique and can name a folder. A row may have none yet."""
    try:
        data = read_file_past(_MOST_BYTES, path)
    except OSError as error:
        raise ScrabbleError(f"{path} cannot be read: {error.strerror}. Name the roster.") from None
    if len(data) > _MOST_BYTES:
        raise ScrabbleError(f"{path} is too large for a roster: over {_MOST_BYTES // 2**20} MB.")
    text, _ = decode(data)
    if not text.strip():
        return Roster(path)
    separator, lines, top = _table(text, path)
    header = lines[top]
    if "late" not in _places(header):
        header += [""] * (max(map(len, lines[top:])) - len(header)) + ["late"]
    roster, places = Roster(path, [], lines[: top + 1], separator), _places(header)
    seen: dict[str, int] = {}
    for number, cells in enumerate(lines[top + 1 :], top + 2):
        padded = cells + [""] * len(header)
        row = Row(**{c: _value(padded[places[c]]) for c in COLUMNS}, cells=cells)
        if not is_entry_name(row.entry):
            raise ScrabbleError(
                f"{path}, row {number}: {row.entry} cannot be the name of an entry's folder. "
                "Use up to 60 letters, digits, spaces and hyphens."
            )
        if row.entry and (first := seen.setdefault(row.entry.casefold(), number)) != number:
            raise ScrabbleError(
                f"{path}: rows {first} and {number} both have the entry {row.entry}. "
                "Give each its own name, or empty the cell to get a new alias."
            )
        if any(map(str.strip, cells)):
            roster.rows.append(row)
    return roster


def _table(text: str, path: Path) -> tuple[str, list[list[str]], int]:
    """The separator, the rows, and the place of the header among them."""
    for separator in ",;\t":
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        try:
            lines = list(rows)
        except csv.Error:
            continue
        for top, cells in enumerate(lines):
            if {"entry", "id", "name"} <= _places(cells).keys():
                return separator, lines, top
    raise ScrabbleError(
        f"{path} is not a roster: no row has the headings entry, id and name. "
        "Put them back and save it as CSV, or name a new file."
    )


def _places(header: list[str]) -> dict[str, int]:
    """The first column under each heading."""
    return {_value(cell).lower(): place for place, cell in reversed(list(enumerate(header)))}


def _value(cell: str) -> str:
    return from_text(unicodedata.normalize("NFC", cell).strip())


def _same_id(row: Row, person: Person) -> bool:
    return bool(row.id) and row.id.casefold() == person.id.casefold()


def _same_number(row: Row, person: Person) -> bool:
    """A spreadsheet makes 7 of 007, and 1001.0 or 1,001 of 1001."""
    digits = re.sub(r"[.,]0{1,2}$|[\s.,']", "", row.id)
    return digits.isdecimal() and digits.lstrip("0") == person.id.lstrip("0")


def _rounded_number(row: Row, person: Person) -> bool:
    """It makes 1.23457E+11 of 123456789012, which a classmate's id may round to as well."""
    if not (re.fullmatch(r"\d([.,]\d+)?E\+\d\d?", row.id, re.I) and person.id.isdecimal()):
        return False
    rounded = Decimal(row.id.replace(",", "."))
    return abs(rounded - Decimal(person.id)) <= Decimal(1).scaleb(int(rounded.as_tuple().exponent))


def _same_name(row: Row, person: Person) -> bool:
    """Whatever its case and accents, and with the surname first or last."""
    if "?" in row.name:  # each stands for a letter that Windows-1252 does not have
        pattern = r"[^\0-\x7f]".join(map(re.escape, row.name.split("?")))
        return row.name == person.name or bool(re.fullmatch(pattern, person.name))
    return not _spellings(row.name).isdisjoint(_spellings(person.name))


@cache
def _spellings(name: str) -> frozenset[str]:
    words = words_of(name)
    return frozenset("".join(words[start:] + words[:start]) for start in range(len(words)))


def _same_id_and_name(row: Row, person: Person) -> bool:
    return _same_id(row, person) and _same_name(row, person)


def _same_number_and_name(row: Row, person: Person) -> bool:
    return (_same_number(row, person) or _rounded_number(row, person)) and _same_name(row, person)


def _same_name_and_no_id(row: Row, person: Person) -> bool:
    return not row.id and _same_name(row, person)


def _same_id_and_part_of_name(row: Row, person: Person) -> bool:
    return _same_id(row, person) and not set(words_of(row.name)).isdisjoint(words_of(person.name))
