"""One short game of one player under one schedule.

The player has the real Seat, ThreadAwareLink and SolutionSubmitter, so what counts as a board or a
pass is as in any game. A scheduled thread stands in for the Referee. There is no rival, but a
schedule can deal a tile at any line, which is all that a player ever sees of one.

A round that nobody ends goes on until the player has nothing more to do, or the next tile would
hide a lost wake-up. What then counts as a bug is for the `Judge` to say.
"""

import math
import queue
import sys
import time
from collections.abc import Callable
from random import Random
from types import FrameType
from typing import Any

from scrabble_ref.core.faults import UNWIND_GRACE
from scrabble_ref.core.function_player import Player, instance_of
from scrabble_ref.core.player import GameOver, PlayScrabble, Seat
from scrabble_ref.core.submitter import Deliveries, Delivery, SolutionSubmitter
from scrabble_ref.game.checker import Verdict
from scrabble_ref.game.moves import Move, Submission
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.tiles import Draw, draws
from scrabble_ref.player_threads import PlayerThreads, ThreadAwareLink, ending_on
from scrabble_ref.races.choosing import Chooser, CutIn
from scrabble_ref.races.judge import Judge
from scrabble_ref.races.schedule import (
    LAST_VISIT,
    MOST_CHANGES,
    START_TILES,
    TILES,
    Change,
    Place,
    Schedule,
)
from scrabble_ref.races.scheduler import SLICE, Observer, ScheduledThread, Site, Stopped, scheduler
from scrabble_ref.races.spins import SpinWatch
from scrabble_ref.words.dictionary import Dictionary

ROUND_TIMEOUT = 1.0
"""What the player is told, as in a tournament. It is given twice that."""
SET_UP_TIME = 40.0
SET_UP_LINES = 30_000_000
LONGEST_GAME = 5.0
"""Real seconds. Only a search that is heavy in a library's code gets that far. Nothing is
judged after that, as it depends on the machine."""
_LOOK_EVERY = 0.05

_real_time = time.process_time


class Trial(Observer):
    def __init__(
        self,
        schedule: Schedule,
        words: Dictionary,
        judge: Judge,
        threads: PlayerThreads,
        chooser: Chooser | None = None,
        first_round: int = 1,
    ) -> None:
        """With a `first_round`, the game opens with the rack of that round."""
        self.changes: list[Change] = []
        """Those that have been made, whether the schedule had them or the `chooser` chose them."""
        self.places: list[Place] = []
        """All at which one could have been made."""
        self.cut_ins: list[CutIn] = []
        self.is_last = True
        """Otherwise the player's threads are left running, for another game."""
        self._schedule = schedule
        self._planned = {change.place: change for change in schedule.changes}
        self._chooser = chooser
        self._judge = judge
        self._threads = threads
        tiles = TILES[schedule.game][: START_TILES + schedule.rounds - 1]
        rules = Rules(
            start_tiles=START_TILES + first_round - 1,
            final_tiles=len(tiles),
            deal="mirrored",
            round_timeout=ROUND_TIMEOUT,
        )
        self._draws = draws(tiles, rules)
        self._tile_queue: Deliveries = queue.Queue()
        self._submitter = SolutionSubmitter(
            0, self._on_move, lambda: scheduler.now, words, rules, self._tile_queue
        )
        # The link is told of each tile, so it need not look for one every millisecond.
        self._link = ThreadAwareLink(self._submitter, threads, lambda: _LOOK_EVERY)
        self._seat = Seat(_WatchedLink(self._link, judge), words, rules, Random())
        self._spins = SpinWatch(self._seat.random)
        self._player: PlayScrabble | None = None
        self._has_unwound = self._has_stopped = False
        self._last_line = self._real_deadline = math.inf
        self._deadline = 0.0
        self._patience = (0.0, 0)

    @property
    def has_begun(self) -> bool:
        return self._player is not None

    def play(self, load: Callable[[], Player]) -> None:
        """In the scheduler's first thread, which is the player's, as in a process."""
        scheduler.observer = self
        self._referee = self._judge.referee = scheduler.start(self._run_referee, "referee")
        try:
            with ending_on(GameOver):
                self._compete(load)
            self._submitter.leave(None)
            self._judge.has_returned = True
            self._submitter.closed.wait()
            self._has_unwound = True
            self._stop_playing()
        except BaseException as error:
            if not scheduler.is_stopping:
                self._judge.crashed(error)
            scheduler.stop()
        self._judge.has_finished = True
        self._wake_referee()
        while not self._referee.has_ended:
            scheduler.block(self._referee)

    def _compete(self, load: Callable[[], Player]) -> None:
        with self._threads.as_main_thread():
            player = instance_of(load())
            player.set_dictionary(self._seat.dictionary)
            self._player, self._real_deadline = player, _real_time() + LONGEST_GAME
            self._next_round()
            self._submitter.begin(penalty=0)
            player.start_competition(self._seat)
        self._link.outlast_threads()

    def _stop_playing(self) -> None:
        if self._player is not None and not self._has_stopped:
            self._has_stopped = True
            with ending_on(GameOver):
                self._player.stop_playing()

    # The referee

    def _run_referee(self) -> None:
        judge, closed = self._judge, self._submitter.closed
        if not self._wait_until(lambda: self.has_begun, SET_UP_TIME, SET_UP_LINES):
            judge.set_up_never_ends()
        while not closed.is_set():
            self._await_end_of_round()
        if not self._wait_until(lambda: self._has_unwound, UNWIND_GRACE, judge.most_lines):
            scheduler.start(self._stop_from_outside, "stop_playing")
        self._wait_until(judge.all_have_ended, judge.grace, judge.most_lines)
        judge.game_has_ended(self._threads)
        if self.is_last:
            scheduler.stop()

    def _await_end_of_round(self) -> None:
        judge, round = self._judge, self._judge.round
        seconds, lines = judge.patience(2 * ROUND_TIMEOUT)
        if not self._wait_until(lambda: round.is_over, seconds, lines):
            judge.nothing_more_came(is_busy=self._is_out_of_lines())
        is_last = round.draw == self._draws[-1]
        if is_last and not self._wait_until(judge.has_no_pile, 2 * ROUND_TIMEOUT, judge.most_lines):
            judge.piled_up()
        if judge.round is round and not self._submitter.closed.is_set():
            self._next_round()

    def _stop_from_outside(self) -> None:
        try:
            self._stop_playing()
        except Exception as error:
            self.on_error(error, escaped=True)

    def _wait_until(self, is_done: Callable[[], bool], seconds: float, lines: int) -> bool:
        """Give up once no thread is ready after so many seconds, or after so many lines."""
        self._patience = (seconds, lines)
        self._renew_patience()
        while not is_done():
            if _real_time() > self._real_deadline:
                self._judge.takes_too_long()
            is_idle = scheduler.now >= self._deadline and not scheduler.ready
            if (is_idle or self._is_out_of_lines()) and not scheduler.paused:
                return False
            scheduler.block(self, max(min(seconds, _LOOK_EVERY), self._deadline - scheduler.now))
        return True

    def _renew_patience(self) -> None:
        self._deadline = scheduler.now + self._patience[0]
        self._last_line = scheduler.lines + self._patience[1]

    def _is_out_of_lines(self) -> bool:
        return scheduler.lines > self._last_line

    def _wake_referee(self) -> None:
        scheduler.wake_all(self)

    def _next_round(self, by_rival: bool = False) -> None:
        dealt = self._judge.round.draw.round
        draw = self._draws[dealt] if dealt < len(self._draws) else None
        if draw is None:
            self._submitter.close()
        else:
            self._tile_queue.put_nowait(Delivery(draw, scheduler.now))
            scheduler.slices = 0
            for thread in scheduler.threads:
                thread.visits.clear()
        self._threads.announce_change()
        self._judge.dealt(draw, by_rival)
        self._wake_referee()

    def _on_move(self, move: Move) -> None:
        self._judge.moved(move.round, is_go=isinstance(move, Submission))
        self._wake_referee()

    # The schedule

    def on_line(self, thread: ScheduledThread, visit: int) -> None:
        if visit <= LAST_VISIT and thread is not self._referee:
            self._judge.story.reached(thread)
            round = self._judge.round.draw.round
            if round or len(scheduler.threads) > 2:  # in set-up, as a rule, it is alone
                self._consider(Place(round, thread.number, thread.site[1], visit), thread)
        elif scheduler.lines > self._last_line and not scheduler.paused:
            self._wake_referee()

    def _consider(self, place: Place, thread: ScheduledThread) -> None:
        self.places.append(place)
        change = self._planned.get(place)
        if self._chooser and len(self.changes) < MOST_CHANGES:
            change = self._chooser.choose(place, others_paused=bool(scheduler.paused))
        if change is None:
            if scheduler.paused and place.visit <= 2:
                held_at = scheduler.paused[-1].site
                self.cut_ins.append(CutIn(held_at, thread.site, place, len(self.changes)))
            return
        self.changes.append(change)
        self._judge.story.begin()
        for _ in range(change.deals):
            if place.round and not self._submitter.closed.is_set():
                self._next_round(by_rival=True)
        for other in scheduler.paused if change.resumes else ():
            if other.waiting_for is not None:
                scheduler.wake(other)
        if change.pause is not None:
            with self._judge.pausing(thread, change.pause / 1e6):
                scheduler.pause(change.pause / 1e6)
            self._renew_patience()

    def on_start(self, thread: ScheduledThread) -> None:
        self._judge.started(thread)
        self._last_line -= SLICE  # a start takes as long as that many lines
        if self._schedule.eager:
            scheduler.hand_over(thread)

    # What the judge is told

    def on_slice(self, thread: ScheduledThread) -> None:
        self._judge.ran_a_slice(thread)
        if _real_time() > self._real_deadline:
            self._wake_referee()

    def on_block(self, thread: ScheduledThread) -> None:
        self._spins.forget(thread)
        if self._referee not in (thread, thread.waiting_for):
            self._judge.story.blocked(thread, sys._getframe())

    def on_time_out(self, thread: ScheduledThread, target: object, seconds: float) -> None:
        if thread is not self._referee:
            self._judge.timed_out(thread, target, seconds)

    def on_end(self, thread: ScheduledThread) -> None:
        if thread is not self._referee:
            self._judge.story.ended(thread)
            self._wake_referee()

    def on_error(self, error: BaseException, *, escaped: bool) -> None:
        if not scheduler.is_stopping and not isinstance(error, Stopped):
            self._judge.raised(error, escaped=escaped)

    def on_loop(self, site: Site) -> None:
        self._spins.enter(site)

    def on_turn(self, site: Site, counters: tuple[str, ...], frame: FrameType) -> None:
        if self._judge.looks_for_spins() and self._spins.turn(site, counters, frame):
            self._judge.spins(scheduler.current)


class _WatchedLink:
    """Each use of the seat is a switch point, as in `tiles, round = seat.tiles, seat.round`."""

    def __init__(self, link: ThreadAwareLink, judge: Judge) -> None:
        self._link = link
        self._judge = judge

    def _reach(self) -> ScheduledThread:
        thread = scheduler.current
        scheduler.reach(self._judge.story.locate(thread, sys._getframe(2)))
        return thread

    @property
    def draw(self) -> Draw:
        self._reach()
        return self._link.draw

    def empty(self) -> bool:
        self._reach()
        return self._link.empty()

    def take(self, timeout: float | None, newest: bool) -> Draw:
        with self._judge.taking(thread := self._reach(), timeout):
            draw = self._link.take(timeout, newest)
        self._judge.story.note(thread, f"takes rack {draw.round}")
        return draw

    def submit(self, solution: Any, round: int | None) -> Verdict:
        thread, draw = self._reach(), self._link.draw
        verdict = self._link.submit(solution, round)
        self._judge.submitted(thread, solution, draw, verdict)
        return verdict

    def pass_round(self, round: int | None = None) -> None:
        thread, draw = self._reach(), self._link.draw
        self._link.pass_round(round)
        self._judge.gave_up(thread, draw.round if round is None else round)
