"""The Referee that callers hold. For each game it makes the threads of `core/`, and starts them."""

import os
import queue
import sys
import weakref
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import wait
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple, Self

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
from scrabble_ref.game.seeds import derive, seed_or_new, seed_random_module, shuffled
from scrabble_ref.game.state import Game
from scrabble_ref.game.tiles import deal, draws
from scrabble_ref.game.timeline import DEAL_DELAY
from scrabble_ref.isolation import capacity, host
from scrabble_ref.isolation.build import BuildFailed
from scrabble_ref.isolation.build_cache import BuildCache
from scrabble_ref.isolation.pool import KEPT_WARM, Pool
from scrabble_ref.patches import SharedChange
from scrabble_ref.player_threads import wrapped_library
from scrabble_ref.running.cpu_clock import CpuClock, CpuSubmitter
from scrabble_ref.running.game_spec import GameSpec
from scrabble_ref.running.imports import Imports
from scrabble_ref.running.mode import THREAD_UNLESS_CORES, mode_for
from scrabble_ref.running.pauses import PausableClock, PausableTimer, heartbeat, listening_to_pdb
from scrabble_ref.running.process_runner import ProcessRunner
from scrabble_ref.running.thread_clock import ThreadCpuClock
from scrabble_ref.running.thread_runner import LONGEST_WAIT, ThreadRunner
from scrabble_ref.running.turns import Turns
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
            try:
                return self.events.get(timeout=LONGEST_WAIT)
            except queue.Empty:
                continue


class Referee:
    """Plays game after game with one dictionary and one set of rules.

    Between games it keeps only what is slow to make: builds, imported files and warm processes.
    """

    def __init__(
        self,
        dictionary: Dictionary,
        *,
        rules: Rules = Rules(),  # noqa: B008 - Rules is frozen
        isolation: str = THREAD_UNLESS_CORES,
        clock: str | None = None,
        memory: int | str | None = None,
        cores: int | None = None,
        builds: BuildCache | None = None,
    ) -> None:
        """Players run in threads by default, or in processes if they are given `cores`.

        `builds` may be shared with other referees, and outlasts `close`.
        """
        require_dictionary(dictionary, "Referee")
        if not isinstance(rules, Rules):
            raise ScrabbleError(f"rules must be a Rules, such as Rules(), not {rules!r}.")
        self._dictionary = dictionary
        self._rules = rules
        self._mode = mode_for(isolation, clock, memory, cores)
        self._shared_builds = builds
        self._imports = Imports()
        self._pid = os.getpid()
        self._cores = self._choose_cores()
        self._warned: set[str] = set()
        self._is_entered = False
        self._closing = ExitStack()
        weakref.finalize(self, self._closing.close)  # for a referee that nobody closes
        if self._mode.isolation == "thread":
            build_index(dictionary)  # now, on nobody's clock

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
        events = []
        with ExitStack() as ending:  # it also unwinds on Ctrl-C, or when the observer raises
            table = self._table(spec, ending)
            table.thread.start()
            while on_event is None and not table.thread.finished.wait(LONGEST_WAIT):
                pass  # waking for every event would only slow the players
            for event in iter(table.next_event, None):
                events.append(event)
                if on_event is not None:
                    on_event(event)
        if table.thread.error is not None:
            raise table.thread.error
        for entry, runner in zip(spec.entries, table.runners, strict=True):
            if spec.on_profile and isinstance(runner, ProcessRunner) and runner.profile:
                spec.on_profile(runner.profile)
            if spec.on_trace and isinstance(runner, ProcessRunner):
                spec.on_trace(entry.name, runner.trace)
        return result_of(events)

    def try_set_up(self, entry: Entry) -> Refusal | None:
        """Build the entry and set it up, without playing a game. If that fails, say why."""
        try:
            with ExitStack() as ending:
                table = self._table(GameSpec([entry], 0, unattended=True), ending)
        except BuildFailed as failure:
            return failure.refusal
        fault, [runner] = table.faults.get(0), table.runners
        if fault is None:
            return None
        if fault.kind != "import":
            fault = replace(fault, message=f"In set-up: {fault.message}")
        return Refusal.of(fault, runner.output if isinstance(runner, ProcessRunner) else "")

    def close(self) -> None:
        """End every child process, and let go of every player that has been loaded."""
        self._closing.close()
        self._notice_fork()
        self._trim_pool(0)
        self._imports.close()
        vars(self).pop("_builds", None)

    def __enter__(self) -> Self:
        self._is_entered = True
        return self

    def __exit__(self, *exception: object) -> None:
        self._is_entered = False
        self.close()

    def _table(self, spec: GameSpec, ending: ExitStack) -> _Table:
        """Wire up a game and set its players up. `ending` stops them, and restores the host."""
        self._notice_fork()
        ending.enter_context(heartbeat.running())
        entries = [self._builds.built(entry) if entry.path else entry for entry in spec.entries]
        words, rules, seed = self._dictionary, spec.rules or self._rules, spec.seed
        game, tiles, seeds = _new_game(spec, rules, words, self._mode.clock)
        messages: Messages = queue.Queue()
        events: queue.SimpleQueue[Event | None] = queue.SimpleQueue()
        in_thread = [self._runs_in_thread(entry) for entry in entries]
        if not all(in_thread):
            self._pool.make_room(entries)
        timer = PausableTimer()
        clock = self._clock(game, seed, timer, any(in_thread), ending)
        turns = Turns() if self._mode.cores and len(entries) > 1 else None

        def make_submitter(seat: int, tile_queue: Deliveries) -> SolutionSubmitter:
            if isinstance(clock, PausableClock):
                return SolutionSubmitter(seat, messages.put, clock.now, words, rules, tile_queue)
            arguments = (seat, messages.put, clock.answers[seat], words, rules, tile_queue)
            if isinstance(clock, ThreadCpuClock) and in_thread[seat]:
                return clock.submitter(*arguments)
            return CpuSubmitter(*arguments)

        def make_runner(submitter: SolutionSubmitter) -> Runner:
            seat, entry = submitter.seat, entries[submitter.seat]
            if not in_thread[seat]:
                pool, cores = self._pool, self._cores
                return ProcessRunner(entry, pool, rules, seeds[seat], cores, submitter, turns)
            return ThreadRunner(
                entry, self._imports, words, rules, seeds[seat], timer, ending, submitter
            )

        competitors = [
            CompetitorThread(
                name,
                draws(tiles[seat], rules),
                partial(make_submitter, seat),
                make_runner,
                abort=lambda error: messages.put(Abort(error)),
            )
            for seat, name in enumerate(game.players)
        ]
        thread = RefereeThread(game, clock, competitors, messages, seed, events.put)

        @ending.callback
        def stop() -> None:
            timer.cancel()
            messages.put(Abort())
            if thread.ident is None:
                thread.stop_players()
            else:
                thread.join()
            self._trim_pool(max(KEPT_WARM, len(entries)))
            # A worker that its player keeps must be followed between games too. And a referee that
            # is sure to be closed wraps the library just once, which is quicker.
            if self._imports.left_behind or (self._is_entered and any(in_thread)):
                for change in (wrapped_library, listening_to_pdb):
                    change.keep_until(self._closing)

        if spec.seeds_random_module:
            seed_random_module()
        faults = _set_up(shuffled(competitors, seed, "start"), spec.unattended)
        if spec.seeds_random_module and any(in_thread):
            seed_random_module(seeds[in_thread.index(True)])
        if any(in_thread) and self._mode.clock == "wall":  # the other ignores a wait for the GIL
            _quick_switching.keep_until(ending)
        events.put(Started(0.0, game.players, seed, rules, self._mode.clock))
        for seat, competitor in enumerate(competitors):
            if seat in faults:
                messages.put(Leave(seat, 0.0, 1, faults[seat]))
            else:
                events.put(SetUp(0.0, competitor.player, competitor.ready.result()))
        return _Table(thread, events, faults, [each.runner for each in competitors])

    def _clock(
        self, game: Game, seed: int, timer: PausableTimer, has_threads: bool, ending: ExitStack
    ) -> PausableClock | CpuClock:
        if self._mode.clock == "wall":
            return PausableClock(timer)
        ties = shuffled(range(len(game.players)), seed, "ties")
        if not has_threads:
            return CpuClock(game, ties, self._cores)
        clock = ThreadCpuClock(game, ties, self._cores, timer)
        ending.callback(clock.warn, self._warned)
        return clock

    def _runs_in_thread(self, entry: Entry) -> bool:
        may_share = entry.player is not None or not (entry.profiled or needs_a_process(entry))
        return self._mode.isolation == "thread" and may_share

    def _choose_cores(self) -> list[int]:
        pinned = self._mode.clock == "cpu" and host.is_contest_platform()
        return capacity.core_groups(self._mode.cores or 1)[0] if pinned else []

    def _notice_fork(self) -> None:
        """In a fork of the caller's program, the warm processes are still the parent's.

        Two referees that spoke to one would read each other's answers, so a fork starts its own.
        """
        if self._pid != os.getpid():
            vars(self).pop("_pool", None)
            self._cores = self._choose_cores()
            self._pid = os.getpid()

    @cached_property
    def _builds(self) -> BuildCache:
        return self._shared_builds or BuildCache(heartbeat.now)

    @cached_property
    def _pool(self) -> Pool:
        return Pool(self._dictionary, self._mode.memory, cores=self._mode.cores)

    def _trim_pool(self, keep: int) -> None:
        if "_pool" in vars(self):  # games in threads never make one
            self._pool.trim(keep)


def _new_game(
    spec: GameSpec, rules: Rules, words: Dictionary, clock: str
) -> tuple[Game, list[str], list[int]]:
    """The game, and for each entry its tiles and the seed of its random numbers."""
    side, names = spec.side, tuple(entry.name for entry in spec.entries)
    places = [side.seat] if side else range(len(names))
    dealt = deal(rules, words.language, side.table if side else len(names), spec.seed)
    tiles = [dealt[place] for place in places]
    delay = DEAL_DELAY if clock == "cpu" else 0.0
    # A round that a rival cut short ends so that its tile is visible at the same moment again.
    limits = {n: max(0.0, seconds - delay) for n, seconds in side.outrun.items()} if side else {}
    seeds = [derive(spec.seed, "seat", place) for place in places]
    return Game(names, tiles, rules, delay, limits), tiles, seeds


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


@SharedChange
@contextmanager
def _quick_switching() -> Iterator[None]:
    usual = sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_INTERVAL)
    ours = sys.getswitchinterval()
    yield
    if sys.getswitchinterval() == ours:  # or else the host has chosen another meanwhile
        # Python rounds down to a microsecond; without the half, each game could lose one.
        sys.setswitchinterval(usual + 0.0000005)
