"""The search for schedules that go wrong. It runs in the player's process.

It plays each game in the plain schedule, then under random ones. A schedule that shows a new kind
of bug is shrunk, until no change can be dropped from it, and is played twice more to be sure that
it repeats. For every schedule the player is imported afresh, so that none depends on another.
"""

import gc
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from random import Random

from scrabble_ref.core.function_player import Player
from scrabble_ref.races import library
from scrabble_ref.races.choosing import Chooser, CutIns, Weights
from scrabble_ref.races.findings import ADVICE, Exploration, Finding, Kind
from scrabble_ref.races.judge import Baseline, Judge, Symptom
from scrabble_ref.races.schedule import TILES, Change, Schedule, rounds_in
from scrabble_ref.races.scheduler import Observer, scheduler
from scrabble_ref.races.trial import Trial, new_threads
from scrabble_ref.words.dictionary import DEFAULT_LIST, Dictionary

SHARES = {"a": 70, "b": 12, "c": 8, "e": 10, "f": 10}
"""How often each game is chosen."""
LENGTHS = {1: 2, 2: 10, 3: 8, 4: 2, 9: 1}
"""How often each number of rounds is."""
LINES_A_SCHEDULE = 10_000
"""Unless a number of schedules is asked for, a player that needs more on average is given fewer."""
MOST_SHRINKS = 5
"""For each kind."""
OTHER_SEEDS = 12
CONTROLS = 3
"""The games that must show that a player can solve a rack, before it is blamed for not doing so."""


class Explorer:
    def __init__(self, load: Callable[[], Player], english: Dictionary) -> None:
        """`load` imports the player afresh."""
        self._load = load
        rows = ["A" * length for length in range(2, len(TILES["a"]) + 1)]
        with_bs = [TILES[game][:size] for game in "bc" for size in (8, 9, 10)]
        with_bs = [word for word in with_bs if "A" in word]
        self._words = dict.fromkeys("bc", Dictionary([*rows, *with_bs]))
        self._words |= {"a": Dictionary(rows), "e": english}
        self._baselines: dict[str, Baseline] = {}
        self._weights: dict[str, Weights] = {}
        self._cut_ins = CutIns()
        self._solves_afresh = cache(self._try_afresh)
        self._found: dict[Kind, Finding] = {}
        self._shrinks: Counter[Kind] = Counter()
        self._lines = 0
        self._uses_a_loop = False
        self._is_unrepeatable = False

    def explore(self, schedules: int, seed: int, *, may_stop_early: bool) -> Iterator[Exploration]:
        """Yield what is known so far, after each schedule."""
        self._add_baselines("a")
        self._add_baselines("e" if self._baselines["a"].trouble else "bce")
        plain = self._baselines.values()
        if not (self._concurrent_games() and any(each.solved for each in plain)):
            self._add_baselines("f")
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
        self._add_baselines(dict.fromkeys(["a", schedule.game]))
        self._found = {each.kind: each for each in self._findings(schedule)}
        before()
        trial, _ = self._play(schedule)
        result = replace(self._result(1), is_sequential=False)
        if len(trial.changes) < len(schedule.changes) and not self._found:
            why = "The schedule names lines that the player does not reach. Has it been edited?"
            return replace(result, inconclusive=why)
        return result

    def _result(self, tried: int) -> Exploration:
        plain = self._baselines.values()
        threads, found = max(each.threads for each in plain), list(self._found.values())
        is_sequential = not (threads or self._uses_a_loop or found)
        why = None
        if not any(each.solved for each in plain) and "deadlock" not in self._found:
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
        able = [g for g, b in self._baselines.items() if b.solved or b.passed or not b.trouble]
        playable = {
            game: self._baselines[game] for game in able if game in self._concurrent_games()
        }
        for game in playable or able[:1]:
            for eager in (False, True):
                yield Schedule(game, rounds_in(game), eager), None
        if not playable:
            return
        for place in self._weights["a"].searches if "a" in playable else ():
            yield Schedule("a", 2, changes=(Change(place, deals=1),)), None  # is it cancelled?
        has_as = self._baselines["a"].solved
        # A long search would take the time of many other schedules. A game in which the player
        # solves nothing shows little.
        shares = [
            SHARES[game]
            / (1 + each.lines / LINES_A_SCHEDULE)
            / (1 if each.solved or has_as else 50)
            for game, each in playable.items()
        ]
        while True:
            while planned := self._cut_ins.next(random):
                yield planned, None
            [game] = random.choices([*playable], shares)
            [rounds] = random.choices([*LENGTHS], [*LENGTHS.values()])
            rounds = min(rounds + max(0, TILES[game].count("B") - 6), rounds_in(game))
            chooser = Chooser(random, self._weights[game])
            yield Schedule(game, rounds, eager=random.random() < 0.5), chooser

    def _try(self, schedule: Schedule, chooser: Chooser | None) -> None:
        trial, judge = self._play(schedule, chooser, hurries="leak" in self._found)
        lines, schedule = self._lines, replace(schedule, changes=tuple(trial.changes))
        self._cut_ins.add(schedule, trial.cut_ins)
        for symptom in judge.symptoms:
            is_new = self._is_wanted(symptom.kind) and self._is_a_bug(symptom, schedule)
            if is_new and not self._is_bad_luck(schedule, symptom.kind):
                self._confirm(schedule, symptom.kind)
        self._lines = lines

    def _is_wanted(self, kind: Kind) -> bool:
        """Another schedule of a known kind may shrink further than the first did."""
        known = self._found.get(kind)
        return known is None or (_size(known)[0] > 1 and self._shrinks[kind] < MOST_SHRINKS)

    def _shrunk(self, schedule: Schedule, kind: Kind) -> Schedule:
        def shows_it(candidate: Schedule) -> bool:
            found = self._findings(candidate) if candidate.game in self._baselines else []
            return any(finding.kind == kind for finding in found)

        while simpler := next(filter(shows_it, schedule.simpler()), None):
            schedule = simpler
        return schedule

    def _confirm(self, schedule: Schedule, kind: Kind) -> None:
        def repeated(each: Schedule) -> Finding | None:
            first, second = ([f for f in self._findings(each) if f.kind == kind] for _ in range(2))
            return first[0] if first and first == second else None

        if finding := repeated(schedule):
            self._shrinks[kind] += 1
            if not self._is_bad_luck(shrunk := self._shrunk(schedule, kind), kind):
                finding = repeated(shrunk) or finding
            self._found[kind] = min(self._found.get(kind, finding), finding, key=_size)
        elif kind != ADVICE:
            self._is_unrepeatable = True

    def _findings(self, schedule: Schedule) -> list[Finding]:
        _, judge = self._play(schedule)
        return [
            Finding(symptom.kind, str(schedule), symptom.message, judge.trace(symptom))
            for symptom in judge.symptoms
            if self._is_a_bug(symptom, schedule)
        ]

    def _is_a_bug(self, symptom: Symptom, schedule: Schedule) -> bool:
        if symptom.kind == "busy_wait" and not any(b.solved for b in self._baselines.values()):
            return False  # it may as well be a search that never ends
        return not symptom.unsolved or self._solves_afresh(
            schedule.game, schedule.rounds, symptom.unsolved
        )

    def _is_bad_luck(self, schedule: Schedule, kind: Kind) -> bool:
        """Whether a rack went unsolved only for the random numbers that its search drew."""
        for seed in range(1 + OTHER_SEEDS):
            judge = Judge(schedule.game, self._baselines[schedule.game])
            self._run(schedule, [judge], seed=seed)
            if not any(each.kind == kind and each.unsolved for each in judge.symptoms):
                return seed > 0
        return False

    def _try_afresh(self, game: str, rounds: int, round: int) -> bool:
        """Whether it solves that round's rack with no earlier board, and not by luck."""

        def solves(seed: int, eager: bool) -> bool:
            judge = Judge(game, None, hurries=True)
            self._run(Schedule(game, rounds, eager), [judge], first_round=round, seed=seed)
            return 1 in judge.seen.solved

        return all(solves(seed, False) or solves(seed, True) for seed in range(CONTROLS))

    def _add_baselines(self, games: Iterable[str]) -> None:
        for game in games:
            if game == "f":
                self._words[game] = Dictionary.load(DEFAULT_LIST)
            self._baselines[game] = baseline = self._baseline(game)
            # In English a search may fail by bad luck, so a board is due only as a last resort.
            if game in "ef" and self._baselines["a"].solved:
                baseline.passed, baseline.solved = baseline.passed | baseline.solved, set()

    def _concurrent_games(self) -> list[str]:
        return [game for game, each in self._baselines.items() if each.threads or self._uses_a_loop]

    def _baseline(self, game: str) -> Baseline:
        seen: list[Baseline] = []
        for eager in (False, True):
            judge = Judge(game, None)
            trial = self._run(Schedule(game, rounds_in(game), eager), [judge])
            if judge.load_error:
                raise judge.load_error
            seen.append(judge.seen)
            self._weights.setdefault(game, Weights.of(trial.places, rounds_in(game)))
            if judge.seen.trouble and not judge.seen.errors:  # it would take as long again
                break
        baseline = seen[0].merged(seen[-1])
        return replace(baseline, survivors=baseline.survivors and self._kept_threads(game))

    def _kept_threads(self, game: str) -> int:
        """A module may keep a worker for all its games. Then there are no more after each game."""
        judges = [Judge(game, None) for _ in range(3)]
        self._run(Schedule(game, rounds_in(game)), judges)
        before, after = (judge.seen.survivors for judge in judges[1:])
        return after if after == before else 0

    def _play(
        self, schedule: Schedule, chooser: Chooser | None = None, *, hurries: bool = False
    ) -> tuple[Trial, Judge]:
        judge = Judge(schedule.game, self._baselines[schedule.game], hurries=hurries)
        return self._run(schedule, [judge], chooser), judge

    def _run(
        self,
        schedule: Schedule,
        judges: list[Judge],
        chooser: Chooser | None = None,
        first_round: int = 1,
        seed: int = 0,
    ) -> Trial:
        """Play a game for each judge, with one import of the player. Return the last."""
        trials: list[Trial] = []

        def play() -> None:
            library.reset(seed)
            threads, load, words = new_threads(), cache(self._load), self._words[schedule.game]
            for judge in judges:
                trials.append(Trial(schedule, words, judge, threads, chooser, first_round))
                trials[-1].is_last = judge is judges[-1]
                trials[-1].play(load)

        scheduler.run(play, Observer())
        self._lines += scheduler.lines - judges[0].set_up_lines
        self._uses_a_loop |= library.has_made_a_loop()
        gc.collect()  # only here: at any other time, a finalizer would run at a line that varies
        return trials[-1]


def _size(finding: Finding) -> tuple[int, int]:
    return len(Schedule.parse(finding.schedule).changes), len(finding.trace)
