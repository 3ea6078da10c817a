"""One thread for each player."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from scrabble_ref.game.events import Fault
from scrabble_ref.game.tiles import Draw
from scrabble_ref.plugin.entry import Entry
from scrabble_ref.plugin.faults import PlayerFailed
from scrabble_ref.plugin.loader import LoadError
from scrabble_ref.referee.desk import Delivery, Desk
from scrabble_ref.referee.runner import Runner


@dataclass(frozen=True)
class Ready:
    """A player's set-up is over: it waits for its rack, or has failed with `fault`."""

    seat: int
    took: float = 0.0
    fault: Fault | None = None


@dataclass(frozen=True)
class Abort:
    """Stop the game now, without a result."""

    error: BaseException | None = None


class Prompt:
    """A player has stopped in the debugger."""


class CompetitorThread(threading.Thread):
    """Holds one player's hidden tiles and runs that player, whose boards it checks at its desk.

    It is a daemon, so a player that never stops cannot keep the program from exiting.
    """

    def __init__(
        self,
        entry: Entry,
        draws: Sequence[Draw],
        desk: Desk,
        runner: Runner,
        setup_time: float,
        post: Callable[[Ready | Prompt | Abort], None],
    ) -> None:
        super().__init__(name=f"CompetitorThread {entry.name}", daemon=True)
        self.player = entry.name
        self._in_tournament = entry.packed is not None
        self.desk = desk
        self.runner = runner
        self.was_debugged = False
        self._draws = draws
        self._setup_time = setup_time
        self._post = post

    def turn_over(self, round: int, visible_at: float) -> None:
        """Feed the player its next draw. Called by the Referee thread, and never blocks."""
        self.desk.tiles.put_nowait(Delivery(self._draws[round - 1], visible_at))

    def report_prompt(self) -> None:
        self.was_debugged = True
        self._post(Prompt())

    def run(self) -> None:
        try:
            took = self._set_up()
            self._post(Ready(self.desk.seat, took))
            self.runner.play(
                penalty=0.0 if self.was_debugged else max(0.0, took - self._setup_time)
            )
        except PlayerFailed as failure:
            self._post(Ready(self.desk.seat, fault=failure.fault))
        except BaseException as error:  # not the player's fault, so the caller must hear of it
            if not self.desk.closed.is_set():
                self._post(Abort(error))
        finally:
            self.runner.close()

    def _set_up(self) -> float:
        try:
            return self.runner.set_up()
        except LoadError as error:
            if self._in_tournament:  # nobody is there to mend it, and the rest must play on
                raise PlayerFailed(Fault("import", str(error))) from None
            raise
