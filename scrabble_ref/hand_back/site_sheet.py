"""The sheet that a course site exports: who is in it, and the column that takes the marks.

| Site | A student's row has | The assignment's column, and its maximum |
|---|---|---|
| Moodle | `Participant 101`, first | `Grade`, with the maximum in the next column |
| Canvas | `ID` | `Title (12)`, with the maximum in the row `Points Possible` |
| Blackboard | `Username` | `Title [Total Pts: 20 Score] |12` |
| Brightspace | `OrgDefinedId` or `Username` | `Title Points Grade <Numeric MaxPoints:20>` |
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from scrabble_ref import sheets
from scrabble_ref.collect.matching import exact_name
from scrabble_ref.collect.roster import ROUNDED
from scrabble_ref.collect.sites import blackboard, brightspace, canvas, moodle
from scrabble_ref.collect.sites.site import Site
from scrabble_ref.decoding import read_file_past
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.formatting import number
from scrabble_ref.sheets import Line

_NUMBER = r"\d{1,9}(?:[.,]\d{3})?(?:[.,]\d{1,9})?"
_HEADINGS = {
    canvas.ASSIGNMENT.name: r"(?P<title>.*?) ?\(\d+\)",
    # A total is worth "up to" so much, and a column that shows per cent or letters takes those.
    blackboard.SITE.name: r"(?P<title>(?:(?!\[Total Pts).)*?) ?"
    rf"(?:\[Total Pts: (?P<most>{_NUMBER})(?: Score)?\] ?)?\|\d+",
    brightspace.SITE.name: r"(?P<title>.*?) Points Grade"
    rf"(?: <Numeric(?: MaxPoints: ?(?P<most>{_NUMBER}))?(?: .*)?>)?",
}
_SITE_IDS = {canvas.ASSIGNMENT.name: "id", blackboard.SITE.name: "username"}
_OTHER_IDS = (
    *("sis user id", "sis login id", "student id", "orgdefinedid", "org defined id", "username"),
    *("id number", "email", "email address"),
)
_NAMES = ("student", "full name", "first name", "last name", "firstname", "lastname")
_NO_MARK = ("", "-", "n/a", "needs grading", "in progress")
_PARTICIPANT = re.compile(r"(\D+)(\d+)")
_FEWEST_IN_A_WORKSHEET = 6


class Student(NamedTuple):
    id: str
    name: str
    site_id: str = ""
    """The one by which the site's download knows them."""
    other_ids: tuple[str, ...] = ()
    line: Line | None = None
    """Their row of the sheet."""
    is_late: bool = False
    is_locked: bool = False
    """Only an English worksheet tells these two."""

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name and self.id else self.name or self.id


class Column(NamedTuple):
    place: int
    heading: str
    title: str
    maximum: str
    """As the sheet writes it. Empty if it does not say."""


class SiteSheet:
    def __init__(self, path: Path, into: str | None) -> None:
        self.path = path
        self._sheet, self.site = _read(path)
        self._headings = self._sheet.header.values()
        self.is_moodle = self.site is moodle.SITE
        self._rows = [row for row in self._sheet.rows if self._id_in(row)]
        if not self._rows:
            raise ScrabbleError(f"{path} lists no student. Export it from {self.site.name} again.")
        self.column = self._chosen(into)
        # Under blind marking, a worksheet's second column is the status, which repeats.
        is_status = self._headings[1].lower() == "status" or (
            2 * len({row[1] for row in self._rows}) <= len(self._rows)
        )
        self._has_names_second = self.is_moodle and self.column.place > 2 and not is_status
        self.students = [self._student(row) for row in self._rows]
        self.may_be_of_blind_groups = self.column.place > 2 and not self.students[0].name

    def require_maximum(self, points: float) -> None:
        if self.column.maximum and _value(self.column.maximum) != points:
            raise ScrabbleError(
                f"In {self.path}, {self.column.title} is out of {self.column.maximum}, but the "
                f"points add up to {number(points)}. Change the maximum on {self.site.name} and "
                "export again, or change [points] in contest.toml and run `grade` again."
            )

    def fill(self, student: Student, mark: float) -> str | None:
        """Return the other mark that this one replaces, if any."""
        assert student.line
        old, new = student.line[self.column.place], number(mark)
        if _value(old) == mark:
            return None
        if re.search(r",\d\d?$", self.column.maximum):
            new = new.replace(".", ",")
        self._sheet.write(student.line, self.column.place, new)
        return None if old.lower() in _NO_MARK else old

    def groupings(self) -> Iterator[dict[str, list[Student]]]:
        """By each column in which Moodle may name a group: before the grade, or before a marker.

        The download writes `Team_1` as `Team 1`. If there are both, neither can be told.
        """
        for place in range(max(2, self.column.place - 2), self.column.place * self.is_moodle):
            groups = defaultdict(list)
            for student, row in zip(self.students, self._rows, strict=True):
                groups[row[place]].append(student)
            uses = Counter(map(exact_name, groups))
            yield {exact_name(n): groups[n] for n in groups if n and uses[exact_name(n)] == 1}

    def to_bytes(self) -> bytes:
        return self._sheet.to_bytes()

    def _site_id(self, row: Line) -> str:
        if self.is_moodle:
            found = _PARTICIPANT.fullmatch(self._sheet.get(row, "identifier") or row[0])
            return found[2] if found else ""
        heading = _SITE_IDS.get(self.site.name)
        return self._sheet.get(row, heading) if heading else ""

    def _other_ids(self, row: Line) -> tuple[str, ...]:
        """Brightspace puts # before an id, so that a spreadsheet keeps its zeros."""
        return tuple(filter(None, (self._sheet.get(row, h).removeprefix("#") for h in _OTHER_IDS)))

    def _id_in(self, row: Line) -> str:
        return next(filter(None, (self._site_id(row), *self._other_ids(row))), "")

    def _student(self, row: Line) -> Student:
        id, get = self._id_in(row), partial(self._sheet.get, row)
        name = " ".join(filter(None, map(get, _NAMES)))
        if re.fullmatch(rf"\d+\.0|{ROUNDED.pattern}", id, re.IGNORECASE):
            raise ScrabbleError(
                f"{self.path}, row {row.number}: a spreadsheet has changed the id to {id}. Give "
                "the file as the site exported it."
            )
        return Student(
            id,
            name or (row[1] if self._has_names_second else ""),
            self._site_id(row),
            self._other_ids(row),
            row,
            is_late=self.is_moodle and bool(re.search(r"\blate\b", get("status"))),
            is_locked=get("grade can be changed").lower() == "no",
        )

    def _chosen(self, into: str | None) -> Column:
        columns = self._worksheet_columns() if self.is_moodle else self._gradebook_columns()
        if not columns:
            raise ScrabbleError(
                f"{self.path} has no column that takes points. Set the assignment on "
                f"{self.site.name} to be marked in points, and export it again."
            )
        wanted = (into or "").casefold().split()
        fitting = [c for c in columns if c.heading.casefold().split() == wanted]
        fitting = fitting or [c for c in columns if c.title.casefold().split() == wanted]
        if len(chosen := columns if into is None else fitting) == 1:
            return chosen[0]
        problem = f"{'no' if not fitting else 'more than one'} column {into} that takes points"
        raise ScrabbleError(
            f"{self.path} has {'several columns that take points' if into is None else problem}. "
            "Name one with --into:" + "".join(f"\n  {c.heading}" for c in fitting or columns)
        )

    def _gradebook_columns(self) -> list[Column]:
        possible = next((r for r in self._sheet.rows if r[0].lower() == "points possible"), None)
        columns = []
        for place, heading in enumerate(self._headings):
            if found := re.fullmatch(_HEADINGS[self.site.name], heading[:1000], re.S | re.I):
                most = possible[place] if possible else found.groupdict().get("most") or ""
                if not most.startswith("("):  # as in "(read only)"
                    columns.append(Column(place, heading, found["title"], most))
        return columns

    def _worksheet_columns(self) -> list[Column]:
        """The headings are in the teacher's language, but their order is always the same.

        Only text and dates come after the maximum, which is the same number in every row.
        """
        lower = [heading.lower() for heading in self._headings]
        if "grade" in lower and "scale" not in lower:
            place, most = lower.index("grade"), self._sheet.get(self._rows[0], "maximum grade")
            return [Column(place, self._headings[place], self._headings[place], most)]
        for place in reversed(range(1, len(lower) - 1)):
            most, *others = {row[place + 1] for row in self._rows}
            takes_marks = all(_value(row[place] or "0") is not None for row in self._rows)
            if takes_marks and _value(most) and not others:
                return [Column(place, self._headings[place], self._headings[place], most)]
        return []


def _read(path: Path) -> tuple[sheets.Sheet, Site]:
    try:
        data = read_file_past(sheets.MOST_BYTES, path)
    except OSError as error:
        raise ScrabbleError(
            f"{path} cannot be read: {error.strerror}. Give the sheet that the site exported."
        ) from None
    if data.startswith(b"PK\3\4"):
        raise ScrabbleError(f"{path} is a zip or an Excel workbook. Export the sheet as CSV.")
    with suppress(sheets.NoHeader):
        sheet = sheets.Sheet(data, str(path), _site_of, has_full_rows=True)
        return sheet, _site_of(sheet.header) or moodle.SITE
    with suppress(sheets.NoHeader):
        sheet = sheets.Sheet(data, str(path), _may_head_a_worksheet, has_full_rows=True)
        labels = {
            found and found[1] for found in (_PARTICIPANT.fullmatch(r[0]) for r in sheet.rows)
        }
        if len(labels) == 1 and None not in labels:
            return sheet, moodle.SITE
    raise ScrabbleError(
        f"{path} is neither Moodle's grading worksheet, which is on the assignment's own page, nor "
        "the gradebook of Canvas, Blackboard or Brightspace. Give the CSV file that the site "
        "exported, or leave out --gradebook for a plain table."
    )


def _site_of(header: Line) -> Site | None:
    headings = {heading.lower() for heading in header.values()}
    if "identifier" in headings and len(headings) > 1:
        return moodle.SITE
    if "id" in headings and headings & {"student", "lastname"}:
        return canvas.ASSIGNMENT
    if "username" in headings and any(re.search(r"\|\d+$", heading) for heading in headings):
        return blackboard.SITE
    has_items = any(re.search("points grade|end-of-line", heading) for heading in headings)
    return brightspace.SITE if has_items and not headings.isdisjoint(_OTHER_IDS) else None


def _may_head_a_worksheet(line: Line) -> bool:
    return line.number == 1 and sum(map(bool, line.values())) >= _FEWEST_IN_A_WORKSHEET


def _value(cell: str) -> float | None:
    """The last point or comma is the decimal one, as Canvas reads it too."""
    if ROUNDED.fullmatch(cell):
        return float(cell.replace(",", "."))
    if not re.fullmatch(_NUMBER, cell):
        return None
    *whole, last = re.split("[.,]", cell)
    return float(f"{''.join(whole)}.{last}" if whole else last)
