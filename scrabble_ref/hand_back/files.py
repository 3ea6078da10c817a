"""Writing `grades.csv` and `feedback.zip`.

Everything is checked before either file is written. The zip's comment has a checksum of each. That
tells our own files, which a second run may replace, from any that the teacher has since edited.
"""

import hashlib
import io
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from scrabble_ref import sheets
from scrabble_ref.collect.folder import origin_of
from scrabble_ref.collect.roster import index_by, read_roster
from scrabble_ref.contest.contest_file import other_points_here
from scrabble_ref.contest.gradebook import Gradebook
from scrabble_ref.contest.grades import Grades
from scrabble_ref.decoding import read_file_past
from scrabble_ref.entries.files import portable
from scrabble_ref.entries.origin import Origin
from scrabble_ref.entries.unpack import ZIP_DAMAGE
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.formatting import number, some_of
from scrabble_ref.hand_back.recipients import Recipients
from scrabble_ref.hand_back.site_sheet import SiteSheet, Student
from scrabble_ref.hand_back.summary import Summary
from scrabble_ref.report.files import LONGEST_NAME, make_folder
from scrabble_ref.report.render import Reports
from scrabble_ref.saving import check_writable, save
from scrabble_ref.spreadsheets import csv_of
from scrabble_ref.store.database import Store, open_store

MARKS = "grades.csv"
FEEDBACK = "feedback.zip"
REPORT = "report.html"


def hand_back(
    db: str, roster: Path, folder: Path, gradebook: Path | None, into: str | None, in_contest: bool
) -> Summary:
    """If `in_contest`, the points must be those of any `contest.toml` in the current folder."""
    people = read_roster(roster)
    sheet = None if gradebook is None else SiteSheet(gradebook, into)
    with open_store(db) as store:
        reports, grades = _finished(store, in_contest)
        to = Recipients(Gradebook(grades, people), _origins(store, folder), sheet)
        if sheet:
            sheet.require_maximum(grades.points.total)
        replaced = list(_fill(sheet, to)) if sheet else []
        marks = sheet.to_bytes() if sheet else csv_of(_plain_table(to))
        _require_room(folder, marks)
        folders = _folders(to, is_moodle=sheet is None or sheet.is_moodle)
        feedback = _zipped(reports, folders, marks)
    save(marks_file := folder / MARKS, marks)
    save(feedback_file := folder / FEEDBACK, feedback)
    return Summary(grades, people, sheet, to, replaced, marks_file, feedback_file, len(folders))


def _finished(store: Store, in_contest: bool) -> tuple[Reports, Grades]:
    if store.settings.kind != "grading":
        raise ScrabbleError(
            f"{store.path} holds a tournament, which gives no marks. Name the --db of `grade`."
        )
    if in_contest and (other := other_points_here(store)):
        raise ScrabbleError(f"{other} To hand them back as they are, add --no-contest.")
    reports = Reports(store)
    grades = reports.results
    assert isinstance(grades, Grades)
    if grades.unfinished:
        raise ScrabbleError(grades.unfinished[0])
    return reports, grades


def _origins(store: Store, output: Path) -> dict[str, Origin]:
    """Of the entries as they were graded. If their folder is still here, it must agree."""
    entries, stored = store.entries(), store.grading_plan().origins
    here = {name: o for name, entry in entries.items() if (o := origin_of(Path(entry.source)))}
    origins = here | dict(stored)  # an earlier release stored none
    graded = {Path(entries[name].source).name: origins[name].content for name in here}
    for folder in {Path(entries[name].source).parent for name in here}:
        if Path(os.path.realpath(output)).is_relative_to(os.path.realpath(folder)):
            raise ScrabbleError(
                f"The files hold real names, so they may not lie among the entries in {folder}. "
                "Give -o a folder of its own."
            )
        now = {path.name: origin_of(path) for path in sorted(folder.glob("[!.]*"))}
        if new := [name for name, o in now.items() if o and o.content != graded.get(name)]:
            raise ScrabbleError(
                f"This grading is not finished, as these have been collected into {folder} since: "
                f"{some_of(new, 5)}. Run `grade` again."
            )
    return origins


def _fill(sheet: SiteSheet, to: Recipients) -> Iterator[str]:
    """Yield each mark that is replaced."""
    for student, grade in to.grades.items():
        if grade.mark.points is not None and (old := sheet.fill(student, grade.mark.points)):
            yield f"{student}: {old} is now {number(grade.mark.points)}"


def _plain_table(to: Recipients) -> Iterator[list[object]]:
    rows: list[tuple[str, str, float | None]] = [(s.id, s.name, None) for s in to.absent]
    rows += [(s.id, s.name, grade.mark.points) for s, grade in to.grades.items()]
    rows += [("", grade.name, grade.mark.points) for grade in to.not_in_roster]
    yield ["id", "name", "mark"]
    yield from map(list, sorted(rows, key=lambda row: (row[1].casefold(), row[0])))


def _folders(to: Recipients, is_moodle: bool) -> dict[str, str]:
    """The entry whose report each folder holds. Moodle passes over a name with no `_` in it."""
    folders: dict[str, str] = {}
    taken = set[str]()
    strays = ((Student("", ""), grade) for grade in to.not_in_roster)
    for student, grade in (*to.grades.items(), *to.not_in_sheet, *strays):
        name = harmless(student.name) or harmless(grade.name) or "student"
        id = harmless(student.id)
        folder = f"{name} ({id})" if id else name
        if is_moodle and re.fullmatch("[0-9]{1,20}", student.site_id):
            folder = f"{name}_{student.site_id}_assignsubmission_file"
        while folder.casefold() in taken:  # Windows and macOS ignore case
            folder += "+"
        taken.add(folder.casefold())
        folders[folder] = grade.name
    return folders


def harmless(name: str) -> str:
    """As part of a folder's name. It has no `_`, at which Moodle splits a name."""
    words = re.sub(r"[^\w\u0300-\u1dff.,'’()@+-]|_|\.{2,}", " ", name).split()
    short = " ".join(words)[:LONGEST_NAME].strip(" .-+@")
    return portable(short).replace("_", "~")


def _zipped(reports: Reports, folders: dict[str, str], marks: bytes) -> bytes:
    by_entry = index_by(sorted(folders), lambda folder: [folders[folder]])
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for entry, own in by_entry.items():
            page = reports.render(entry).encode("utf-8", "backslashreplace")
            for folder in own:
                archive.writestr(f"{folder}/{REPORT}", page)
        archive.comment = _checksum(marks) + _checksum_of_files(archive)
    return data.getvalue()


def _checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest()[:16].encode()


def _checksum_of_files(archive: zipfile.ZipFile) -> bytes:
    return _checksum(ascii([(file.filename, file.CRC) for file in archive.infolist()]).encode())


def _require_room(folder: Path, marks: bytes) -> None:
    ours, comment = set(), b""
    with suppress(*ZIP_DAMAGE), zipfile.ZipFile(folder / FEEDBACK) as archive:
        if (comment := archive.comment).endswith(_checksum_of_files(archive)):
            ours.add(FEEDBACK)
    with suppress(OSError):
        old = read_file_past(2 * sheets.MOST_BYTES, folder / MARKS)
        if old == marks or comment.startswith(_checksum(old)):
            ours.add(MARKS)
    for name in sorted({MARKS, FEEDBACK} - ours):
        if os.path.lexists(folder / name):
            raise ScrabbleError(
                f"{folder / name} was not written by `hand-back`, or has been changed since, so "
                "nothing was written. Move it, or name another folder."
            )
    make_folder(folder)
    for name in (MARKS, FEEDBACK):
        check_writable(folder / name)
