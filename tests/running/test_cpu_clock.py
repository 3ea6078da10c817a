"""What the CPU clock charges. Each test leaves a wide margin of game time, not of real time."""

import os
import shlex
import subprocess
import sys
import threading
import time
from dataclasses import replace

import psutil
import pytest

from scrabble_ref import PlayScrabble, Referee, player
from scrabble_ref.game.audit import audit
from tests.platforms import linux_only
from tests.toys import RULES, WORDS, Idle, Quick, after, burn, gos, line, of_kind

pytestmark = linux_only


def play(*players, **rules):
    with Referee(WORDS, rules=replace(RULES, **rules), isolation="process") as referee:
        result = referee.play(players, seed=1)
    assert result.faults == {}
    return result


def in_a_thread():
    thread = threading.Thread(target=burn, args=[0.05])
    thread.start()
    thread.join()


def in_two_children_at_once():
    code = "import time\nwhile time.process_time() < 0.05: pass"
    for child in [subprocess.Popen([sys.executable, "-S", "-c", code]) for _ in range(2)]:
        child.wait()


def in_an_orphan():
    done, tell = os.pipe()
    if os.fork() == 0:
        if os.fork() == 0:
            os.setsid()
            burn(0.05)
            os.write(tell, b"!")
        os._exit(0)
    os.read(done, 1)


def in_short_naps():
    for _ in range(10):
        time.sleep(0.01)


def lying_about_the_clock():
    burn(0.05)
    for clock in ("perf_counter", "process_time", "monotonic", "thread_time", "time"):
        setattr(time, clock, lambda: 0.0)


def test_a_player_is_charged_for_its_work_wherever_it_is_done_and_for_sleep():
    least = {
        lambda: burn(0.05): 0.05,
        in_a_thread: 0.05,
        lambda: time.sleep(0.1): 0.05,
        in_short_naps: 0.025,
        # A child's end is known in steps of 10 ms, which may be charged a round early.
        in_two_children_at_once: 0.08,
        in_an_orphan: 0.03,
        lying_about_the_clock: 0.03,
    }

    def undercharged():
        jobs = list(least)
        goes = of_kind(play(after(lambda: jobs.pop(0)()), final_tiles=1 + len(jobs)), "go")
        assert goes[0].time == goes[0].took
        return {go.round for go, s in zip(goes, least.values(), strict=True) if go.took < s}

    # A machine that starves the referee makes it miss a sleep, so such a game is played again.
    for _ in range(3):
        if not (rounds := undercharged()):
            break
    assert rounds == set()


def test_a_player_that_sleeps_loses_to_one_that_works_and_does_not_hold_up_the_game():
    result = play(after(lambda: time.sleep(1000), "Sleeper"), after(lambda: burn(0.01)))
    assert gos(result) == [("Worker", 1), ("Worker", 2), ("Worker", 3)]


def test_a_player_that_is_kept_from_a_core_is_not_charged_for_it():
    def starved():
        os.sched_setaffinity(0, [core])
        os.nice(10)
        burn(0.01)

    core = min(os.sched_getaffinity(0))
    hog = (
        f"import os, time\nos.sched_setaffinity(0, [{core}])\nwhile time.process_time() < 20: pass"
    )
    with subprocess.Popen([sys.executable, "-c", hog]) as rival_load:
        try:
            result = play(after(starved, "Starved"), after(lambda: burn(0.05)), final_tiles=2)
        finally:
            rival_load.kill()
    assert result.winner == "Starved"


def test_waiting_on_the_queue_moves_game_time_without_taking_real_time():
    class Patient(Idle):
        def start_competition(self, seat):
            seat.queue.get(timeout=100_000)
            seat.submit(line(seat.tiles))

    result = play(Patient, final_tiles=3, round_timeout=50_000)
    assert 50_000 < of_kind(result, "go")[0].time < 50_001


def test_a_poller_sees_the_tile_at_its_game_time_even_if_it_ran_far_ahead():
    class Poller(PlayScrabble):
        def start_competition(self, seat):
            while seat.queue.empty():
                pass
            seat.submit(line(seat.queue.get().tiles))

    class Opener(PlayScrabble):
        def start_competition(self, seat):
            os.nice(10)
            burn(0.05)
            seat.submit(line(seat.tiles))

    first, second = of_kind(play(Poller, Opener, final_tiles=3), "go")
    assert (first.player, second.player) == ("Opener", "Poller")
    assert first.time + 0.001 <= second.time
    assert second.took == pytest.approx(second.time - first.time - 0.001)


def test_work_behind_a_shell_wrapper_is_charged(tmp_path):
    script = tmp_path / "bot.py"
    script.write_text(
        "import time\n"
        "input()\n"
        """print('{"type": "ready", "protocol": 1}')\n"""
        "input()\n"
        "end = time.process_time() + 0.1\n"
        "while time.process_time() < end: pass\n"
        """print('{"type": "submit", "board": "AA"}')\n"""
        "input()\n"
        """print('{"type": "wait"}')\n"""
        "input()\n"
    )
    command = shlex.join(["sh", "-c", f"{sys.executable} {script}; true"])
    [go] = of_kind(play(f"exec:{command}", final_tiles=2), "go")
    assert go.time >= 0.1


def test_writing_a_traceback_is_not_on_the_players_clock():
    class SlowToPrint(Exception):
        def __str__(self):
            burn(0.15)
            return "at last"

    @player
    def raises(turn):
        raise SlowToPrint

    with Referee(WORDS, rules=replace(RULES, final_tiles=2), isolation="process") as referee:
        result = referee.play([raises, after(lambda: burn(0.05))])
    assert "at last" in result.faults["raises"].message


def test_few_fork_servers_stay_warm_even_when_every_game_is_called_off(monkeypatch):
    monkeypatch.setattr("scrabble_ref.running.referee.KEPT_WARM", 1)
    before = len(psutil.Process().children())
    with Referee(WORDS, rules=RULES, isolation="process") as referee:
        for name in "ab":
            with pytest.raises(ZeroDivisionError):
                referee.play([after(int, name)], on_event=lambda _: 1 / 0)
        assert len(psutil.Process().children()) == before + 1


@pytest.mark.parametrize("isolation", ["process", "thread"])
def test_the_loser_of_a_close_last_round_is_late(isolation, monkeypatch):
    for module in ("running.referee", "game.audit"):  # a margin that no noise can cross
        monkeypatch.setattr(f"scrabble_ref.{module}.DEAL_DELAY", 0.2)
    players = [Quick, after(lambda: burn(0.02), "Close"), after(lambda: burn(5), "Far")]
    rules = replace(RULES, final_tiles=2)
    with Referee(WORDS, rules=rules, isolation=isolation, clock="cpu") as referee:
        result = referee.play(players, seed=1)
    [late] = of_kind(result, "late")
    assert (result.winner, late.player, late.round) == ("Quick", "Close", 1)
    assert 0.02 <= late.took < 0.2
    audit(result.events, WORDS)
