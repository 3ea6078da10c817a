"""`scrabble-ref grade`, and the commands that read its database."""

import csv
import json
import logging
import shutil
from types import SimpleNamespace

import pytest

from scrabble_ref import Dictionary, Rules, ScrabbleError
from scrabble_ref.contest.marks import wilson_interval
from scrabble_ref.game.events import Dealt
from scrabble_ref.store.database import open_store
from scrabble_ref.store.verify import findings
from tests.classroom import IDLE, QUICK, counted, grading, hand_in, sql, tournament
from tests.commands import ROOT, run
from tests.reports import data_in, page_of

pytestmark = pytest.mark.usefixtures("no_workers")

SMALL_RACKS = QUICK.replace("(turn.tiles)", "(turn.tiles) if len(turn.tiles) == 4 else None")
CRASHES = QUICK.replace("Board().across(turn.tiles)", "{}['own secret']")
ILLEGAL = QUICK.replace("(turn.tiles)", "(turn.tiles[1:])")
SOLVES = "import scrabble_ref.solver\n" + QUICK
ROSTER = """\
entry;id;name
ZOË;007;Zoë Ångström
idle;8;=HYPERLINK(1)
gone;9;Absent Author
"""


def by_name(grades):
    return {grade.name: grade for grade in grades.grades}


def problems(db):
    with open_store(db) as store:
        return [finding.problem for finding in findings(store)]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A class that was graded from the command line. Of the racks of 4, 5 and 6, 5 has no board."""
    home = tmp_path_factory.mktemp("course")
    entries = {"zoë": QUICK, "idle": IDLE, "some": SMALL_RACKS, "crashes": CRASHES}
    entries |= {"illegal": ILLEGAL, "broken": "def (", "forbidden": SOLVES}
    hand_in(home / "entries", **entries)
    contest = 'dictionary = "words.txt"\nbag = "A"\nstart-tiles = 4\nfinal-tiles = 6\n'
    contest += 'isolation = "thread"\nround-timeout = 60\nforbid-solver = true\n'
    files = {"words.txt": "AAAA\nAAAAAA", "roster.csv": ROSTER, "contest.toml": contest}
    hand_in(home, files, sparring="import scrabble_ref.solver\n" + IDLE)
    flags = ["--games", 2, "--against", "sparring.py", "--roster", "roster.csv", "--json"]
    done = run("grade", "entries", "--db", "grades.db", *flags, cwd=home)
    result = json.loads(done.stdout)
    rows = {row["name"]: row for row in result["grades"]}
    return SimpleNamespace(
        home=home, db=home / "grades.db", said=done.stderr, json=result, rows=rows
    )


def test_every_entry_has_a_row_with_its_own_measurements(course):
    figures = ("solved", "solvable_racks", "faults", "illegal_racks", "timeouts")
    assert {name: [row[key] for key in figures] for name, row in course.rows.items()} == {
        "broken": [0, 0, 0, 0, 0],
        "crashes": [0, 4, 2, 0, 0],
        "forbidden": [0, 0, 0, 0, 0],
        "idle": [0, 4, 0, 0, 0],
        "illegal": [0, 4, 0, 6, 0],
        "some": [0.5, 4, 0, 0, 0],
        "zoë": [1, 4, 0, 2, 0],
    }
    assert [name for name, row in course.rows.items() if row["median_time"]] == ["some", "zoë"]
    assert [n for n, row in course.rows.items() if row["set_aside"]] == ["broken", "forbidden"]


def test_the_contest_file_binds_the_entries_but_not_the_rival(course):
    assert "solver" in course.rows["forbidden"]["set_aside"]
    [won], [drew] = course.rows["zoë"]["against"], course.rows["idle"]["against"]
    assert won == {"rival": "sparring", "win_rate": 1, "low": won["low"], "high": 1} | {
        "wins": 2,
        "losses": 0,
        "no_winner": 0,
    }
    assert (drew["win_rate"], drew["low"], drew["no_winner"]) == (None, None, 2)


@pytest.mark.parametrize(
    ("wins", "games", "interval"),
    [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718))],
)
def test_the_interval_is_wilsons(wins, games, interval):
    assert wilson_interval(wins, games) == pytest.approx(interval, abs=1e-4)


def test_a_roster_adds_who_is_who_and_loses_nobody(course):
    assert (course.rows["zoë"]["id"], course.rows["zoë"]["real_name"]) == ("007", "Zoë Ångström")
    assert course.rows["some"]["id"] is None
    assert course.json["no_entry"] == [{"name": "gone", "id": "9", "real_name": "Absent Author"}]
    assert "no entry to grade: Absent Author" in course.said
    assert "no id or real name: broken, crashes" in course.said
    assert b"Absent" not in course.db.read_bytes()
    assert b"HYPERLINK" not in course.db.read_bytes()


def test_the_csv_is_safe_in_a_spreadsheet(course):
    roster = course.home / "roster.csv"
    done = run("standings", course.db, "--csv", "--roster", roster, encoding="utf-8")
    assert done.stdout.startswith("\ufeffname,id,real_name,solved,median_time,timeouts,")
    rows = {r["name"]: r for r in csv.DictReader(done.stdout[1:].splitlines())}
    assert list(rows) == [*course.rows, "gone"]
    assert [rows["zoë"][key] for key in ("id", "real_name", "solved", "win_rate_vs_sparring")] == [
        "007",
        "Zoë Ångström",
        "1",
        "1",
    ]
    assert rows["idle"]["real_name"] == "'=HYPERLINK(1)"
    assert (rows["gone"]["solved"], rows["gone"]["set_aside"]) == ("", "No entry was handed in.")
    assert rows["broken"]["set_aside"].startswith("SyntaxError")
    assert "\\n" not in rows["broken"]["set_aside"]
    assert "id column as text" in done.stderr


def test_standings_shows_the_grades(course):
    lines = [" ".join(line.split()) for line in run("standings", course.db).stdout.splitlines()]
    assert "idle 0 0.0% 0/4 - 0 0 0" in lines
    assert {"idle no winner", "zoë 100% (34% to 100%)"} <= set(lines)
    assert "broken 0 set aside" in lines
    assert any("own secret" in line for line in lines)


def test_the_public_report_has_every_grade_and_no_secret(course):
    page = page_of(course.db)
    assert all(text in page for text in ("Grading report", "50.0%", "100% (34% to 100%)", "broken"))
    assert not any(text in page for text in ("own secret", "Ångström", "Absent", "Rating</th>"))
    assert len(data_in(page)["games"]) == course.json["games"]


def test_a_private_report_has_no_classmates_grade(course):
    page = page_of(course.db, "crashes")
    assert [player["name"] for player in data_in(page)["players"]] == [
        "crashes",
        "sparring (rival)",
    ]
    assert "own secret" in page
    assert not any(text in page for text in ("zoë", "50.0%", str(course.json["seed"])))
    assert "SyntaxError" in page_of(course.db, "broken")


def test_verify_passes_a_grading_and_notices_games_outside_its_plan(course, tmp_path):
    assert problems(course.db) == []
    db = shutil.copy(course.db, tmp_path)
    sql(db, "UPDATE settings SET value = ? WHERE name = 'grading_plan'", '{"games":2,"rivals":{}}')
    assert set(problems(db)) == {"its players are not one of the tournament's tables"}


def test_a_database_is_for_one_kind_of_contest(course, tmp_path):
    folder = hand_in(tmp_path / "entries", a=QUICK, b=IDLE)
    with pytest.raises(ScrabbleError, match="holds a grading, and a tournament needs"):
        tournament(folder, db=course.db).run()
    db = shutil.copy(ROOT / "tests" / "formats" / "tournament-1.db", tmp_path)
    with pytest.raises(ScrabbleError, match="holds a tournament, and a grading needs"):
        grading(folder, db=db).run()
    refused = run("standings", db, "--roster", "class.csv", status=2)
    assert "look up its name in class.csv" in refused.stderr


def test_every_entry_meets_the_same_racks_whatever_it_does_and_is_called(tmp_path):
    folder = hand_in(tmp_path / "entries", a=CRASHES, m=IDLE, z=QUICK)
    rules = Rules(bag="ABCDEFGH", start_tiles=2, final_tiles=4, round_timeout=60, deal="shared")
    racks = {}

    def note(result):
        [name] = [name for name in result.players if "rival" not in name]
        seat = result.players.index(name)
        dealt = [event.racks[seat] for event in result.events if isinstance(event, Dealt)]
        racks.setdefault(name, []).append(dealt)

    words = Dictionary(["AB"])
    grades = grading(folder, rules=rules, dictionary=words, games=3, against=[folder / "m.py"]).run(
        note
    )
    assert len(racks["a"]) == 6
    assert sorted(racks["a"]) == sorted(racks["m"]) == sorted(racks["z"])
    assert list(by_name(grades)) == ["a", "m", "z"]


def test_a_rack_that_is_kept_is_a_timeout(tmp_path):
    stuck = "import time\n" + QUICK.replace("return", "while time.sleep(0.01) is None:\n#")
    stuck += "        turn.checkpoint()\n"
    rules = Rules(bag="A", start_tiles=2, final_tiles=3, round_timeout=0.05)
    [grade] = grading(hand_in(tmp_path, stuck=stuck), rules=rules, games=1).run().grades
    assert (grade.solved, grade.timeouts, grade.faults) == (0, 2, 0)


def test_a_stored_grading_takes_a_rival_a_late_entry_and_a_changed_one(tmp_path, caplog):
    folder, db = hand_in(tmp_path / "entries", a=QUICK, b=IDLE), tmp_path / "grades.db"
    rival = hand_in(tmp_path / "rivals", a=IDLE) / "a.py"
    first = by_name(grading(folder, db=db, games=3).run())

    with_rival = grading(folder, db=db, against=[rival])
    second = by_name(with_rival.run())
    assert with_rival.progress == (6, 6)
    assert second["a"].median_time == first["a"].median_time
    assert second["a"].against[0].wins == 3

    hand_in(folder, b=QUICK, late=QUICK)
    with pytest.raises(ScrabbleError, match=r"Changed since their games .* were played: b"):
        grading(folder, db=db).run()
    with caplog.at_level(logging.WARNING):
        third = grading(folder, db=db, games=1, replay=["b"]).run()
    assert "keeps that number" in caplog.text
    assert "The same code, but for comments, layout and names: a, b, late." in caplog.text
    assert [(grade.solved, grade.games) for grade in third.grades] == [(1, 3)] * 3
    assert third.grades[0].against[0].wins == 3
    assert third.warnings == [
        "Games against a are still to be played by b, late. "
        "Run the grading again with that --against."
    ]
    assert problems(db) == []


def test_an_interrupted_grading_says_so_and_resumes(tmp_path):
    folder, db = hand_in(tmp_path / "entries", a=QUICK, b=IDLE), tmp_path / "grades.db"

    def interrupt(result):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        grading(folder, db=db, games=2).run(interrupt)
    assert "not met all the racks: a, b" in run("standings", db).stderr
    assert grading(folder, db=db).run().warnings == []
    assert counted(db) == [('["a"]', 0), ('["a"]', 1), ('["b"]', 0), ('["b"]', 1)]


def test_a_class_in_which_nothing_can_play_is_still_graded(tmp_path):
    folder = hand_in(tmp_path / "entries", a=SOLVES)
    [grade] = grading(folder, forbid_solver=True).run().grades
    assert grade.solved == 0
    assert "solver" in grade.set_aside.message


@pytest.mark.parametrize(
    ("entries", "options", "message"),
    [
        ({}, {}, "There is no entry in"),
        ({"a": QUICK}, {"games": 0}, "games must be a whole number"),
        ({"a": QUICK}, {"games": 10**12}, "at most 2,000,000 games"),
        ({"a": QUICK}, {"against": ["bad.py"]}, r"bad \(rival\) cannot play: .*ZeroDivisionError"),
    ],
)
def test_what_cannot_be_graded_is_refused_and_leaves_no_database(
    tmp_path, monkeypatch, entries, options, message
):
    monkeypatch.chdir(hand_in(tmp_path, bad="1 / 0\n" + QUICK))
    with pytest.raises(ScrabbleError, match=message):
        grading(hand_in(tmp_path / "entries", **entries), "grades.db", **options).run()
    assert not (tmp_path / "grades.db").exists()
