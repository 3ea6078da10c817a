"""Running a player in a process: its CompetitorThread calls the submitter on its behalf."""

import queue
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from time import thread_time

from scrabble_ref.core import faults
from scrabble_ref.core.competitor_thread import FinalReport
from scrabble_ref.core.faults import SLOW_TO_STOP, PlayerFailed
from scrabble_ref.core.player import GameOver
from scrabble_ref.core.submitter import SolutionSubmitter
from scrabble_ref.entries.entry import Entry
from scrabble_ref.entries.loader import LoadError
from scrabble_ref.game.checker import STALE, Verdict
from scrabble_ref.game.events import Fault
from scrabble_ref.game.rules import Rules
from scrabble_ref.isolation import protocol
from scrabble_ref.isolation.host import say_once, stay_on
from scrabble_ref.isolation.pool import Pool
from scrabble_ref.isolation.process import ATTEMPTS, Launcher, PlayerProcess, SetUpWatch
from scrabble_ref.isolation.profiles import Profile, profile_from
from scrabble_ref.isolation.protocol import Message, broke_protocol
from scrabble_ref.running.cpu_clock import CpuSubmitter
from scrabble_ref.running.pauses import heartbeat
from scrabble_ref.running.turns import Turns

SHORTEST_POLL = 0.001
LONGEST_POLL = 0.008
"""How often a silent player's clock is read: often at first, then less and less."""
LONGEST_TRACEBACK_TIME = 2.0
LONGEST_TRACE_TIME = 2.0
LONGEST_TRACE = 5_000_000
"""The seconds and the characters that a player's process has, to hand over its trace."""
WALL_CLOCK_QUIET = 0.0002
"""Under the wall clock, the seconds for which a player need not poll again."""
NOTABLE_LAG = 0.02
_LAST_STAGES = ("play", "stop_playing", "after stop_playing", "stopped")


class ProcessRunner:
    """It can kill its player, so it keeps every time limit from inside the CompetitorThread."""

    def __init__(
        self,
        entry: Entry,
        pool: Pool,
        rules: Rules,
        seed: int,
        cores: Sequence[int],
        submitter: SolutionSubmitter,
        turns: Turns | None = None,
    ) -> None:
        """`cores` are those to run on, if it matters. With `turns`, rivals do not run meanwhile."""
        self._entry = entry
        self._pool = pool
        self._rules = rules
        self._seed = seed
        self._cores = cores
        self._turns = turns
        self._submitter = submitter
        self._cpu = submitter if isinstance(submitter, CpuSubmitter) else None
        """None under the wall clock, which runs by itself and need not be told what was used."""
        self._launcher: Launcher | None = None
        self._process: PlayerProcess | None = None
        self._interruptible = False
        self._took = 0.0
        self._stage = "start-up"
        self._worker_failure: Fault | None = None
        self.profile: Profile | None = None
        self.trace = ""
        self._awaits_trace = entry.traced
        self.output = ""
        """What the player printed, once its thread has ended."""

    def set_up(self) -> float:
        stay_on(self._cores)
        self._launcher = self._pool.borrow(self._entry)
        # No tile has been dealt, so a player gains nothing by killing itself to be set up again.
        for _ in range(ATTEMPTS - 1):
            try:
                return self._set_up(self._launcher)
            except PlayerFailed as failure:
                if failure.fault.cause != "killed":
                    raise
            if self._process is not None:
                self._process.end()
            self._process, self.output = None, ""
        return self._set_up(self._launcher)

    def _set_up(self, launcher: Launcher) -> float:
        limit = self._rules.setup_time + faults.SETUP_GRACE
        watch = SetUpWatch(limit, self._submitter.raise_if_over, heartbeat.now)
        try:
            self._process, inherited = launcher.launch(watch)
        except (PlayerFailed, LoadError):
            self.output = watch.printed()
            raise
        workspace = self._process.workspace
        words, language = str(workspace.words), workspace.config.language
        hello = protocol.hello(words, language, self._rules, self._seed)
        if self._cpu and self._process.is_python:
            hello["cpu_clock"] = True
        self._process.send(hello)
        self._took = inherited + watch(self._process)
        if (layout := workspace.entry.layout) and layout.warning:
            say_once(f"{self._entry.name}: {layout.warning}")
        if watch.warning:
            say_once(f"{self._entry.name}: {watch.warning}")
        self._interruptible = watch.interruptible
        if self._cpu:
            self._cpu.interruptible = watch.interruptible
        return self._took

    def await_set_up(self, ready: Future[float]) -> None:
        ready.result()

    def play(self) -> None:
        assert self._process is not None
        process, submitter = self._process, self._submitter
        self._stage = "play"
        try:
            submitter.begin(penalty=max(0.0, self._took - self._rules.setup_time))
            answer = protocol.draw_message(submitter.draw, self._quiet())
            while True:
                answer = self._answer(process, self._run_to_next_request(process, answer))
        except PlayerFailed as failure:
            self._stage = "out"
            submitter.leave(process.explained(failure.fault))
        except GameOver:
            self._stop(process)
            if self._awaits_trace and process.is_python:
                self._await_trace(process)

    def close(self) -> None:
        if self._process is not None:
            self._process.end()
            self.output = self._process.workspace.tidied(self._process.output.text())
        if self._launcher is not None:
            self._pool.give_back(self._entry, self._launcher)

    def final_report(self, thread: threading.Thread, ended_at: float, time: float) -> FinalReport:
        if thread.is_alive():
            thread.join()
        lag = self._submitter.longest_lag(time)
        return FinalReport(
            lag=lag if lag[0] > NOTABLE_LAG else None,
            fault=SLOW_TO_STOP if self._stage == "stop_playing" else None,
            abandoned=self._stage in ("play", "after stop_playing"),
            worker_failure=self._worker_failure,
            output=self.output,
        )

    def _quiet(self) -> float:
        return self._cpu.quiet() if self._cpu else WALL_CLOCK_QUIET

    def _run_to_next_request(self, process: PlayerProcess, answer: Message) -> Message:
        with self._turn(process):
            used = process.resume()
            if self._cpu:
                self._cpu.spend_while_waiting(used)
            process.send(answer)
            return self._next_request(process)

    @contextmanager
    def _turn(self, process: PlayerProcess) -> Iterator[None]:
        """The player runs only within this, if it has rivals and cores of its own."""
        self._take_turn()
        try:
            yield
        finally:
            self._end_turn(process)

    def _take_turn(self) -> None:
        if self._turns and self._cpu:
            self._turns.take(self._cpu.seat, self._cpu.time)

    def _end_turn(self, process: PlayerProcess) -> None:
        if self._turns:
            process.pause()
            self._turns.end(self._submitter.seat)

    def _let_rivals_catch_up(self, process: PlayerProcess) -> None:
        if not (self._turns and self._cpu):
            return
        if process.is_asleep:  # it is not paused, or its sleep would pass at no cost
            self._turns.end(self._cpu.seat)
        elif not self._turns.may_go_on(self._cpu.seat, self._cpu.time):
            self._end_turn(process)
            self._take_turn()
            self._cpu.spend(process.resume())

    def _interrupt_if_stale(self, process: PlayerProcess) -> None:
        """It signals for as long as the rack is stale, not just once.

        A signal may reach the player before it has read its last draw. It then takes the signal
        to be about that draw, and would work on a stale rack if no other signal followed.
        """
        if not self._interruptible:
            return
        if self._cpu.has_reached_a_tile() if self._cpu else not self._submitter.empty():
            if self._cpu and self._cpu.go_back_to_the_deal():
                process.pause()  # on cores of its own, it would run on until the signal
                process.resume()  # what it has used since its clock was read is overshoot too
            process.signal("SIGUSR1")

    def _next_request(self, process: PlayerProcess) -> Message:
        submitter, silent = self._submitter, 0.0
        while True:
            request, seconds = process.listen(min(LONGEST_POLL, max(SHORTEST_POLL, silent / 8)))
            if self._cpu:
                self._cpu.spend(seconds, working=request is None)
            if request is not None:
                return request
            submitter.raise_if_over()
            silent += seconds
            self._let_rivals_catch_up(process)
            self._interrupt_if_stale(process)

    def _answer(self, process: PlayerProcess, request: Message) -> Message:
        submitter = self._submitter
        if not process.is_python:
            request = protocol.without_private_keys(request)
        match request["type"]:
            case "submit":
                return protocol.verdict_message(self._verdict(request))
            case "wait":
                return self._news(protocol.timeout_in(request))
            case "poll":
                if request.get("pass") == submitter.draw.round:
                    submitter.pass_round()
                return self._news(timeout=0)
            case "leave" | "raised" if process.is_python:
                if request["type"] == "raised":
                    with self._turn(process):
                        request = _details(process)
                fault = protocol.fault_in(request)
                submitter.leave(fault and process.explained(fault))
                submitter.closed.wait()
                raise GameOver
        raise broke_protocol(f"there is no request of type {protocol.excerpt(request['type'])}")

    def _news(self, timeout: float | None) -> Message:
        try:
            draw = self._submitter.take(timeout, newest=True)
        except queue.Empty:
            return {"type": "nothing", "quiet": self._quiet()}
        return protocol.draw_message(draw, self._quiet())

    def _verdict(self, request: Message) -> Verdict:
        submitter = self._submitter
        if (
            request.get("round", submitter.draw.round) != submitter.draw.round
            or not submitter.empty()
        ):
            return STALE
        started = thread_time()
        verdict = submitter.submit(protocol.solution_in(request))
        if not verdict and self._cpu:
            self._cpu.spend(thread_time() - started)  # a player pays for its own mistakes
        return verdict

    def _stop(self, process: PlayerProcess) -> None:
        """Let the player unwind and run `stop_playing`, each within its limit."""
        spent = 0.0
        process.resume()
        with suppress(PlayerFailed):  # too late to be a fault
            process.dismiss()
            while self._stage != "stopped":
                message, seconds = process.listen(SHORTEST_POLL)
                spent += seconds
                stage = message and message.get("stage")
                if stage in _LAST_STAGES[_LAST_STAGES.index(self._stage) + 1 :]:
                    # Counting afresh: a slow machine must not make stop_playing seem to hang.
                    self._stage, spent = str(stage), 0.0
                if message and stage and process.is_python:
                    self._note_news(process, message)
                if message and self._awaits_trace and process.is_python:
                    self._note_trace(message)
                unwinding = faults.UNWIND_GRACE if self._stage == "play" else 0.0
                if spent > unwinding + faults.STOP_GRACE:
                    return
                if self._stage != "stopped" and process.is_python:
                    # The first signal may have come where it was not safe to raise GameOver.
                    # A second SIGUSR2 also has it call stop_playing from outside.
                    is_overdue = self._stage == "play" and spent > unwinding
                    process.signal("SIGUSR2" if is_overdue else "SIGUSR1")
        self._stage = "stopped"

    def _note_news(self, process: PlayerProcess, message: Message) -> None:
        if raised := protocol.fault_in(message):
            words, traceback = map(process.workspace.tidied, (raised.message, raised.traceback))
            self._worker_failure = replace(raised, message=words, traceback=traceback)
        if self._entry.profiled:
            self.profile = profile_from(message.get("profile"))

    def _await_trace(self, process: PlayerProcess) -> None:
        """This follows `_stop`, so that no player is blamed for the time that it takes."""
        deadline = heartbeat.now() + LONGEST_TRACE_TIME
        with suppress(PlayerFailed):
            while self._awaits_trace and heartbeat.now() < deadline:
                if message := process.listen(LONGEST_POLL)[0]:
                    self._note_trace(message)

    def _note_trace(self, message: Message) -> None:
        match message:
            case {"type": "trace", "text": str(text), "more": bool(more)}:
                self.trace += text
                self._awaits_trace = more and len(self.trace) < LONGEST_TRACE


def _details(process: PlayerProcess) -> Message:
    """Writing a traceback takes longer than a quick game, so that is done off the clock."""
    process.resume()
    process.send({"type": "continue"})
    spent = 0.0
    while spent < LONGEST_TRACEBACK_TIME:
        message, seconds = process.listen(LONGEST_POLL)
        spent += seconds
        if message is not None and message.get("fault") is not None:
            return message
    raise PlayerFailed(Fault("exception", "raised an exception that could not be printed"))
