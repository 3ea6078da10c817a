"""The grades joined with a roster, as JSON and as a spreadsheet's rows.

Real names meet the grades only here, on their way to the teacher. Nothing here is stored, and no
report is made from it.
"""

import re
from collections.abc import Iterator
from dataclasses import asdict, fields
from typing import Any

from scrabble_ref.collect.roster import Roster, Row
from scrabble_ref.contest.grades import Grade, Grades
from scrabble_ref.contest.marks import Against, Evidence, Mark, mark_of
from scrabble_ref.contest.speed_up import figures_of

NO_ENTRY = "No entry was handed in."

_APART = ("name", "speed_up", "against", "mark")
_FIGURES = [field.name for field in fields(Grade) if field.name not in _APART]
_AGAINST = [field.name for field in fields(Against) if field.name != "rival"]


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
        plain: dict[str, Any] = asdict(self.grades) | {"seed": str(self.grades.seed)}
        for key in ("rivals", "points", "unfinished", "marked_as"):  # the rest tells of these
            del plain[key]
        plain["out_of"] = self.grades.points.total
        for row, grade in zip(plain["grades"], self.grades.grades, strict=True):
            row["set_aside"] = grade.set_aside and str(grade.set_aside)
            row |= figures_of(grade.speed_up) | grade.mark.to_dict()
        if self.roster is not None:
            plain["grades"] = [
                {"name": row["name"], **_who(self.people[row["name"]]), **row}
                for row in plain["grades"]
            ]
            plain["no_entry"] = [{"name": row.entry or None, **_who(row)} for row in self.no_entry]
        return plain

    def rows(self) -> Iterator[list[object]]:
        """The headings, every entry, and then everyone on the roster who has no entry."""
        columns = ["name", *(_who(None) if self.roster else ()), *_FIGURES]
        columns += figures_of(None) if self.grades.cores else ()
        columns += [f"{figure}_vs_{rival}" for rival in self.grades.rivals for figure in _AGAINST]
        columns += _points_of(mark_of(Evidence(), self.grades.points))
        yield list(columns)
        for grade in self.grades.grades:
            cells = vars(grade) | _who(self.people[grade.name]) | figures_of(grade.speed_up)
            cells |= _points_of(grade.mark)
            # The traceback and the output are too long for a cell.
            cells["set_aside"] = grade.set_aside and grade.set_aside.message
            cells["races"] = " ".join(grade.races or ())
            for against in grade.against:
                cells |= {f"{key}_vs_{against.rival}": getattr(against, key) for key in _AGAINST}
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


def _points_of(mark: Mark) -> dict[str, float | None]:
    parts = {f"points_{part.name.replace(' ', '_', 1)}": part.points for part in mark.parts}
    return {"mark": mark.points, **parts}


def _who(row: Row | None) -> dict[str, Any]:
    return {"id": row and row.id, "real_name": row and row.name}
