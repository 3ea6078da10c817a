"""For an author's own tests: deal a player chosen tiles, or look for races among its threads."""

import logging
import queue
import threading
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from random import Random
from weakref import WeakKeyDictionary

from scrabble_ref.core.faults import UNWIND_GRACE
from scrabble_ref.core.function_player import instance_of
from scrabble_ref.core.player import GameOver, PlayScrabble, Seat
from scrabble_ref.core.submitter import Delivery, SolutionSubmitter
from scrabble_ref.entries.advice import advice_as_note
from scrabble_ref.entries.entry import PlayerSpec, entry_for
from scrabble_ref.entries.snapshot import is_program
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.board import Board
from scrabble_ref.game.checker import Verdict
from scrabble_ref.game.events import worker_failure
from scrabble_ref.game.moves import Move
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.solution import copy_solution
from scrabble_ref.game.tiles import Draw, draws
from scrabble_ref.player_threads import (
    POLL_INTERVAL,
    Activity,
    PlayerThreads,
    ThreadAwareLink,
    ending_on,
)
from scrabble_ref.races.finder import Effort, explore
from scrabble_ref.races.findings import Finding
from scrabble_ref.running.imports import Imports
from scrabble_ref.words.dictionary import Dictionary, build_index, require_dictionary

__all__ = ["Finding", "Round", "find_races", "rehearse"]

DEADLOCK_GRACE = 2.0
"""Seconds beyond a round's time-out. A thread that is not the player's may yet end a wait."""

_log = logging.getLogger(__name__)
_left_behind = WeakKeyDictionary[type, PlayerThreads]()
"""The threads of each class's last rehearsal, which its module may use again."""


@dataclass(frozen=True)
class Round:
    """What a player handed in for one rack. `verdicts[i]` is the verdict on `boards[i]`."""

    round: int
    tiles: str
    boards: list[Board] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)

    @property
    def solved(self) -> bool:
        return any(self.verdicts)


def find_races(
    player: PlayerSpec, *, schedules: int | None = None, schedule: str | None = None, seed: int = 0
) -> list[Finding]:
    """What `scrabble-ref races` finds with these flags. Printing a finding shows its table.

    If the player cannot be explored, a warning says why.
    """
    entry = entry_for(player)
    found = explore(entry, Effort.of(schedules, seed), schedule=schedule)
    if found.inconclusive:
        warnings.warn(f"{entry.name}: inconclusive. {found.inconclusive}", stacklevel=2)
    return found.findings


def rehearse(
    player: PlayerSpec,
    tiles: str,
    dictionary: Dictionary,
    *,
    rules: Rules = Rules(),  # noqa: B008 - Rules is frozen
) -> list[Round]:
    """Deal `tiles` in order: the opening rack, then more whenever the player goes or passes.

    The player runs in the caller's thread, so whatever it raises reaches the test. An exception
    in a thread of its own is no fault, as in a game, so the first one is only logged. Meanwhile a
    folder or zip has its own copy for the current folder.
    """
    if not isinstance(tiles, str) or len(tiles) < rules.min_word_length:
        raise ScrabbleError(f"tiles must be a string of tiles, such as 'RETAINS', not {tiles!r}.")
    require_dictionary(dictionary, "rehearse")
    rack = str(Rules(bag=tiles).bag)
    rules = replace(rules, start_tiles=min(rules.start_tiles, len(rack)), final_tiles=len(rack))
    entry = entry_for(player)
    if is_program(entry):
        raise ScrabbleError(f"{entry.name} is not a Python player. Try `scrabble-ref check`.")
    build_index(dictionary)
    imports = Imports(changing_folder=True)
    with ExitStack() as ending, closing(imports), advice_as_note():
        threads = PlayerThreads(ending)
        threads.finds_deadlocks = True
        if isinstance(entry.player, type):  # a file is imported afresh, so it keeps no worker
            if earlier := _left_behind.pop(entry.player, None):
                threads.take_over(earlier)
            ending.callback(_leave_behind, entry.player, threads)
        with threads.as_main_thread():
            instance = instance_of(imports.load(entry)[0])
            instance.set_dictionary(dictionary)
        submitter = _ScriptedSubmitter(draws(rack, rules), dictionary, rules)
        link = ThreadAwareLink(submitter, threads)
        with _watching(instance, threads, submitter, rules, entry.name), ending_on(GameOver):
            with threads.as_main_thread():
                submitter.begin(penalty=0)
                instance.start_competition(Seat(link, dictionary, rules, Random(0)))
            link.outlast_threads()
    return submitter.rounds


def _leave_behind(player: type, threads: PlayerThreads) -> None:
    # A worker that has just handed in the last board is about to wait for more work. The next
    # rehearsal is sure to know of that wait only if it begins while the worker is followed.
    deadline = time.monotonic() + UNWIND_GRACE
    while threads.others() is Activity.WORKING and time.monotonic() < deadline:
        threads.await_change(POLL_INTERVAL)
    _left_behind[player] = threads


@contextmanager
def _watching(
    player: PlayScrabble, threads: PlayerThreads, link: SolutionSubmitter, rules: Rules, name: str
) -> Iterator[None]:
    """Call `stop_playing` once, log a worker's exception, and turn a deadlock into an error.

    A game abandons a player that waits for ever. Here that would be to abandon the caller.
    """
    unwound, finished = threading.Event(), threading.Event()

    def stop_from_outside() -> bool:
        link.closed.wait()
        if goes_on := not unwound.wait(UNWIND_GRACE):
            player.stop_playing()
        return goes_on

    def break_deadlocks() -> bool:
        found = False
        while not finished.wait(UNWIND_GRACE):
            if threads.deadlocked_for() > rules.round_timeout + DEADLOCK_GRACE:
                found = True
                link.close()
                threads.end_waits()
        return found

    with ThreadPoolExecutor(2) as outside:
        stopped, deadlocked = outside.submit(stop_from_outside), outside.submit(break_deadlocks)
        try:
            try:
                yield
            finally:
                unwound.set()
                link.close()
                wait([stopped])
            with suppress(GameOver):
                if not stopped.result():
                    player.stop_playing()
        finally:
            finished.set()
            if failure := threads.failure():
                _log.warning(f"{name}: {worker_failure(failure, whole=True)}")
    if deadlocked.result():
        raise ScrabbleError(
            f"{name} waits for ever on a queue, Event or Future of its own, as none of its threads "
            "is left to wake it. Have each worker answer even if it fails, and wake the waiting "
            "thread in stop_playing."
        )


class _ScriptedSubmitter(SolutionSubmitter):
    """A submitter that is its own referee. A wait with a time-out passes no real time."""

    def __init__(self, script: list[Draw], dictionary: Dictionary, rules: Rules) -> None:
        super().__init__(0, self._apply, lambda: 0.0, dictionary, rules, queue.Queue())
        self.rounds = [Round(draw.round, draw.tiles) for draw in script]
        self._script = script
        self._dealt = 0
        self._main_thread = threading.get_ident()
        self._dealing = threading.Lock()  # the player may have several threads
        self._end_round(0)

    def submit(self, solution: object, round: int | None = None) -> Verdict:
        played = self.rounds[(round or self.draw.round) - 1]
        board = copy_solution(solution, played.tiles)
        verdict = super().submit(board, played.round)
        played.boards.append(board if isinstance(board, Board) else Board())
        played.verdicts.append(verdict)
        return verdict

    def empty(self) -> bool:
        if time.monotonic() > self._deadline:
            self._end_round(self._dealt)
        return super().empty()

    def take(self, timeout: float | None, newest: bool) -> Draw:
        if self.empty() and timeout and threading.get_ident() == self._main_thread:
            self._deadline -= timeout
            if self.empty():
                raise queue.Empty
        return super().take(timeout, newest)

    def _apply(self, move: Move) -> None:
        self._end_round(move.round)  # with one player, a go and a pass both do that

    def _end_round(self, round: int) -> None:
        with self._dealing:
            if round == self._dealt == len(self._script):
                self.close()
            elif round == self._dealt:
                self._dealt += 1
                self._deadline: float = time.monotonic() + self._rules.round_timeout
                self._tile_queue.put_nowait(Delivery(self._script[round], 0.0))
