"""What `hand-back` refuses, what it keeps, and what it never gives away."""

import contextlib
import shutil
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrabble_ref.entries.files import portable
from scrabble_ref.hand_back.files import harmless
from tests.classroom import sql
from tests.collect.kit import aliases, collect, edit_roster
from tests.commands import ROOT, run
from tests.hand_back.kit import (
    collect_and_grade,
    grade,
    hand_back,
    marks_in_reports,
    on_moodle,
    refusal,
    reports,
    set_cells,
    solving,
    table,
    worksheet,
    written,
)
from tests.reports import data_in

CLASS = {11: "Ada Ash", 12: "Sam Lee", 13: "Sam Lee", 14: "Di Dale"}
MARKS = {11: 6.67, 12: 13.33, 13: 20}
DOWNLOAD = on_moodle({f"{CLASS[10 + n]}_{10 + n}": solving(n) for n in (1, 2, 3)})


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    with contextlib.chdir(folder := tmp_path_factory.mktemp("class")):
        collect_and_grade(DOWNLOAD)
    return folder


@pytest.fixture
def graded(graded_once, tmp_path):
    shutil.copytree(graded_once, tmp_path, dirs_exist_ok=True)
    sql(
        "1.db", "UPDATE entries SET source = replace(source, ?, ?)", str(graded_once), str(tmp_path)
    )


pytestmark = pytest.mark.usefixtures("graded")


def test_only_the_marks_change_in_a_worksheet():
    sheet = "\ufeff" + worksheet(CLASS, {11: "{}", 12: "{}", 13: "{}", 14: "3.00"})
    sheet = sheet.replace("Yes,-\n", 'Yes,"=f(a,b,c)\ng(d,e,f)"\r\n', 1)
    sheet = sheet.replace("Yes", "No", 1).replace("Submitted", '"Submitted - 2 hours late"', 1)
    said = hand_back(sheet.format("", "", "20.00")).stdout
    assert written() == sheet.format(6.67, 13.33, "20.00")
    assert "pass over them:\n  Ada Ash (11)\n" in said
    assert "replaced" not in said and "taken off:\n  Ada Ash (11)\n" in said


@pytest.mark.parametrize("most", ["20", "20.00000", '"20,00"', "2.00E+01"])
def test_a_maximum_is_read_however_it_is_written(most):
    assert "filled 3 of 4 rows" in hand_back(worksheet(CLASS, most=most)).stdout


def test_a_plain_table_leaves_the_absent_blank_and_keeps_names_text():
    edit_roster("Ada Ash", "=../../a_b:c")
    Path("roster.csv").write_bytes(Path("roster.csv").read_bytes() + b",007,Di Dale\r\n")
    hand_back()
    assert table()[1:3] == [["11", "'=../../a_b:c", "6.67"], ["007", "Di Dale", ""]]
    assert marks_in_reports()["a b c_11_assignsubmission_file"] == "6.67"


@given(st.text() | st.sampled_from(["con", "NUL.txt", "..", "a/../b", "a.", "-x", "a\u202eb"]))
def harmless_whatever_the_name(name):
    folder = harmless(name)
    assert folder == portable(folder) and len(folder.encode()) < 210
    assert not (set(folder) & set("_/\\\u202e") or ".." in folder or folder[:1] in [*".-"])


def test_any_name_is_harmless_in_the_zip():
    harmless_whatever_the_name()
    assert harmless("Zoë O'Neill-李 मीरा") == "Zoë O'Neill-李 मीरा"


def test_students_on_one_side_only_are_named_and_keep_their_reports():
    lost = aliases()["13"]
    edit_roster(lost, "somebody-else")
    done = hand_back(worksheet({11: "Ada Ash", 14: "Di Dale"}))
    assert "Di Dale (14)" in done.stdout and "Sam Lee (12), with 13.33" in done.stderr
    assert f"nobody gets their marks: {lost}" in done.stderr
    assert set(reports()) == {"Ada Ash_11_assignsubmission_file", "Sam Lee (12)", lost}


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (worksheet({21: "Ada Ash", 22: "Sam Lee"}), "So it is of another assignment"),
        (worksheet({11: "Sam Lee", 12: "Ada Ash"}), "seems to be of another assignment"),
        (worksheet(CLASS, most="100.00"), "out of 100.00, but the points add up to 20"),
        (worksheet(CLASS).replace("Maximum grade", "Scale").replace("20.00", "A"), "no column"),
        (worksheet(CLASS).replace(" 12", " 11"), "rows 2 and 3 have the same id"),
        (worksheet({}), "lists no student"),
        ("Student,ID,Section,A (1)\nSomebody Else,11,,\n", "the ids of 0 of the 3"),
        ("entry,id,name\na,11,Ada Ash\n", "is neither Moodle's grading worksheet"),
        ("", "is neither"),
        ("PK\3\4\0\0", "is a zip or an Excel workbook"),
        ("Student,ID,Section,A (1)\nAda Ash,11.0,,\n", "a spreadsheet has changed the id to 11.0"),
    ],
    ids=range(11),
)
def test_a_sheet_that_will_not_do_is_refused(sheet, message):
    assert message in refusal(sheet)


@pytest.mark.parametrize("is_of_an_earlier_release", [False, True])
def test_a_week_is_never_handed_back_under_the_next_weeks_ids(is_of_an_earlier_release):
    if is_of_an_earlier_release:
        sql("1.db", "UPDATE settings SET value = json_remove(value, '$.origins')")
    else:
        sql("1.db", "UPDATE entries SET source = name")  # the folder is on another machine
    collect(on_moodle({"Ada Ash_21": solving(3), "Di Dale_24": solving(3)}), output="week2")
    assert "of another assignment" in refusal(worksheet({21: "Ada Ash", 24: "Di Dale"}))
    assert "Collect that one's download again" in refusal()
    hand_back(worksheet(CLASS))
    assert written() == worksheet(CLASS, MARKS)


def test_a_student_whom_two_entries_claim_stops_it():
    set_cells("members", "id", {"11": "11 & 12"})
    assert "Sam Lee (12) would get the marks of both" in refusal(worksheet(CLASS))


def test_an_unfinished_grading_is_refused_and_shows_no_mark():
    sql("1.db", "DELETE FROM games WHERE id = 1")
    assert "not finished" in refusal()
    assert run("standings", "1.db", "--json").stdout.count('"mark": null') == 1


def test_hand_ins_that_have_been_collected_since_are_graded_first():
    collect(DOWNLOAD | on_moodle({"Di Dale_14": solving(3)}), output="week1")
    assert aliases()["14"] in refusal()
    grade()
    collect(DOWNLOAD | on_moodle({"Ada Ash_11": solving(3)}), output="week1")
    assert f"since: {aliases()['11']}." in refusal()


def test_real_names_never_go_among_the_entries():
    assert "among the entries" in refusal(None, "-o", "week1/upload")


def test_a_tournament_and_another_classes_roster_are_refused():
    shutil.copy(ROOT / "tests" / "formats" / "tournament-6.db", "2.db")
    assert "holds a tournament" in refusal(week=2)
    Path("roster.csv").write_text("entry,id,name\nx,11,Ada Ash\n")
    assert "No entry of 1.db is in roster.csv" in refusal()


def test_points_that_have_changed_since_are_neither_used_nor_passed_over():
    Path("contest.toml").write_text("[points]\nsolved = 30\n")
    assert "contest.toml now has solved = 30" in refusal()
    assert "now has solved = 30" in run("standings", "1.db").stderr
    hand_back(None, "--no-contest")
    assert table()[1][2] == "6.67"
    games = sql("1.db", "SELECT * FROM games")
    assert "were solved = 20, and are now solved = 30" in grade().stderr
    hand_back()
    assert table()[1][2] == "10" and sql("1.db", "SELECT * FROM games") == games


def test_a_file_that_the_teacher_has_edited_is_never_replaced():
    hand_back()
    Path("upload/grades.csv").write_bytes(edited := written().replace("6.67", "7").encode())
    assert "has been changed since" in hand_back(status=2).stderr
    assert written().encode() == edited
    Path("upload/grades.csv").unlink()
    with zipfile.ZipFile("upload/feedback.zip", "a") as archive:
        archive.writestr("Ada/comments.txt", "Well done.")
    assert "feedback.zip was not written" in hand_back(status=2).stderr
    assert not Path("upload/grades.csv").exists()


def test_a_report_holds_nothing_of_a_classmate_even_after_an_appeal():
    ada, sam = aliases()["11"], aliases()["13"]
    grade(1, "--against", "novice", "--replay", sam)
    hand_back()
    assert sorted(marks_in_reports().values()) == ["13.33", "20", "6.67"]
    [own] = (page for page in reports().values() if ada in page)
    assert [sam in page for page in reports().values() if "struck out" in page] == [True]
    assert data_in(own)["times"] == []
    assert [player["games"] for player in data_in(own)["players"]] == [2, 1]


def test_a_grading_and_a_roster_of_the_last_release_can_be_handed_back():
    shutil.copy(ROOT / "tests" / "formats" / "grading-2.db", "2.db")
    Path("roster.csv").write_text("entry,id,name,late\nbroken,11,Ada Ash,\n")
    hand_back(worksheet(CLASS, most=100), "--no-contest", week=2)
    assert written() == worksheet(CLASS, {11: 0}, most=100)
