"""A made-up class on each course site, from its download to the files for the upload."""

import csv
import io
import zipfile
from pathlib import Path

from tests.classroom import QUICK, toy_flags
from tests.collect.kit import collect, roster
from tests.commands import run

BROKEN = "def oops(:\n"


def solving(racks, who=""):
    """It solves so many of a game's three racks, for 6.67, 13.33 or 20 points."""
    board = "Board().across(turn.tiles)"
    source = QUICK.replace(board, f"{board} if len(turn.tiles) <= {racks + 1} else None")
    return f"{source}# {who}\n"


def collect_and_grade(download, week=1):
    Path("contest.toml").write_text("[points]\nsolved = 20\n")
    collect(download, output=f"week{week}")
    grade(week)


def grade(week=1, *flags, status=0):
    flags = [*toy_flags(Path()), "--games", 1, "--db", f"{week}.db", *flags]
    return run("grade", f"week{week}", *flags, status=status)


def hand_back(sheet=None, *flags, week=1, status=0, encoding="utf-8"):
    if sheet is not None:
        Path("sheet.csv").write_bytes(sheet.encode(encoding))
        flags = ("--gradebook", "sheet.csv", *flags)
    flags = ("--roster", "roster.csv", "-o", "upload", *flags)
    return run("hand-back", f"{week}.db", *flags, status=status)


def refusal(sheet=None, *flags, **options):
    message = hand_back(sheet, *flags, status=2, **options).stderr
    assert not Path("upload").exists()
    return message


def written(encoding="utf-8"):
    return Path("upload/grades.csv").read_bytes().decode(encoding)


def table():
    return list(csv.reader(io.StringIO(written("utf-8-sig"))))


def reports():
    with zipfile.ZipFile("upload/feedback.zip") as archive:
        names = archive.namelist()
        assert {name.partition("/")[2] for name in names} == {"report.html"}
        return {name.partition("/")[0]: archive.read(name).decode() for name in names}


def marks_in_reports():
    """Each report has the alias of just one entry, and no real name."""
    marks = {}
    for folder, page in reports().items():
        assert len({row["entry"] for row in roster() if row["entry"] in page} - {""}) == 1
        assert not any(row["name"] in page for row in roster() if len(row["name"]) > 5)
        marks[folder] = page.partition("Your mark: ")[2].partition(" of 20<")[0]
    return marks


def set_cells(column, by, cells):
    """Edit the roster as a teacher would."""
    rows = [row | {column: cells.get(row[by], row.get(column, ""))} for row in roster()]
    with open("roster.csv", "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def on_moodle(people):
    return {f"{who}_assignsubmission_file/player.py": code for who, code in people.items()}


def worksheet(people, marks=(), group=False, most="20.00"):
    """`people` have a name by id, and with `group` a name and a group."""
    text = f'Identifier,"Full name",Status,{"Group," * group}Grade,"Maximum grade",'
    text += '"Grade can be changed","Last modified (grade)"\n'
    for id, who in people.items():
        name, team = (who[0], f"{who[1]},") if group else (who, "")
        text += (
            f'"Participant {id}","{name}",Submitted,{team}{dict(marks).get(id, "")},{most},Yes,-\n'
        )
    return text
