"""What is behind a seat in a process: each call becomes a request to the CompetitorThread."""

import math
import queue
import threading
import time
from collections import deque

from scrabble_ref.game.checker import LEGAL, STALE, Verdict
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.solution import Malformed, copy_solution
from scrabble_ref.game.tiles import Draw, draws
from scrabble_ref.isolation.child.channel import Channel
from scrabble_ref.isolation.wire import Message, cells_of
from scrabble_ref.plugin.seat import GameOver

_LONGEST_NAP = 0.001


class WireLink:
    """With `signalled`, the referee sends a signal for each new tile, so polls need not ask."""

    draw: Draw

    def __init__(self, channel: Channel, rules: Rules, signalled: bool) -> None:
        self.over = False
        self.tile_signalled = False
        self._channel = channel
        self._rules = rules
        self._signalled = signalled
        self._lock = threading.Lock()  # one request at a time, however many threads ask
        self._round = 0
        self._untaken: deque[Draw] = deque()
        self._quiet_until = 0.0

    def begin(self, ready: Message) -> None:
        self._ask(ready)
        self.draw = self._untaken.popleft()

    def empty(self) -> bool:
        if self.over:
            raise GameOver
        if self._signalled:
            return not (self._untaken or self.tile_signalled)
        # Game time runs no faster than real time, so until then there can be no news.
        if not self._untaken and time.perf_counter() >= self._quiet_until:
            self._ask({"type": "poll"})
        return not self._untaken

    def take(self, timeout: float | None, newest: bool) -> Draw:
        if self.over:
            raise GameOver
        if self._untaken:
            if newest and time.perf_counter() >= self._quiet_until:
                self._ask({"type": "poll"})
        elif threading.active_count() == 1:
            self._ask({"type": "wait", "timeout": timeout})
        else:
            self._wait_among_threads(timeout)
        with self._lock:
            if self._untaken:
                self.draw = self._untaken.popleft()
                while newest and self._untaken:
                    self.draw = self._untaken.popleft()
                return self.draw
        if timeout is None:  # another of the player's threads was quicker
            return self.take(timeout, newest)
        raise queue.Empty

    def _wait_among_threads(self, timeout: float | None) -> None:
        """A "wait" would hold the channel, and the other threads may want to submit."""
        passing = timeout is None and threading.current_thread() is threading.main_thread()
        end = time.perf_counter() + (math.inf if timeout is None else timeout)
        self._ask({"type": "poll", "pass": passing})
        while not self._untaken and (left := end - time.perf_counter()) > 0:
            time.sleep(min(left, _LONGEST_NAP))
            self._ask({"type": "poll"})

    def submit(self, solution: object) -> Verdict:
        draw = self.draw
        if self._untaken and not self.over:
            return STALE
        board = copy_solution(solution, draw.tiles)
        request: Message = {"type": "submit", "round": draw.round}
        if isinstance(board, Malformed):
            request["malformed"] = str(board)
        else:
            request["board"] = cells_of(board)
        answer = self._ask(request)
        if answer["legal"]:
            return LEGAL
        squares = tuple((row, column) for row, column in answer["squares"])
        return Verdict(answer["reason"], squares, answer["message"])

    def stop_the_clock(self) -> None:
        """The player has raised. Its fault counts from now, and the details follow."""
        self._ask({"type": "raised"})

    def leave(self, message: Message) -> None:
        """Tell the referee that `start_competition` has ended, and wait for the game to."""
        while "fault" not in message and threading.active_count() > 1:
            self._ask({"type": "poll", "pass": True})  # the other threads may play on
            time.sleep(_LONGEST_NAP)
        self._ask(message)

    def _ask(self, request: Message) -> Message:
        with self._lock:
            answer: Message = {"type": "over"} if self.over else self._channel.ask(request)
            if answer["type"] == "over":
                self.over = True
                raise GameOver
            if answer["type"] == "draw":
                if answer["round"] == self._round + 1:
                    self._untaken.append(Draw(answer["round"], answer["added"], answer["tiles"]))
                else:  # the referee sends only the newest rack, but the skipped draws are in it
                    self._untaken += draws(answer["tiles"], self._rules)[self._round :]
                self._round = answer["round"]
                self.tile_signalled = False
            self._quiet_until = time.perf_counter() + answer.get("quiet", 0.0)
            return answer
