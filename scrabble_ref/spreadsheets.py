"""Writing CSV that a spreadsheet shows as it is."""

import csv
import io
import re
from collections.abc import Iterable

from scrabble_ref.formatting import printable

_FORMULA = r"(?=\s*[-=+@])"


def as_text(value: str) -> str:
    """A spreadsheet runs a cell that starts like a formula. An apostrophe keeps it text."""
    return re.sub(f"^{_FORMULA}", "'", value)


def from_text(cell: str) -> str:
    """The value that `as_text` was given."""
    return re.sub(f"^'{_FORMULA}", "", cell)


def csv_of(rows: Iterable[Iterable[object]]) -> bytes:
    """A table of results."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")  # without the BOM, Excel garbles accents


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.6f}".rstrip("0").rstrip(".")
    return as_text(printable(value)) if isinstance(value, str) else value
