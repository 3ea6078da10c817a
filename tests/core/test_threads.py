"""Promises that are tested by forcing an order on threads that share memory with the test."""

import queue
import sys
import threading
import time
import zipfile
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import pytest

from scrabble_ref import GameOver, PlayScrabble, Referee, ScrabbleError
from scrabble_ref.core.competitor_thread import CompetitorThread
from scrabble_ref.core.submitter import Delivery, SolutionSubmitter
from scrabble_ref.game.audit import audit
from scrabble_ref.game.moves import Submission
from scrabble_ref.game.state import Game
from scrabble_ref.game.tiles import Draw, draws
from scrabble_ref.running import thread_runner
from scrabble_ref.running.pauses import heartbeat
from tests.classroom import QUICK
from tests.toys import RULES, WORDS, Idle, Quick, gos, line, of_kind, won_cleanly

PATIENCE = 30


class Opener(PlayScrabble):
    """Calls go in every round but the last."""

    def start_competition(self, seat):
        while len(seat.tiles) < 4:
            seat.submit(line(seat.tiles))
            seat.queue.get()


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
    sent, tile_queue = [], queue.Queue()
    submitter = SolutionSubmitter(0, sent.append, lambda: 0.0, WORDS, RULES, tile_queue)
    tile_queue.put(Delivery(Draw(1, "AA", "AA"), 0.0))
    submitter.begin(penalty=0)
    verdicts = [bool(submitter.submit(line(tiles))) for tiles in ("AB", "AA", "AA")]
    assert verdicts == [False, True, True]
    submitter.pass_round()
    assert sent == [Submission(0, 0.0, 1, line("AA"))]


def test_only_the_referee_thread_changes_the_game(referee):
    threads = set()

    def note(frame, event, argument):
        if isinstance(frame.f_locals.get("self"), Game):
            threads.add(threading.current_thread().name)

    threading.setprofile(note)
    try:
        referee.play([Quick, Quick, Idle])
    finally:
        threading.setprofile(None)
    assert threads == {"Referee"}


@pytest.mark.skipif(not hasattr(time, "pthread_getcpuclockid"), reason="needs threads' clocks")
def test_the_referee_uses_no_cpu_while_it_waits(referee):
    class Thinker(Quick):
        def start_competition(self, seat):
            [thread] = [t for t in threading.enumerate() if t.name == "Referee"]
            used = partial(time.clock_gettime, time.pthread_getcpuclockid(thread.ident))
            for _ in range(100):  # it may still be busy with the deal
                before = used()
                with pytest.raises(queue.Empty):
                    seat.queue.get(timeout=0.12)
                if used() == before:
                    super().start_competition(seat)

    won_cleanly(referee.play([Thinker]), "Thinker")


def test_a_rack_never_goes_backwards_when_two_threads_take_draws_at_once():
    has_taken, overtaken, tile_queue = threading.Event(), threading.Event(), queue.Queue()

    def suspend_after_taking(frame, event, argument):
        if event == "return" and frame.f_code is queue.Queue.get.__code__:
            has_taken.set()
            overtaken.wait(PATIENCE)

    def take_slowly():
        sys.setprofile(suspend_after_taking)
        submitter.take(PATIENCE, newest=False)

    for draw in draws("AAA", replace(RULES, final_tiles=3)):
        tile_queue.put(Delivery(draw, 0.0))
    submitter = SolutionSubmitter(0, print, time.monotonic, WORDS, RULES, tile_queue)
    slow = threading.Thread(target=take_slowly)
    slow.start()
    has_taken.wait(PATIENCE)
    submitter.take(PATIENCE, newest=False)
    overtaken.set()
    slow.join()
    assert submitter.draw.tiles == "AAA"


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

    def observer(event):
        if event.kind == "deal" and event.round == 3:
            last_round.set()

    assert referee.play([Sleeper, Opener], on_event=observer).winner == "Sleeper"


def test_game_over_unwinds_the_player_and_then_stop_playing_runs_once_in_its_thread(
    referee, monkeypatch
):
    monkeypatch.setattr("scrabble_ref.core.faults.STOP_GRACE", PATIENCE)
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
    assert public == {
        "tiles",
        "queue",
        "submit",
        "dictionary",
        "rules",
        "random",
        "round",
        "give_up",
    }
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
    class Studious(Quick):
        def set_dictionary(self, dictionary):  # takes an hour, as far as the runner can tell
            later = SimpleNamespace(now=lambda: heartbeat.now() + 3600)
            monkeypatch.setattr(thread_runner, "heartbeat", later)

    def winner(**rules):
        monkeypatch.undo()
        return Referee(WORDS, rules=replace(RULES, **rules)).play([Studious]).winner

    assert winner(setup_time=7200) == "Studious"
    assert winner(setup_time=0, round_timeout=0.01) is None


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


def test_a_last_board_that_is_being_checked_as_the_rival_wins_is_recorded_as_late():
    reading, won = threading.Event(), threading.Event()

    class Slow:
        def items(self):
            reading.set()
            won.wait(PATIENCE)
            return line("AA").items()

    class Loser(PlayScrabble):
        def start_competition(self, seat):
            seat.submit(Slow())
            seat.queue.get()

    class Winner(Quick):
        def start_competition(self, seat):
            reading.wait(PATIENCE)
            try:
                super().start_competition(seat)
            finally:
                won.set()

    referee = Referee(WORDS, rules=replace(RULES, final_tiles=2))
    result = referee.play([Loser, Winner])
    assert [(e.kind, getattr(e, "player", None)) for e in result.events[-3:]] == [
        ("go", "Winner"),
        ("late", "Loser"),
        ("end", None),
    ]
    assert result.winner == "Winner"
    audit(result.events, WORDS)
