"""Who gets each entry's mark and report.

The roster says who is behind an entry: one person, or the members of a group. Each is then found in
the site's sheet by an id. A name never finds anybody, but it can show that an id is somebody
else's. The one exception is a group on Moodle, which its worksheet gives only by name.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from scrabble_ref.collect.matching import SPELLING, exact_name
from scrabble_ref.collect.names import holds_name, words_of
from scrabble_ref.collect.roster import MEMBERS, UNCONFIRMED, Roster, Row, index_by, row_numbers
from scrabble_ref.collect.sites import SITES, canvas, gradescope, moodle
from scrabble_ref.contest.gradebook import Gradebook
from scrabble_ref.contest.grades import Grade
from scrabble_ref.entries.origin import Origin, id_hash
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.hand_back.site_sheet import SiteSheet, Student

_PARTICIPANT = moodle.SITE.column


class _Author(NamedTuple):
    id: str
    name: str
    row: Row | None = None
    is_member: bool = True
    """Whether another row, the group's, names them."""


class Recipients:
    def __init__(
        self, book: Gradebook, origins: Mapping[str, Origin], sheet: SiteSheet | None
    ) -> None:
        assert book.roster
        self._roster, self._sheet = book.roster, sheet
        self._rows = {name: row for name, row in book.people.items() if row}
        self._by_id = index_by(book.roster.rows, _ids_in)
        self._marked: set[Row | None] = set()
        self.grades: dict[Student, Grade] = {}
        self.not_in_sheet: list[tuple[Student, Grade]] = []
        self.not_in_roster = [grade for grade in book.grades.grades if grade.name not in self._rows]
        self.late: set[Student] = set()
        self.doubts: list[str] = []
        if not self._rows:
            raise ScrabbleError(
                f"No entry of {book.grades.db} is in {self._roster.path}. Give the roster that "
                "`collect` filled in."
            )
        rows = self._rows.values()
        self._finder = _Finder(sheet, self._roster, rows, self.doubts) if sheet else None
        by_name = {grade.name: grade for grade in book.grades.grades}
        for entry, row in self._rows.items():
            self._place(row, by_name[book.grades.marked_as[entry]], origins.get(entry))
        everybody = sheet.students if sheet else self._without_an_entry(book)
        self.absent = [student for student in everybody if student not in self.grades]
        if sheet:
            self._require_the_class(sheet)

    def _place(self, row: Row, grade: Grade, origin: Origin | None) -> None:
        is_late = row["late"].lower() not in ("", "no")
        is_late = is_late if origin is None or origin.late is None else origin.late
        has_participants = row[_PARTICIPANT] in _members_in(row)  # from an older Moodle
        former_id = origin.owner if origin and _has_moved_on(row, origin) else None
        if former_id and (has_participants or not self._finder):
            raise ScrabbleError(
                f"{self._roster.path}, row {row.number}, now has the id of another assignment than "
                f"the one in which {row.entry} was graded. Collect that one's download again"
                + ("." if has_participants else ", or give its --gradebook.")
            )
        authors = list(self._authors(row))
        for author in authors:
            self._marked.add(author.row)
            known = Student(author.id, author.name or row.name or row.entry)
            if self._finder:
                students = self._finder.find(author, None if author.is_member else former_id)
            else:
                is_from_moodle = not origin or origin.owner == id_hash(row[_PARTICIPANT])
                own = row[_PARTICIPANT] if is_from_moodle and not author.is_member else ""
                known = known._replace(site_id=author.id if has_participants else own)
                students = [next((s for s in self.grades if s.id and s.id == known.id), known)]
            if not students and (author.is_member or len(authors) == 1):
                self.not_in_sheet.append((known, grade))
            for student in students:
                self._give(student, grade)
                if is_late or student.is_late:
                    self.late.add(student)

    def _give(self, student: Student, grade: Grade) -> None:
        if (other := self.grades.setdefault(student, grade)) is not grade:
            rows = row_numbers(self._rows[g.name] for g in (other, grade) if g.name in self._rows)
            raise ScrabbleError(
                f"{student} would get the marks of both {other.name} and {grade.name}. Mend the "
                f"ids or the {MEMBERS} in {self._roster.path}, {rows}."
            )

    def _authors(self, row: Row) -> Iterator[_Author]:
        if row[MEMBERS].startswith(UNCONFIRMED):
            raise ScrabbleError(self._roster.question_about_members())
        team = _team_in(row)
        members = dict.fromkeys(_members_in(row), "") | team
        for id, name in members.items():
            rows = [other for other in self._by_id.get(_plain(id), []) if other is not row]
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

    def _require_the_class(self, sheet: SiteSheet) -> None:
        """A sheet may be of just one section. Another course's may share a few students."""
        found, column = len(self.grades), sheet.site.column
        if found and found >= min(len(self.not_in_sheet), len(self.absent)):
            return
        if not any(row[column] for row in self._rows.values()) or not sheet.students[0].site_id:
            first = sheet.students[0]
            cause = (
                "Either it is of another course, or the download has other ids than the sheet, as "
                f"Brightspace's has. Then put the sheet's in the column id of {self._roster.path}, "
                f"such as {(*first.other_ids, first.id)[0]} for {first.name or 'its first student'}"
            )
        elif sheet.is_moodle:
            cause = "So it is of another assignment. Download this assignment's worksheet"
        else:
            cause = "So it is of another course, or the hand-ins were anonymous"
        graded = found + len(self.not_in_sheet)
        raise ScrabbleError(
            f"{sheet.path} has the ids of {found:,} of the {graded:,} who were graded. {cause}."
        )


class _Finder:
    """Of a sheet's students. It adds to `doubts` what the teacher should look into."""

    def __init__(
        self, sheet: SiteSheet, roster: Roster, rows: Iterable[Row], doubts: list[str]
    ) -> None:
        self._sheet, self._roster, self._doubts = sheet, roster, doubts
        students = sheet.students
        self._by_hash = index_by(students, lambda s: [s.site_id and id_hash(s.site_id.casefold())])
        self._by_any_id = index_by(students, lambda s: map(_plain, (s.id, *s.other_ids)))
        self._names = {_words(student.name) for student in students}
        self._groups: dict[str, list[Student]] = {}
        names = [name for row in rows if (name := _moodle_name(row))]
        people = sum(_words(name) in self._names for name in names)
        for groups in sheet.groupings():
            if sum(name in groups for name in names) > people:
                self._groups = groups

    def find(self, author: _Author, former_id: str | None) -> list[Student]:
        """`former_id` is the hash of the one that the roster had at the time."""
        row, sheet = author.row, self._sheet
        site_id = row[sheet.site.column] if row and self._by_hash else ""
        key = former_id or id_hash(site_id.casefold())
        if row and site_id and sheet.is_moodle and not author.is_member:
            return self._on_moodle(row, key)
        found = self._one(self._by_hash.get(key, [])) if site_id else []
        if not (found or (site_id and not sheet.is_moodle)):
            return self._by_another_id(author)
        is_alone = row and row[canvas.ASSIGNMENT.column] and not (author.is_member or row[MEMBERS])
        if is_alone and found and not _share_a_part(found[0].name, author.name):
            self._doubts.append(
                f"{found[0]} gets the mark of {author.name}. If that is a group, and its other "
                f"members have none, write their ids in the roster's column {MEMBERS}."
            )
        return found

    def _by_another_id(self, author: _Author) -> list[Student]:
        """Such an id may have been mistyped, or be a classmate's by chance."""
        row, columns = author.row, {site.column for site in SITES} - {gradescope.SITE.column}
        is_copied = row is not None and any(row[column] == row.id for column in columns)
        found = []
        for student in self._by_any_id.get(_plain(author.id), []):
            if is_copied:  # from another site's download, so only the very same name will do
                fits = bool(student.name) and _words(student.name) == _words(author.name)
            else:
                fits = not self._is_somebody_else(student, author.name)
            if fits:
                found.append(student)
            elif student.name:
                self._doubts.append(
                    f"The id {author.id} is {author.name}'s in {self._roster.path}, but "
                    f"{student.name}'s in {self._sheet.path}, so it was not used."
                )
        return self._one(found)

    def _on_moodle(self, row: Row, participant: str) -> list[Student]:
        name = _moodle_name(row)
        # A download that has names, though the marking is blind, has those of groups.
        if self._groups or (name and self._sheet.may_be_of_blind_groups):
            return self._groups.get(name, [])
        found = self._one(self._by_hash.get(participant, []))
        if found and self._is_somebody_else(student := found[0], name):
            raise ScrabbleError(
                f"{self._sheet.path} seems to be of another assignment: its participant "
                f"{student.id} is {student.name}, but the download's was {row.name}. Download "
                f"this assignment's worksheet. If they are one person, put {student.name} in "
                f"the {SPELLING} of {self._roster.path}, row {row.number}."
            )
        return found

    def _is_somebody_else(self, student: Student, name: str) -> bool:
        if not (name and student.name) or _words(name) == _words(student.name):
            return False
        return _words(name) in self._names or not _share_a_part(student.name, name)

    def _one(self, found: list[Student]) -> list[Student]:
        if len(found) > 1:
            rows = " and ".join(str(student.line and student.line.number) for student in found[:2])
            raise ScrabbleError(
                f"{self._sheet.path}: rows {rows} have the same id, so there is no telling who is "
                "who. Export it again."
            )
        return found


def _has_moved_on(row: Row, origin: Origin) -> bool:
    """Moodle's ids are new for each assignment, and Canvas gives a group that of any member."""
    may_change = row[_PARTICIPANT] or row[canvas.ASSIGNMENT.column]
    ids = (row.id, *(row[site.column] for site in SITES))
    return bool(may_change) and origin.owner not in map(id_hash, ids)


def _members_in(row: Row) -> list[str]:
    return re.findall(r"[^\s&;,#]+", row[MEMBERS])


def _team_in(row: Row) -> dict[str, str]:
    """Each member's name by id, as `collect` has joined those of a team on Gradescope."""
    ids, names = row[gradescope.SITE.column].split(" & "), row.name.split(" & ")
    if len(ids) == 1:
        return {}
    return dict(zip(ids, names, strict=True)) if len(names) == len(ids) else dict.fromkeys(ids, "")


def _ids_in(row: Row) -> Iterable[str]:
    """Moodle's are left out, as an absent student keeps that of an earlier assignment."""
    ids = [row[site.column] for site in SITES if site.ids_last]
    return map(_plain, ids if row.id == row[_PARTICIPANT] else [*ids, row.id])


def _plain(id: str) -> str:
    return id.removeprefix("#").casefold()


def _moodle_name(row: Row) -> str:
    is_hidden = row.is_blind or row.name == "Participant"
    return "" if is_hidden else exact_name(row[SPELLING] or row.name)


def _words(name: str) -> tuple[str, ...]:
    """The same for `Lee, Sam` and `Sam Lee`."""
    return tuple(sorted(words_of(exact_name(name))))


def _share_a_part(name: str, other: str) -> bool:
    return not (name and other) or holds_name(name, other, "") or _words(name) == _words(other)
