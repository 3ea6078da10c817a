import json
import subprocess
import sys

import pytest

from tests.commands import BAD_PLAYERS, COMMAND, run
from tests.platforms import OWN_TERMINAL, press_ctrl_c

TOY = ["--dictionary", "words.txt", "--bag", "A", "--start-tiles", "2", "--final-tiles", "2"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "words.txt").write_text("aa\n")


def test_play_shows_the_seed_each_go_and_the_winning_board():
    shown = run("play", "greedy", "--seed", 77, *TOY).stdout
    assert "seed 77" in shown
    assert "greedy calls go" in shown
    assert "greedy wins" in shown


def test_json_holds_nothing_that_a_player_printed():
    done = run("play", "greedy", BAD_PLAYERS / "spins.py", "--json", *TOY, process=True)
    game = json.loads(done.stdout)
    assert (game["players"], game["winner"]) == (["greedy", "spins"], "greedy")


def test_json_holds_nothing_that_a_player_prints_after_the_game(tmp_path):
    (tmp_path / "late.py").write_text(
        "import atexit\nfrom scrabble_ref import player\n"
        "atexit.register(print, 'one more thing')\nlate = player(lambda turn: None)"
    )
    done = run("play", tmp_path / "late.py", "--json", *TOY, process=True)
    assert json.loads(done.stdout)["players"] == ["late"]
    assert "one more thing" in done.stderr


def test_a_stuck_player_does_not_keep_the_program_from_exiting():
    shown = run(
        "play", BAD_PLAYERS / "spins.py", "--round-timeout", 0.05, *TOY, process=True
    ).stdout
    assert "spins was still playing" in shown


def test_ctrl_c_ends_a_game_at_once():
    command = [*COMMAND, "play", str(BAD_PLAYERS / "spins.py"), *TOY, "--round-timeout", "90"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **OWN_TERMINAL,
    ) as game:
        next(line for line in game.stdout if "spinning" in line)
        press_ctrl_c(game)
        assert game.wait(30) == 130
        assert "Traceback" not in game.stderr.read()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nobody.py"], "nobody.py: no such file"),
        (["gredy"], "greedy"),
        (["--final-tiles", 3], "final_tiles"),
        (["--dictionary", "missing.txt"], "missing.txt"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    assert cause in run("play", *arguments, status=2).stderr


def test_importing_and_help_load_nothing_heavy():
    code = (
        "import sys, scrabble_ref.cli as cli\n"
        "cli.commands.main(['--help'], standalone_mode=False)\n"
        "heavy = {'wordfreq', 'rich', 'numpy', 'dask', 'jinja2', 'bs4'}\n"
        "sys.exit(' '.join(heavy & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
