"""Who gets each entry's mark and report.

The roster says who is behind an entry: one person, or the members of a group. Each is then found in
the site's sheet by an id. A name never finds anybody, but it can show that an id is somebody
else's. The one exception is a group on Moodle, which its worksheet gives only by name.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from scrabble_ref.collect.folder import id_hash
from scrabble_ref.collect.matching import SPELLING, exact_name, index_by
from scrabble_ref.collect.names import holds_name
from scrabble_ref.collect.roster import MEMBERS, Roster, Row, row_numbers
from scrabble_ref.collect.sites import SITES, gradescope, moodle
from scrabble_ref.contest.gradebook import Gradebook
from scrabble_ref.contest.grades import Grade
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.hand_back.site_sheet import SiteSheet, Student
from scrabble_ref.store.database import Store

_PARTICIPANT = moodle.SITE.column


class _Author(NamedTuple):
    id: str
    name: str
    row: Row | None = None
    is_member: bool = True
    """Whether another row, the group's, names them."""


class Recipients:
    def __init__(self, book: Gradebook, store: Store, sheet: SiteSheet | None) -> None:
        assert book.roster
        self._roster, self._sheet, self._plan = book.roster, sheet, store.grading_plan()
        self._rows = {name: row for name, row in book.people.items() if row}
        self._by_id = index_by(book.roster.rows, _ids_in)
        self.grades: dict[Student, Grade] = {}
        self.not_in_sheet: list[tuple[Student, Grade]] = []
        self.not_in_roster = [grade for grade in book.grades.grades if grade.name not in self._rows]
        self.late: list[Student] = []
        self._marked: set[Row | None] = set()
        if not self._rows:
            raise ScrabbleError(
                f"No entry of {store.path} is in {self._roster.path}. Give the roster that "
                "`collect` filled in."
            )
        finder = _Finder(sheet, self._roster, self._rows.values()) if sheet else None
        for entry, grade in _shared_within_groups(book.grades.grades, store).items():
            if entry in self._rows:
                self._place(entry, grade, finder)
        if sheet and not self.grades:
            raise ScrabbleError(_why_nobody_is_in(sheet, self._roster))
        everybody = sheet.students if sheet else self._without_an_entry(book)
        self.absent = [student for student in everybody if student not in self.grades]

    def _place(self, entry: str, grade: Grade, finder: "_Finder | None") -> None:
        row = self._rows[entry]
        participant = self._plan.participants.get(entry)
        is_copied = row[_PARTICIPANT] in _members_in(row)  # as `collect` lists an older Moodle's
        if participant not in (None, id_hash(row[_PARTICIPANT])) and (is_copied or not finder):
            raise ScrabbleError(
                f"{self._roster.path}, row {row.number}, has another {_PARTICIPANT} than {entry} "
                "was graded with, as each assignment has its own. Collect this assignment's "
                "download again" + ("." if is_copied else ", or give its --gradebook.")
            )
        authors = list(self._authors(row))
        for author in authors:
            self._marked.add(author.row)
            known = Student(author.id, author.name or row.name or entry)
            if finder:
                students = finder.find(author, participant)
            else:
                own = "" if author.is_member else row[_PARTICIPANT]
                students = [known._replace(site_id=author.id if is_copied else own)]
            if not students and (author.is_member or len(authors) == 1):
                self.not_in_sheet.append((known, grade))
            for student in students:
                self._give(student, grade, is_late=row["late"].lower() not in ("", "no"))

    def _give(self, student: Student, grade: Grade, is_late: bool) -> None:
        same = (s for s in self.grades if not self._sheet and s.id and s.id == student.id)
        student = next(same, student)
        if (other := self.grades.setdefault(student, grade)) is not grade:
            rows = row_numbers(self._rows[each.name] for each in (other, grade))
            raise ScrabbleError(
                f"{student} would get the marks of both {other.name} and {grade.name}. In "
                f"{self._roster.path}, {rows}, mend the ids, or empty any {MEMBERS} that are left "
                "from another assignment."
            )
        if (is_late or (self._sheet and self._sheet.is_late(student))) and student not in self.late:
            self.late.append(student)

    def _authors(self, row: Row) -> Iterator[_Author]:
        team = _team_in(row)
        members = dict.fromkeys(_members_in(row), "") | team
        for id, name in members.items():
            rows = [other for other in self._by_id.get(id.casefold(), []) if other is not row]
            if len(rows) > 1:
                raise ScrabbleError(
                    f"{self._roster.path}: the member {id} of row {row.number} could be any of "
                    f"{row_numbers(rows)}. Give an id that only one of them has."
                )
            yield _Author(rows[0].id or id, rows[0].name, rows[0]) if rows else _Author(id, name)
        # On Moodle a group's id is no participant's. On Canvas it is one of the members'.
        if not (team or (members and row[_PARTICIPANT])):
            yield _Author(row.id, row.name, row, is_member=False)

    def _without_an_entry(self, book: Gradebook) -> list[Student]:
        ids = {student.id for student in self.grades} - {""}
        rows = (row for row in book.no_entry if row not in self._marked and row.id not in ids)
        return [Student(row.id, row.name or row.entry * (not row.id)) for row in rows]


class _Finder:
    """Of a sheet's students."""

    def __init__(self, sheet: SiteSheet, roster: Roster, rows: Iterable[Row]) -> None:
        self._sheet, self._roster, students = sheet, roster, sheet.students
        self._by_site_id = index_by(students, lambda student: [student.site_id.casefold()])
        self._by_hash = index_by(students, lambda student: [id_hash(student.site_id)])
        self._by_any_id = index_by(students, lambda s: map(str.casefold, (s.id, *s.other_ids)))
        self._names = {exact_name(student.name) for student in students}
        self._groups: dict[str, list[Student]] = {}
        names = [name for row in rows if (name := _moodle_name(row))]
        for groups in sheet.groupings():
            if sum(name in groups for name in names) > sum(name in self._names for name in names):
                self._groups = groups

    def find(self, author: _Author, participant: str | None) -> list[Student]:
        row, is_moodle = author.row, self._sheet.is_moodle
        site_id = row[self._sheet.site.column] if row else ""
        if row and is_moodle and not author.is_member and (site_id or participant):
            return self._on_moodle(row, participant or id_hash(site_id))
        if found := self._by_site_id.get(site_id.casefold(), []):
            return self._one(found)
        if site_id and not is_moodle and self._by_site_id:
            return []
        # An id that was only copied from another site's download may be a classmate's here.
        others = (site.column for site in SITES if site is not gradescope.SITE)
        is_copied = row is not None and any(row[column] == row.id for column in others)
        return self._one(
            student
            for student in self._by_any_id.get(author.id.casefold(), [])
            if (
                _agree(student.name, author.name) if student.name and author.name else not is_copied
            )
        )

    def _on_moodle(self, row: Row, participant: str) -> list[Student]:
        name = _moodle_name(row)
        if self._groups:
            return self._groups.get(name, [])
        found = self._one(self._by_hash.get(participant, []))
        for student in found:
            is_other = name and student.name and name != exact_name(student.name)
            if is_other and (name in self._names or not _agree(student.name, name)):
                raise ScrabbleError(
                    f"{self._sheet.path} seems to be of another assignment: its participant "
                    f"{student.id} is {student.name}, but the download's was {row.name}. Download "
                    f"this assignment's worksheet. If they are one person, put {student.name} in "
                    f"the {SPELLING} of {self._roster.path}, row {row.number}."
                )
        return found

    def _one(self, students: Iterable[Student]) -> list[Student]:
        found = list(students)
        if len(found) > 1:
            rows = " and ".join(str(student.line and student.line.number) for student in found[:2])
            raise ScrabbleError(
                f"{self._sheet.path}: rows {rows} have the same id, so there is no telling who is "
                "who. Export it again."
            )
        return found


def _shared_within_groups(grades: list[Grade], store: Store) -> dict[str, Grade]:
    """Each entry's grade. If a group's members have a copy each, luck must not set them apart."""
    groups, entries = store.grading_plan().groups, store.entries()
    firsts: dict[object, Grade] = {}
    return {
        grade.name: firsts.setdefault((groups[grade.name], entries[grade.name].digest), grade)
        if grade.name in groups
        else grade
        for grade in grades
    }


def _why_nobody_is_in(sheet: SiteSheet, roster: Roster) -> str:
    problem = f"Nobody who was graded has an id in {sheet.path}"
    if sheet.is_moodle and any(row[_PARTICIPANT] for row in roster.rows):
        return f"{problem}, so it is of another assignment. Download this assignment's worksheet."
    if any(s.site_id for s in sheet.students) and any(
        row[sheet.site.column] for row in roster.rows
    ):
        return f"{problem}, so it is of another course, or the hand-ins were anonymous."
    example = sheet.students[0]
    return (
        f"{problem}. Either it is of another course, or the download has other ids than the "
        f"sheet, as Brightspace's has. Then put the sheet's in the column id of {roster.path}, "
        f"such as {example.other_ids[0] if example.other_ids else example.id} for "
        f"{example.name or 'its first student'}."
    )


def _members_in(row: Row) -> list[str]:
    return re.findall(r"[^\s&;,#]+", row[MEMBERS])


def _team_in(row: Row) -> dict[str, str]:
    """Each member's name by id, as `collect` has joined those of a team on Gradescope."""
    ids, names = row[gradescope.SITE.column].split(" & "), row.name.split(" & ")
    if len(ids) == 1:
        return {}
    return dict(zip(ids, names, strict=True)) if len(names) == len(ids) else dict.fromkeys(ids, "")


def _ids_in(row: Row) -> list[str]:
    """Moodle's are left out, as an absent student keeps that of an earlier assignment."""
    ids = [row[site.column] for site in SITES if site.ids_last]
    return [id.casefold() for id in (*ids, *([row.id] if row.id != row[_PARTICIPANT] else []))]


def _moodle_name(row: Row) -> str:
    is_hidden = row.is_blind or row.name == "Participant"
    return "" if is_hidden else exact_name(row[SPELLING] or row.name)


def _agree(name: str, other: str) -> bool:
    """Whether they have a part in common."""
    return holds_name(name, other, "") or exact_name(name) == exact_name(other)
