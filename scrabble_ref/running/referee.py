"""The Referee that callers hold. For each game it makes the threads of `core/`, and starts them."""

import os
import queue
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple, Self

from scrabble_ref.core.clock import Clock
from scrabble_ref.core.competitor_thread import CompetitorThread, Runner
from scrabble_ref.core.faults import PlayerFailed
from scrabble_ref.core.referee_thread import Abort, Messages, RefereeThread
from scrabble_ref.core.submitter import Deliveries, SolutionSubmitter
from scrabble_ref.entries.entry import Entry, PlayerSpec, entries_for
from scrabble_ref.entries.loader import LoadError
from scrabble_ref.entries.refusal import Refusal
from scrabble_ref.entries.snapshot import needs_a_process
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.events import Event, Fault, SetUp, Started
from scrabble_ref.game.moves import Leave
from scrabble_ref.game.result import GameResult, result_of
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.seeds import derive, seed_or_new, shuffled
from scrabble_ref.game.state import Game
from scrabble_ref.game.tiles import deal, draws
from scrabble_ref.game.timeline import DEAL_DELAY
from scrabble_ref.isolation import host
from scrabble_ref.isolation.build import BuildFailed
from scrabble_ref.isolation.build_cache import BuildCache
from scrabble_ref.isolation.pool import KEPT_WARM, Pool
from scrabble_ref.running.cpu_clock import CpuClock, CpuSubmitter
from scrabble_ref.running.game_spec import GameSpec
from scrabble_ref.running.imports import Imports
from scrabble_ref.running.mode import mode_for
from scrabble_ref.running.pauses import PausableClock, PausableTimer, heartbeat, listen_to_pdb
from scrabble_ref.running.process_runner import ProcessRunner
from scrabble_ref.running.thread_clock import ThreadCpuClock
from scrabble_ref.running.thread_runner import LONGEST_WAIT, ThreadRunner
from scrabble_ref.words.dictionary import Dictionary, build_index, require_dictionary

SWITCH_INTERVAL = 0.00005
"""At the default of 5 ms, a tile takes dozens of milliseconds to reach four busy players."""


class _Table(NamedTuple):
    """One game's Referee thread, not yet started, with players that have finished their set-up."""

    thread: RefereeThread
    events: queue.SimpleQueue[Event | None]
    faults: dict[int, Fault]
    """Of the players whose set-up failed, by seat."""
    runners: list[Runner]

    def next_event(self) -> Event | None:
        while True:
            with suppress(queue.Empty):
                return self.events.get(timeout=LONGEST_WAIT)


class Referee:
    """Plays game after game with one dictionary and one set of rules.

    Between games it keeps only what is slow to make: builds, imported files and warm processes.
    """

    def __init__(
        self,
        dictionary: Dictionary,
        *,
        rules: Rules = Rules(),  # noqa: B008 - Rules is frozen
        isolation: str = "thread",
        clock: str | None = None,
        memory: int | str | None = None,
        builds: BuildCache | None = None,
    ) -> None:
        """`builds` may be shared with other referees, and outlasts `close`."""
        require_dictionary(dictionary, "Referee")
        if not isinstance(rules, Rules):
            raise ScrabbleError(f"rules must be a Rules, such as Rules(), not {rules!r}.")
        self._dictionary = dictionary
        self._rules = rules
        self._mode = mode_for(isolation, clock, memory)
        self._shared_builds = builds
        self._imports = Imports()
        self._pid = os.getpid()
        self._core = self._choose_core()
        self._warned: set[str] = set()
        if isolation == "thread":
            build_index(dictionary)  # now, on nobody's clock
            listen_to_pdb()

    def play(
        self,
        players: Iterable[PlayerSpec],
        *,
        seed: int | str | None = None,
        on_event: Callable[[Event], object] | None = None,
    ) -> GameResult:
        """Play one game. `on_event` runs in the caller's thread, so it never delays the game."""
        return self.run(GameSpec(entries_for(players), seed_or_new(seed)), on_event)

    def run(self, spec: GameSpec, on_event: Callable[[Event], object] | None = None) -> GameResult:
        """As `play`, for a game that may differ from the usual in more than its seed."""
        if not spec.entries:
            raise ScrabbleError("A game needs at least one player.")
        # The CPU clock does not care how soon a thread runs, and switching less often is cheaper.
        switching = _quick_switching if self._mode.clock == "wall" else nullcontext
        events = []
        with heartbeat.running(), switching(), self._table(spec) as table:
            table.thread.start()
            while on_event is None and not table.thread.finished.wait(LONGEST_WAIT):
                pass  # waking for every event would only slow the players
            for event in iter(table.next_event, None):
                events.append(event)
                if on_event is not None:
                    on_event(event)
        if table.thread.error is not None:
            raise table.thread.error
        for runner in table.runners:
            if spec.on_profile and isinstance(runner, ProcessRunner) and runner.profile:
                spec.on_profile(runner.profile)
        return result_of(events)

    def try_set_up(self, entry: Entry) -> Refusal | None:
        """Build the entry and set it up, without playing a game. If that fails, say why."""
        try:
            with heartbeat.running(), self._table(GameSpec([entry], 0, unattended=True)) as table:
                fault, [runner] = table.faults.get(0), table.runners
        except BuildFailed as failure:
            return failure.refusal
        if fault is None:
            return None
        if fault.kind != "import":
            fault = replace(fault, message=f"In set-up: {fault.message}")
        return Refusal.of(fault, runner.output if isinstance(runner, ProcessRunner) else "")

    def close(self) -> None:
        """End every child process, and let go of every player that has been loaded."""
        self._notice_fork()
        self._trim_pool(0)
        self._imports.close()
        vars(self).pop("_builds", None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @contextmanager
    def _table(self, spec: GameSpec) -> Iterator[_Table]:
        """Wire up a game and set its players up. On the way out, stop them all."""
        self._notice_fork()
        entries = [self._builds.built(entry) if entry.path else entry for entry in spec.entries]
        rules, seed = spec.rules or self._rules, spec.seed
        names = tuple(entry.name for entry in entries)
        dealt = deal(rules, self._dictionary.language, spec.table_size, seed)
        tiles = [dealt[place] for place in spec.places]
        seeds = [derive(seed, "seat", place) for place in spec.places]
        delay = DEAL_DELAY if self._mode.clock == "cpu" else 0.0
        game = Game(names, tiles, rules, delay, spec.round_limits(delay))
        messages: Messages = queue.Queue()
        events: queue.SimpleQueue[Event | None] = queue.SimpleQueue()
        timer = PausableTimer()
        in_thread = [self._runs_in_thread(entry) for entry in entries]
        if not all(in_thread):
            self._pool.make_room(entries)
        clock, make_submitter = self._clock(game, rules, seed, messages, timer, in_thread)
        competitors = [
            CompetitorThread(
                entry.name,
                draws(tiles[seat], rules),
                partial(make_submitter, seat),
                self._runner_factory(entry, rules, seeds[seat], timer, in_thread[seat]),
                abort=lambda error: messages.put(Abort(error)),
            )
            for seat, entry in enumerate(entries)
        ]
        thread = RefereeThread(game, clock, competitors, messages, seed, events.put)
        try:
            faults = _set_up(shuffled(competitors, seed, "start"), spec.unattended)
            events.put(Started(0.0, names, seed, rules, self._mode.clock))
            for seat, competitor in enumerate(competitors):
                if seat in faults:
                    messages.put(Leave(seat, 0.0, 1, faults[seat]))
                else:
                    events.put(SetUp(0.0, competitor.player, competitor.ready.result()))
            yield _Table(thread, events, faults, [each.runner for each in competitors])
        finally:  # also on Ctrl-C, or when the observer raises
            timer.cancel()
            messages.put(Abort())
            if thread.ident is None:
                thread.stop_players()
            else:
                thread.join()
            self._trim_pool(max(KEPT_WARM, len(entries)))
            if isinstance(clock, ThreadCpuClock):
                clock.warn()

    def _clock(
        self,
        game: Game,
        rules: Rules,
        seed: int,
        messages: Messages,
        timer: PausableTimer,
        in_thread: list[bool],
    ) -> tuple[Clock, Callable[[int, Deliveries], SolutionSubmitter]]:
        """The game's clock, and how to make a seat's submitter for that clock."""
        words, send = self._dictionary, messages.put
        if self._mode.clock == "cpu":
            ties = shuffled(range(len(game.players)), seed, "ties")
            cpu = (
                ThreadCpuClock(game, ties, self._core, timer, self._warned)
                if any(in_thread)
                else CpuClock(game, ties, self._core)
            )

            def make_submitter(seat: int, tile_queue: Deliveries) -> SolutionSubmitter:
                if isinstance(cpu, ThreadCpuClock) and in_thread[seat]:
                    return cpu.submitter(seat, send, words, rules, tile_queue)
                return CpuSubmitter(seat, send, cpu.answers[seat], words, rules, tile_queue)

            return cpu, make_submitter
        wall = PausableClock(timer)
        return wall, lambda seat, tile_queue: SolutionSubmitter(
            seat, send, wall.now, words, rules, tile_queue
        )

    def _runs_in_thread(self, entry: Entry) -> bool:
        may_share = entry.player is not None or not (entry.profiled or needs_a_process(entry))
        return self._mode.isolation == "thread" and may_share

    def _runner_factory(
        self, entry: Entry, rules: Rules, seed: int, timer: PausableTimer, in_thread: bool
    ) -> Callable[[SolutionSubmitter], Runner]:
        if not in_thread:
            return partial(ProcessRunner, entry, self._pool, rules, seed, self._core)
        return partial(ThreadRunner, entry, self._imports, self._dictionary, rules, seed, timer)

    def _choose_core(self) -> int | None:
        pinned = self._mode.clock == "cpu" and host.is_contest_platform()
        return host.current_core() if pinned else None

    def _notice_fork(self) -> None:
        """In a fork of the caller's program, the warm processes are still the parent's.

        Two referees that spoke to one would read each other's answers, so a fork starts its own.
        """
        if self._pid != os.getpid():
            vars(self).pop("_pool", None)
            self._core = self._choose_core()
            self._pid = os.getpid()

    @cached_property
    def _builds(self) -> BuildCache:
        return self._shared_builds or BuildCache(heartbeat.now)

    @cached_property
    def _pool(self) -> Pool:
        return Pool(self._dictionary, self._mode.memory)

    def _trim_pool(self, keep: int) -> None:
        if "_pool" in vars(self):  # games in threads never make one
            self._pool.trim(keep)


def _set_up(competitors: list[CompetitorThread], unattended: bool) -> dict[int, Fault]:
    """Start each thread, and wait until all are ready. Return the faults, by seat."""
    faults, processes = {}, []

    def await_set_up(competitor: CompetitorThread) -> None:
        try:
            competitor.runner.await_set_up(competitor.ready)
        except (PlayerFailed, LoadError) as failure:
            if isinstance(failure, LoadError) and not unattended:
                raise
            faults[competitor.submitter.seat] = failure.fault

    for competitor in competitors:
        competitor.start()
        if isinstance(competitor.runner, ThreadRunner):
            await_set_up(competitor)  # one at a time, or each would be slowed by its rivals
        else:
            processes.append(competitor)
    for competitor in processes:
        while wait([competitor.ready], LONGEST_WAIT).not_done:
            pass
        await_set_up(competitor)
    return faults


_switching_lock = threading.Lock()
_saved_intervals: list[float] = []


@contextmanager
def _quick_switching() -> Iterator[None]:
    """The interval is the whole interpreter's, so the last of overlapping games restores it."""
    with _switching_lock:
        _saved_intervals.append(sys.getswitchinterval())
        sys.setswitchinterval(SWITCH_INTERVAL)
    try:
        yield
    finally:
        with _switching_lock:
            # Python rounds down to a microsecond; without the half, each game could lose one.
            sys.setswitchinterval(_saved_intervals.pop() + 0.0000005)
