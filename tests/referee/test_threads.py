"""Promises that are tested by forcing an order on threads that share memory with the test."""

import importlib
import queue
import subprocess
import sys
import threading
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

import scrabble_ref
from scrabble_ref import GameOver, PlayScrabble, Referee, ScrabbleError
from scrabble_ref.game.moves import Submission
from scrabble_ref.game.state import Game
from scrabble_ref.game.tiles import Draw
from scrabble_ref.referee.competitor import CompetitorThread
from scrabble_ref.referee.desk import Delivery, Desk
from scrabble_ref.referee.inbox import Inbox
from scrabble_ref.referee.referee_thread import RefereeThread
from tests.classroom import QUICK
from tests.commands import ROOT
from tests.toys import RULES, WORDS, Idle, Quick, gos, line, of_kind

PATIENCE = 30


def test_dealing_never_blocks():
    release = threading.Event()

    class Deaf(PlayScrabble):
        def start_competition(self, seat):
            assert not hasattr(seat.queue, "put")
            release.wait(PATIENCE)

    result = Referee(WORDS, rules=replace(RULES, final_tiles=40)).play([Deaf, Quick])
    release.set()
    assert (len(gos(result)), result.faults) == (39, {})
    assert [event.player for event in of_kind(result, "abandoned")] == ["Deaf"]


def test_a_board_is_checked_in_the_submitters_thread_and_a_slow_one_delays_nobody(referee):
    reading, release, readers = threading.Event(), threading.Event(), []

    class Slow:
        def items(self):
            readers.append(threading.current_thread())
            reading.set()
            release.wait(PATIENCE)
            return []

    class Submitter(PlayScrabble):
        def start_competition(self, seat):
            seat.submit(Slow())

    class Rival(Quick):
        def start_competition(self, seat):
            reading.wait(PATIENCE)
            super().start_competition(seat)

    assert referee.play([Submitter, Rival]).winner == "Rival"
    release.set()
    assert [(type(t), t.player) for t in readers] == [(CompetitorThread, "Submitter")]


def test_only_the_first_legal_board_of_a_round_reaches_the_referees_queue():
    posted = []
    desk = Desk(0, WORDS, RULES, posted.append, lambda: 0.0)
    desk.tiles.put(Delivery(Draw(1, "AA", "AA"), 0.0))
    desk.begin(penalty=0)
    verdicts = [bool(desk.submit(line(tiles))) for tiles in ("AB", "AA", "AA")]
    assert verdicts == [False, True, True]
    assert posted == [Submission(0, 0.0, 1, line("AA"))]


def test_queues_not_locks(referee, monkeypatch):
    threads, apply = set(), Game.apply

    def spy(game, move):
        threads.add(type(threading.current_thread()))
        return apply(game, move)

    monkeypatch.setattr(Game, "apply", spy)
    referee.play([Quick, Quick, Idle])
    assert threads == {RefereeThread}
    for module in (Path(scrabble_ref.__file__).parent / "game").glob("*.py"):
        assert "threading" not in module.read_text(encoding="utf-8")


def test_nothing_busy_waits(referee, monkeypatch):
    waits, next_report = [], Inbox.next
    monkeypatch.setattr(Inbox, "next", lambda *args: waits.append(1) or next_report(*args))

    class Thinker(Quick):
        def start_competition(self, seat):
            with pytest.raises(queue.Empty):
                seat.queue.get(timeout=0.05)
            super().start_competition(seat)

    referee.play([Thinker])
    assert len(waits) <= 7  # one for set-up, and a board and a pass in each round


def test_the_frames_of_a_running_player_are_never_read(referee, monkeypatch):
    """Python 3.11 may free them meanwhile, and crash. So may a free-threaded one."""
    importlib.import_module("pdb")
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


def test_dealing_comes_first(referee):
    held = {size: threading.Event() for size in (2, 3, 4)}
    answers = []

    class Holder(PlayScrabble):
        def start_competition(self, seat):
            while True:
                held[len(seat.tiles)].set()
                seat.submit(line(seat.tiles))
                seat.queue.get()

    def observer(event):
        if event.kind == "deal":
            answers.append(held[len(event.racks[0])].wait(PATIENCE))

    referee.play([Holder], on_event=observer)
    assert answers == [True, True, True]


def test_latest_skips_to_the_newest_draw(referee):
    last_round = threading.Event()

    class Sleeper(PlayScrabble):
        def start_competition(self, seat):
            last_round.wait(PATIENCE)
            assert seat.queue.latest().round == 3
            seat.submit(line(seat.tiles))

    class Opener(PlayScrabble):
        def start_competition(self, seat):
            while len(seat.tiles) < 4:
                seat.submit(line(seat.tiles))
                seat.queue.get()

    def observer(event):
        if event.kind == "deal" and event.round == 3:
            last_round.set()

    assert referee.play([Sleeper, Opener], on_event=observer).winner == "Sleeper"


def test_game_over_unwinds_the_player_and_then_stop_playing_runs_once_in_its_thread(
    referee, monkeypatch
):
    monkeypatch.setattr("scrabble_ref.referee.runner.STOP_GRACE", PATIENCE)
    steps = []

    class Tidy(Idle):
        def start_competition(self, seat):
            try:
                super().start_competition(seat)
            except Exception:
                steps.append("swallowed")
            finally:
                steps.append(("unwound", threading.current_thread().name))

        def stop_playing(self):
            steps.append(("stopped", threading.current_thread().name))

    referee.play([Tidy, Quick])
    assert steps == [("unwound", "CompetitorThread Tidy"), ("stopped", "CompetitorThread Tidy")]


def test_no_way_to_cheat_through_the_api():
    seats = []

    class Nosy(Idle):
        def start_competition(self, seat):
            seats.append((seat, reachable_values(seat)))

    rules = replace(RULES, bag="BCDFGHJKLMNPQRSTVWXZ", final_tiles=10)
    result = Referee(WORDS, rules=rules).play([Nosy, Idle], seed=987654321)
    [(seat, values)] = seats
    public = {name for name in dir(seat) if not name.startswith("_")}
    assert public == {"tiles", "queue", "submit", "dictionary", "rules", "random"}
    mine, rivals = of_kind(result, "deal")[-1].racks
    assert mine[:2] in values
    assert not values & {mine, rivals, rivals[:2], 987654321, "Idle"}
    with pytest.raises(AttributeError):
        seat.dictionary._words = frozenset()


def reachable_values(root):
    """Every string and number behind `root`, through private attributes too."""
    values, seen, todo = set(), set(), [root]
    while todo:
        thing = todo.pop()
        if isinstance(thing, (str, int)):
            values.add(thing)
        elif id(thing) not in seen and not isinstance(thing, type):
            seen.add(id(thing))
            todo += thing if isinstance(thing, (list, tuple)) else []
            todo += getattr(thing, "__dict__", {}).values()
            todo += [thing.__self__] if hasattr(thing, "__func__") else []
    return values


def test_a_straggler_cannot_submit_into_a_later_game(referee):
    seats = []

    class Keeper(Idle):
        def start_competition(self, seat):
            seats.append(seat)

    class Accomplice(Idle):
        def start_competition(self, seat):
            for use in (lambda: seats[0].submit(line("AA")), seats[0].queue.get):
                with pytest.raises(GameOver):
                    use()

    referee.play([Keeper])
    result = referee.play([Accomplice])
    assert (gos(result), result.faults) == ([], {})


def test_set_up_within_the_allowance_is_free(monkeypatch):
    penalties, begin = [], Desk.begin
    monkeypatch.setattr(Desk, "begin", lambda desk, p: penalties.append(p) or begin(desk, p))
    for setup_time in (60, 0):
        Referee(WORDS, rules=replace(RULES, setup_time=setup_time)).play([Quick])
    assert penalties[0] == 0 < penalties[1]


def test_the_switch_interval_is_lowered_for_the_game_only(referee):
    before, during = sys.getswitchinterval(), []
    for _ in range(3):
        referee.play([Quick], on_event=lambda _: during.append(sys.getswitchinterval()))
    assert max(during) < before == sys.getswitchinterval()


@pytest.mark.parametrize(
    ("players", "seed", "cause"),
    [
        ([], 1, "at least one"),
        ("greedy", 1, "list"),
        ([Quick()], 1, "instance"),
        ([Quick], "x", "seed"),
    ],
)
def test_a_misuse_of_play_names_its_cause(referee, players, seed, cause):
    with pytest.raises(ScrabbleError, match=cause):
        referee.play(players, seed=seed)


def test_a_zip_is_read_for_its_first_game_only(referee, tmp_path):
    with zipfile.ZipFile(tmp_path / "ada.zip", "w") as archive:
        archive.writestr("ada.py", QUICK)
    assert referee.play([tmp_path / "ada.zip"]).winner == "ada"
    (tmp_path / "ada.zip").write_text("being uploaded again")
    assert referee.play([tmp_path / "ada.zip"]).winner == "ada"
