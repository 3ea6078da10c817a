"""Wiring up one game: a desk, a runner and a thread for each player, and the Referee thread."""

from collections.abc import Callable, Sequence

from scrabble_ref.game.events import Event
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.seeds import derive, shuffled
from scrabble_ref.game.state import Game
from scrabble_ref.game.tiles import deal, draws
from scrabble_ref.game.timeline import DEAL_DELAY
from scrabble_ref.isolation.cores import current_core
from scrabble_ref.isolation.pool import KEPT_WARM, Pool
from scrabble_ref.plugin.entry import Entry
from scrabble_ref.plugin.imports import Imports
from scrabble_ref.plugin.parcel import is_program
from scrabble_ref.referee.clocks import Clock, CpuClock, Stopwatch, WallClock
from scrabble_ref.referee.competitor import CompetitorThread
from scrabble_ref.referee.cpu_desk import CpuDesk
from scrabble_ref.referee.debugger import listen_to_pdb
from scrabble_ref.referee.desk import Desk
from scrabble_ref.referee.in_process import ProcessRunner
from scrabble_ref.referee.in_thread import ThreadRunner
from scrabble_ref.referee.inbox import Inbox, Report
from scrabble_ref.referee.mode import Mode
from scrabble_ref.referee.referee_thread import RefereeThread
from scrabble_ref.referee.runner import Runner
from scrabble_ref.words.dictionary import Dictionary, build_index


class Seating:
    """Between games it keeps only what is slow to make: imported files and warm processes."""

    def __init__(self, dictionary: Dictionary, rules: Rules, mode: Mode) -> None:
        self._dictionary = dictionary
        self._rules = rules
        self._mode = mode
        self._imports = Imports()
        self._pool = Pool(dictionary, mode.memory)
        self._core = current_core() if mode.clock == "cpu" else 0
        if mode.isolation == "thread":
            build_index(dictionary)  # now, on nobody's clock
            listen_to_pdb()

    def seat(
        self, entries: list[Entry], seed: int, publish: Callable[[Event | None], None]
    ) -> RefereeThread:
        rules = self._rules
        tiles = deal(rules, self._dictionary.language, len(entries), seed)
        delay = DEAL_DELAY if self._mode.clock == "cpu" else 0.0
        game = Game([entry.name for entry in entries], tiles, rules, delay)
        # Each game has a queue of its own, so a straggler cannot submit into a later one.
        inbox = Inbox()
        clock, desks = self._clock_and_desks(game, inbox.reports.put, seed)
        competitors = [
            CompetitorThread(
                entry,
                draws(tiles[desk.seat], rules),
                desk,
                self._runner(entry, desk, derive(seed, "seat", desk.seat)),
                rules.setup_time,
                inbox.reports.put,
            )
            for entry, desk in zip(entries, desks, strict=True)
        ]
        return RefereeThread(game, clock, competitors, inbox, rules, seed, publish)

    def _clock_and_desks(
        self, game: Game, post: Callable[[Report], None], seed: int
    ) -> tuple[Clock, Sequence[Desk]]:
        dictionary, rules, seats = self._dictionary, self._rules, range(len(game.players))
        if self._mode.clock == "cpu":
            cpu_desks = [CpuDesk(seat, dictionary, rules, post) for seat in seats]
            return CpuClock(game, cpu_desks, shuffled(seats, seed, "ties"), self._core), cpu_desks
        stopwatch = Stopwatch()
        desks = [Desk(seat, dictionary, rules, post, stopwatch.now) for seat in seats]
        return WallClock(game, stopwatch), desks

    def _runner(self, entry: Entry, desk: Desk, seed: int) -> Runner:
        # is_program reads a folder or zip whole, so it is not asked of what is imported already.
        if self._mode.isolation == "process" or (entry not in self._imports and is_program(entry)):
            return ProcessRunner(entry, desk, self._pool, self._rules, seed)
        return ThreadRunner(entry, desk, self._imports, self._dictionary, self._rules, seed)

    def trim(self, table: int) -> None:
        self._pool.trim(max(KEPT_WARM, table))

    def close(self) -> None:
        self._pool.trim(0)
        self._imports.close()
