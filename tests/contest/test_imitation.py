"""A player that says what the referee would say is believed by nothing."""

import json
from html import unescape

import pytest

from scrabble_ref.store.database import open_store
from tests.classroom import IDLE, QUICK, grading, hand_in, tournament, toy_flags
from tests.commands import run
from tests.reports import page_of

THREAD_FAILURE = "A thread of its own raised KeyError: 1 (mimic.py, line 1)"


def doing(statement):
    return "import os, sys\n" + IDLE.replace("return None", statement)


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Its standings, and each game. Only in a process is a player's output recorded."""
    folder, games = tmp_path_factory.mktemp("mimics"), []
    hand_in(
        folder,
        raises=doing("raise RuntimeError('was killed by SIGKILL')"),
        exits=doing("print('was killed by SIGKILL', file=sys.stderr, flush=True); os._exit(9)"),
        prints=doing(f"print({THREAD_FAILURE!r})"),
        broken="raise ValueError('no\\nIts traceback:\\nOSError\\nIt printed:\\nmade up')\n" + IDLE,
    )
    standings = tournament(folder, games=1, isolation="process", db=folder / "r.db")
    return standings.run(games.append), games


def test_a_fault_that_reads_like_a_kill_is_not_played_again(played):
    standings, games = played
    assert {row.name: row.faults for row in standings.standings} == {
        "exits": 2,
        "prints": 0,
        "raises": 2,
    }
    assert not any(fault.cause == "killed" for game in games for fault in game.faults.values())


def test_output_that_reads_like_a_threads_failure_is_stored_as_output(played):
    with open_store(played[0].db) as store:
        games = [store.result(store.row(number)) for number in (1, 2, 3)]
    said = [event for game in games for event in game.events if event.kind == "output"]
    assert any(THREAD_FAILURE in event.text for event in said)
    assert not any(event.raised for event in said)


def test_nor_does_check_take_it_for_one(tmp_path):
    hand_in(tmp_path, mimic=doing(f"print({THREAD_FAILURE!r})"))
    shown = run("check", tmp_path / "mimic.py", "--games", 1, *toy_flags(tmp_path)).stdout
    assert "It finished no board" in shown and "thread of its own" not in shown


def test_a_message_with_our_headings_stays_one_message(played):
    with open_store(played[0].db) as store:
        refusal = store.entries()["broken"].set_aside
    assert (refusal.error, refusal.output) == ("ValueError", "")
    assert "broken.py" in refusal.traceback
    public = unescape(page_of(played[0].db))
    assert "could not play (ValueError)" in public and "made up" not in public


@pytest.mark.usefixtures("no_workers")
def test_an_entry_that_is_named_like_a_rival_is_graded_and_is_no_rival(tmp_path):
    folder = hand_in(tmp_path / "class", {"coach (rival).py": QUICK, "zed (rival).py": QUICK})
    coach, db = hand_in(tmp_path, coach=IDLE) / "coach.py", tmp_path / "grades.db"
    grading(folder, db, games=1, against=[coach]).run()
    grades = json.loads(run("standings", db, "--json").stdout)["grades"]
    assert [grade["solved"] for grade in grades] == [1, 1]
    for grade in grades:
        assert [(each["rival"], each["wins"]) for each in grade["against"]] == [("coach", 1)]
    run("verify", db)


@pytest.mark.usefixtures("no_workers")
def test_nor_does_that_name_free_an_entry_from_the_contests_policy(tmp_path):
    hand_in(tmp_path, {"coach (rival).py": f"import scrabble_ref.solver\n{QUICK}"})
    [grade] = grading(tmp_path, games=1, forbid_solver=True).run().grades
    assert "forbids the solver" in grade.set_aside.message
