"""`--cores` in contests: what is stored and refused, and the speed-up of `grade` and `check`."""

import csv
import json
import sysconfig
from random import Random

import pytest

from scrabble_ref import ScrabbleError
from scrabble_ref.contest.speed_up import is_under_the_gil, speed_up_of
from scrabble_ref.entries.entry import entry_for
from scrabble_ref.entries.snapshot import take_snapshot
from scrabble_ref.game.attempts import Attempt
from scrabble_ref.isolation import capacity
from scrabble_ref.store.database import open_store
from tests.classroom import QUICK, hand_in, tournament, toy_flags
from tests.commands import run
from tests.platforms import needs_two_cores

HAS_GIL = not sysconfig.get_config_var("Py_GIL_DISABLED")

# Its time depends on its cores alone, so its speed-up is known on any machine.
DAWDLER = """\
import os, time
from scrabble_ref import Board, player

@player
def mine(turn):
    end = time.thread_time() + {1: 0.02, 2: 0.005}[len(os.sched_getaffinity(0))]
    while time.thread_time() < end:
        pass
    return Board().across(turn.tiles)
"""


def games(*times):
    return [[Attempt(1, "A", "solved", True, time) for time in game] for game in times]


def test_the_ratio_is_of_the_medians_of_the_boards_made_in_time():
    late = [[Attempt(1, "A", "timeout", True, 9.0)]]
    found = speed_up_of(games([2, 4], [4, 50]) + late, games([1, 2], [2, 3]), 2, True, 2)
    assert (found.time_on_one_core, found.time, found.ratio) == (4, 2, 2)
    assert found.low < 2 < found.high


def test_the_interval_holds_the_truth_nineteen_times_in_twenty():
    random = Random(1)

    def side(median):
        lucks = [random.lognormvariate(0, 0.3) for _ in range(10)]
        return games(
            *([median * luck * random.lognormvariate(0, 0.5) for _ in "abc"] for luck in lucks)
        )

    found = [speed_up_of(side(1.7), side(1), 2, True, 2) for _ in range(100)]
    assert sum(each.low <= 1.7 <= each.high for each in found) >= 92
    assert sum(each.low > 1 for each in found) >= 50


def test_too_few_boards_give_no_interval_or_no_ratio():
    found = speed_up_of(games([2]), games([1]), 2, True, 2)
    assert (str(found), found.cause) == ("2.00", None) and "more --games" in found.explanation()
    found = speed_up_of([[Attempt(1, "A", "timeout", True)]], games([1]), 2, True, 2)
    assert (found.ratio, found.time) == (None, 1)
    assert "no board on one core" in found.explanation()


@pytest.mark.parametrize(
    ("ratio", "under_gil", "threads", "cause"),
    [
        (1.9, True, 2, None),
        (1.0, True, 2, "gil"),
        (1.0, True, None, "gil"),
        (1.0, True, 0, "one_thread"),
        (1.0, False, 2, "unknown"),
    ],
)
def test_the_gil_is_named_only_for_threads_that_share_it(ratio, under_gil, threads, cause):
    found = speed_up_of(games([ratio], [ratio]), games([1], [1]), 2, under_gil, threads)
    assert (found.cause, "GIL" in found.explanation()) == (cause, cause == "gil")


@pytest.mark.parametrize(
    ("line", "under_gil"),
    [
        ("from concurrent.futures import ThreadPoolExecutor", HAS_GIL),
        ("import multiprocessing, subprocess; from os import fork  # ProcessPoolExecutor", HAS_GIL),
        ("from concurrent.futures import ProcessPoolExecutor as Pool; Pool()", False),
        ("from multiprocessing.pool import Pool; Pool()", False),
        ("import multiprocessing as mp; mp.Pool()", False),
        ("import os; os.fork()", False),
    ],
)
def test_processes_have_a_gil_each(tmp_path, line, under_gil):
    entry = entry_for(hand_in(tmp_path, ada=f"{line}\n{QUICK}") / "ada.py")
    assert is_under_the_gil(take_snapshot(entry)) == under_gil


@needs_two_cores
def test_a_grading_plays_other_deals_on_one_core_and_shows_both_times(tmp_path):
    folder, db, page = hand_in(tmp_path / "in", ada=DAWDLER), tmp_path / "g.db", tmp_path / "a.html"
    command = ["grade", folder, *toy_flags(tmp_path), "--games", 3, "--db", db]
    graded = json.loads(run(*command, "--cores", 2, "--json").stdout)
    [ada] = graded["grades"]
    assert (graded["cores"], graded["games"], ada["games"], ada["solved_racks"]) == (2, 6, 3, 9)
    assert ada["median_time_one_core"] > 0.02 > ada["median_time"] > 0.005
    assert ada["speed_up"] == ada["median_time_one_core"] / ada["median_time"]
    assert ada["speed_up_low"] < ada["speed_up"] < ada["speed_up_high"]
    with open_store(db) as store:
        assert len({store.result(row).seed for row in store.rows()}) == 6
    assert json.loads(run("verify", db, "--json").stdout)["problems"] == []

    [row] = csv.DictReader(run("standings", db, "--csv").stdout.splitlines())
    assert float(row["speed_up"]) == pytest.approx(ada["speed_up"], rel=1e-5)
    assert "mark by its time on 2" in " ".join(run("standings", db).stdout.split())
    run("report", db, "--player", "ada", "-o", page)
    text = page.read_text(encoding="utf-8")
    assert "Speed-up on 2 cores" in text and "--cores 1" in text and "--cores 2" in text

    for other in (["--cores", 1], []):
        assert "--cores was 2 and is now" in run(*command, *other, status=2).stderr


@needs_two_cores
def test_check_reads_the_cores_from_the_contest_and_draws_the_speed_up(tmp_path):
    hand_in(tmp_path, {"contest.toml": "cores = 2"}, ada=QUICK)
    command = ["check", "ada.py", *toy_flags(tmp_path), "--games", 2]
    said = run(*command, cwd=tmp_path).stdout
    assert "on one core, and" in said and f"Ideal     {'#' * 20} 2.00" in said
    [ada] = json.loads(run(*command, "--isolation", "thread", "--json", cwd=tmp_path).stdout)[
        "players"
    ]
    assert ada["speed_up"] is None


@needs_two_cores
def test_check_shows_a_fault_that_comes_only_on_one_core(tmp_path):
    hand_in(tmp_path, ada=DAWDLER.replace("1: 0.02, ", ""))
    command = ["check", "ada.py", *toy_flags(tmp_path), "--games", 1, "--cores", 2]
    said = run(*command, cwd=tmp_path).stdout
    assert "!!  On one core it had a fault: KeyError" in said and "--cores 1" in said


def test_a_contest_file_cannot_ask_for_cores_in_threads(tmp_path):
    hand_in(tmp_path, {"contest.toml": 'cores = 2\nisolation = "thread"'})
    assert "contest.toml: cores needs each" in run("play", cwd=tmp_path, status=2).stderr


@needs_two_cores
def test_there_are_as_many_workers_as_the_cores_allow(monkeypatch):
    def contest(**keywords):
        return tournament(["novice", "greedy"], isolation="process", cores=2, **keywords)._contest

    monkeypatch.setattr(capacity, "cores", lambda: 5)
    assert contest(workers=None, memory="64MB").workers == 2
    with pytest.raises(ScrabbleError, match="5 cores here can hold 2 games at once, not 3"):
        contest(workers=3)
    with pytest.raises(ScrabbleError, match="Leave out --cluster, or --cores"):
        contest(workers=None, cluster="tcp://127.0.0.1:1")
