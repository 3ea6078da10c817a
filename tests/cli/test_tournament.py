import json
import os
import subprocess

import pytest

from scrabble_ref.command_lines import split_command
from scrabble_ref.entries.entry import bundled_players
from tests.classroom import IDLE, QUICK, counted, hand_in, toy_flags
from tests.commands import COMMAND, run, trusting
from tests.platforms import OWN_TERMINAL, PROCESS_CLOCK, posix_only, press_ctrl_c

# It says when it has begun its tenth game, and never finishes that while the gate is shut.
STUCK = """
import os, sys, threading
from scrabble_ref import PlayScrabble

games = []

class Mine(PlayScrabble):
    def set_dictionary(self, dictionary):
        games.append(self)
        if len(games) == 11 and os.environ.get("GATE") == "shut":
            print("stuck", file=sys.stderr, flush=True)
            threading.Event().wait(30)

    def start_competition(self, seat):
        pass
"""


@pytest.fixture
def command(tmp_path):
    entries = hand_in(tmp_path / "class", ada=QUICK, bob=IDLE)
    return ["tournament", entries, *toy_flags(tmp_path), "--db", tmp_path / "r.db"]


def test_the_bundled_players_play_into_a_new_file(tmp_path):
    flags, folder = toy_flags(tmp_path), hand_in(tmp_path / "here")
    done = run("tournament", *flags, "--games", 2, "--json", cwd=folder)
    rows = json.loads(done.stdout)["standings"]
    assert {row["name"] for row in rows} == set(bundled_players())
    assert {(row["games"], row["faults"]) for row in rows} == {(2 * (len(rows) - 1), 0)}
    [db] = folder.iterdir()
    assert f"Results go to {db.name}" in done.stderr


@pytest.mark.parametrize("stop", [press_ctrl_c, subprocess.Popen.kill])
def test_a_stopped_tournament_resumes(command, tmp_path, monkeypatch, stop):
    hand_in(tmp_path / "class", bob=STUCK)
    command += ["--isolation", "thread"]
    monkeypatch.setenv("GATE", "shut")
    with subprocess.Popen(
        [*COMMAND, *trusting(command)],
        stderr=subprocess.PIPE,
        text=True,
        **OWN_TERMINAL,
    ) as process:
        assert any("stuck" in line for line in process.stderr)
        stop(process)
        last_words = process.stderr.read()  # ends only when the worker has gone too
    assert (process.returncode == 130) == (stop is press_ctrl_c)
    assert ("To resume" in last_words) == (stop is press_ctrl_c)
    monkeypatch.delenv("GATE")
    run(*command)
    assert [number for _, number in counted(tmp_path / "r.db")] == list(range(20))


@pytest.mark.parametrize("room", [10_000, 80_000], ids=["first write", "later"])
@posix_only
def test_a_tournament_resumes_after_a_full_disk(command, tmp_path, room):
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}  # Python would keep a truncated .pyc

    def fill_disk():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    command += ["--isolation", "thread", "--games", 60]
    assert "disk is full" in run(*command, status=2, env=env, preexec_fn=fill_disk).stderr
    run(*command)
    assert [number for _, number in counted(tmp_path / "r.db")] == list(range(60))


@pytest.mark.usefixtures("no_workers")
def test_a_changed_entry_is_refused_with_the_way_out(command, tmp_path):
    command += ["--isolation", "thread", "--games", 1]
    run(*command)
    hand_in(tmp_path / "class", bob=QUICK)
    assert "--replay-changed" in run(*command, status=2).stderr
    assert json.loads(run(*command, "--replay-changed", "--json").stdout)["games"] == 1


@pytest.mark.usefixtures("no_workers")
def test_unchanged_entries_are_replayed_by_name(command, tmp_path):
    command += ["--isolation", "thread", "--games", 1]
    run(*command)
    standings = json.loads(run(*command, "--replay", "ada", "--replay", "bob", "--json").stdout)
    assert standings["games"] == 1
    assert "struck out the earlier games of ada, bob" in " ".join(standings["warnings"])
    run("verify", tmp_path / "r.db")


@pytest.mark.usefixtures("no_workers")
def test_a_faults_command_plays_its_deal_again(command, tmp_path):
    telltale = IDLE.replace("None", "int(f'{turn.tiles} {turn.random.random()}')")
    hand_in(tmp_path / "class", {"Zoë O'Neil.py": telltale}, ada=IDLE)
    flags = ["--bag", "ABCDEFG", "--deal", "shared", "--memory", "700MB", "--table", 3]
    result = json.loads(run(*command, *flags, "--games", 2, "--json").stdout)
    (tmp_path / "toy words.txt").unlink()
    fault = result["fault_reports"][1]
    again = json.loads(run(*split_command(fault["command"])[1:], "--json").stdout)
    assert again["faults"]["Zoë O'Neil"]["message"] == fault["message"]
    assert again["events"][0]["clock"] == PROCESS_CLOCK
