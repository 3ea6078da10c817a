"""Each site's download becomes one entry a person, and nothing else is taken for a download."""

import os
from pathlib import Path

import pytest

from scrabble_ref.collect.sites import export_at
from tests.classroom import toy_flags
from tests.collect.kit import (
    NEWER,
    PLAYER,
    collect,
    command,
    entries,
    moodle,
    roster,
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


@pytest.mark.parametrize(("name", "form"), [("tournament", "folder"), ("check", "zip")])
@pytest.mark.parametrize("site", SITES)
def test_a_download_in_place_of_entries_points_to_collect(site, form, name, toy):
    export = download(SITES[site][0], form)
    assert f"scrabble-ref collect {export} -o" in command(name, export, *toy, status=2).stderr
    assert os.listdir() == [export]


def test_a_folder_that_holds_only_the_zip_points_to_collect(toy):
    write({"submissions.zip": zipped(SITES["Canvas"][0])}, "class")
    advice = command("tournament", "class", *toy, status=2).stderr
    assert "submissions.zip" in advice.partition("scrabble-ref collect")[2]


def test_only_canvas_says_who_was_late():
    collect(SITES["Canvas"][0])
    assert [row["late"] for row in roster()] == ["no", "yes", "yes"]
    os.remove("roster.csv")
    collect(SITES["Moodle"][0], output="other")
    assert [row["late"] for row in roster()] == ["", "", ""]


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
    assert "Canvas, GitHub Classroom, Gradescope or Moodle" in done.stderr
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
    collect(moodle(dict(enumerate(names, 1))))
    assert [row["name"] for row in roster()] == expected
