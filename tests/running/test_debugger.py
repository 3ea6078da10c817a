"""Games in threads while a player is at pdb's prompt. The test plays the part of the keyboard."""

import io
import pdb
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

from scrabble_ref import Referee
from scrabble_ref.running.pauses import PausableTimer, no_prompt_open
from tests.commands import ROOT
from tests.toys import RULES, WORDS, Idle, Quick, gos

PATIENCE = 30


class Keyboard:
    def __init__(self):
        self.prompted, self.release = threading.Event(), threading.Event()

    def readline(self):
        self.prompted.set()
        self.release.wait(2 * PATIENCE)
        return "continue\n"

    def player(keyboard):
        class Debugged(Idle):
            def start_competition(self, seat):
                pdb.Pdb(
                    stdin=keyboard, stdout=io.StringIO(), readrc=False, nosigint=True
                ).set_trace()
                super().start_competition(seat)

        return Debugged


def test_a_breakpoint_in_one_game_does_not_pause_another(referee):
    keyboard = Keyboard()
    with ThreadPoolExecutor(2) as pool:
        paused = pool.submit(referee.play, [keyboard.player()])
        try:
            assert keyboard.prompted.wait(PATIENCE)
            other = pool.submit(Referee(WORDS, rules=RULES).play, [Quick])
            assert other.result(PATIENCE).winner == "Quick"
            assert not paused.done()
        finally:
            keyboard.release.set()
    assert paused.result().faults == {}


def test_a_rivals_board_waits_until_the_prompt_has_closed(referee):
    keyboard, seen = Keyboard(), []

    class Rival(Quick):
        def start_competition(self, seat):
            keyboard.prompted.wait(PATIENCE)
            seat.submit({(0, 0): "A", (0, 1): "A"})
            referee.play([Quick])  # the paused Referee thread has had a whole game's time to act
            seen.append(seat.queue.empty())
            keyboard.release.set()
            seat.queue.get()
            super().start_competition(seat)

    result = referee.play([keyboard.player(), Rival])
    assert (seen, gos(result)) == ([True], [("Rival", 1), ("Rival", 2), ("Rival", 3)])


def test_the_frames_of_a_running_player_are_never_read(referee, monkeypatch):
    """Python 3.11 may free them meanwhile, and crash. So may a free-threaded one."""
    monkeypatch.delattr(sys, "_current_frames")
    assert referee.play([Quick, Idle]).winner == "Quick"


def test_a_debugger_in_the_callers_thread_does_not_hold_up_a_game():
    script = "from tests.toys import *; from scrabble_ref import Referee\n"
    script += "referee = Referee(WORDS, rules=RULES)\nbreakpoint()\npass"
    typed = "p referee.play([Quick]).winner\ncontinue\n"
    shown = subprocess.check_output(
        [sys.executable, "-c", script], input=typed, text=True, cwd=ROOT
    )
    assert "'Quick'" in shown


def test_a_prompt_does_not_open_in_the_middle_of_a_picture():
    timer, paused, opened = PausableTimer(), threading.Event(), threading.Event()
    timer.around_pause.append(lambda: nullcontext(paused.set()))

    def prompt():
        with timer.pause():
            opened.set()

    with no_prompt_open():
        threading.Thread(target=prompt).start()
        assert paused.wait(30)
        assert not opened.wait(0.1)
    assert opened.wait(30)
