"""The CSV file that says who is behind each entry. It is the teacher's: we only fill cells."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar

from scrabble_ref import sheets
from scrabble_ref.collect.names import is_entry_name
from scrabble_ref.collect.sites import SITES
from scrabble_ref.decoding import read_file_past
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.formatting import some_of
from scrabble_ref.saving import locked, save

ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d\d?", re.IGNORECASE)
"""A spreadsheet makes 1.23457E+11 of 123456789012."""

BLIND = "blind"
MEMBERS = "members"
"""The heading for the ids of a group's members, in the row of the group's entry."""
UNCONFIRMED = "?"
"""It is put before members that were named for an earlier assignment."""

_EMPTY = "entry,id,name,late\r\n".encode("utf-8-sig")

T = TypeVar("T")


class Row:
    """One person or team. `row["name"]` is a cell by its heading, and empty if there is none."""

    def __init__(self, sheet: sheets.Sheet, line: sheets.Line) -> None:
        self._sheet, self._line = sheet, line
        self.number = line.number

    def __getitem__(self, heading: str) -> str:
        return self._sheet.get(self._line, heading)

    def __setitem__(self, heading: str, value: str) -> None:
        self._sheet.put(self._line, heading, value)

    @property
    def entry(self) -> str:
        return self["entry"]

    @property
    def id(self) -> str:
        return self["id"]

    @property
    def name(self) -> str:
        return self["name"]

    @property
    def is_blind(self) -> bool:
        """Whether it stands for one assignment that was marked blind, and for no other."""
        return self[BLIND] == "yes"


class Roster:
    """Every entry's name in it is unique and can name a folder. A row may have none yet."""

    def __init__(self, path: Path, data: bytes) -> None:
        self.path, self._data = path, data
        is_blank = not data.strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")  # but for a byte order mark
        try:
            self._sheet = sheets.Sheet(
                _EMPTY if is_blank else data, str(path), sheets.has_headings("entry", "id", "name")
            )
        except sheets.NoHeader:
            raise ScrabbleError(
                f"{path} is not a roster: no row has the headings entry, id and name. "
                "Give it a column for each, even if empty, and save it as CSV. Or name a new file."
            ) from None
        self.rows = [Row(self._sheet, line) for line in self._sheet.rows]
        self._check()

    def add_row(self) -> Row:
        self.rows.append(Row(self._sheet, self._sheet.add_row()))
        return self.rows[-1]

    def save(self) -> None:
        if (data := self._sheet.to_bytes()) == self._data:
            return
        if _read(self.path, missing_ok=True) != self._data:
            raise ScrabbleError(f"{self.path} was changed while collect ran. Collect again.")
        save(self.path, data)

    def rows_by(self, column: str) -> dict[str, list[Row]]:
        """By their cells in lower case. A row whose cell is empty is left out."""
        return index_by(self.rows, lambda row: [row[column].casefold()])

    def warnings(self) -> Iterator[str]:
        """Of ids that may be nobody's, or somebody else's."""
        for column in ("id", *dict.fromkeys(site.column for site in SITES)):
            rows = self.rows_by(column)
            if rounded := [row for id in rows if ROUNDED.fullmatch(id) for row in rows[id]]:
                yield (
                    f"{self.path}, {row_numbers(rounded)}: a spreadsheet has rounded the {column}, "
                    f"as in {rounded[0][column]}. Put the ids back, in a column formatted as text."
                )
            if repeated := [r for id, r in rows.items() if r[1:] and not ROUNDED.fullmatch(id)]:
                places = some_of(f"{same[0][column]} in {row_numbers(same)}" for same in repeated)
                yield f"{self.path} repeats the {column} {places}. Give each person their own."

    def question_about_members(self) -> str:
        rows = [row for row in self.rows if row[MEMBERS].startswith(UNCONFIRMED)]
        return bool(rows) * (
            f"{self.path}, {row_numbers(rows)}: the {MEMBERS} were named for an earlier "
            f"assignment. If the same group handed this one in, delete the {UNCONFIRMED} before "
            "them. If not, empty the cell."
        )

    def _check(self) -> None:
        seen: dict[str, Row] = {}
        for row in self.rows:
            where = f"{self.path}, row {row.number}"
            if re.search("[\r\n]", row.entry + row.id + row.name):
                raise ScrabbleError(
                    f"{where}: a cell runs over several lines. Close its quote, or remove it."
                )
            if not is_entry_name(row.entry):
                raise ScrabbleError(
                    f"{where}: {row.entry[:100]} cannot be the name of an entry's folder. "
                    "Use up to 60 letters, digits, spaces and hyphens."
                )
            if row.entry and (first := seen.setdefault(row.entry.casefold(), row)) is not row:
                raise ScrabbleError(
                    f"{self.path}: rows {first.number} and {row.number} both have the entry "
                    f"{row.entry}. Give each its own name, or empty the cell to get a new alias. A "
                    f"group has one row, with its members' ids in a column {MEMBERS}."
                )


def read_roster(path: Path) -> Roster:
    return Roster(path, _read(path))


@contextmanager
def roster_to_fill(path: Path) -> Iterator[Roster]:
    """A new one if there is no such file. No other `collect` can use it meanwhile."""
    real = Path(os.path.realpath(path))
    busy = f"{path} is in use by another collect. Wait for that one to end, and collect again."
    with ExitStack() as stack:
        try:
            if real.parent.is_dir():  # or else the lock would make the folder
                stack.enter_context(locked(real.parent / f".{real.name}.lock", busy))
        except OSError as error:
            raise ScrabbleError(
                f"{path} cannot be written: {error.strerror}. "
                "Keep the roster in a folder that you can write to."
            ) from None
        yield Roster(path, _read(path, missing_ok=True))


def index_by(rows: Iterable[T], keys_of: Callable[[T], Iterable[str]]) -> dict[str, list[T]]:
    index = defaultdict(list)
    for row in rows:
        for key in set(keys_of(row)) - {""}:
            index[key].append(row)
    return dict(index)


def row_numbers(rows: Iterable[Row]) -> str:
    numbers = sorted(row.number for row in rows)
    return f"row{'s' * (len(numbers) > 1)} {some_of(map(str, numbers))}"


def _read(path: Path, missing_ok: bool = False) -> bytes:
    try:
        return b"" if missing_ok and not path.exists() else read_file_past(sheets.MOST_BYTES, path)
    except OSError as error:
        raise ScrabbleError(f"{path} cannot be read: {error.strerror}. Name the roster.") from None
