"""What is behind a seat in a process: each call becomes a request to the referee.

The referee speaks only to answer a request, so this side has no reading thread, and learns of a
new tile by asking. Two things spare it most of the asking. Each answer says for how long no tile
can come ("quiet"). And a function player is sent a signal for each new tile.
"""

import _thread
import json
import os
import queue
import threading
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import NoReturn

from scrabble_ref.core.player import GameOver
from scrabble_ref.game.checker import LEGAL, STALE, Verdict
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.solution import Malformed, copy_solution, plain_cells
from scrabble_ref.game.tiles import Draw, draws
from scrabble_ref.isolation.child.standstill import standstill
from scrabble_ref.isolation.linux import with_gil
from scrabble_ref.isolation.protocol import LONGEST_LINE, Message, encode
from scrabble_ref.player_threads import POLL_INTERVAL

_WAIT = encode({"type": "wait"})
_POLL = encode({"type": "poll"})
_parse = json.JSONDecoder().raw_decode
_CHUNK = 448
"""Bytes to read at once. A larger buffer would come from `malloc` and be cut down to size, so
that each would lie further on than the last, and now and then cost its round a page fault."""
_SHORTEST_PAUSE = 0.0002
"""Between two looks for a tile. Each look costs the player some CPU."""


class Channel:
    """The child's end of a conversation with the referee."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self.read: Callable[[], bytes] = partial(os.read, incoming, _CHUNK)
        self.write: Callable[[bytes], int] = partial(os.write, outgoing)
        self._incoming = incoming
        self._outgoing = outgoing
        self._unread = b""

    def send(self, message: Message) -> None:
        self.send_line(encode(message))

    def send_line(self, line: bytes) -> None:
        try:
            while line:
                line = line[self.write(line) :]
        except BrokenPipeError:
            os._exit(0)  # the referee has gone

    def send_line_and_stand_still(self, line: bytes) -> None:
        """Return when the answer has come. Until then no other Python thread runs."""
        try:
            with standstill():
                while line:
                    line = line[with_gil.write(self._outgoing, line) :]
                self._unread = self._unread or with_gil.read(self._incoming)
        except BrokenPipeError:
            os._exit(0)

    def receive(self) -> Message:
        line, newline, rest = (self._unread or self.read()).partition(b"\n")
        while not newline:
            data = line and self.read()
            if not data:
                return {"type": "over"}
            line, newline, rest = (line + data).partition(b"\n")
        self._unread = rest
        message: Message = _parse(line.decode())[0]
        return message

    def request(self, message: Message) -> Message:
        self.send(message)
        return self.receive()

    def watch_for_hang_up(self, then: Callable[[], None]) -> None:
        """Without signals, only a thread that is always reading can hear that the game is over."""
        chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        read, self.read = self.read, chunks.get

        def read_ahead() -> None:
            for chunk in iter(read, b""):
                chunks.put(chunk)
            chunks.put(b"")
            then()

        _thread.start_new_thread(read_ahead, ())  # not a Thread, which would count as the player's


class RemoteLink:
    """With `signalled`, the referee sends a signal for each new tile, so polls need not ask."""

    draw: Draw

    def __init__(
        self, channel: Channel, rules: Rules, signalled: bool, cpu_clock: bool = False
    ) -> None:
        self.over = False
        self.unwinding = False
        """Whether `GameOver` has been raised in the main thread."""
        self.tile_signalled = False
        self._channel = channel
        self._rules = rules
        self._signalled = signalled
        self._cpu_clock = cpu_clock
        self._lock = threading.Lock()  # one request at a time, however many threads ask
        self._round = 0
        self._passed_round = 0
        self._untaken: deque[Draw] = deque()
        self._quiet_until = 0.0

    def begin(self, ready: Message) -> None:
        self._request(ready)
        self.draw = self._untaken.popleft()

    def empty(self) -> bool:
        if self.over:
            self.raise_game_over()
        if self._signalled:
            return not (self._untaken or self.tile_signalled)
        # Game time runs no faster than real time, so no tile can come before then.
        if not self._untaken and time.perf_counter() >= self._quiet_until:
            self._exchange(_POLL)
        return not self._untaken

    def take(self, timeout: float | None, newest: bool) -> Draw:
        """One thread at a time calls this: the `ThreadAwareLink` in front sees to that."""
        if self.over:
            self.raise_game_over()
        if not self._untaken and timeout != 0:
            wait = _WAIT if timeout is None else encode({"type": "wait", "timeout": timeout})
            self._exchange(wait, for_draw=True)
        elif (newest or not self._untaken) and time.perf_counter() >= self._quiet_until:
            self._exchange(_POLL)
        if not self._untaken:
            raise queue.Empty
        self.draw = self._untaken.popleft()
        while newest and self._untaken:
            self.draw = self._untaken.popleft()
        return self.draw

    def time_to_next_look(self) -> float:
        """No tile can come sooner, so a thread that looks then sees a new one without delay."""
        if not self._cpu_clock:
            return POLL_INTERVAL
        return min(max(_SHORTEST_PAUSE, self._quiet_until - time.perf_counter()), POLL_INTERVAL)

    def pass_round(self, round: int | None = None) -> None:
        current = self.draw.round
        if (round in (None, current) and self._passed_round < current) or self.over:
            self._passed_round = current
            self._request({"type": "poll", "pass": current})

    def submit(self, solution: object, round: int | None) -> Verdict:
        draw = self.draw
        if (self._untaken or round not in (None, draw.round)) and not self.over:
            return STALE
        answer = self._exchange(_plain_submission(solution, draw) or _submission(solution, draw))
        if answer["legal"]:
            return LEGAL
        squares = tuple((row, column) for row, column in answer["squares"])
        return Verdict(answer["reason"], squares, answer["message"])

    def stop_the_clock(self) -> None:
        """The player has raised. Its fault counts from now, and the details follow."""
        self._request({"type": "raised"})

    def leave(self, message: Message) -> None:
        """Tell the referee that `start_competition` has ended, and wait for the game to."""
        while "fault" not in message and threading.active_count() > 1:
            self._request({"type": "poll", "pass": self._round})  # they may yet wake and play on
            time.sleep(POLL_INTERVAL)
        self._request(message)

    def raise_game_over(self) -> NoReturn:
        self.over = True
        if threading.current_thread() is threading.main_thread():
            self.unwinding = True
        raise GameOver

    def _request(self, request: Message) -> Message:
        return self._exchange(encode(request))

    def _exchange(self, line: bytes, for_draw: bool = False) -> Message:
        with self._lock:
            # While this thread waited for the lock, another's poll may have fetched the draw.
            if for_draw and self._untaken:
                return {}
            if self.over:
                self.raise_game_over()
            elapsed = 0.0
            if self._cpu_clock and _thread._count():  # the threads besides the main one
                started = time.process_time()
                self._channel.send_line_and_stand_still(line)
                # A worker may have had the GIL since the answer came, and used up its "quiet".
                elapsed = time.process_time() - started
            else:
                self._channel.send_line(line)
            answer = self._channel.receive()
            if answer["type"] == "draw":
                if answer["round"] == self._round + 1:
                    self._untaken.append(Draw(answer["round"], answer["added"], answer["tiles"]))
                else:  # the referee sends only the newest rack, but the skipped draws are in it
                    self._untaken += draws(answer["tiles"], self._rules)[self._round :]
                self._round = answer["round"]
                self.tile_signalled = False
            elif answer["type"] == "over":
                self.raise_game_over()
            self._quiet_until = time.perf_counter() + answer.get("quiet", 0.0) - elapsed
            return answer


def _plain_submission(solution: object, draw: Draw) -> bytes | None:
    """The usual board, written without a copy, as its player pays for the time. Else None."""
    cells = plain_cells(solution)
    if cells is None or len(cells) > len(draw.tiles):
        return None
    try:
        written = [
            f'[{row},{column},"{letter}"]'
            for (row, column), letter in cells.items()
            if type(row) is type(column) is int and type(letter) is str and letter.isalpha()
        ]
    except Exception:  # copying the board will explain it
        return None
    line = f'{{"type":"submit","round":{draw.round},"board":[{",".join(written)}]}}\n'
    return line.encode() if len(written) == len(cells) and len(line) < LONGEST_LINE // 4 else None


def _submission(solution: object, draw: Draw) -> bytes:
    board = copy_solution(solution, draw.tiles)
    if isinstance(board, Malformed):
        return encode({"type": "submit", "round": draw.round, "malformed": str(board)})
    cells = [(*square, letter) for square, letter in board.items()]
    return encode({"type": "submit", "round": draw.round, "board": cells})
