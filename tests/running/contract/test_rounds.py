"""Deals, passes and time-outs."""

import queue
import threading

import pytest

from scrabble_ref import GameOver, PlayScrabble, player
from tests.running.contract.modes import in_threads_and
from tests.toys import Idle, Quick, gos, line, of_kind, quick, won_cleanly


def test_the_first_legal_board_of_the_last_round_wins(play):
    seen = []
    result = play(Idle, Quick, on_event=seen.append)
    won_cleanly(result, "Quick")
    assert gos(result) == [("Quick", 1), ("Quick", 2), ("Quick", 3)]
    assert (result.players, result.seed, list(result.events)) == (("Idle", "Quick"), 1, seen)
    times = [event.time for event in result.events]
    assert times == sorted(times)


@in_threads_and("cpu", "wall")
def test_when_all_pass_the_next_tile_is_dealt_and_nobody_wins(play):
    @player
    def passes(turn):
        return None

    class Returns(PlayScrabble):
        def start_competition(self, seat):
            pass

    result = play(Idle, passes, Returns)
    won_cleanly(result, None)
    assert [event.reason for event in of_kind(result, "stall")] == ["passed"] * 3


@in_threads_and("cpu", "wall")
def test_waiting_with_a_timeout_is_not_passing(play):
    class Patient(PlayScrabble):
        def start_competition(self, seat):
            while True:
                seat.queue.get(timeout=50)

    result = play(Patient, round_timeout=0.02)
    won_cleanly(result, None)
    assert [event.reason for event in of_kind(result, "stall")] == ["timeout"] * 3


@in_threads_and("cpu", "wall")
def test_a_timeout_on_the_queue_raises_empty(play):
    class Impatient(Quick):
        def start_competition(self, seat):
            for take in (seat.queue.get, seat.queue.latest):
                try:
                    take(timeout=0.002)
                except queue.Empty:
                    continue
                raise AssertionError("a tile came from nowhere")
            super().start_competition(seat)

    result = play(Impatient)
    won_cleanly(result, "Impatient")
    assert of_kind(result, "go")[0].time >= 0.004


@in_threads_and("cpu")
def test_a_second_thread_may_wait_for_tiles_without_passing(play):
    class Listener(PlayScrabble):
        def start_competition(self, seat):
            heard = queue.Queue()

            def listen():
                try:
                    while True:
                        heard.put(seat.queue.get())
                except GameOver:
                    heard.put(None)

            threading.Thread(target=listen, daemon=True).start()
            seat.submit(line(seat.tiles))
            while draw := heard.get():
                seat.submit(line(draw.tiles))

    result = play(Listener, Idle)
    won_cleanly(result, "Listener")
    assert of_kind(result, "stall") == []


@in_threads_and("cpu", "wall")
def test_a_player_may_ignore_new_tiles(play):
    class Behind(PlayScrabble):
        def start_competition(self, seat):
            while seat.queue.empty():
                pass
            assert seat.tiles == "AA"
            assert seat.submit(line("AA")).reason == "stale"
            assert seat.submit("not even a board").reason == "stale"
            assert seat.queue.get() == (2, "A", "AAA")
            assert seat.queue.get() == (3, "A", "AAAA")
            assert seat.submit(line(seat.tiles))

    @player
    def early(turn):
        return line(turn.tiles) if len(turn.tiles) < 4 else None

    result = play(Behind, early)
    won_cleanly(result, "Behind")
    assert of_kind(result, "illegal") == []


@pytest.mark.parametrize(
    ("start", "final", "per_go", "sizes"),
    [(2, 2, 1, [2]), (7, 15, 2, [7, 9, 11, 13, 15]), (3, 40, 20, [3, 23, 40])],
)
@in_threads_and("cpu")
def test_any_length_of_game(play, start, final, per_go, sizes):
    result = play(quick, start_tiles=start, final_tiles=final, tiles_per_go=per_go)
    assert [len(go.board) for go in of_kind(result, "go")] == sizes


@in_threads_and("cpu")
def test_the_seed_decides_the_tiles_and_each_players_random(play):
    class Tells(PlayScrabble):
        def start_competition(self, seat):
            raise ValueError(f"{seat.tiles} {seat.random.random()}")

    def told(seed):
        result = play(Tells, Tells, seed=seed, bag=None, start_tiles=4)
        return [result.faults[name].message for name in ("Tells", "Tells#2")]

    first = told(1)
    assert first == told(1)
    assert len({message.split()[2] for message in first + told(2)}) == 4
