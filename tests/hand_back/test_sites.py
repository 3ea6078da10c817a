"""From download to upload on each site: namesakes, a group, an absent student, a broken entry."""

from pathlib import Path

from tests.collect.kit import aliases, collect, roster, save
from tests.hand_back.kit import (
    BROKEN,
    collect_and_grade,
    grade,
    hand_back,
    marks_in_reports,
    on_moodle,
    refusal,
    set_cells,
    solving,
    table,
    worksheet,
    written,
)


def test_moodle_with_groups_whose_ids_are_also_participants():
    groups = {"Red team_12": solving(3), "Blue_11": solving(1), "Green_7": BROKEN}
    collect_and_grade(on_moodle(groups))
    people = {11: ("Sam Lee", "Red_team"), 12: ("Sam Lee", "Blue"), 13: ("Ada_Ash", "Red_team")}
    people |= {14: ("Bo Birch", "Green"), 15: ("Cy Cedar", "Grey")}
    said = hand_back(worksheet(people, group=True)).stdout
    assert written() == worksheet(people, {11: 20, 12: 6.67, 13: 20, 14: 0}, group=True)
    assert marks_in_reports() == {
        "Sam Lee_11_assignsubmission_file": "20",
        "Sam Lee_12_assignsubmission_file": "6.67",
        "Ada Ash_13_assignsubmission_file": "20",
        "Bo Birch_14_assignsubmission_file": "0",
    }
    assert "filled 4 of 5 rows" in said and "Cy Cedar (15)" in said

    people[15] = ("Cy Cedar", "Red team")  # which the download would spell like Red_team
    assert "Red team (12), with 20" in hand_back(worksheet(people, group=True)).stderr
    blind = worksheet({7: ("", "A"), 11: ("", "B"), 12: ("", "B")}, group=True)
    blind = blind.replace('"Full name",', "").replace('"",', "")
    assert "of another assignment" in hand_back(blind, status=2).stderr


def test_an_older_moodle_names_the_members_in_its_download():
    copies = {"Red-Ada Ash_11": solving(3), "Red-Sam Lee_12": solving(3)}
    collect_and_grade(on_moodle(copies | {"Blue-Sam Lee_13": solving(1)}))
    people = {11: "Ada Ash", 12: "Sam Lee", 13: "Sam Lee"}
    hand_back(worksheet(people))
    assert written() == worksheet(people, {11: 20, 12: 20, 13: 6.67})
    hand_back()
    assert table()[1:] == [["13", "Blue", "6.67"], ["11", "Red", "20"], ["12", "Red", "20"]]
    assert marks_in_reports()["Red_12_assignsubmission_file"] == "20"


def test_a_blind_worksheet_in_another_language():
    collect_and_grade(on_moodle({f"Teilnehmerin_{10 + n}": solving(n) for n in (1, 2, 3)}))
    sheet = (
        "ID;Status;Bewertung;Bestwertung;Bewertung kann geändert werden;Zuletzt geändert (Abgabe);"
        "Zuletzt geändert (Bewertung)\r\n"
    )
    sheet += "".join(
        f"Teilnehmer/in{id};Abgegeben;{{}};20,00;Ja;Montag, 2. März 2026, 09:14;-\r\n"
        for id in (11, 12, 13)
    )
    said = hand_back(sheet.format("5,00", "5,00", "5,00"), encoding="cp1252").stdout
    assert written("cp1252") == sheet.format("6,67", "13,33", "20")
    assert "11: 5,00 is now 6.67" in said
    assert sorted(name.split("_")[1] for name in marks_in_reports()) == ["11", "12", "13"]


CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Week 1 (12),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,20.00,(read only)
"Lee, Sam",4101,0042,sl1,A,9.50,{},95.00
"Lee, Sam",4102,0043,sl2,A,,{},
"Ash, Ada",4103,0044,aa,A,EX,{},
"Birch, Bo",4104,0045,bb,B,,{},
"Cedar, Cy",4105,0046,cc,B,,{},
"Dale, Di",4106,0047,dd,B,,{},
"""


def test_canvas_with_a_group_that_the_roster_names():
    collect_and_grade(
        {
            "leesam_4101_90001_player.py": solving(1),
            "leesam_LATE_4102_90002_player.py": solving(2),
            "team_1_4103_90003_player.py": solving(3),
            "cedarcy_4105_90004_player.py": BROKEN,
        }
    )
    set_cells("members", "name", {"team_1": "4103 & 4104"})
    sheet = CANVAS.format("", "11.00", "", "", "", "")
    assert "the ids of 1 of the 5" in refusal(
        sheet.replace(",410", ",710").replace("7101", "4101"), "--into", "Week 1"
    )
    assert "--into:\n  Quiz (7)\n  Week 1 (12)\n" in refusal(sheet)
    assert "Quiz is out of 10.00, but the points add up to 20" in refusal(sheet, "--into", "Quiz")
    said = hand_back(sheet, "--into", "week 1").stdout
    assert written() == CANVAS.format(6.67, 13.33, 20, 20, 0, "")
    assert marks_in_reports() == {
        "Lee, Sam (4101)": "6.67",
        "Lee, Sam (4102)": "13.33",
        "Ash, Ada (4103)": "20",
        "Birch, Bo (4104)": "20",
        "Cedar, Cy (4105)": "0",
    }
    assert "Late, with no points taken off:\n  Lee, Sam (4102)\n" in said
    assert "Marks replaced:\n  Lee, Sam (4102): 11.00 is now 13.33\n" in said
    assert "left as they were:\n  Dale, Di (4106)\n" in said
    assert not any(name in Path("1.db").read_bytes().lower() for name in (b"leesam", b"cedar"))

    collect_and_grade({"ashada_4103_90011_player.py": solving(3)}, week=2)
    assert "named for an earlier assignment" in hand_back(week=2, status=2).stderr
    set_cells("members", "name", {"team_1": ""})
    hand_back(sheet, "--into", "Week 1", week=2)
    assert written() == CANVAS.format("", "11.00", 20, "", "", "")
    assert "Lee, Sam (4102)\nHanded in nothing" in hand_back(sheet, "--into", "Week 1").stdout


def test_canvas_may_give_a_group_another_members_id_next_time():
    collect_and_grade({"team1_4103_90001_player.py": solving(3)})
    set_cells("canvas_id", "id", {"4103": "4104"})
    set_cells("id", "id", {"4103": "4104"})
    collect({"team1_4104_90011_player.py": solving(1)}, output="week2")
    said = hand_back(CANVAS.format(*[""] * 6), "--into", "Week 1").stderr
    assert written() == CANVAS.format("", "", 20, "", "", "")
    assert "Ash, Ada (4103) gets the mark of team1. If that is a group" in said


def test_canvas_members_with_a_copy_each_share_one_mark_but_a_copyist_does_not():
    people = ["ashada_4103_90001", "birchbo_4104_90001", "daledi_4106_90002"]
    collect_and_grade({f"{who}_player.py": solving(3) for who in people})
    said = hand_back(CANVAS.format(*[""] * 6), "--into", "Week 1 (12)").stdout
    assert written() == CANVAS.format("", "", 20, 20, "", 20)
    first = min(row["entry"] for row in roster() if row["id"] != "4106")
    assert f"share a mark:\n  {first}: Ash, Ada (4103); Birch, Bo (4104)\n" in said

    Path("contest.toml").write_text("[points]\nsolved = 15\nconcurrency = 5")
    second = max(aliases()["4103"], aliases()["4104"])
    shown = grade(1, "--concurrency", f"{second}=yes", "--json").stdout
    hand_back(CANVAS.format(*[""] * 6), "--into", "Week 1")
    assert written() == CANVAS.format("", "", 20, 20, "", 15) and shown.count('"mark": 20') == 2


def test_a_team_on_gradescope_goes_into_canvas_by_student_id():
    teams = [{"0042": "Sam Lee", "0044": "Ada Ash"}, {"0043": "Sam Lee"}, {"0047": "Ed Elm"}]
    teams.append({"0046": "Cy Cedar"})
    metadata = "".join(
        f"submission_{n}:\n  :submitters:\n"
        + "".join(f"  - :name: {name}\n    :sid: '{id}'\n" for id, name in team.items())
        for n, team in enumerate(teams, 1)
    )
    players = {f"submission_{n}/player.py": solving(n) for n in (1, 2, 3)}
    players["submission_4/player.py"] = BROKEN
    collect_and_grade(players | {"submission_metadata.yml": metadata})
    said = hand_back(CANVAS.format(*[""] * 6), "--into", "Week 1").stderr
    assert written() == CANVAS.format(6.67, 13.33, 6.67, "", 0, "")
    assert "Ed Elm (0047), with 20" in said  # who has typed a classmate's number
    hand_back()
    assert table() == [
        ["id", "name", "mark"],
        ["0044", "Ada Ash", "6.67"],
        ["0046", "Cy Cedar", "0"],
        ["0047", "Ed Elm", "20"],
        ["0042", "Sam Lee", "6.67"],
        ["0043", "Sam Lee", "13.33"],
    ]


def test_github_classroom_gets_a_plain_table():
    save(
        "entry,id,name,github_id\n,01,Sam Lee,sam\n,02,Sam Lee,slee\n,03,Ada Ash,\n,04,Bo Birch,\n"
        ",05,Cy Cedar,cy\n,06,Di Dale,di\n"
    )
    users = {"sam": solving(1), "slee": solving(2), "reds": solving(3), "cy": BROKEN}
    collect_and_grade({f"hw-submissions/hw-{user}/player.py": users[user] for user in users})
    set_cells("members", "github_id", {"reds": "03; 04"})
    hand_back()
    assert {id: mark for id, _, mark in table()[1:] if id} == {
        "01": "6.67",
        "02": "13.33",
        "03": "20",
        "04": "20",
        "05": "0",
        "06": "",
    }
    assert marks_in_reports()["Bo Birch (04)"] == "20"


def test_blackboard():
    users = {"slee": solving(1), "slee2": solving(2), "aash": solving(3), "ccedar": BROKEN}
    collect_and_grade(
        {f"Week 1_{user}_attempt_2026-03-02-09-14-00_player.py": users[user] for user in users}
    )
    set_cells("members", "id", {"aash": "bbirch"})
    rows = [
        (
            *("Last Name", "First Name", "Username", "Student ID"),
            "Total [Total Pts: up to 20 Score] |1",
            "Share [Total Pts: 20 Percentage] |2",
            "Week 1 [Total Pts: 20 Score] |3",
        ),
        ("Lee", "Sam", "slee", "007", "", "", "{}"),
        ("Lee", "Sam", "SLee2", "008", "", "", "{}"),
        ("Åsh", "Ada", "aash", "009", "", "", "{}"),
        ("Birch", "Bo", "bbirch", "010", "", "", "{}"),
        ("Cedar", "Cy", "ccedar", "011", "", "", "{}"),
        ("Dale", "Di", "ddale", "012", "", "", ""),
    ]
    sheet = "\ufeff" + "".join("\t".join(f'"{cell}"' for cell in row) + "\r\n" for row in rows)
    said = hand_back(sheet.format(*["Needs Grading"] * 5), encoding="utf-16-le").stdout
    assert written("utf-16-le") == sheet.replace('"{}"', "{}").format(6.67, 13.33, 20, 20, 0)
    assert "replaced" not in said
    assert marks_in_reports()["Bo Birch (bbirch)"] == "20"


BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Week 1 Points Grade <Numeric MaxPoints:20 Weight:5>,\
End-of-Line Indicator
#0501,#sl1,Lee,Sam,{},#
#0502,#sl2,Lee,Sam,{},#
#0503,#aa,Ash,Ada,{},#
#0504,#bb,Birch,Bo,{},#
#0505,#cc,Cedar,Cy,{},#
#71,#dd,Lee,Di,,#
"""


def test_brightspace_needs_the_sheets_ids_in_the_roster():
    people = {71: "Sam Lee", 72: "Sam Lee", 73: "Ada Ash", 74: "Cy Cedar"}
    players = {71: solving(1), 72: solving(2), 73: solving(3), 74: BROKEN}
    save("entry,id,name\n")
    collect_and_grade(
        {f"{n}-9 - {people[n]} - Mar 2, 2026 914 AM - player.py": players[n] for n in people}
    )
    sheet = BRIGHTSPACE.format(*[""] * 5)
    assert "put the sheet's in the column id of roster.csv" in refusal(sheet)
    set_cells("id", "brightspace_id", {"71": "#0501", "72": "sl2", "73": "0503", "74": "0505"})
    set_cells("members", "id", {"0503": "#0504"})
    hand_back(sheet)
    assert written() == BRIGHTSPACE.format(6.67, 13.33, 20, 20, 0)
    assert marks_in_reports()["Sam Lee (0502)"] == "13.33"

    set_cells("id", "brightspace_id", {"74": "cc"})
    said = hand_back(sheet.replace("Cedar,Cy", "Cedar,Al").replace("Lee,Di", "Cedar,Cy")).stderr
    assert "The id cc is Cy Cedar's in roster.csv, but Al Cedar's in sheet.csv" in said
