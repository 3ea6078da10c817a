"""A file of each format version, written by the release that had it. They are never made again."""

import json
import shutil
from pathlib import Path

import pytest

from scrabble_ref import Rules
from scrabble_ref.contest.standings import standings_of
from scrabble_ref.entries.entry import entry_for
from scrabble_ref.entries.snapshot import take_snapshot
from scrabble_ref.store.database import open_store
from scrabble_ref.store.game_log import events_from
from tests.classroom import QUICK, hand_in, sql, toy_flags
from tests.commands import run
from tests.platforms import linux_only

pytestmark = pytest.mark.usefixtures("no_workers")

HERE = Path(__file__).parent


@pytest.fixture(params=[1, 2, 3, 4, 5, 6, 7])
def version(request):
    return request.param


@pytest.fixture
def database(tmp_path, version):
    return shutil.copy(HERE / f"tournament-{version}.db", tmp_path)


@pytest.fixture
def stored(version):
    return json.loads((HERE / f"tournament-{version}.json").read_bytes())


def test_a_database_opens_whole(database, stored):
    standings = json.loads(run("standings", database, "--json").stdout)
    for key in ("name", "games", "wins", "faults", "no_winner", "median_time"):
        assert [row[key] for row in standings["standings"]] == [
            row[key] for row in stored["standings"]
        ]
    for key in ("games", "set_aside"):
        assert standings[key] == stored[key]
    assert standings["seed"] == str(stored["seed"])
    assert len(standings["fault_reports"]) == len(stored["fault_reports"]) > 0


def test_a_database_passes_its_audit_and_can_be_shown(database, tmp_path):
    assert json.loads(run("verify", database, "--json").stdout)["problems"] == []
    assert "calls go" in run("replay", database, 1).stdout
    run("report", database, "-o", tmp_path / "report.html")
    assert "Zoë" in (tmp_path / "report.html").read_text(encoding="utf-8")


@linux_only  # its games were timed by the CPU clocks of processes
@pytest.mark.parametrize(
    ("version", "budgeted"), [*((version, False) for version in range(1, 8)), (1, True)]
)
def test_a_database_can_be_resumed(database, stored, budgeted):
    more = ["--budget", f"{stored['games'] + 2}games"] if budgeted else ["--games", 2]
    flags = ["--dictionary", database, *more, "--blanks", "--deal", "shared", "--json"]
    standings = json.loads(
        run("tournament", "greedy", "incremental", "--db", database, *flags).stdout
    )
    assert standings["games"] > stored["games"]
    assert json.loads(run("verify", database, "--json").stdout)["problems"] == []


@pytest.mark.parametrize("version", [1, 2, 3, 4, 5, 6])
def test_a_migrated_database_has_the_columns_of_a_new_one_and_the_same_standings(database):
    def columns(db):
        query = "SELECT m.name, c.* FROM sqlite_master m, pragma_table_info(m.name) c"
        return sorted(sql(db, query), key=str)

    with open_store(database, writing=True) as store:
        before = standings_of(store)
        store.migrate()
    with open_store(database) as store:
        assert standings_of(store) == before
    assert columns(database) == columns(shutil.copy(HERE / "tournament-7.db", f"{database}7"))


def test_a_stored_knockout_opens_whole(tmp_path):
    database = shutil.copy(HERE / "tournament-7.db", tmp_path)
    stored = json.loads((HERE / "tournament-7.json").read_bytes())["knockout"]
    assert json.loads(run("standings", database, "--json").stdout)["knockout"] == stored
    assert stored["winner"] and stored["byes"] and not stored["out_of_date"]


@linux_only
@pytest.mark.parametrize("version", [1, 6])
def test_a_knockout_can_be_added_to_an_earlier_database(database):
    flags = ["--dictionary", database, "--blanks", "--deal", "shared", "--db", database, "--json"]
    more = ["--games", 2, "--knockout", 2, "--best-of", 1]
    now = json.loads(run("tournament", "greedy", "incremental", *flags, *more).stdout)
    assert now["knockout"]["winner"]
    assert json.loads(run("verify", database, "--json").stdout)["problems"] == []


def test_a_damaged_table_spoils_only_what_needs_it(database):
    sql(database, "DROP TABLE progress")
    assert json.loads(run("verify", database, "--json").stdout)["problems"] == []
    sql(database, "UPDATE settings SET value = '{' WHERE name = 'round_timeout'")
    assert "its settings cannot be read" in run("verify", database, "--json", status=1).stdout
    assert "calls go" in run("replay", database, 1).stdout


def test_every_winner_in_a_database_has_a_last_round_time(database):
    rows = json.loads(run("standings", database, "--json").stdout)["standings"]
    assert all(0 < row["last_round_time"] < 1 for row in rows if row["wins"])


@pytest.mark.parametrize("version", [2, 3, 4, 5])
def test_a_grading_opens_whole_passes_its_audit_and_takes_a_late_entry(tmp_path, version):
    database = shutil.copy(HERE / f"grading-{version}.db", tmp_path)
    stored = json.loads((HERE / f"grading-{version}.json").read_bytes())
    flags = [*toy_flags(tmp_path), "--isolation", "thread", "--db", database, "--json"]
    now = json.loads(run("grade", hand_in(tmp_path / "entries", late=QUICK), *flags).stdout)
    rows = {row["name"]: row for row in now["grades"]}
    assert (rows["late"]["solved"], rows["late"]["games"]) == (1, stored["deals"])
    assert all(old.items() <= rows[old["name"]].items() for old in stored["grades"] if old["games"])
    assert now["seed"] == str(stored["seed"])
    assert [against["rival"] for against in rows["late"]["against"]] == ["idle"]
    assert json.loads(run("verify", database, "--json").stdout)["problems"] == []


@pytest.mark.parametrize("version", [2, 3, 4])
def test_a_grading_from_before_the_race_finder_opens_with_its_races_unmeasured(tmp_path, version):
    database = shutil.copy(HERE / f"grading-{version}.db", tmp_path)
    rows = json.loads(run("standings", database, "--json").stdout)["grades"]
    assert {(row["threads"], row["races"]) for row in rows} == {(None, None)}
    assert Path(database).read_bytes() == (HERE / f"grading-{version}.db").read_bytes()


def test_a_grading_on_two_cores_opens_whole_and_passes_its_audit(tmp_path):
    database = shutil.copy(HERE / "grading-6.db", tmp_path)
    stored = json.loads((HERE / "grading-6.json").read_bytes())
    now = json.loads(run("standings", database, "--json").stdout)
    assert (now["cores"], now["games"]) == (2, stored["games"])
    for old, new in zip(stored["grades"], now["grades"], strict=True):
        for key in ("speed_up_low", "speed_up_high"):  # logarithms differ in their last digit
            assert new[key] == pytest.approx(old.pop(key))
        assert old.items() <= new.items()
    assert json.loads(run("verify", database, "--json").stdout)["problems"] == []


def test_a_grading_with_points_keeps_its_marks_and_whose_they_are(tmp_path):
    database = shutil.copy(HERE / "grading-6-points.db", tmp_path)
    stored = json.loads((HERE / "grading-6-points.json").read_bytes())
    now = json.loads(run("standings", database, "--json").stdout)
    for old, new in zip(stored["grades"], now["grades"], strict=True):
        assert [part["points"] for part in old["parts"]] == [p["points"] for p in new["parts"]]
    with open_store(database) as store:
        origins = store.grading_plan().origins
    assert [origins[name].late for name in ("ada", "bo", "cy")] == [False, False, True]
    assert origins["ada"].group == origins["bo"].group != origins["cy"].group


def test_a_stored_finding_opens_whole(tmp_path):
    with open_store(shutil.copy(HERE / "grading-5.db", tmp_path)) as store:
        [finding] = store.explorations()["racy"].findings
    assert finding.kind == "wrong_rack" and "seat.submit(board)" in str(finding)


@pytest.mark.parametrize("log", ["game-1.jsonl", "game-2.jsonl", "game-3.jsonl"])
def test_a_game_log_opens_whole(log):
    lines = (HERE / log).read_text(encoding="utf-8").splitlines()
    shown = json.loads(run("replay", HERE / log, "--json").stdout)["events"]
    stored = [json.loads(line) for line in lines[1:]]
    stored[0]["seed"] = str(stored[0]["seed"])
    for old, new in zip(stored, shown, strict=True):
        assert old.pop("fault", {}).items() <= new.get("fault", {}).items()
        assert old.items() <= new.items()


def test_facts_that_earlier_formats_kept_in_sentences_become_fields(tmp_path):
    database = shutil.copy(HERE / "grading-2.db", tmp_path)
    reason = "KeyError in a.py, line 1\nIts traceback:\nthe frames\nIt printed:\nOSError\nbye"
    sql(database, "UPDATE entries SET set_aside = ? WHERE name = 'broken'", reason)
    with open_store(database) as store:
        refusal = store.entries()["broken"].set_aside
        assert store.grading_plan().rivals == {"idle (rival)": "idle"}
    assert (refusal.error, refusal.traceback, str(refusal)) == ("KeyError", "the frames", reason)
    assert sql(database, "PRAGMA user_version") == [(2,)]

    start, *middle, end = map(json.loads, (HERE / "game-1.jsonl").read_bytes().splitlines()[1:])
    said = {"kind": "output", "time": 9, "player": start["players"][0]}
    texts = ["A thread of its own raised KeyError: 1 (a.py, line 2)\nthe frames", "KeyError"]
    fault = {"kind": "exception", "message": "IndexError: KeyError", "traceback": ""}
    more = [said | {"text": text} for text in texts] + [said | {"kind": "fault", "fault": fault}]
    *_, failed, printed, faulted, _ = events_from([start, *middle, *more, end])
    assert (failed.raised.error, failed.raised.traceback) == ("KeyError", "the frames")
    assert (printed.raised, faulted.fault.error) == (None, "IndexError")


@pytest.mark.parametrize(
    ("sample", "meaning"),
    [
        ("player-1.toml", (("node", "player.js"), None, None)),
        ("player-2.toml", (None, "Mine", "gcc -shared -o src/fast.so fast.c")),
    ],
)
def test_a_manifest_keeps_its_meaning(tmp_path, sample, meaning):
    hand_in(tmp_path, {"player.toml": (HERE / sample).read_bytes(), "src/bot.py": ""})
    snapshot = take_snapshot(entry_for(tmp_path))
    build = snapshot.build and snapshot.build.command
    assert (snapshot.command, snapshot.attribute, build) == meaning


def test_a_version_1_contest_file_is_read_whole(tmp_path):
    (tmp_path / "ada.py").write_text("import yaml\n")
    contest, database = ["--contest", HERE / "contest-1.toml"], tmp_path / "results.db"
    players = ["greedy", "incremental", tmp_path / "ada.py"]
    said = run("tournament", *players, *contest, "--games", 2, "--db", database, "--json").stdout
    assert "scrabble_ref, numpy, wordfreq and" in json.loads(said)["set_aside"][0]["reason"]
    with open_store(database) as store:
        assert list(store.dictionary) == ["AAA", "AAAA", "AAAAA"]
        settings = store.settings
    assert (settings.isolation, settings.clock, settings.memory) == ("thread", "wall", 2**29)
    assert settings.rules == Rules(
        start_tiles=3,
        final_tiles=5,
        min_word_length=3,
        bag="AAAA??",
        round_timeout=2.5,
        setup_time=20,
    )
