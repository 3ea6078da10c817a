"""The CPU clock for players in threads. `cpu_clock.py` orders the moves; this feeds it the times.

A `ThreadCpuSubmitter` charges its player at the start of each seat call. The `ThreadCpuClock`
samples the players that make no call, so that game time moves even if they spin or sleep for ever.
"""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from scrabble_ref.core.player import GameOver
from scrabble_ref.game.board import Board
from scrabble_ref.game.checker import STALE, Verdict
from scrabble_ref.game.events import Fault
from scrabble_ref.game.moves import Leave, Move, TimeOut
from scrabble_ref.game.solution import copy_solution, plain_cells
from scrabble_ref.game.state import Game
from scrabble_ref.game.tiles import Draw
from scrabble_ref.game.timeline import Answer, Position
from scrabble_ref.isolation.host import stay_on
from scrabble_ref.running.cpu_clock import CpuClock, CpuSubmitter
from scrabble_ref.running.pauses import POLL_INTERVAL, PausableTimer, heartbeat
from scrabble_ref.running.thread_meter import ThreadMeter, Window

SAMPLE_INTERVAL = 0.0004
SECOND_SAMPLE = 0.00005
"""It takes two samples to show sleep, so the second follows soon enough to catch a short one."""
TIME_SLICE = 0.02
"""The real seconds for which a player may run alone, before the next is let run beside it."""

Result = TypeVar("Result")

# A tournament's workers silence the package's own logger, but only they can see these warnings.
_log = logging.getLogger("scrabble_ref.clock")


class ThreadCpuClock(CpuClock):
    """It answers one player at a time, and samples the players whenever no move arrives.

    While one thread computes, it holds the GIL, and the Referee thread gets to take a sample only
    every 5 ms. A rival could sleep unseen in between. With one player running at a time, the GIL
    is free whenever that player sleeps. The order in which they run has no effect on game time.
    """

    def __init__(
        self, game: Game, precedence: Sequence[int], cores: Sequence[int], timer: PausableTimer
    ) -> None:
        super().__init__(game, precedence, cores)
        self._names = game.players
        self._precedence = precedence
        self._timer = timer
        self._submitters: dict[int, ThreadCpuSubmitter] = {}
        self._held_answers: deque[tuple[int, Answer]] = deque()
        self._running: int | None = None
        self._slice_ends = 0.0
        self._last_sample = (0.0, 0.0)
        self._samples_in_slice = 0

    def start(self) -> None:
        stay_on(self._cores)  # but it must preempt, to sample a player that is running

    def submitter(self, *arguments: Any) -> "ThreadCpuSubmitter":
        """For a player in a thread. The arguments are those of a `CpuSubmitter`."""
        submitter = ThreadCpuSubmitter(self._cores, *arguments)
        self._timer.around_pause.append(submitter.meter.off_the_clock)
        self._submitters[submitter.seat] = submitter
        return submitter

    def timeout(self, deadline: float) -> float:
        if self._timer.is_paused():
            return POLL_INTERVAL
        return SECOND_SAMPLE if self._samples_in_slice == 1 else SAMPLE_INTERVAL

    def add(self, move: Move | None) -> None:
        super().add(move)
        if move is None:
            self._samples_in_slice += 1
            self._sample()
        elif move.seat == self._running and _stops_running(move):
            self._running = None

    def next_move(self, deadline: float) -> Move | TimeOut | None:
        if self._timer.is_paused():
            return None
        now = time.perf_counter()
        if self._running is not None and now < self._slice_ends:
            return None
        # Moves are put in order only once all who could run have had their turn, which is cheaper.
        move = None if self._held_answers else super().next_move(deadline)
        if move is None and self._held_answers:
            self._running, answer = self._held_answers.popleft()
            self._slice_ends, self._samples_in_slice = now + TIME_SLICE, 0
            self.answers[self._running].put(answer)
        return move

    def warn(self, warned: set[str]) -> None:
        """After the game, name each player whose time could not be measured exactly, just once."""
        for seat, submitter in self._submitters.items():
            name, reason = self._names[seat], submitter.meter.why_inexact()
            if reason and name not in warned:
                warned.add(name)
                _log.warning(
                    f"{name} {reason}, which the cpu clock measures only roughly in threads. "
                    "This player needs processes to be timed: use --isolation process, on Linux."
                )

    def _send(self, answers: dict[int, Answer]) -> None:
        for seat in self._precedence:  # drawn from the seed, so no seat always runs first
            if seat in answers and seat in self._submitters:
                self._held_answers.append((seat, answers[seat]))
            elif seat in answers:  # a program, in a process of its own
                self.answers[seat].put(answers[seat])

    def _sample(self) -> None:
        now, cpu = heartbeat.now(), time.process_time() - time.thread_time()
        (then, cpu_then), self._last_sample = self._last_sample, (now, cpu)
        if self._timer.is_paused():
            return
        submitters = self._submitters.values()
        working = sum(len(submitter.meter.working()) for submitter in submitters)
        for submitter in submitters:
            submitter.sample(Window(now - then, cpu - cpu_then, working))


def _stops_running(move: Move) -> bool:
    return isinstance(move, Leave) or (isinstance(move, Position) and move.asking)


class ThreadCpuSubmitter(CpuSubmitter):
    """Its methods run in the player's own threads, which take turns through one lock.

    The clock knows one position for each seat, and sends it one answer at a time. So a thread
    keeps the lock while it awaits an answer, and a call from another thread counts after that.
    `ThreadAwareLink` lets no long wait through while another of the player's threads is working.
    """

    def __init__(self, cores: Sequence[int], *arguments: Any) -> None:
        super().__init__(*arguments)
        self.meter = ThreadMeter()
        self._cores = cores
        self._call_lock = threading.RLock()
        self._playing = False
        """From the opening rack until the player leaves."""

    def begin(self, penalty: float) -> None:
        stay_on(self._cores)
        with self.meter.add_this_thread(), self._call_lock:
            super().begin(penalty)
            self.meter.lap()  # what its threads used before now belongs to set-up
            self._playing = True
            self._ask(until=self.time)  # wait for this player's turn to run

    def empty(self) -> bool:
        # Players call this in their inner loops. While nothing can have changed, it takes no lock,
        # and the stopwatch runs on.
        known, stopwatch = self._known, self.meter.stopwatch()
        if stopwatch and self.time + stopwatch.running_for() < known.quiet_until:
            self.raise_if_over()
            return known.round <= self.draw.round
        return self._call(super().empty)

    def submit(self, solution: object, round: int | None = None) -> Verdict:
        draw = self.draw
        round = draw.round if round is None else round
        # A copy takes some microseconds, and twice as many with cold caches: enough to decide a
        # close race. So a board that holds none of the player's code is copied off the clock.
        with self.meter.off_the_clock():
            if cells := _inert_cells(solution, len(draw.tiles)):
                return self._call(self._check, cells, round)
        # Reading any other runs the player's code, which could do all its solving there, or hang.
        # So that is done first, on the player's clock and without the lock.
        return self._call(self._check, copy_solution(solution, draw.tiles), round)

    def take(self, timeout: float | None, newest: bool) -> Draw:
        return self._call(super().take, timeout, newest)

    def pass_round(self, round: int | None = None) -> None:
        self._call(super().pass_round, round)

    def leave(self, fault: Fault | None) -> None:
        with self.meter.off_the_clock(), self._call_lock:
            self.spend(self.meter.lap())
            self._playing = False
            super().leave(fault)

    def sample(self, window: Window) -> None:
        """In the Referee thread: charge the player for what it has used since its last call."""
        # A thread that holds the lock may be waiting for the Referee, which must not wait in turn.
        # Nor need it: that thread reports the player's time itself.
        if self._call_lock.acquire(blocking=False):
            try:
                if self._playing:
                    self.meter.sample(window)
                    if seconds := self.meter.lap():
                        self.spend(seconds, working=True)
            finally:
                self._call_lock.release()

    def _call(self, method: Callable[..., Result], *arguments: object) -> Result:
        """A seat call: charge the player up to now, and nothing for the call itself."""
        with self.meter.stopwatch() or self.meter.add_this_thread():
            with self._call_lock:
                if self._playing:
                    self.spend(self.meter.lap())
                    return method(*arguments)
            # The clock has been told that the player has left, so its other threads are out too.
            self.closed.wait()
            raise GameOver

    def _check(self, copy: object, round: int) -> Verdict:
        started = time.thread_time()
        verdict = super().submit(copy, round)
        if not verdict and verdict is not STALE:
            self.spend(time.thread_time() - started)  # a player pays for its own mistakes
        return verdict


def _inert_cells(solution: object, most: int) -> dict[Any, Any] | None:
    """A copy of a dict or Board of plain numbers and strings. It runs no code of the player's.

    Types are compared with `is`, because even `==` would call a metaclass.
    """
    cells = plain_cells(solution) if type(solution) is Board else solution
    if type(cells) is not dict or len(cells) > most:
        return None
    try:
        items = list(cells.items())
    except RuntimeError:  # another of the player's threads has changed it
        return None
    for square, letter in items:
        is_pair = type(square) is tuple and len(square) == 2
        if not (is_pair and type(square[0]) is type(square[1]) is int and type(letter) is str):
            return None
    return dict(items)
