import itertools
import json
import os
import shutil
import subprocess

import pytest

from tests.classroom import FAULTY, IDLE, QUICK, hand_in, toy_flags
from tests.commands import COMMAND, ROOT, run
from tests.platforms import OWN_TERMINAL, press_ctrl_c

THREADS = ["--isolation", "thread"]
SOLVES_SOME = """\
from scrabble_ref import Board, player
from sizes import SIZES

@player
def mine(turn):
    return Board().across(turn.tiles) if len(turn.tiles) in SIZES else None
"""
SLOW = QUICK.replace("    return", "    sum(range(300_000))\n    return")
# After a set-up check and four games, it says that it is stuck.
STUCK = """\
import sys, threading
from scrabble_ref import Board, player

set_ups = []

def set_up(dictionary):
    set_ups.append(1)
    if len(set_ups) == 6:
        print("stuck", file=sys.stderr, flush=True)
        threading.Event().wait(30)

@player(setup=set_up)
def mine(turn):
    return Board().across(turn.tiles)
"""


@pytest.fixture
def command(tmp_path):
    """Both versions are called player.py, as they often are."""

    def command(old, new, *flags):
        folders = hand_in(tmp_path / "old", player=old), hand_in(tmp_path / "new", player=new)
        files = [folder / "player.py" for folder in folders]
        return ["compare", *files, *toy_flags(tmp_path), "--workers", "1", *map(str, flags)]

    return command


def result_of(command, **options):
    return json.loads(run(*command, "--json", **options).stdout)


def test_it_stops_as_soon_as_new_is_clearly_better(command):
    result = result_of(command(IDLE, QUICK, *THREADS, "--workers", 2))
    assert (result["verdict"], result["games"], result["win_rate"]) == ("better", 16, 1)
    assert 0.5 < result["low"] < result["high"] == 1
    assert result["old"]["last_round_time"] is None
    assert result["new"]["last_round_time"] > 0


@pytest.mark.usefixtures("no_workers")
def test_it_says_in_words_that_new_is_worse(command):
    done = run(*command(QUICK, IDLE, *THREADS, "--games", 20, "--deal", "shared"))
    assert "NEW is worse. After 16 games: NEW 0, OLD 16." in done.stdout
    assert "AAAA  NEW passed" in done.stdout
    assert "No rack was solved only by NEW." in done.stdout
    assert "After 1 game: NEW 0, OLD 1." in done.stderr


@pytest.mark.usefixtures("no_workers")
def test_it_is_undecided_when_the_games_run_out(command):
    result = result_of(command(IDLE, QUICK, *THREADS, "--games", 5))
    assert (result["verdict"], result["games"]) == ("undecided", 5)
    assert result["low"] < 0.5


@pytest.mark.parametrize("isolation", ["thread", "process"])
def test_each_version_has_its_own_modules_and_its_own_racks(command, tmp_path, isolation):
    hand_in(tmp_path / "old", sizes="SIZES = [2, 3]")
    hand_in(tmp_path / "new", sizes="SIZES = [3, 4]")
    result = result_of(command(SOLVES_SOME, SOLVES_SOME, "--games", 1, "--isolation", isolation))
    assert result["old"]["only_solved"] == ["AA"]
    assert result["new"]["only_solved"] == ["AAAA"]


@pytest.mark.usefixtures("no_workers")
def test_a_player_that_is_merely_slower_has_solved_its_racks(command):
    result = result_of(command(SLOW, QUICK, "--games", 2))
    assert result["old"]["only_solved"] == result["new"]["only_solved"] == []
    assert result["old"]["last_round_time"] > 0


@pytest.mark.usefixtures("no_workers")
def test_players_that_never_finish_have_no_win_rate(command):
    words = command(IDLE, IDLE, *THREADS, "--games", 10)
    result = result_of(words)
    assert (result["verdict"], result["no_winner"], result["win_rate"]) == ("undecided", 10, None)
    assert (result["low"], result["high"]) == (0, 1)
    done = run(*words)
    assert "Neither finished a last board" in done.stdout
    assert "Neither has finished a game yet" in done.stderr


@pytest.mark.usefixtures("no_workers")
def test_one_file_may_be_given_twice(command):
    name, old, _, *flags = command(QUICK, QUICK, *THREADS, "--games", 2)
    done = run(name, old, old, *flags)
    assert "the same code" in done.stderr
    assert "After 2 games" in done.stdout


@pytest.mark.parametrize("source", ["def broken(:", "import no_such_module"])
@pytest.mark.usefixtures("no_workers")
def test_the_side_that_does_not_load_is_named(command, source):
    words = command(QUICK, source, *THREADS)
    done = run(*words, status=2)
    assert f"NEW ({words[2]}) does not load." in done.stderr
    assert "OLD" not in done.stderr
    assert not done.stdout


@pytest.mark.usefixtures("no_workers")
def test_a_fault_is_told_with_a_command_for_its_deal(command):
    words = command(QUICK, FAULTY, *THREADS, "--games", 2)
    said = run(*words).stdout
    assert "NEW had a fault in 2 of 2 games. The first: IndexError" in said
    assert "To play that deal again: scrabble-ref play" in said
    result = result_of(words)
    assert (result["old"]["faults"], result["new"]["faults"]) == (0, 2)
    assert result["new"]["fault"]["kind"] == "exception"


@pytest.mark.usefixtures("no_workers")
def test_a_seed_gives_the_same_deals(command, tmp_path):
    pairs = tmp_path / "pairs.txt"
    pairs.write_text("\n".join(map("".join, itertools.permutations("abcdefghij", 2))))
    flags = ["--dictionary", pairs, "--bag", "ABCDEFGHIJ", "--final-tiles", 2, "--games", 1]
    words = command(IDLE, QUICK, *THREADS, *flags)
    first = result_of(words)
    again = result_of([*words, "--seed", first["seed"]])
    assert first["new"]["only_solved"] == again["new"]["only_solved"] != []


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
@pytest.mark.usefixtures("no_workers")
def test_a_folder_is_one_player_in_any_language(command):
    name, old, _, *flags = command(IDLE, IDLE, "--games", 2)
    result = result_of([name, old.parent, ROOT / "examples" / "node", *flags])
    assert (result["new"]["wins"], result["new"]["fault"]) == (2, None)


def test_without_fork_it_plays_on_the_wall_clock_and_says_what_that_costs(command, tmp_path):
    site = hand_in(tmp_path / "site", sitecustomize="import os\nvars(os).pop('fork', None)")
    words = command(IDLE, QUICK, "--games", 1, "--json")
    done = run(*words, env=os.environ | {"PYTHONPATH": str(site)})
    assert json.loads(done.stdout)["new"]["wins"] == 1
    assert "partly luck" in done.stderr
    assert "fresh processes" in done.stderr


def test_ctrl_c_prints_the_result_so_far(command):
    with subprocess.Popen(
        [*COMMAND, *command(IDLE, STUCK, *THREADS, "--json")],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **OWN_TERMINAL,
    ) as process:
        assert any("stuck" in line for line in process.stderr)
        press_ctrl_c(process)
        printed, last_words = process.communicate()
    assert process.returncode == 130
    assert "Traceback" not in last_words
    result = json.loads(printed)
    assert (result["verdict"], result["games"], result["new"]["wins"]) == ("undecided", 4, 4)
