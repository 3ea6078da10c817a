"""Each site's download becomes one entry a person, and nothing else is taken for a download."""

import os
import unicodedata
from pathlib import Path

import pytest

from scrabble_ref.collect.sites import export_at
from tests.classroom import toy_flags
from tests.collect.kit import (
    NEWER,
    PLAYER,
    aliases,
    collect,
    entries,
    moodle,
    roster,
    signed,
    write,
    zipped,
)
from tests.commands import run
from tests.platforms import needs_symlinks

BOTH = {"player.py": PLAYER, "helpers.py": "x = 1"}
METADATA = """\
submission_9001:
  :submitters:
  - :name: Ada Ashgrove
    :sid: 0123
  :created_at: 2026-03-01 10:00:00.000000000 Z
  :results:
    output: !binary |-
      /w==
submission_9002:
  :submitters:
  - {":name": Cy Cedar, ":sid": '77'}
  - :name: Bo Birch
    :sid:
    :email: bo@example.edu
"""
BB = "Week_1_{}_attempt_2026-03-0{}-10-00-00{}".format
D2L = "41011-80001 - Ada Ashgrove - {}".format
C50 = "cs1-w1_submissions_2026_10_01_T_12_00_00/{}".format
# The download, and then the name and the files of each id.
SITES = {
    "Canvas": (
        {
            "ashgroveada_1001_50001_player-2.py": NEWER,
            "birchbo_LATE_1002_50002_player.py": PLAYER,
            "birchbo_LATE_1002_50003_helpers-1.py": "x = 1",
            "LATE_anon_aB3x9_50004_player.py": PLAYER,
        },
        {
            "1001": ("ashgroveada", {"player.py": NEWER}),
            "1002": ("birchbo", BOTH),
            "anon_aB3x9": ("", {"player.py": PLAYER}),
        },
    ),
    "Moodle": (
        {
            "Dí Düne_7001_assignsubmission_file/player.py": NEWER,
            "Dí Düne_7001_assignsubmission_onlinetext/onlinetext.html": "Hello",
            "Bo Birch_7002_assignsubmission_file_/project.zip": zipped(BOTH),
            "Team 2_31_assignsubmission_file_player.py": PLAYER,
        },
        {
            "7001": ("Dí Düne", {"player.py": NEWER}),
            "7002": ("Bo Birch", BOTH),
            "31": ("Team 2", {"player.py": PLAYER}),
        },
    ),
    "Blackboard": (
        {
            BB("a_ash", 1, ".txt"): "Name: Ada Ashgrove (a_ash)\r\nAssignment: Week_1\r\n",
            BB("a_ash", 1, "_old.py"): PLAYER,
            BB("a_ash", 2, ".txt"): "Name: Ada Ashgrove (a_ash)\r\nAssignment: Week_1\r\n",
            BB("a_ash", 2, "_player.py"): NEWER,
            BB("Team 2", 1, ".txt"): "Name: Team 2\nAssignment: Week_1 (pairs)\n",
            BB("Team 2", 1, "_project.zip"): zipped(BOTH),
        },
        {"a_ash": ("Ada Ashgrove", {"player.py": NEWER}), "Team 2": ("Team 2", BOTH)},
    ),
    "Brightspace": (
        {
            "index.html": "",
            D2L("Oct 2, 2026 905 AM - player.py"): PLAYER,
            D2L("Oct 2, 2026 1205 PM - player.py"): NEWER,
            D2L("Sep 30, 2026 1159 PM - old.py"): PLAYER,
            "41022-80001 - Team - B - Oct 1, 2026 1159 PM/player.py": PLAYER,
            "41022-80001 - Team - B - Oct 1, 2026 1159 PM/helpers.py": "x = 1",
        },
        {"41011": ("Ada Ashgrove", {"player.py": NEWER}), "41022": ("Team - B", BOTH)},
    ),
    "Classroom 50": (
        {
            C50("scores.csv"): "username,first_name,last_name,late\nAAsh,Ada,Ashgrove,true\n",
            C50("cs1-w1-aash/ashgrove.py"): NEWER,
            C50("cs1-w1-aash/results.json"): "[]",
            C50("cs1-w1-b-1/player.py"): PLAYER,
            C50("cs1-w1-b-1/helpers.py"): "x = 1",
        },
        {"aash": ("Ada Ashgrove", {"student.py": NEWER}), "b-1": ("b-1", BOTH)},
    ),
    "Gradescope": (
        {
            "assignment_1_export/submission_metadata.yml": METADATA,
            "assignment_1_export/submission_9001/player.py": NEWER,
            "assignment_1_export/submission_9002/player.py": PLAYER,
            "assignment_1_export/submission_9002/helpers.py": "x = 1",
        },
        {
            "0123": ("Ada Ashgrove", {"player.py": NEWER}),
            "77 & bo@example.edu": ("Cy Cedar & Bo Birch", BOTH),
        },
    ),
    "GitHub Classroom": (
        {
            "week-1-submissions/week-1-ada-a/player.py": NEWER,
            "week-1-submissions/week-1-ada-a/.git/config": "",
            "week-1-submissions/week-1-ada-b/player.py": PLAYER,
            "week-1-submissions/week-1-ada-b/helpers.py": "x = 1",
        },
        {"ada-a": ("ada-a", {"player.py": NEWER}), "ada-b": ("ada-b", BOTH)},
    ),
}


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return toy_flags(tmp_path_factory.mktemp("words"))


def download(files, form):
    if form == "folder":
        return write(files, "export")
    wrapping = "Downloads/Course 1/" if form == "wrapped" else ""
    files = {wrapping + name: content for name, content in files.items()}
    Path("export.zip").write_bytes(zipped(files | {"__MACOSX/._x": "", ".DS_Store": ""}))
    return "export.zip"


@pytest.mark.parametrize("form", ["zip", "folder", "wrapped"])
@pytest.mark.parametrize("site", SITES)
def test_a_download_gives_each_person_or_team_their_last_files(site, form):
    files, expected = SITES[site]
    done = collect(download(files, form))
    assert f"{site} download with {len(expected)} hand-ins" in done.stdout
    assert done.stderr == ""
    assert {row["id"]: (row["name"], entries()[row["id"]]) for row in roster()} == expected
    assert export_at(Path("entries")) is None
    people, total = len(expected), len(files) + (0 if form == "folder" else 2)
    assert done.stdout.splitlines()[-1].startswith(f"{people} people, {total} files (")


@pytest.mark.parametrize(("name", "form"), [("tournament", "folder"), ("check", "zip")])
@pytest.mark.parametrize("site", SITES)
def test_a_download_in_place_of_entries_points_to_collect(site, form, name, toy):
    export = download(SITES[site][0], form)
    assert f"scrabble-ref collect {export} -o" in run(name, export, *toy, status=2).stderr
    assert os.listdir() == [export]


def test_a_folder_that_holds_only_the_zip_points_to_collect(toy):
    write({"submissions.zip": zipped(SITES["Canvas"][0])}, "class")
    advice = run("tournament", "class", *toy, status=2).stderr
    assert "submissions.zip" in advice.partition("scrabble-ref collect")[2]


def test_a_site_that_knows_who_was_late_says_so():
    collect(SITES["Canvas"][0])
    assert [row["late"] for row in roster()] == ["no", "yes", "yes"]
    os.remove("roster.csv")
    collect(SITES["Moodle"][0], output="other")
    assert [row["late"] for row in roster()] == ["", "", ""]
    collect(SITES["Classroom 50"][0], output="third")
    assert [row["late"] for row in roster()[3:]] == ["yes", ""]


@pytest.mark.parametrize(
    "names",
    [
        ["ada.py", "bo/player.py", "cy.zip"],
        ["ada/player.py", "bo/player.py"],
        ["team-1/player.py", "team-2/player.py"],
        ["team_1_2_final.py", "team_2_3_final.py"],
        ["ada_2026_1201_player.py", "bo_2026_1202_player.py"],
        ["ada_1001_2026_player.py", "bo_1002_2026_player.py"],
        ["ada_20261201_153000_player.py", "bo_20261202_101500_player.py"],
        ["submission_1/player.py", "submission_2/player.py"],
        ["ada.py", "birchbo_1002_50002_player.py"],
        ["ada.py", "bo/birchbo_1002_50002_player.py"],
    ],
)
def test_an_ordinary_folder_of_entries_is_not_taken_for_a_download(names):
    assert export_at(Path(write(dict.fromkeys(names, PLAYER), "team-submissions"))) is None


def test_an_unknown_layout_is_refused_and_nothing_is_written():
    done = collect({"ada.py": PLAYER, "bo/player.py": PLAYER}, status=2)
    assert "Canvas, Classroom 50, GitHub Classroom, Gradescope or Moodle" in done.stderr
    assert os.listdir() == ["export.zip"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK not a zip", "Download it again"),
        (zipped({"../a_1001_50001_player.py": PLAYER}), "would escape"),
        (zipped({"submission_metadata.yml": "[", "submission_1/a.py": ""}), "metadata.yml does"),
        (zipped({"submission_metadata.yml": "a: 1", "submission_1/a.py": ""}), "metadata.yml does"),
    ],
    ids=["damaged", "escaping", "not YAML", "other YAML"],
)
def test_a_bad_download_is_refused_with_its_cause(content, cause):
    Path("export.zip").write_bytes(content)
    assert cause in collect("export.zip", status=2).stderr
    assert os.listdir() == ["export.zip"]


def test_a_file_that_is_nobodys_is_named():
    assert "grades.csv" in collect(SITES["Canvas"][0] | {"grades.csv": ""}).stderr


@pytest.mark.parametrize("form", ["zip", "folder"])
def test_an_empty_repository_still_gets_an_entry(form):
    files = {"w-submissions/w-ada/player.py": PLAYER, "w-submissions/w-bo/.git/HEAD": ""}
    collect(download(files, form))
    assert list(entries()["bo"]) == ["SET-ASIDE.txt"]


def test_repositories_may_have_a_prefix_of_the_teachers_choice():
    collect(write({"hw-ada/player.py": PLAYER, "hw-bo/player.py": PLAYER}, "week-1-submissions"))
    assert list(entries()) == ["ada", "bo"]


@needs_symlinks
def test_a_link_does_not_bring_in_a_classmates_file():
    write({"w-ada/player.py": PLAYER, "w-bo/.git/HEAD": ""}, "w-submissions")
    Path("w-submissions/w-bo/player.py").symlink_to("../w-ada/player.py")
    collect("w-submissions")
    assert list(entries()["bo"]) == ["SET-ASIDE.txt"]


def test_a_stored_tournament_on_an_unzipped_download_still_resumes(toy):
    write({"ada_1001_50001_player.py": PLAYER, "bo_1002_50002_player.py": PLAYER}, "export")
    flags = [*toy, "--db", "t.db", "--games", 1, "--workers", 1, "--isolation", "thread"]
    run("tournament", *Path("export").iterdir(), *flags)
    assert "Warning: export is a download from Canvas" in run("tournament", "export", *flags).stderr


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Owls-Ada Ashgrove", "Owls-Bo Birch", "Elks-Cy Cedar"], ["Elks", "Owls"]),
        (["Jo-Ann Elm", "Jo-Lee Fern", "Cy Cedar"], ["Cy Cedar", "Jo-Ann Elm", "Jo-Lee Fern"]),
    ],
)
def test_an_older_moodles_copies_for_each_member_make_one_entry(names, expected):
    collect(dict.fromkeys(moodle(dict(enumerate(names, 1))), PLAYER))
    assert [row["name"] for row in roster()] == expected


@pytest.mark.parametrize(
    "people",
    [
        {"4101": "team_1", "4102": "team_2"},
        {"4101": "mon_1", "4102": "tue_1", "4103": "mon_2", "4104": "tue_2"},
        {"4101": "1", "4102": "2"},
        {"4101": "cs_2026", "4102": "owls"},
        {"4101": "2026_1"},
        {"4101": "ashgroveada", "4102": "birchbo"},
    ],
    ids=lambda people: " ".join(people.values()),
)
@pytest.mark.parametrize("file", ["bot.py", "2_bot.py", "20260041_bot.py", "question_1_2_bot.py"])
def test_canvas_tells_a_number_in_a_name_from_its_ids(people, file):
    files = {f"{name}_{id}_9{id}_{file}": signed(id) for id, name in people.items()}
    assert export_at(Path(write(files, "export")))
    collect("export", "--real-names")
    assert {row["id"]: row["name"] for row in roster()} == people
    assert entries() == {id: {file: signed(id)} for id in people}


def test_canvas_groups_may_be_late_or_hand_in_text():
    files = {
        "team_1_4101_90001_a.py": PLAYER,
        "team_1_4101_90002_b.py": "",
        "team_2_4102_text.html": "",
    }
    collect(files | {"team_3_LATE_4103_90003_a.py": PLAYER})
    assert {row["name"]: (row["id"], row["late"]) for row in roster()} == {
        "team_1": ("4101", "no"),
        "team_2": ("4102", "no"),
        "team_3": ("4103", "yes"),
    }


def test_a_canvas_quiz_gives_each_person_the_alias_of_their_assignments():
    collect({"alderann_4101_80001_player.py": PLAYER}, output="week1")
    first, people = aliases(), {"4101": "alder_ann", "4102": "o-birch_bo", "4103": "_"}
    files = {f"{n}{id}_question_8801_9{id}_player-1.py": signed(id) for id, n in people.items()}
    assert export_at(Path(write(files, "export")))
    collect("export")
    assert entries() == {id: {"player.py": signed(id)} for id in people}
    assert aliases().items() > first.items()


def test_members_who_are_graded_one_by_one_each_get_the_groups_files_without_its_names():
    files = {f"{who}_90001_birch.py": PLAYER for who in ("ashgroveada_4101", "birchbo_4102")}
    assert export_at(Path(write(files, "export")))
    assert "Each member of a group" in collect("export").stderr
    assert entries() == {id: {"student.py": PLAYER} for id in ("4101", "4102")}


def test_a_blackboard_receipt_says_whose_a_file_is_and_a_comment_cannot():
    listed = "Files:\r\n\tOriginal filename: {}\r\n\tFilename: {}\r\n\r\n".format
    claim = "Comments:\r\n" + listed("stolen.py", "5d41.py")
    files = {
        BB("bo", 1, ".txt"): "Name: Bo Birch (bo)\r\n" + listed("spelare_å.py", "5d41.py"),
        "5d41.py": NEWER,
        BB("cy", 1, ".txt"): "Name: Cy Cedar (cy)\r\n"
        + claim
        + listed("a#.py", BB("cy", 1, "_a%23.py")),
        BB("cy", 1, "_a%23.py"): PLAYER,
    }
    assert export_at(Path(write(files, "export")))
    assert collect("export").stderr == ""
    assert entries() == {"bo": {"spelare_å.py": NEWER}, "cy": {"a#.py": PLAYER}}


def test_a_file_that_two_receipts_list_is_nobodys():
    receipt = "Files:\n\tOriginal filename: player.py\n\tFilename: x.py\n"
    files = {BB("bo", 1, ".txt"): receipt, BB("cy", 1, ".txt"): receipt, "x.py": PLAYER}
    assert "nobody's hand-in: x.py" in collect(files).stderr
    assert [list(files) for files in entries().values()] == [["SET-ASIDE.txt"]] * 2


@pytest.mark.parametrize("last", [".txt", "_report.pdf", "_work.zip", "_helper.py"])
def test_a_last_attempt_with_no_player_points_to_the_earlier_one(last):
    done = collect({BB("di", 1, "_player.py"): PLAYER, BB("di", 2, last): ""})
    assert "an earlier attempt has one" in done.stdout + done.stderr
    assert "player.py" not in entries()["di"]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Oct 2, 2026 1205 AM", "Oct 2, 2026 105 AM"),
        ("Oct 9, 2026 905 PM", "Oct 10, 2026 905\N{NARROW NO-BREAK SPACE}AM"),
        ("Dec 31, 2026 1159 PM", "Jan 1, 2027 1200 AM"),
        ("30 September, 2026 2359", "1 October, 2026 0001"),
        ("2026-09-30 905", "2026-09-30 1005"),
    ],
)
def test_brightspaces_last_attempt_is_found_by_its_time(earlier, later):
    collect({D2L(f"{earlier} - player.py"): PLAYER, D2L(f"{later} - player.py"): NEWER})
    assert entries() == {"41011": {"player.py": NEWER}}


def test_brightspaces_attempts_are_not_put_in_order_by_a_guess():
    files = {D2L(f"{month} 2026 1205/player.py"): PLAYER for month in ("2 okt", "1 mei")}
    files["41022-80001 - Bo Birch - 2 okt 2026 1205/player.py"] = PLAYER
    assert "which attempt is the last" in collect(files).stdout
    assert [list(files) for files in entries().values()] == [["SET-ASIDE.txt"], ["player.py"]]


def test_a_second_repository_is_pointed_out():
    done = collect(
        {f"w-submissions/w-{user}/player.py": PLAYER for user in ("ann", "ann-1", "bo-1")}
    )
    assert f"ann ({aliases()['ann']}) and ann-1 ({aliases()['ann-1']})." in done.stderr
    assert "bo-1" not in done.stderr


def test_gradescopes_namesakes_with_no_id_are_two_people():
    metadata = "".join(f"submission_{n}:\n  :submitters:\n  - :name: Sam Lee\n" for n in (1, 2))
    files = {f"submission_{n}/player.py": signed(n) for n in (1, 2)}
    collect(files | {"submission_metadata.yml": metadata})
    assert sorted(p.read_text() for p in Path("entries").glob("*/*.py")) == [signed(1), signed(2)]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_download_that_a_mac_zipped_keeps_its_accents(form):
    stored = unicodedata.normalize(form, "Núñez").encode()  # the zip does not say that it is UTF-8
    blank = "x" * len(stored)
    data = zipped({f"Jo {blank}_7_assignsubmission_file/{blank}.py": PLAYER})
    Path("export.zip").write_bytes(data.replace(blank.encode(), stored))
    collect("export.zip")
    assert roster()[0]["name"] == "Jo Núñez"
    assert list(entries()["7"]) == ["student.py"]


@pytest.mark.parametrize("form", ["zip", "folder"])
@pytest.mark.parametrize(
    ("site", "left_out", "reason"),
    [
        ("Canvas", "ashgroveada_1001_40000_player-1.py", "a later upload"),
        ("Canvas", "ashgroveada_1001_text.html", "text or a link"),
        ("Canvas", "ashgroveada_1001_50009_.env", "hidden"),
        ("Canvas", "notes.txt", "nobody's"),
        ("Moodle", "Dí Düne_7001_assignsubmission_onlinetext/onlinetext.html", "text or a link"),
        ("Blackboard", BB("a_ash", 1, "_old.py"), "earlier attempt"),
        ("Blackboard", BB("a_ash", 2, ".txt"), "receipt"),
        ("Brightspace", "index.html", "the site added"),
        ("Gradescope", "assignment_1_export/submission_metadata.yml", "the site added"),
        ("Classroom 50", C50("cs1-w1-aash/results.json"), "the site added"),
        ("GitHub Classroom", "week-1-submissions/week-1-ada-a/env/pyvenv.cfg", "virtual"),
    ],
)
def test_a_file_that_is_in_no_entry_is_named_with_the_reason(site, left_out, reason, form):
    said = collect(download({left_out: ""} | SITES[site][0], form)).stdout
    above, named, _ = said.partition(f"  {left_out.removesuffix('pyvenv.cfg')}\n")
    assert named
    assert reason in above.rpartition("Left out, as")[2].splitlines()[0]


def test_usernames_with_underscores_stay_apart_without_their_receipts():
    collect({BB(user, 1, "_player.py"): signed(user) for user in ("a_smith", "j_smith")})
    assert entries() == {user: {"player.py": signed(user)} for user in ("a_smith", "j_smith")}


def test_two_of_brightspaces_assignments_in_one_download_are_refused():
    files = {f"11-{n} - Ada Ash - Oct 1, 2026 1205 PM - player.py": PLAYER for n in (777, 778)}
    assert "two assignments, 777 and 778" in collect(files, status=2).stderr


def test_a_sheet_of_scores_that_is_empty_is_named():
    files = {C50("scores.csv"): "", C50("cs1-w1-ada/player.py"): PLAYER}
    assert "scores.csv has the heading username" in collect(files, status=2).stderr
