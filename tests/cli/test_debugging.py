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


@pytest.fixture
def play_ada(tmp_path):
    """The arguments for a game of one round, in which ada runs these lines."""

    def play_ada(in_set_up="pass", in_play="breakpoint()"):
        (tmp_path / "ada.py").write_text(PLAYER.format(in_set_up=in_set_up, in_play=in_play))
        (tmp_path / "words.txt").write_text("aa\naaa\n")
        rules = ["--bag", "A", "--start-tiles", "2", "--final-tiles", "2"]
        return ["play", "ada.py", "--dictionary", "words.txt", *rules]

    return play_ada


def test_a_pause_in_the_debugger_costs_no_game_time(tmp_path, play_ada):
    arguments = play_ada("import pdb; pdb.set_trace(); pass", "breakpoint()")
    limits = ["--round-timeout", 1, "--setup-time", 0]
    typed = "!import time; time.sleep(1.2)\np 6 * 7\ncontinue\n"
    done = run(*arguments, *limits, input=2 * typed, cwd=tmp_path)
    assert done.stdout.count("(Pdb) 42") == 2
    assert "thinking about AA" in done.stdout
    assert "ada wins" in done.stdout


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_quitting_the_debugger_ends_the_command_and_blames_nobody(tmp_path, play_ada, flags):
    done = run(*play_ada(), *flags, input="quit\ny\n", cwd=tmp_path, status=130)
    assert "fault" not in done.stdout


def test_ctrl_c_at_a_prompt_leaves_the_terminal_echoing(tmp_path, play_ada):
    termios = pytest.importorskip("termios")
    pytest.importorskip("readline")
    keyboard, terminal = os.openpty()
    before = termios.tcgetattr(terminal)
    with (
        open(keyboard, "rb", buffering=0) as screen,
        subprocess.Popen(
            [*COMMAND, *play_ada()],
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
