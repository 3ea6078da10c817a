import json
import re
import shlex
import sys
from textwrap import indent

import pytest

from scrabble_ref import Dictionary, Rules
from scrabble_ref.authors.check import assessments
from scrabble_ref.command_lines import for_shell
from scrabble_ref.contest.terms import Terms
from tests.commands import run

PROCESS = ["--isolation", "process"]
ONE_ROUND = ["--final-tiles", 2, "--games", 1]
SOLVES = "while True:\n    seat.submit(Board().across(seat.tiles))\n    seat.queue.latest()"


@pytest.fixture
def check(tmp_path):
    (tmp_path / "words.txt").write_text("aa\naaaa\n")

    def check(body, *flags, extra="", status=0):
        """In a thread, which starts sooner, unless the flags hold PROCESS."""
        (tmp_path / "ada.py").write_text(
            "import time\nfrom scrabble_ref import *\nclass Ada(PlayScrabble):\n"
            f"    def start_competition(self, seat):\n{indent(body, ' ' * 8)}\n{extra}"
        )
        toy = ["--dictionary", "words.txt", "--bag", "A", "--start-tiles", 2, "--final-tiles", 4]
        toy += ["--games", 2, "--isolation", "thread", "--round-timeout", 60]
        return run("check", "ada.py", *toy, *flags, cwd=tmp_path, status=status)

    return check


def test_a_sound_player_gets_its_share_of_the_racks_that_have_a_board(check):
    body = SOLVES.replace("seat.submit", "len(seat.tiles) == 2 and seat.submit")
    [report] = json.loads(check(body, "--json", *PROCESS).stdout)["players"]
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
    shown = check("time.sleep(100)", "--round-timeout", 0.05, "--games", 1, *PROCESS).stdout
    assert "does not notice a new tile" in shown
    assert "ran out of time" in shown and "It is stuck" in shown


def test_a_player_that_returns_or_will_not_stop_is_told_so(check):
    stop = "    def stop_playing(self): time.sleep(100)"
    shown = check("pass", *PROCESS, *ONE_ROUND, extra=stop).stdout
    assert "returns early" in shown
    assert "does not stop" in shown


def test_overlong_set_up_and_neighbouring_files_are_pointed_out(check, tmp_path):
    (tmp_path / "helper.py").write_text("import time\ntime.sleep(0.1)")
    shown = check(SOLVES, "--setup-time", 0, *PROCESS, extra="import helper").stdout
    assert "starts every game" in shown
    assert "needs helper.py" in shown


def test_a_fault_comes_with_a_command_that_shows_it_again(check, tmp_path):
    shown = check("raise KeyError('\\x1b[2J')").stdout
    assert "\x1b" not in shown
    command = shown.partition("again: scrabble-ref ")[2].splitlines()[0]
    assert "KeyError" in run(*command.split(), cwd=tmp_path).stdout


@pytest.mark.parametrize("body", ["import os; os._exit(3)", "input()"])
def test_the_command_for_a_fault_of_processes_keeps_the_process_and_its_clock(check, body):
    shown = check(body, *PROCESS, "--clock", "wall").stdout
    assert "--isolation process --clock wall" in shown


@pytest.mark.parametrize("extra", ["def (", "    def __init__(self): 1 / 0"])
def test_an_entry_that_would_be_set_aside_exits_1(check, extra):
    assert "ada.py, line" in check(SOLVES, extra=extra, status=1).stdout


def test_a_player_that_never_hands_in_a_board_is_told_so(check):
    assert "!!  It finished no board" in check("while True: seat.queue.latest()").stdout


WORKER_BUG = (
    "import threading\nwhile True:\n"
    "    threading.Thread(target=lambda: {}[seat.tiles]).start()\n    seat.queue.get()"
)


@pytest.mark.parametrize("isolation", ["thread", "process"])
def test_a_workers_exception_is_shown_with_a_command_that_tells_of_it_once(
    check, tmp_path, isolation
):
    shown = check(WORKER_BUG, "--isolation", isolation).stdout
    assert "A thread of its own raised KeyError: 'AA' (ada.py, line 7)" in shown
    assert "Traceback" in shown and "had a fault" not in shown
    command = shlex.split(shown.partition("To play that deal again: ")[2].splitlines()[0])
    played = run(*command[1:], cwd=tmp_path).stdout
    assert "ada: A thread of its own raised KeyError: 'AA'" in played
    assert played.count("Traceback") == 1


def test_a_player_whose_waits_have_a_time_out_is_told_to_give_up(check):
    body = "import queue\nwhile True:\n    try: seat.queue.get(0.01)\n    except queue.Empty: pass"
    assert "seat.give_up()" in check(body, "--round-timeout", 0.05, *PROCESS).stdout


def after_a_pause(seconds):
    return SOLVES.replace("seat.submit", f"time.sleep({seconds}); seat.submit")


def test_a_player_that_is_merely_slow_is_not_told_to_pass(check):
    shown = check(after_a_pause(0.3), "--round-timeout", 0.05, *ONE_ROUND, *PROCESS).stdout
    assert "too slow: given more time, it solved AA in" in shown
    assert "give_up" not in shown and "returns its board" not in shown


@pytest.mark.parametrize(
    ("body", "extra", "cause"),
    [
        ("time.sleep(0.3)\nseat.queue.get()", "", "slow_to_pass"),
        ("while True: seat.queue.get(100)", "", "no_pass"),
        (SOLVES, "time.sleep(0.2)", "late_start"),
    ],
)
def test_the_cause_of_a_timeout_is_found_by_giving_more_time(check, body, extra, cause):
    flags = ["--round-timeout", 0.05, "--setup-time", 0 if extra else 10, *ONE_ROUND, "--json"]
    [report] = json.loads(check(body, *flags, *PROCESS, extra=extra).stdout)["players"]
    assert (report["timeouts"], report["timeout_cause"]) == (1, cause)


PROGRAM = """
import json, time
def ask(**message):
    print(json.dumps(message), flush=True)
    return json.loads(input())
input()
ask(type="ready", protocol=1)
"""


@pytest.mark.parametrize(
    ("rest", "advice"),
    [
        ("time.sleep(20)", ["It is stuck", "flush", 'Exit on reading {"type":"over"}']),
        ("while ask(type='wait', timeout=9)['type'] != 'over': pass", ['send {"type":"wait"}']),
        ("while ask(type='wait')['type'] != 'over': pass", ['Send {"type":"submit"']),
        ("", ["ended before the game did"]),
    ],
)
def test_a_program_gets_its_advice_in_the_terms_of_the_protocol(tmp_path, rest, advice):
    (tmp_path / "words.txt").write_text("aa\n")
    (tmp_path / "bob.py").write_text(PROGRAM + rest)
    program = "exec:" + for_shell([sys.executable, "bob.py"])
    toy = ["--dictionary", "words.txt", "--bag", "A", "--start-tiles", 2, "--final-tiles", 3]
    flags = ["--games", 1, "--round-timeout", 0.1, "--profile"]
    shown = run("check", program, *toy, *flags, cwd=tmp_path).stdout
    assert [text for text in advice if text not in shown] == []
    assert not re.search(r"seat\.|turn\.|GameOver|stop_playing|return None", shown)
    assert "--profile sees only into Python players" in shown


SOLVES_HALF = SOLVES.replace("seat.submit", "len(seat.tiles) == 2 and seat.submit")


@pytest.mark.parametrize(("share", "status"), [("0.5", 0), ("50%", 0), ("50.1 %", 1)])
def test_min_solved_is_a_share_of_the_racks_that_have_a_board(check, share, status):
    done = check(SOLVES_HALF, "--final-tiles", 3, "--min-solved", share, "--json", status=status)
    [report] = json.loads(done.stdout)["players"]
    assert (report["solved"], report["ok"]) == (0.5, status == 0)


def test_min_solved_fails_a_fault_whatever_the_share(check):
    body = "seat.submit(Board().across(seat.tiles))\nseat.queue.get()\n1 / 0"
    shown = check(body, "--final-tiles", 3, "--min-solved", "10%", status=1).stdout
    assert "2 of 4 solvable racks, or 50%. --min-solved asks for 10%, and for no fault." in shown


def test_min_solved_is_not_met_where_no_rack_has_a_board(check):
    assert "No rack had a board" in check(SOLVES, "--bag", "B", "--min-solved", 1, status=1).stdout


@pytest.mark.parametrize("share", ["80", "-0.1", "nan", "101%"])
def test_what_is_no_share_is_refused(check, share):
    assert "such as 0.8 or 80%" in check(SOLVES, "--min-solved", share, status=2).stderr


@pytest.mark.parametrize(("min_solved", "games"), [(None, 1), (0.5, 5), (0.8, 3)])
def test_the_time_budget_cuts_no_entry_short_that_may_yet_reach_the_minimum(
    tmp_path, monkeypatch, min_solved, games
):
    monkeypatch.setattr("scrabble_ref.authors.check.TIME_BUDGET", 0.0)
    (tmp_path / "ada.py").write_text(
        "from scrabble_ref import *\n@player\ndef ada(turn):\n"
        "    return Board().across('AA') if len(turn.tiles) == 2 else None"
    )
    rules = Rules(bag="A", start_tiles=2, final_tiles=3)
    terms = Terms(Dictionary(["aa", "aaa"]), rules, "thread")
    [assessment] = assessments([tmp_path / "ada.py"], terms, games=5, min_solved=min_solved)
    assert len(assessment.games) == games


def test_a_method_that_the_referee_never_calls_is_pointed_out_once(check):
    done = check(SOLVES, *PROCESS, extra="    def stopPlaying(self): pass")
    assert done.stderr.count("never calls stopPlaying. Write def stop_playing(self)") == 1
