"""The standings as CSV."""

import csv
import io
from dataclasses import astuple, fields

from scrabble_ref.tournament.standings import Standing, Standings
from scrabble_ref.views.text import printable


def as_csv(standings: Standings) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(field.name for field in fields(Standing))
    writer.writerows(map(_cell, astuple(row)) for row in standings.standings)
    return text.getvalue().encode("utf-8-sig")  # without the BOM, Excel garbles accents


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.6f}".rstrip("0").rstrip(".")
    if not isinstance(value, str):
        return value
    # A spreadsheet would run these as formulas. The apostrophe keeps them text.
    name = printable(value)
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
