"""The thread that owns a game: it alone reads the queue and touches the game's state."""

import math
import threading
import time
from collections.abc import Callable, Sequence

from scrabble_ref.game.events import Dealt, Ended, Event, SetUp, Started
from scrabble_ref.game.moves import Leave
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.seeds import shuffled
from scrabble_ref.game.state import Game
from scrabble_ref.plugin.faults import slow_setup
from scrabble_ref.referee import debugger, runner
from scrabble_ref.referee.afterword import afterword
from scrabble_ref.referee.clocks import Clock, WallClock
from scrabble_ref.referee.competitor import CompetitorThread, Ready
from scrabble_ref.referee.inbox import Aborted, Inbox


class RefereeThread(threading.Thread):
    """Plays one game. Each event goes to `publish`, and then None when all is over."""

    def __init__(
        self,
        game: Game,
        clock: Clock,
        competitors: Sequence[CompetitorThread],
        inbox: Inbox,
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
        if not all(competitor.runner.isolated for competitor in competitors):
            inbox.on_pause = self._paused

    def abort(self) -> None:
        self._inbox.abort()

    def run(self) -> None:
        try:
            try:
                self._clock.prepare()
                self._set_up()
                self._play()
            finally:
                self._stop_players()
            for competitor in self._competitors:
                for event in afterword(competitor, self._game):
                    self._publish(event)
            self._publish(self._ended)
        except Aborted:
            pass
        except BaseException as error:
            self.error = error
        finally:
            self._inbox.on_pause = None  # a cycle would keep each game's memory until a collection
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
            report = self._inbox.next(
                math.inf if competitor.was_debugged else deadline - time.monotonic()
            )
            if isinstance(report, Ready):
                self._ready.setdefault(report.seat, report)
            elif time.monotonic() >= deadline and not competitor.was_debugged:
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
            report = self._inbox.next(self._clock.patience())
            for competitor in self._competitors:
                while competitor.desk.mistakes:
                    self._announce(self._clock.hear(competitor.desk.mistakes.popleft()))
            if not isinstance(report, Ready):
                self._announce(self._clock.hear(report))
            self._clock.answer()

    def _paused(self, seconds: float) -> None:
        """An author was in a debugger, which must cost nobody any time."""
        if isinstance(self._clock, WallClock):
            self._clock.forget(seconds)
        for competitor in self._competitors:
            competitor.was_debugged = True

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
        deadline, aborting = time.monotonic() + runner.STOP_GRACE, self._inbox.aborting
        for competitor in self._competitors:
            ready = self._ready.get(competitor.desk.seat)
            if competitor.is_alive() and competitor.runner.isolated:
                competitor.join()
            elif competitor.is_alive() and not (ready and ready.fault):
                competitor.join(max(0.0, deadline - time.monotonic()))
                while not aborting.is_set() and debugger.wait_for_debugger(aborting):
                    competitor.join(runner.STOP_GRACE)
