"""The grades joined with a roster, as JSON and as a spreadsheet's rows.

Real names meet the grades only here, on their way to the teacher. Nothing here is stored, and no
report is made from it.
"""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from scrabble_ref.collect.roster import Roster, Row
from scrabble_ref.contest.grades import Grades

NO_ENTRY = "No entry was handed in."


class Gradebook:
    def __init__(self, grades: Grades, roster: Roster | None = None) -> None:
        self.grades = grades
        self.roster = roster
        rows = roster.rows if roster else []
        by_entry = {row.entry.casefold(): row for row in rows if row.entry}
        self.people = {g.name: by_entry.get(g.name.casefold()) for g in grades.grades}
        """The roster's row for each entry, if it has one."""
        found = set(self.people.values())
        self.no_entry = [row for row in rows if not (row in found or row.is_blind)]

    def to_dict(self) -> dict[str, Any]:
        plain = self.grades.to_dict()
        if self.roster is not None:
            plain["grades"] = [
                {"name": row["name"], **_who(self.people[row["name"]]), **row}
                for row in plain["grades"]
            ]
            plain["no_entry"] = [{"name": row.entry or None, **_who(row)} for row in self.no_entry]
        return plain

    def rows(self) -> Iterator[list[object]]:
        """The headings, every entry, and then everyone on the roster who has no entry."""
        records = self.grades.records()
        columns = list(dict.fromkeys(chain(["name"], _who(None) if self.roster else (), *records)))
        yield list(columns)
        for record in records:
            cells = record | _who(self.people[record["name"]])
            yield [cells[column] for column in columns]
        for row in self.no_entry:
            cells = {"name": row.entry, **_who(row), "set_aside": NO_ENTRY}
            yield [cells.get(column) for column in columns]

    def warnings(self, *, for_spreadsheet: bool) -> list[str]:
        if self.roster is None:
            return []
        path, warnings = self.roster.path, list(self.roster.warnings())
        if self.no_entry:
            who = "; ".join(row.name or row.id or row.entry or "a row" for row in self.no_entry)
            warnings.append(f"In {path}, but with no entry to grade: {who}.")
        if unknown := [name for name, row in self.people.items() if row is None]:
            warnings.append(f"Not in {path}, so with no id or real name: {', '.join(unknown)}.")
        # No way of writing these in a CSV suits both a spreadsheet and a course site's upload.
        fragile = [row.id for row in self.roster.rows if re.fullmatch(r"0\d+|\d{12,}", row.id)]
        if for_spreadsheet and fragile:
            warnings.append(
                f"The ids are written exactly, but a spreadsheet may take one such as {fragile[0]} "
                "for a number and change it. Import the file with the id column as text."
            )
        return warnings


def _who(row: Row | None) -> dict[str, Any]:
    return {"id": row and row.id, "real_name": row and row.name}
