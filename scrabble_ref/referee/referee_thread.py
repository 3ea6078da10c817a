"""The thread that owns a game: it alone reads the queue and touches the game's state."""

import math
import queue
import threading
import time
from collections.abc import Callable, Sequence

from scrabble_ref.game.events import (
    Abandoned,
    Dealt,
    Ended,
    Event,
    Faulted,
    Printed,
    SetUp,
    Started,
)
from scrabble_ref.game.moves import Leave, Move
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.seeds import shuffled
from scrabble_ref.game.state import Game
from scrabble_ref.plugin.faults import slow_setup
from scrabble_ref.referee import runner
from scrabble_ref.referee.clocks import Clock
from scrabble_ref.referee.competitor import Abort, CompetitorThread, Ready

Report = Move | Ready | Abort


class _Aborted(Exception):
    pass


class RefereeThread(threading.Thread):
    """Plays one game. Each event goes to `publish`, and then None when all is over."""

    def __init__(
        self,
        game: Game,
        clock: Clock,
        competitors: Sequence[CompetitorThread],
        inbox: queue.Queue[Report],
        rules: Rules,
        seed: int,
        publish: Callable[[Event | None], None],
    ) -> None:
        super().__init__(name="Referee", daemon=True)
        self.error: BaseException | None = None
        self.finished = threading.Event()
        """Safer to wait on than `join()`, which Ctrl-C leaves believing that the thread ended."""
        self._game = game
        self._clock = clock
        self._competitors = competitors
        self._inbox = inbox
        self._rules = rules
        self._seed = seed
        self._publish = publish
        self._ended: Ended | None = None
        self._ready: dict[int, Ready] = {}

    def abort(self) -> None:
        self._inbox.put(Abort())

    def run(self) -> None:
        try:
            try:
                self._clock.prepare()
                self._set_up()
                self._play()
            finally:
                self._stop_players()
            self._close_record()
        except _Aborted:
            pass
        except BaseException as error:
            self.error = error
        finally:
            self._publish(None)
            self.finished.set()

    def _set_up(self) -> None:
        order = shuffled(self._competitors, self._seed, "start")
        for competitor in order:
            competitor.start()
            # Threads set up one at a time, or each would be slowed by its rivals.
            if not competitor.runner.isolated:
                self._await_ready(competitor, self._rules.setup_time + runner.SETUP_GRACE)
        for competitor in order:
            self._await_ready(competitor, math.inf)

    def _await_ready(self, competitor: CompetitorThread, limit: float) -> None:
        seat, deadline = competitor.desk.seat, time.monotonic() + limit
        while seat not in self._ready:
            report = self._next_report(deadline - time.monotonic())
            if isinstance(report, Ready):
                self._ready.setdefault(report.seat, report)
            elif report is None:
                self._ready[seat] = Ready(seat, fault=slow_setup(competitor.runner.stage, limit))
                competitor.desk.close()

    def _play(self) -> None:
        self._publish(Started(0.0, self._game.players, self._seed, self._rules, self._clock.name))
        readiness = [self._ready[seat] for seat in sorted(self._ready)]
        for ready in readiness:
            if ready.fault is None:
                self._publish(SetUp(0.0, self._game.players[ready.seat], ready.took))
        self._announce(self._clock.start())
        for ready in readiness:
            if ready.fault is not None:
                self._announce(self._clock.hear(Leave(ready.seat, 0.0, 1, ready.fault)))
        while not self._game.over:
            report = self._next_report(self._clock.patience())
            for competitor in self._competitors:
                while competitor.desk.mistakes:
                    self._announce(self._clock.hear(competitor.desk.mistakes.popleft()))
            if not isinstance(report, Ready):
                self._announce(self._clock.hear(report))
            self._clock.answer()

    def _next_report(self, timeout: float) -> Move | Ready | None:
        try:
            report = self._inbox.get(timeout=min(max(0.0, timeout), threading.TIMEOUT_MAX))
        except queue.Empty:
            return None
        if isinstance(report, Abort):
            raise report.error or _Aborted
        return report

    def _announce(self, events: list[Event]) -> None:
        """Deal first, and only then tell the observer."""
        for event in events:
            if isinstance(event, Dealt):
                # Whoever is woken first or last has an edge, so the seed picks the order.
                for competitor in shuffled(self._competitors, self._seed, "deal", event.round):
                    competitor.turn_over(event.round, self._game.visible_at[event.round - 1])
        for event in events:
            if isinstance(event, Ended):
                self._ended = event  # kept back until the players have stopped
            else:
                self._publish(event)

    def _stop_players(self) -> None:
        for competitor in self._competitors:
            competitor.desk.close()
        deadline = time.monotonic() + runner.STOP_GRACE
        for competitor in self._competitors:
            ready = self._ready.get(competitor.desk.seat)
            if competitor.is_alive() and competitor.runner.isolated:
                competitor.join()
            elif competitor.is_alive() and not (ready and ready.fault):
                competitor.join(max(0.0, deadline - time.monotonic()))

    def _close_record(self) -> None:
        now = self._game.time
        for competitor in self._competitors:
            if competitor.runner.stage == "stop_playing":
                self._publish(Faulted(now, competitor.player, runner.SLOW_TO_STOP))
            elif competitor.runner.stage == "play":
                self._publish(Abandoned(now, competitor.player))
            if competitor.runner.output:
                self._publish(Printed(now, competitor.player, competitor.runner.output))
        self._publish(self._ended)
