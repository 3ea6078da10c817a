import os
import signal
import subprocess

import pytest

from tests.commands import COMMAND, run

PLAYER = """
from scrabble_ref import Board, player

def prepare(dictionary):
    {in_set_up}

@player(setup=prepare)
def ada(turn):
    print("thinking about " + turn.tiles)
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


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_quitting_the_debugger_ends_the_command_and_blames_nobody(tmp_path, flags):
    (tmp_path / "ada.py").write_text(PLAYER.format(in_set_up="pass", in_play="breakpoint()"))
    done = run("play", "ada.py", *flags, input="quit\ny\n", cwd=tmp_path, status=130)
    assert "fault" not in done.stdout


def test_ctrl_c_at_a_prompt_leaves_the_terminal_echoing(tmp_path):
    termios = pytest.importorskip("termios")
    pytest.importorskip("readline")
    (tmp_path / "ada.py").write_text(PLAYER.format(in_set_up="pass", in_play="breakpoint()"))
    keyboard, terminal = os.openpty()
    before = termios.tcgetattr(terminal)
    with (
        open(keyboard, "rb", buffering=0) as screen,
        subprocess.Popen(
            [*COMMAND, "play", "ada.py"],
            cwd=tmp_path,
            stdin=terminal,
            stdout=terminal,
            stderr=terminal,
        ) as command,
    ):
        os.close(terminal)
        try:
            shown = b""
            while b"(Pdb)" not in shown:
                shown += screen.read(1000) or pytest.fail(f"no prompt in {shown}")
            assert termios.tcgetattr(keyboard) != before
            command.send_signal(signal.SIGINT)
            assert command.wait(60) == 130
            assert termios.tcgetattr(keyboard) == before
        finally:
            command.kill()
