"""The thread that owns a game. It alone reads the queue of moves and touches the game's state."""

import queue
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from scrabble_ref.core.clock import Clock
from scrabble_ref.core.competitor_thread import CompetitorThread, FinalReport
from scrabble_ref.game.events import Event
from scrabble_ref.game.moves import Move, Submission, TimeOut
from scrabble_ref.game.seeds import derive
from scrabble_ref.game.state import Game


@dataclass
class Abort(Exception):
    """Stop now, with no result: the caller has called the game off, or `error` has spoiled it."""

    error: BaseException | None = None


Messages = queue.Queue[Move | Abort]
"""The Referee's queue. Of the moves, it carries a legal `Submission`, a `Pass` and a `Leave`."""


class RefereeThread(threading.Thread):
    """Plays one game between competitors that have been started and have finished their set-up.

    Each event goes to `publish`, which must not block, and then None when all is over.
    """

    def __init__(
        self,
        game: Game,
        clock: Clock,
        competitors: Sequence[CompetitorThread],
        messages: Messages,
        seed: int,
        publish: Callable[[Event | None], None],
    ) -> None:
        super().__init__(name="Referee", daemon=True)
        self.error: BaseException | None = None
        self.finished = threading.Event()
        """Wait on this, not on `join()`: after Ctrl-C in a join, Python thinks the thread ended."""
        self._game = game
        self._clock = clock
        self._competitors = competitors
        self._queue = messages
        self._random = Random(derive(seed, "waking"))
        self._publish = publish
        self._unpublished: list[Event] = []

    def run(self) -> None:
        try:
            try:
                self._play()
            finally:
                reports = self.stop_players()
            self._announce_the_end(reports)
        except Abort as abort:
            self.error = abort.error
        except BaseException as error:
            self.error = error
        finally:
            self._publish(None)
            self.finished.set()

    def _play(self) -> None:
        """Play every round. The winner is whoever is first to finish the last one."""
        self._clock.start()
        self._unpublished += self._game.start()
        for round in range(1, self._game.rounds + 1):
            self._call_go(round)
            self._await_first_legal_board(round)
        # A rival that loses narrowly should learn by how much, as it does in any other round. So
        # on a clock that shows a go only after a delay, its moves are taken until then.
        if self._game.winner is not None and self._game.delay:
            while not isinstance(move := self._next_move(), TimeOut):
                self._unpublished += self._game.apply(move)
        self._publish_events()

    def _call_go(self, round: int) -> None:
        """Give every player its tiles for this round."""
        # Whoever is woken first or last has an edge, so the seed picks the order.
        order = list(self._competitors)
        self._random.shuffle(order)
        for competitor in order:
            competitor.go(round, self._game.visible_at[round - 1])

    def _await_first_legal_board(self, round: int) -> None:
        """The round also ends if all pass, or if its time runs out."""
        # Two players may both finish before either hears of the other, so both boards are queued.
        # The first one ends the round. The second still names that round when it is taken, so
        # the game records it as late, and it does not end the next.
        while self._game.is_playing(round):
            self._publish_events()
            self._unpublished += self._game.apply(self._next_move())

    def _next_move(self) -> Move | TimeOut:
        """This is the only wait during play, and it is never for one player in particular."""
        while (move := self._clock.next_move(self._game.deadline)) is None:
            try:
                message = self._queue.get(timeout=self._clock.timeout(self._game.deadline))
            except queue.Empty:
                message = None
            if isinstance(message, Abort):
                raise message
            # Illegal boards are not worth waking this thread for, so they are collected in passing.
            for competitor in self._competitors:
                while competitor.submitter.illegal:
                    self._clock.add(competitor.submitter.illegal.popleft())
            self._clock.add(message)
        return move

    def _publish_events(self) -> None:
        """Publishing wakes the caller's thread, so it is put off until any new tiles are dealt."""
        for event in self._unpublished:
            self._publish(event)
        self._unpublished.clear()

    def stop_players(self) -> list[FinalReport]:
        """Close every seat, so that it raises `GameOver`, and then wait for each player to stop.

        If a game is called off before this thread has started, its maker calls this instead.
        """
        for competitor in self._competitors:
            competitor.submitter.close()
        ended_at, end = time.monotonic(), self._game.time
        return [each.runner.final_report(each, ended_at, end) for each in self._competitors]

    def _announce_the_end(self, reports: list[FinalReport]) -> None:
        # A board that was being checked as its seat closed has reached the queue since.
        while not self._queue.empty():
            if isinstance(message := self._queue.get(), Submission):
                self._unpublished += self._game.apply(message)
        for competitor, report in zip(self._competitors, reports, strict=True):
            self._unpublished += report.events(self._game.time, competitor.player)
        self._unpublished.append(self._game.end())
        self._publish_events()
