"""What counts as a bug in one trial.

Much is judged against the `Baseline`, which is what the player does in the plain schedule. A rack
that it does not solve there need not be solved anywhere, and an exception that it raises there is
no race.
"""

import math
import re
import traceback
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from scrabble_ref.core.faults import Origin, fault_from, origin_of, place_of
from scrabble_ref.entries.loader import LoadError
from scrabble_ref.game.board import Board
from scrabble_ref.game.checker import STALE, Verdict
from scrabble_ref.game.solution import copy_solution
from scrabble_ref.game.tiles import Draw
from scrabble_ref.player_threads import PlayerThreads, is_ours
from scrabble_ref.races import library, stuck
from scrabble_ref.races.findings import Kind, Step
from scrabble_ref.races.schedule import START_TILES
from scrabble_ref.races.scheduler import EVEN_SLICES, SLEEP, SLICE, ScheduledThread, scheduler
from scrabble_ref.races.traces import HELD_UP, Story

LONGEST_SEARCH = 400_000
"""Lines, for one rack in the plain schedule."""
SPARE_LINES = 20_000
SHORT_WAIT = 0.03
"""Virtual seconds. A shorter sleep is taken for no time budget."""
GRACE = 10.0
"""Virtual seconds in which a player's threads must end, once its game has."""
STALE_SLICES = 3
"""How many a thread may run after a deal, with no look at the seat and no lock, and be prompt."""
MOMENTS_AFTER_THE_END = 60
"""As far as the trace of a leak goes."""
PILE = 5
"""So many more threads at the end of a game than in its second round are a pile."""

_SOLVES = "It solves that rack in the plain schedule."
_WAKE_UP = "Look for a signal or a job that comes just before a wait, or is cleared or overwritten."
_TELL_THEM = (
    "GameOver reaches only a thread that uses the seat, so tell the others to end, as in "
    "stop_playing."
)
_END_EACH = "Have each worker end when its rack is done."
_EVERY_PATH = "Make sure that whatever a thread waits for comes on every path."
_LOCK_ORDER = (
    "Take locks in the same order everywhere, always release them, and wait for nothing else while "
    "you hold one."
)
_VARYING = re.compile(r""" at 0x[0-9A-Fa-f]+|[^\s'"]*scrabble-ref-\w+[/\\]+scratch[/\\]*""")


@dataclass
class Baseline:
    """What a player did in one game."""

    solved: set[int] = field(default_factory=set)
    passed: set[int] = field(default_factory=set)
    errors: set[str] = field(default_factory=set)
    """Each one's type and place."""
    misfits: bool = False
    """Whether it handed in a board that was not of its rack's tiles."""
    spins: bool = False
    lines: int = 0
    """The most in one round."""
    threads: int = 0
    survivors: int = 0
    """The threads that were left after the game. In a baseline, those that it keeps on purpose."""
    trouble: str | None = None
    """Why the game could not be played to its end."""

    def merged(self, other: "Baseline") -> "Baseline":
        """Of two plain orders: the best that it did in either."""
        return Baseline(
            self.solved | other.solved,
            self.passed | other.passed,
            self.errors & other.errors,
            self.misfits and other.misfits,
            self.spins or other.spins,
            max(self.lines, other.lines),
            max(self.threads, other.threads),
            min(self.survivors, other.survivors),
            self.trouble and other.trouble,
        )


class Symptom(NamedTuple):
    kind: Kind
    message: str
    start: int
    end: int
    """Of the story's moments."""
    threads: Collection[str] = ()
    unsolved: int = 0
    """It is no bug if the player needs an earlier board in order to solve this round's rack."""


@dataclass
class Round:
    draw: Draw
    first_line: int = 0
    clock_reads: int = 0
    """Of all threads, before it began."""
    is_over: bool = False
    was_slowed: bool = False
    """Whether the schedule has let time pass that the plain one would not have."""
    time_outs: dict[tuple[ScheduledThread, int], float] = field(default_factory=dict)
    """The threads and lines at which a wait has timed out or a sleep has ended, and the seconds
    slept there. Any other wait counts as infinitely long."""


class Judge:
    def __init__(self, game: str, baseline: Baseline | None, *, hurries: bool = False) -> None:
        """With no `baseline`, the trial is to make one. One that `hurries` may miss a leak."""
        self.story = Story()
        self.round = Round(Draw(0, "", ""))
        self.seen = Baseline()
        self.referee: ScheduledThread | None = None
        self.has_returned = False
        self.has_finished = False
        """Whether the player's first thread is done, even with `stop_playing`."""
        self.most_lines = SPARE_LINES + 10 * baseline.lines if baseline else LONGEST_SEARCH
        self.grace = SHORT_WAIT if hurries else GRACE
        self.set_up_lines = 0
        self.load_error: LoadError | None = None
        self._game = game
        self._is_plain = baseline is None
        self._baseline = baseline or Baseline()
        self._hurries = hurries
        self._symptoms: dict[Kind, Symptom] = {}
        self._is_game_over = False
        self._ended_at = 0
        self._takers: dict[ScheduledThread, float | None] = {}
        self._interrupted: tuple[ScheduledThread, int, int] | None = None
        """The thread that was running at a rival's go, with its lines and acquisitions by then."""
        self._has_paused = False
        self._usual_error: tuple[str, int] | None = None
        """The last exception that the plain schedule has too, and its place in the story."""
        self._deals: list[int] = []
        """Their places in the story."""
        self._early_threads = math.inf
        self._busiest: Counter[ScheduledThread] = Counter()
        self._kept_errors: dict[int, tuple[BaseException, int]] = {}

    @property
    def symptoms(self) -> list[Symptom]:
        """Without those that only follow from another."""
        found = self._symptoms
        left_out: set[Kind] = set()
        if found.keys() & {"exception", "deadlock"}:
            left_out |= {"lost_wake_up", "leak", "slow_to_cancel"}
        if "exception" in found:
            left_out |= {"deadlock", "busy_wait"}
        if found.keys() & {"busy_wait", "wrong_rack"}:
            left_out |= {"lost_wake_up", "slow_to_cancel"}
        return [symptom for kind, symptom in found.items() if kind not in left_out]

    def trace(self, symptom: Symptom) -> list[Step]:
        return self.story.trace(symptom.start, symptom.end, symptom.threads)

    def _report(
        self,
        kind: Kind,
        message: str,
        threads: Collection[ScheduledThread] = (),
        *,
        end: int | None = None,
        unsolved: int = 0,
    ) -> None:
        end = end or len(self.story.moments)
        if self._usual_error and kind in ("deadlock", "lost_wake_up"):  # it is the likely cause
            message, end = f"{self._usual_error[0]} {message}", max(end, self._usual_error[1])
        start = self.story.first_change
        if start is None or start >= end:
            start = max((deal for deal in self._deals if deal < end), default=0)
        names = [thread.name for thread in threads]
        self._symptoms.setdefault(kind, Symptom(kind, message, start, end, names, unsolved))

    def _alive(self) -> list[ScheduledThread]:
        threads = scheduler.threads[1:] if self.has_finished else scheduler.threads
        return [thread for thread in threads if not (thread.has_ended or thread is self.referee)]

    # Rounds

    def dealt(self, draw: Draw | None, by_rival: bool) -> None:
        """With no `draw`, the game is over."""
        ended, thread = self.round, scheduler.current
        why = "a rival calls go, and " * (by_rival and not ended.is_over)
        ended.is_over = True
        if ended.draw.round in self.seen.solved | self.seen.passed:
            self.seen.lines = max(self.seen.lines, scheduler.lines - ended.first_line)
        if why:
            self._interrupted = (thread, thread.lines, thread.acquisitions)
        self._deals += [len(self.story.moments)] * (draw is not None)
        self.story.announce(why + (f"rack {draw.round} is dealt" if draw else "the game ends"))
        self._busiest.clear()
        if draw is None:
            self._is_game_over, self._ended_at = True, len(self.story.moments)
            return
        if draw.round == 1:
            self.set_up_lines = scheduler.lines
        if draw.round == 3:
            self._early_threads = self._count_threads()
        self.round = Round(draw, scheduler.lines, self._clock_reads())
        self.round.was_slowed = ended.was_slowed and bool(scheduler.paused)

    def _is_expected(self) -> bool:
        """Whether the current rack should get a board."""
        if self._is_plain:
            return not set(self.round.draw.tiles) <= {"B"}
        return self.round.draw.round in self._baseline.solved

    def _is_unanswered(self) -> bool:
        return self._is_expected() and self.round.draw.round not in self.seen.solved

    def patience(self, seconds: float) -> tuple[float, int]:
        """For how many virtual seconds and lines the current round may go on."""
        if self._is_expected() or self.round.draw.round in self._baseline.passed:
            return seconds, self.most_lines
        return (seconds, SPARE_LINES) if self._is_plain else (SHORT_WAIT, SPARE_LINES // 10)

    def moved(self, round: int, *, is_go: bool) -> None:
        """A wait for a tile is a pass, but a thread with a time-out may yet wake and answer."""
        if round == self.round.draw.round and not self.round.is_over:
            if not is_go:
                self.seen.passed.add(round)
            self.round.is_over = is_go or not self._is_unanswered()

    def submitted(
        self, thread: ScheduledThread, solution: object, draw: Draw, verdict: Verdict
    ) -> None:
        if verdict is STALE:
            self.story.note(thread, "hands in a stale board")
            return
        if verdict.reason not in ("missing_tiles", "extra_tiles"):
            # A player with a word list of its own may well use a word that this game lacks.
            self.seen.solved.add(draw.round)
            self.story.note(thread, f"hands in a board for rack {draw.round}")
            return
        board = copy_solution(solution, draw.tiles)
        size = len(board) if isinstance(board, Board) else 0
        self.story.note(thread, f"hands in {size} tiles for a rack of {len(draw.tiles)}")
        self.seen.misfits = True
        is_earlier = START_TILES <= size < len(draw.tiles)
        if not self._baseline.misfits and (is_earlier or not self._ran_out_of_time()):
            self._report(
                "wrong_rack",
                f"{thread.name} handed in a board of {size} tiles{stuck.place(thread)}, and it was "
                f"judged against rack {draw.round}, which has {len(draw.tiles)}. Keep each board "
                "together with the round that it was made for, and give that to submit as round=.",
            )

    def gave_up(self, thread: ScheduledThread, round: int) -> None:
        is_current = round == self.round.draw.round and not self.round.is_over
        self.story.note(thread, f"passes on rack {round}" + ", which is past" * (not is_current))
        if not is_current:
            return
        self.round.is_over = True
        if not self._is_unanswered() or self._ran_out_of_time(thread):
            return
        said = f"{thread.name} passed on rack {round}{stuck.place(thread)}"
        if any(each is thread for each, _ in self.round.time_outs) and thread.number == 0:
            message = f"{said}, after waiting in vain. {_SOLVES} {_WAKE_UP}"
            self._report("lost_wake_up", message, unsolved=round)
        else:
            advice = " If that pass was meant for an earlier rack, write give_up(round=round)."
            self._report("wrong_rack", f"{said}. {_SOLVES}{advice * (round > 1)}", unsolved=round)

    def nothing_more_came(self, *, is_busy: bool) -> None:
        """The referee's patience is at an end, as the player is idle or has run too many lines."""
        alive, number = self._alive(), self.round.draw.round
        self.round.is_over = True
        if not (self._takers or self.has_returned) and all(map(stuck.waits_for_ever, alive)):
            self._deadlock(alive)
            scheduler.stop()
        if not self._is_unanswered():
            return
        if is_busy and self._busiest.total() > EVEN_SLICES:
            [(thread, _)] = self._busiest.most_common(1)
            if self._is_plain:
                self.seen.trouble = f"Its search does not end: {stuck.describe([thread])}"
                scheduler.stop()
            self.story.note(thread, "goes round and round")
            self._report(
                "busy_wait",
                f"Rack {number} goes unanswered while {thread.name} goes round and round"
                f"{stuck.place(thread)}. {_SOLVES} Has that thread missed the signal to stop?",
                unsolved=number,
            )
        elif starved := stuck.starved_pool(alive):
            self._deadlock(starved, "A job must not wait for another job of its own pool.")
        elif not self._ran_out_of_time():
            waiting = stuck.describe(alive) or "They have all ended."
            self.story.announce(f"rack {number} is never answered")
            self._report(
                "lost_wake_up",
                f"Rack {number} goes unanswered while all its threads wait. {_SOLVES} {waiting} "
                + _WAKE_UP,
                unsolved=number,
            )

    @contextmanager
    def taking(self, thread: ScheduledThread, timeout: float | None) -> Iterator[None]:
        self._takers[thread] = timeout
        try:
            yield
        finally:
            del self._takers[thread]

    # Time budgets

    @contextmanager
    def pausing(self, thread: ScheduledThread, seconds: float) -> Iterator[None]:
        length = f" for {seconds * 1000:g} ms" if seconds else ""
        self.story.note(thread, HELD_UP + length)
        self._has_paused = True
        self.round.was_slowed |= seconds > 0
        yield
        self.round.was_slowed |= seconds > 0
        self.story.note(thread, "goes on")

    def timed_out(self, thread: ScheduledThread, target: object, seconds: float) -> None:
        if self._takers.get(thread, 0) is not None:  # or it is only the link that looks for a tile
            time_outs, place = self.round.time_outs, (thread, thread.site[1])
            time_outs[place] = time_outs.get(place, 0) + (seconds if target is SLEEP else math.inf)

    def _clock_reads(self) -> int:
        return sum(thread.clock_reads for thread in scheduler.threads)

    def _ran_out_of_time(self, passer: ScheduledThread | None = None) -> bool:
        """Whether the schedule may have used up a budget, so that the player rightly gave up.

        A thread that is back in the wait that timed out only polls, and has given up on nothing.
        And a short sleep is as a rule meant to let another thread catch up, unless a pass follows.
        """
        round = self.round
        has_budget = self._clock_reads() > round.clock_reads or any(
            (seconds > SHORT_WAIT or thread is passer)
            and (thread.site[1] != line or thread.deadline == math.inf)
            for (thread, line), seconds in round.time_outs.items()
        )
        return has_budget and (round.was_slowed or scheduler.slices > EVEN_SLICES)

    # Wasted work

    def looks_for_spins(self) -> bool:
        """On a rack with no board, a search that tries again and again looks just like a spin.

        So in other games than As, a spin counts only if the plain schedule has none.
        """
        is_telling = self._game == "a" or not self._baseline.spins
        return is_telling and not (self._is_game_over or self.seen.spins)

    def spins(self, thread: ScheduledThread) -> None:
        self.seen.spins = True
        self.story.note(thread, "spins")
        self._report(
            "busy_wait",
            f"{thread.name} spins{stuck.place(thread)}: it goes round a loop in which nothing "
            "changes, and takes the processor from the threads that have work. Have it block, as "
            "on seat.queue.latest(), a queue.Queue or an Event.",
        )

    def ran_a_slice(self, thread: ScheduledThread) -> None:
        self._busiest[thread] += 1
        match self._interrupted:
            case (worker, lines, locks) if worker is thread and thread.acquisitions == locks:
                is_late = thread.lines - lines > STALE_SLICES * SLICE
                is_waiting = self._is_unanswered() and not self._is_game_over
                if is_late and is_waiting and not self._has_paused:
                    self.story.note(thread, "is still at work on the old rack")
                    self._report(
                        "slow_to_cancel",
                        f"{thread.name} runs hundreds more lines for a stale rack, while rack "
                        f"{self.round.draw.round} waits. Have the search look more often at "
                        "whether it has been cancelled.",
                    )

    # Exceptions

    def raised(self, error: BaseException, *, escaped: bool) -> None:
        if is_ours(error):
            return
        if id(error) not in self._kept_errors:
            calls = traceback.walk_tb(error.__traceback__)
            own = [each for each in calls if origin_of(each[0].f_code.co_filename) is Origin.AUTHOR]
            site = self.story.site_at(*own[-1]) if own else None
            self.story.note(scheduler.current, f"raises {type(error).__name__}", site)
            self._kept_errors[id(error)] = (error, len(self.story.moments))
        if escaped:
            self._escaped(*self._kept_errors[id(error)])

    def _escaped(self, error: BaseException, end: int) -> None:
        key = f"{type(error).__name__} {place_of(error)}"
        self.seen.errors.add(key)
        said = f"{self.story.moments[end - 1].thread} raised {_said(error)}."
        if key in self._baseline.errors:
            self._usual_error = (said, end)
        else:
            self._report("exception", f"{said} It does not in the plain schedule.", end=end)

    def crashed(self, error: BaseException) -> None:
        self.load_error = error if isinstance(error, LoadError) else None
        self.seen.trouble = (
            f"With the finder's own tiles and words it fails even in the plain schedule: "
            f"{_said(error)}."
        )
        self.raised(error, escaped=True)

    # The end

    def set_up_never_ends(self) -> None:
        if all(map(stuck.waits_for_ever, alive := self._alive())):
            self._deadlock(alive)
        else:
            self.seen.trouble = f"Its set-up does not end: {stuck.describe(alive)}"
        scheduler.stop()

    def takes_too_long(self) -> None:
        running = stuck.describe([thread for thread in self._alive() if thread.waiting_for is None])
        self.seen.trouble = f"Its search does not end, or is too slow to explore. {running}".strip()
        scheduler.stop()

    def started(self, thread: ScheduledThread) -> None:
        self.story.note(scheduler.current, f"starts {thread.name}")
        self.seen.threads = max(self.seen.threads, len(self._own_threads()))

    def _own_threads(self) -> list[ScheduledThread]:
        return [t for t in self._alive() if t.number and t.name != "stop_playing"]

    def _count_threads(self) -> int:
        """A pool counts once, as it may grow to its size."""
        return len({id(thread.pool or thread) for thread in self._own_threads()})

    def has_no_pile(self) -> bool:
        return self._is_game_over or self._count_threads() < self._early_threads + PILE

    def piled_up(self) -> None:
        left = self._own_threads()
        self._report(
            "leak",
            f"Its threads pile up: it has {len(left)} in round {self.round.draw.round}. "
            f"{stuck.describe(left, most=2)} {_how_to_end(left, _END_EACH)}",
            [scheduler.threads[0], left[-1]],
        )

    def _survivors(self) -> list[ScheduledThread]:
        """None if there are no more than its module keeps from game to game."""
        alive, kept = self._alive(), self._baseline.survivors
        own = [thread for thread in alive if thread.pool is None or not kept]
        return alive if len(own) > kept or not self.has_finished else []

    def all_have_ended(self) -> bool:
        return not self._survivors()

    def game_has_ended(self, threads: PlayerThreads) -> None:
        for error in [*threads.unseen_job_errors(), *library.unseen_task_errors()]:
            # An author's own exception, or a time-out, is how a job that nobody awaits is stopped.
            is_pythons = type(error).__module__.partition(".")[0] in ("builtins", "queue", "_queue")
            is_a_stop = not is_pythons or type(error) in (TimeoutError, InterruptedError)
            if id(error) in self._kept_errors and not is_a_stop:
                self._escaped(*self._kept_errors[id(error)])
        left = self._survivors()
        self.seen.survivors = len(left)
        blocked = [thread for thread in left if stuck.waits_for_ever(thread)]
        if any(map(stuck.blocker_of, blocked)) or scheduler.threads[0] in blocked:
            self._deadlock(blocked)
        elif left and not self._hurries:
            some = "A thread outlives" if len(left) == 1 else f"{len(left)} threads outlive"
            self._report(
                "leak",
                f"{some} the game. {stuck.describe(left, most=2)} {_how_to_end(left, _TELL_THEM)}",
                [scheduler.threads[0], left[-1]] * (self.story.first_change is None),
                end=min(len(self.story.moments), self._ended_at + MOMENTS_AFTER_THE_END),
            )

    def _deadlock(self, threads: list[ScheduledThread], advice: str = _EVERY_PATH) -> None:
        involved = [thread for thread in threads if stuck.blocker_of(thread)]
        involved += [t for t in threads if t not in involved and t.site[1]]  # not an idle pool's
        involved = involved or threads
        if any(isinstance(thread.waiting_for, library.Lock) for thread in involved):
            advice = _LOCK_ORDER
        some = "Its threads wait for each other" if len(involved) > 1 else "A thread waits"
        end = 1 + max(self.story.latest.get(thread.name, 0) for thread in involved)
        self._report("deadlock", f"{some} for ever. {stuck.describe(involved)} {advice}", end=end)


def _how_to_end(threads: list[ScheduledThread], otherwise: str) -> str:
    are_idle = all(thread.pool and not thread.site[1] for thread in threads)
    return "Use each pool in a `with`, or call its shutdown()." if are_idle else otherwise


def _said(error: BaseException) -> str:
    """With no address and no temporary folder, which differ from run to run."""
    return _VARYING.sub("", fault_from(error).message)
