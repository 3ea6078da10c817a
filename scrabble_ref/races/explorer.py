"""The search for schedules that go wrong. It runs in the player's process.

It plays each game in the plain schedule, then under random ones. A schedule that shows a new kind
of bug is shrunk, until no change can be dropped from it, and is played twice more to be sure that
it repeats.
"""

import gc
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random

from scrabble_ref.races.baselines import Baselines
from scrabble_ref.races.choosing import Chooser, CutIns
from scrabble_ref.races.findings import ADVICE, Exploration, Finding, Kind
from scrabble_ref.races.judge import Symptom
from scrabble_ref.races.schedule import START_TILES, TILES, Change, Schedule, rounds_in
from scrabble_ref.races.scheduler import scheduler

SHARES = {"a": 70, "b": 12, "c": 8, "e": 10, "f": 10}
"""How often each game is chosen."""
LENGTHS = {1: 2, 2: 10, 3: 8, 4: 2, 9: 1}
"""How often each number of rounds is."""
LINES_A_SCHEDULE = 10_000
"""Unless a number of schedules is asked for, a player that needs more on average is given fewer."""
MOST_SHRINKS = 5
"""For each kind."""
MOST_PLACES = 20
"""At which a single change is tried in place of several."""
OTHER_SEEDS = 12
"""With each of which a rack must go unsolved, so that it was no bad luck."""


class Explorer:
    def __init__(self, baselines: Baselines) -> None:
        self._baselines = baselines
        self._cut_ins = CutIns()
        self._found: dict[Kind, Finding] = {}
        self._shrinks: Counter[Kind] = Counter()
        self._lines = 0
        self._is_unrepeatable = False

    def explore(self, schedules: int, seed: int, *, may_stop_early: bool) -> Iterator[Exploration]:
        """Yield what is known so far, after each schedule."""
        self._baselines.add("a")
        self._baselines.add("e" if self._baselines["a"].trouble else "bce")
        if not (self._baselines.concurrent_games and self._baselines.solves_any):
            self._baselines.add("f")
        gc.freeze()  # the libraries that it has imported
        tried = 0
        for schedule, chooser in self._schedules(Random(seed)):
            is_spent = may_stop_early and self._lines > schedules * LINES_A_SCHEDULE
            if tried == schedules or is_spent:
                break
            self._try(schedule, chooser)
            tried += 1
            yield self._result(tried)
        yield self._result(tried)

    def repeat(self, schedule: Schedule, before: Callable[[], object]) -> Exploration:
        """`before` is called just before the schedule itself is played."""
        self._baselines.add(dict.fromkeys(["a", schedule.game]))
        self._found = {each.kind: each for each in self._findings(schedule)}
        before()
        trial, _ = self._baselines.play(schedule)
        result = replace(self._result(1), is_sequential=False)
        if len(trial.changes) < len(schedule.changes) and not self._found:
            why = "The schedule names lines that the player does not reach. Has it been edited?"
            return replace(result, inconclusive=why)
        return result

    def _result(self, tried: int) -> Exploration:
        plain = self._baselines.values()
        threads, found = max(each.threads for each in plain), list(self._found.values())
        is_sequential = not (self._baselines.concurrent_games or found)
        why = None
        if not self._baselines.solves_any and "deadlock" not in self._found:
            why = next((each.trouble for each in plain if each.trouble), None)
            if why is None and not is_sequential:
                why = "It solves no rack in the plain schedule, so most races cannot show."
        elif self._is_unrepeatable and not found:
            why = (
                "Something went wrong, but not when the schedule was played again. It depends on "
                "something that is not scheduled, such as datetime.now(), a file or an address."
            )
        counted = threads if threads or not why else None  # it may not have got that far
        return Exploration(tried, found, why, counted, is_sequential and not why)

    def _schedules(self, random: Random) -> Iterator[tuple[Schedule, Chooser | None]]:
        plain = self._baselines
        able = [game for game, b in plain.items() if b.solved or b.passed or not b.trouble]
        playable = [game for game in able if game in plain.concurrent_games]
        for game in playable or able[:1]:
            for eager in (False, True):
                yield Schedule(game, rounds_in(game), eager), None
        if not playable:
            return
        for place in self._baselines.weights["a"].searches if "a" in playable else ():
            yield Schedule("a", 2, changes=(Change(place, deals=1),)), None  # is it cancelled?
        shares = [*map(self._share_of, playable)]
        while True:
            while planned := self._cut_ins.next(random):
                yield planned, None
            [game] = random.choices(playable, shares)
            [rounds] = random.choices([*LENGTHS], [*LENGTHS.values()])
            with_no_board = max(0, TILES[game].count("B") - START_TILES + 1)
            rounds = min(with_no_board + rounds, rounds_in(game))
            chooser = Chooser(random, self._baselines.weights[game])
            yield Schedule(game, rounds, eager=random.random() < 0.5), chooser

    def _share_of(self, game: str) -> float:
        """A long search would take the time of many schedules, and a fruitless one shows little."""
        baseline = self._baselines[game]
        is_fruitful = baseline.solved or self._baselines["a"].solved
        return SHARES[game] / (1 + baseline.lines / LINES_A_SCHEDULE) / (1 if is_fruitful else 50)

    def _try(self, schedule: Schedule, chooser: Chooser | None) -> None:
        trial, judge = self._baselines.play(schedule, chooser, hurries="leak" in self._found)
        self._lines += scheduler.lines - judge.set_up_lines
        schedule = replace(schedule, changes=tuple(trial.changes))
        self._cut_ins.add(schedule, trial.cut_ins)
        for symptom in judge.symptoms:
            is_new = self._is_wanted(symptom.kind) and self._is_a_bug(symptom, schedule)
            if is_new and not self._is_bad_luck(schedule, symptom.kind):
                self._confirm(schedule, symptom.kind)

    def _is_wanted(self, kind: Kind) -> bool:
        """Another schedule of a known kind may shrink further than the first did."""
        known = self._found.get(kind)
        return known is None or (_size(known)[0] > 1 and self._shrinks[kind] < MOST_SHRINKS)

    def _shrunk(self, schedule: Schedule, finding: Finding) -> Schedule:
        def shows_it(candidate: Schedule) -> bool:
            found = self._findings(candidate) if candidate.game in self._baselines else []
            return any(each.kind == finding.kind for each in found)

        def smallest(start: Schedule) -> Schedule:
            while simpler := next(filter(shows_it, start.simpler()), None):
                start = simpler
            return start

        schedule = smallest(schedule)
        if len(schedule.changes) > 1 and finding.kind not in self._found:
            lines = {step.line for step in finding.trace}
            singles = self._with_one_change(schedule, lines)
            return smallest(next(filter(shows_it, singles), schedule))
        return schedule

    def _with_one_change(self, schedule: Schedule, lines: set[int]) -> Iterator[Schedule]:
        """Several changes may only have led to a line at which one would do."""
        plain = replace(schedule, changes=())
        places = self._baselines.play(plain)[0].places
        for place in [p for p in places if p.line in lines and p.visit == 1][:MOST_PLACES]:
            for deals in (1, 0):
                yield replace(plain, changes=(Change(place, deals, pause=0),))

    def _confirm(self, schedule: Schedule, kind: Kind) -> None:
        def repeated(each: Schedule) -> Finding | None:
            first, second = ([f for f in self._findings(each) if f.kind == kind] for _ in range(2))
            return first[0] if first and first == second else None

        if finding := repeated(schedule):
            self._shrinks[kind] += 1
            if not self._is_bad_luck(shrunk := self._shrunk(schedule, finding), kind):
                finding = repeated(shrunk) or finding
            self._found[kind] = min(self._found.get(kind, finding), finding, key=_size)
        elif kind != ADVICE:
            self._is_unrepeatable = True

    def _findings(self, schedule: Schedule) -> list[Finding]:
        _, judge = self._baselines.play(schedule)
        return [
            Finding(symptom.kind, str(schedule), symptom.message, judge.trace(symptom))
            for symptom in judge.symptoms
            if self._is_a_bug(symptom, schedule)
        ]

    def _is_a_bug(self, symptom: Symptom, schedule: Schedule) -> bool:
        if symptom.kind == "busy_wait" and not self._baselines.solves_any:
            return False  # it may as well be a search that never ends
        return not symptom.unsolved or self._baselines.solves_afresh(
            schedule.game, schedule.rounds, symptom.unsolved
        )

    def _is_bad_luck(self, schedule: Schedule, kind: Kind) -> bool:
        """Whether a rack went unsolved only for the random numbers that its search drew."""
        for seed in range(1 + OTHER_SEEDS):
            _, judge = self._baselines.play(schedule, seed=seed)
            if not any(each.kind == kind and each.unsolved for each in judge.symptoms):
                return seed > 0
        return False


def _size(finding: Finding) -> tuple[int, int]:
    return len(Schedule.parse(finding.schedule).changes), len(finding.trace)
