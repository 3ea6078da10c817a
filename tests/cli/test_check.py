import json
from textwrap import indent

import pytest

from tests.commands import run

SOLVES = "while True:\n    seat.submit(Board().across(seat.tiles))\n    seat.queue.latest()"


@pytest.fixture
def check(tmp_path):
    (tmp_path / "words.txt").write_text("aa\naaaa\n")

    def check(body, *flags, extra="", status=0):
        (tmp_path / "ada.py").write_text(
            "import time\nfrom scrabble_ref import *\nclass Ada(PlayScrabble):\n"
            f"    def start_competition(self, seat):\n{indent(body, ' ' * 8)}\n{extra}"
        )
        toy = [
            "--dictionary",
            "words.txt",
            "--bag",
            "A",
            "--start-tiles",
            "2",
            "--final-tiles",
            "4",
            "--games",
            "2",
        ]
        return run("check", "ada.py", *toy, *flags, cwd=tmp_path, status=status)

    return check


def test_a_sound_player_gets_its_share_of_the_racks_that_have_a_board(check):
    body = SOLVES.replace("seat.submit", "len(seat.tiles) == 2 and seat.submit")
    [report] = json.loads(check(body, "--json").stdout)["players"]
    assert [(r["tiles"], r["dealt"], r["solved"]) for r in report["racks"]] == [
        (2, 2, 2),
        (3, 2, 0),
        (4, 2, 0),
    ]
    assert (report["set_aside"], report["stops"], report["illegal"]) == (None, True, None)


def test_the_first_illegal_board_is_drawn_with_its_wrong_squares_marked(check):
    shown = check(SOLVES).stdout
    assert "AAA (row 0, across) is not in the dictionary" in shown
    assert "[A][A][A]" in shown


def test_a_player_that_ignores_its_queue_is_told_so(check):
    shown = check("time.sleep(100)", "--round-timeout", 0.05).stdout
    assert "does not notice a new tile" in shown
    assert "ran out of time" in shown


def test_a_player_that_returns_or_will_not_stop_is_told_so(check):
    shown = check("pass", extra="    def stop_playing(self): time.sleep(100)").stdout
    assert "returns early" in shown
    assert "does not stop" in shown


def test_overlong_set_up_and_neighbouring_files_are_pointed_out(check, tmp_path):
    (tmp_path / "helper.py").write_text("import time\ntime.sleep(0.1)")
    shown = check(SOLVES, "--setup-time", 0, extra="import helper").stdout
    assert "starts every game" in shown
    assert "needs helper.py" in shown


def test_a_fault_comes_with_a_command_that_shows_it_again(check, tmp_path):
    shown = check("raise KeyError('\\x1b[2J')").stdout
    assert "\x1b" not in shown
    command = shown.partition("again: scrabble-ref ")[2].splitlines()[0]
    assert "KeyError" in run(*command.split(), cwd=tmp_path).stdout


@pytest.mark.parametrize("body", ["import os; os._exit(3)", "input()"])
def test_the_command_for_a_fault_of_processes_keeps_the_process_and_its_clock(check, body):
    shown = check(body, "--clock", "wall").stdout
    assert "--isolation process --clock wall" in shown


@pytest.mark.parametrize("extra", ["def (", "    def __init__(self): 1 / 0"])
def test_an_entry_that_would_be_set_aside_exits_1(check, extra):
    assert "ada.py, line" in check(SOLVES, extra=extra, status=1).stdout


def test_a_player_that_never_hands_in_a_board_is_told_so(check):
    assert "!!  It finished no board" in check("while True: seat.queue.latest()").stdout
