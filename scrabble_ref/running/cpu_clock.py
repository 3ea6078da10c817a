"""The CPU clock: each player's game time is the CPU that it has used, plus its waits.

Players run whenever the system lets them, so one may be far ahead of another in game time. Each
player's `CpuSubmitter` therefore asks before it shows its player anything: it sends a `Position`
on the Referee's queue, and blocks on an answer queue of its own. The `CpuClock` answers once no
rival can still change what the player should see. `game.timeline` does that reasoning.
"""

import math
import queue
from collections.abc import Callable, Sequence

from scrabble_ref.core.player import GameOver
from scrabble_ref.core.submitter import Deliveries, SolutionSubmitter
from scrabble_ref.game.moves import Move, TimeOut
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.state import Game
from scrabble_ref.game.tiles import Draw
from scrabble_ref.game.timeline import Answer, Position, Timeline
from scrabble_ref.isolation.host import never_preempt, stay_on
from scrabble_ref.words.dictionary import Dictionary

Answers = queue.SimpleQueue[Answer | None]
"""From the clock to one seat. None is a sentinel that says that the game is over."""


class CpuClock:
    """Moves count in order of game time. `precedence` lists the seats in the order for ties."""

    def __init__(self, game: Game, precedence: Sequence[int], cores: Sequence[int]) -> None:
        self.answers: list[Answers] = [queue.SimpleQueue() for _ in precedence]
        self._timeline = Timeline(game, precedence)
        self._cores = cores

    def start(self) -> None:
        stay_on(self._cores)
        # The thread that wakes this one holds the GIL, so switching at once would be wasted.
        never_preempt()

    def timeout(self, deadline: float) -> float | None:
        """Only the players' reports move this clock, so real time never ends a wait."""
        return None

    def add(self, move: Move | None) -> None:
        if move is not None:
            self._timeline.add(move)

    def next_move(self, deadline: float) -> Move | TimeOut | None:
        move = self._timeline.next_move()
        if move is None:  # every tile that an answer could mention is in its queue by now
            self._send(self._timeline.answers())
        return move

    def _send(self, answers: dict[int, Answer]) -> None:
        for seat, answer in answers.items():
            self.answers[seat].put(answer)


class CpuSubmitter(SolutionSubmitter):
    """Keeps one player's game time, and shows the player the game as of that time.

    For a player in a process, the CompetitorThread calls it while the process awaits an answer.
    `thread_clock.py` extends it for players in threads.
    """

    def __init__(
        self,
        seat: int,
        send: Callable[[Move], None],
        answers: Answers,
        dictionary: Dictionary,
        rules: Rules,
        tile_queue: Deliveries,
    ) -> None:
        super().__init__(seat, self._send_move, lambda: self.time, dictionary, rules, tile_queue)
        self.time = 0.0
        self.interruptible = False
        """A function player, which a new tile stops at once and takes back to the deal."""
        self._report = send
        self._answers = answers
        self._known = Answer(0.0, 1, 0.0)
        self._asked_at = 0.0
        self._turn_started: float | None = None
        """For a function player, how far back a new tile may take it."""

    def close(self) -> None:
        super().close()
        self._answers.put(None)

    def begin(self, penalty: float) -> None:
        super().begin(0.0)
        self.time = self._asked_at = penalty
        self._start_turn()

    def spend(self, seconds: float, *, working: bool = False) -> None:
        """Charge game time to the player. `working`: it has made no request yet."""
        self.time = self._asked_at = self.time + seconds
        if working:  # rivals may be waiting to hear that this player is past some moment
            self._report(self._position(self.time, asking=False))

    def spend_while_waiting(self, seconds: float) -> None:
        """Charge what the player's other threads used while it awaited an answer."""
        self.time = max(self.time, min(self._asked_at, self.time) + seconds)

    def quiet(self) -> float:
        """For how many seconds nothing new can happen, so that the player need not ask."""
        return max(0.0, self._known.quiet_until - self.time)

    def has_reached_a_tile(self) -> bool:
        """Whether a function player's game time has reached a tile that it has not taken."""
        delivery = self._peek()
        return delivery is not None and self.time >= delivery.visible_at

    def go_back_to_the_deal(self) -> bool:
        """Forgive the overshoot, which was the referee's delay. False if that has been done.

        From the first signal on, the time is the player's.
        """
        if self._turn_started is None or (delivery := self._peek()) is None:
            return False
        self.time = max(self._turn_started, delivery.visible_at)
        self._turn_started = None
        return True

    def empty(self) -> bool:
        self.raise_if_over()
        if self.time >= self._known.quiet_until:
            self._ask(until=self.time)
        return self._known.round == self.draw.round

    def take(self, timeout: float | None, newest: bool) -> Draw:
        self.raise_if_over()
        if timeout is None:
            self.pass_round()  # the game ignores this if a tile has been dealt by now
            self._ask(until=math.inf)
        elif timeout > 0:
            self._ask(until=self.time + timeout)
        elif self.time >= self._known.quiet_until:
            self._ask(until=self.time)
        if self._known.round == self.draw.round:
            raise queue.Empty
        self._take_one(None)
        while newest and self.draw.round < self._known.round:
            self._take_one(None)
        self._start_turn()
        return self.draw

    def _start_turn(self) -> None:
        self._turn_started = self.time if self.interruptible else None

    def _send_move(self, move: Move) -> None:
        self._known = self._known._replace(quiet_until=0.0)  # its own move may bring on a deal
        self._report(move)

    def _position(self, until: float, asking: bool) -> Position:
        since = self.time if self._turn_started is None else self._turn_started
        return Position(self.seat, since, self.draw.round, until, asking)

    def _ask(self, until: float) -> None:
        """Block until the Referee knows what the player should see next."""
        self._report(self._position(until, asking=True))
        answer = self._answers.get()
        if answer is None:
            self._answers.put(None)
            raise GameOver
        self._known, self.time = answer, answer.time
        if answer.round > self.draw.round:
            self._turn_started = None  # it has been taken back once, and will not be again
