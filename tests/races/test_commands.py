"""The race finder as authors and organisers meet it."""

import importlib
import json
import shlex
import threading

import pytest

from scrabble_ref import Board, PlayScrabble, ScrabbleError
from scrabble_ref.races.finder import Effort
from scrabble_ref.report.render import Reports
from scrabble_ref.store.database import open_store
from scrabble_ref.testing import find_races
from tests.classroom import grading, sql, toy_flags
from tests.commands import run
from tests.races.kit import ALONE, NO_ROUND, SOUND, TWO_LOCKS, written
from tests.races.test_findings import BUGS


@pytest.fixture(autouse=True)
def short_runs(monkeypatch):
    monkeypatch.setattr("scrabble_ref.contest.grading.Effort", lambda: Effort(80))
    monkeypatch.setattr("scrabble_ref.authors.check.SHORT_RUN", Effort(80))


def test_a_finding_has_its_table_and_a_command_that_repeats_it(tmp_path):
    noisy = NO_ROUND.replace("        if board", "        print('at work')\n        if board")
    written(tmp_path, noisy, "my player")
    first = run("races", "my player.py", "--schedules", 80, cwd=tmp_path, status=1)
    assert "1 thing to mend, found in 80 schedules." in first.stdout
    assert "seat.submit(board)" in first.stdout and "at work" not in first.stderr
    command = first.stdout.partition("To see it again: scrabble-ref ")[2].splitlines()[0]
    again = run(*shlex.split(command), cwd=tmp_path, status=1)
    assert again.stdout.partition("to mend")[0] == first.stdout.partition("to mend")[0]
    assert "at work" in again.stderr


def test_json_and_find_races_have_the_same_findings(tmp_path, monkeypatch):
    path = written(tmp_path, "LOCK = threading.Lock()\n" + TWO_LOCKS, "two_locks")
    found = json.loads(run("races", path, "--schedules", 80, "--json", status=1).stdout)
    assert (found["schedules"], found["inconclusive"]) == (80, None)
    monkeypatch.syspath_prepend(tmp_path)
    for player in (path, importlib.import_module("two_locks").Player):
        [finding] = find_races(player, schedules=80)
        assert found["findings"] == [vars(finding) | {"trace": list(map(vars, finding.trace))}]


def test_a_class_within_a_test_is_scheduled_line_by_line():
    class Forgetful(PlayScrabble):
        def start_competition(self, seat):
            while True:
                self.racks = {seat.round: seat.tiles}
                threading.Thread(target=self.work, args=(seat, seat.round)).start()
                seat.queue.latest()

        def work(self, seat, round):
            if round in self.racks:
                seat.submit(Board().across(self.racks[round]), round=round)

    [finding] = find_races(Forgetful, schedules=150)
    assert "KeyError" in finding.message and "if round in self.racks:" in str(finding)


def test_advice_fails_nothing_and_a_clean_run_claims_no_proof(tmp_path):
    path = written(tmp_path, BUGS["a search that cannot be cancelled"][1])
    printed = run("races", path, "--schedules", 20).stdout
    assert "slow_to_cancel (advice)" in printed and "No race was found in 20 schedules" in printed
    assert "correct" not in printed


def test_a_player_with_no_threads_is_told_so(tmp_path):
    for player in ("greedy", written(tmp_path, ALONE)):
        assert "no threads of its own" in run("races", player).stdout


def test_another_language_is_inconclusive():
    found = json.loads(run("races", "exec:node player.js", "--json").stdout)
    assert (found["schedules"], found["findings"]) == (0, [])
    assert "Only Python players" in found["inconclusive"]


def test_find_races_warns_if_it_could_not_look(tmp_path):
    with pytest.warns(UserWarning, match="ada: inconclusive. It solves no rack"):
        path = written(tmp_path, SOUND.replace("solve(seat, tiles)", "None"))
        assert find_races(path, schedules=10) == []


@pytest.mark.parametrize("schedule", ["", "17", "z2", "e9", "a2-1.2.3", "a2-1.2.3.4x", "a2-"])
def test_what_is_no_schedule_is_refused(schedule):
    assert "is not a schedule" in run("races", "greedy", "--schedule", schedule, status=2).stderr


def test_a_player_that_cannot_be_imported_is_an_error(tmp_path):
    with pytest.raises(ScrabbleError, match=r"ZeroDivisionError in ada\.py, line 8"):
        find_races(written(tmp_path, "1 / 0"))


def test_check_shows_a_finding_and_fails_on_it_only_with_a_minimum(tmp_path):
    path, flags = written(tmp_path, NO_ROUND), [*toy_flags(tmp_path), "--games", 1]
    printed = run("check", path, *flags).stdout
    assert "!!  Its threads showed 1 thing to mend" in printed and "--schedule a" in printed
    [found] = json.loads(run("check", path, *flags, "--min-solved", 0, "--json", status=1).stdout)[
        "players"
    ]
    assert (found["ok"], found["races"], found["threads"]) == (False, ["wrong_rack"], 1)


def test_check_does_not_say_that_a_deadlocked_player_stops(tmp_path):
    source = "lock = threading.Lock()\n" + ALONE.replace(
        "        while True:", "        with lock, lock:"
    )
    flags = [*toy_flags(tmp_path), "--games", 1, "--round-timeout", 0.01, "--final-tiles", 2]
    printed = run("check", written(tmp_path, source), *flags).stdout
    assert "It can deadlock" in printed and "It stops" not in printed


def test_a_grade_has_threads_and_races_and_only_its_author_sees_them(tmp_path, no_workers):
    folder, db = tmp_path / "entries", tmp_path / "grades.db"
    written(folder, NO_ROUND.replace("submit(board)", "submit(board)  # <b>"), "racy")
    written(folder, SOUND, "sound")
    (folder / "alone.py").write_text("from scrabble_ref import player\nmine = player(lambda _: {})")

    def rows():
        return {g.name: (g.threads, g.races) for g in grading(folder, db, **again).run().grades}

    again = {"games": 1}
    assert rows() == {"alone": (0, []), "racy": (1, ["wrong_rack"]), "sound": (1, [])}
    assert ",1,wrong_rack," in run("standings", db, "--csv", encoding="utf-8").stdout
    with open_store(db) as store:
        pages = {author: Reports(store).render(author) for author in (None, "racy", "sound")}
    assert [author for author in pages if "wrong_rack" in pages[author]] == ["racy"]
    assert "seat.submit(board)  # &lt;b&gt;" in pages["racy"]
    assert "scrabble-ref races racy.py --schedule a" in pages["racy"]

    written(folder, SOUND, "racy")
    sql(db, "UPDATE explorations SET result = json_set(result, '$.threads', 7)")
    again["replay_changed"] = True
    assert rows() == {"alone": (7, []), "racy": (1, []), "sound": (7, [])}
