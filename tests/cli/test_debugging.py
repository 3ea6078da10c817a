import subprocess

import pytest

from tests.commands import COMMAND

PLAYER = """
from scrabble_ref import Board, player

def prepare(dictionary):
    {in_set_up}

@player(setup=prepare)
def ada(turn):
    print("thinking about", turn.tiles)
    {in_play}
    return Board().across(turn.tiles)
"""


@pytest.mark.parametrize(
    ("in_set_up", "in_play"), [("pass", "breakpoint()"), ("breakpoint()", "pass")]
)
def test_a_pause_in_the_debugger_costs_no_game_time(tmp_path, in_set_up, in_play):
    (tmp_path / "ada.py").write_text(PLAYER.format(in_set_up=in_set_up, in_play=in_play))
    flags = [
        "--bag",
        "A",
        "--start-tiles",
        "2",
        "--final-tiles",
        "2",
        "--round-timeout",
        "1.5",
        "--setup-time",
        "0",
    ]
    done = subprocess.run(
        [*COMMAND, "play", "ada.py", *flags],
        input="!import time; time.sleep(2)\np 6 * 7\ncontinue\n",
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert "(Pdb) 42" in done.stdout
    assert "thinking about AA" in done.stdout
    assert "ada wins" in done.stdout
