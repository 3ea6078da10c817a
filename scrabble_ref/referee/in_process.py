"""Running a player in a process: its CompetitorThread uses the desk on its behalf."""

import queue
import time
from contextlib import suppress

from scrabble_ref.game.checker import STALE, Verdict
from scrabble_ref.game.events import Fault
from scrabble_ref.game.rules import Rules
from scrabble_ref.isolation import wire
from scrabble_ref.isolation.peer import Launcher, Peer
from scrabble_ref.isolation.pool import Pool
from scrabble_ref.isolation.setup import SetUpWatch
from scrabble_ref.isolation.wire import Message, broke_protocol
from scrabble_ref.plugin.entry import Entry
from scrabble_ref.plugin.faults import PlayerFailed
from scrabble_ref.plugin.seat import GameOver
from scrabble_ref.referee import runner
from scrabble_ref.referee.desk import Desk

QUICKEST_LOOK = 0.001
SLOWEST_LOOK = 0.008
"""How often a silent player's clock is read: often at first, then less and less."""
LONGEST_TRACEBACK_TIME = 2.0


class ProcessRunner:
    isolated = True

    def __init__(self, entry: Entry, desk: Desk, pool: Pool, rules: Rules, seed: int) -> None:
        self.stage = "start-up"
        self.output = ""
        self._entry = entry
        self._desk = desk
        self._pool = pool
        self._rules = rules
        self._seed = seed
        self._launcher: Launcher | None = None
        self._peer: Peer | None = None

    def set_up(self) -> float:
        watch = SetUpWatch(self._rules.setup_time + runner.SETUP_GRACE, self._desk.raise_if_over)
        self._launcher = self._pool.borrow(self._entry)
        try:
            self._peer, inherited = self._launcher.launch(watch)
        except PlayerFailed:
            self.output = watch.output.text()
            raise
        home = self._peer.home
        self._peer.send(wire.hello(str(home.words), home.terms.language, self._rules, self._seed))
        own = watch(self._peer)
        self._desk.interruptible = watch.interruptible
        return inherited + own

    def play(self, penalty: float) -> None:
        assert self._peer is not None
        peer, desk = self._peer, self._desk
        self.stage = "play"
        try:
            desk.begin(penalty)
            answer = wire.draw_message(desk.draw, desk.quiet())
            while True:
                desk.spend_while_waiting(peer.resume())
                peer.send(answer)
                answer = self._answer(peer, self._next_request(peer))
        except PlayerFailed as failure:
            self.stage = "out"
            desk.leave(peer.explained(failure.fault))
        except GameOver:
            self._stop(peer)

    def close(self) -> None:
        if self._peer is not None:
            self._peer.end()
            self.output = self._peer.home.tidied(self._peer.output.text())
        if self._launcher is not None:
            self._pool.give_back(self._entry, self._launcher)

    def _next_request(self, peer: Peer) -> Message:
        desk, silent = self._desk, 0.0
        while True:
            request, seconds = peer.listen(min(SLOWEST_LOOK, max(QUICKEST_LOOK, silent / 8)))
            desk.spend(seconds, working=request is None)
            if request is not None:
                return request
            desk.raise_if_over()
            silent += seconds
            if desk.should_interrupt():
                peer.signal("SIGUSR1")

    def _answer(self, peer: Peer, request: Message) -> Message:
        desk = self._desk
        if not peer.is_python:
            request = wire.without_private_keys(request)
        match request["type"]:
            case "submit":
                return wire.verdict_message(self._verdict(request))
            case "wait":
                return self._news(wire.timeout_in(request))
            case "poll":
                if request.get("pass") is True:
                    desk.pass_round()
                return self._news(timeout=0)
            case "leave" | "raised" if peer.is_python:
                fault = wire.fault_in(request if request["type"] == "leave" else _details(peer))
                desk.leave(fault and peer.explained(fault))
                desk.closed.wait()
                raise GameOver
        raise broke_protocol(f"there is no request of type {wire.excerpt(request['type'])}")

    def _news(self, timeout: float | None) -> Message:
        try:
            draw = self._desk.take(timeout, newest=True)
        except queue.Empty:
            return {"type": "nothing", "quiet": self._desk.quiet()}
        return wire.draw_message(draw, self._desk.quiet())

    def _verdict(self, request: Message) -> Verdict:
        desk = self._desk
        if request.get("round", desk.draw.round) != desk.draw.round or not desk.empty():
            return STALE
        started = time.thread_time()
        verdict = desk.submit(wire.solution_in(request))
        if not verdict:
            desk.spend(time.thread_time() - started)  # a player pays for its own mistakes
        return verdict

    def _stop(self, peer: Peer) -> None:
        """Give the player a quarter of a second to unwind, and as much for `stop_playing`."""
        spent = 0.0
        peer.resume()
        with suppress(PlayerFailed):  # too late to be a fault
            peer.dismiss()
            while self.stage != "stopped":
                message, seconds = peer.listen(SLOWEST_LOOK)
                spent += seconds
                stage = message and message.get("stage")
                if stage in ("stop_playing", "stopped") and stage != self.stage:
                    # Counting afresh: a slow machine must not make stop_playing seem to hang.
                    self.stage, spent = str(stage), 0.0
                if spent > runner.STOP_GRACE:
                    return
        self.stage = "stopped"


def _details(peer: Peer) -> Message:
    """Writing a traceback takes longer than a quick game, so that is done off the clock."""
    peer.resume()
    peer.send({"type": "continue"})
    spent = 0.0
    while spent < LONGEST_TRACEBACK_TIME:
        message, seconds = peer.listen(SLOWEST_LOOK)
        spent += seconds
        if message is not None and message.get("fault") is not None:
            return message
    raise PlayerFailed(Fault("exception", "raised an exception that could not be printed"))
