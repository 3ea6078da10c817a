"""One thread for each player. It holds the player's hidden tiles, and runs the player."""

import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Protocol

from scrabble_ref.core.submitter import Deliveries, Delivery, SolutionSubmitter
from scrabble_ref.game.events import (
    Abandoned,
    Event,
    Fault,
    Faulted,
    Lagged,
    Printed,
    worker_failure,
)
from scrabble_ref.game.tiles import Draw


@dataclass(frozen=True)
class FinalReport:
    """What can be said of a player only once its game is over."""

    lag: tuple[float, int] | None = None
    """How long it left a draw untaken, and in which round, if the runner thinks that notable."""
    fault: Fault | None = None
    abandoned: bool = False
    worker_failure: Fault | None = None
    output: str = ""

    def events(self, time: float, player: str) -> Iterator[Event]:
        if self.lag:
            yield Lagged(time, player, round=self.lag[1], seconds=self.lag[0])
        if self.fault:
            yield Faulted(time, player, self.fault)
        if self.abandoned:
            yield Abandoned(time, player)
        if raised := self.worker_failure:
            yield Printed(time, player, worker_failure(raised, whole=True), raised)
        if self.output:
            yield Printed(time, player, self.output)


class Runner(Protocol):
    """Runs one player for one game, and keeps it to its time limits.

    One kind calls the player's methods in the CompetitorThread itself. The other keeps the player
    in a process, and calls the SolutionSubmitter on its behalf. Both are in `running/`.
    """

    def set_up(self) -> float:
        """Make the player and call `set_dictionary`. Return the seconds that this took."""

    def play(self) -> None:
        """Wait for the opening rack, call `start_competition` and, at the end, `stop_playing`."""

    def close(self) -> None:
        """Release what the player held. Called last, whatever has happened."""

    def await_set_up(self, ready: Future[float]) -> None:
        """Called from outside the thread: wait for set-up within its limit, or raise why not."""

    def final_report(self, thread: threading.Thread, ended_at: float, time: float) -> FinalReport:
        """Called from outside the thread: wait for the player to stop, but only within its limit.

        The game ended at `ended_at` by `time.monotonic()`, which was `time` on the game's clock.
        """


class CompetitorThread(threading.Thread):
    """The trusted side of one player. The player itself gets only a Seat.

    A thread cannot safely be killed, as it may hold a queue's lock. So this is a daemon thread:
    if its player never stops it is left behind, and cannot keep the program from exiting.
    """

    def __init__(
        self,
        player: str,
        hidden_draws: Sequence[Draw],
        make_submitter: Callable[[Deliveries], SolutionSubmitter],
        make_runner: Callable[[SolutionSubmitter], Runner],
        abort: Callable[[BaseException], None],
    ) -> None:
        super().__init__(name=f"CompetitorThread {player}", daemon=True)
        self.player = player
        self._hidden_draws = hidden_draws
        # Room for every draw and for the sentinel at the end, so that go() never blocks.
        self._tile_queue: Deliveries = queue.Queue(maxsize=len(hidden_draws) + 1)
        self.submitter = make_submitter(self._tile_queue)
        self.runner = make_runner(self.submitter)
        self.ready: Future[float] = Future()
        """The seconds that set-up took, or why it failed. The game starts once all are known."""
        self._abort = abort

    def go(self, round: int, visible_at: float) -> None:
        """Turn over the player's tiles for `round`. This runs in the Referee thread."""
        self._tile_queue.put_nowait(Delivery(self._hidden_draws[round - 1], visible_at))

    def run(self) -> None:
        try:
            self.ready.set_result(self.runner.set_up())
            self.runner.play()
        except BaseException as error:
            # In play, the runner reports a player's exception as a fault. So this one is the
            # referee's own, and no fair result can come of the game.
            if not self.ready.done():
                self.ready.set_exception(error)
            elif not self.submitter.closed.is_set():
                self._abort(error)
        finally:
            self.runner.close()
