"""What `--budget` saves, whether its intervals are honest, and whether it stops in time.

In `fields` and `deals`, only who wins a game is simulated. The pairing, the stopping and the
ratings are the real ones. `overrun` plays real games, of entries that take 50 ms a round.

True ratings are normal, with a standard deviation of 800. There are 150 fields of 30 players and
30 of 120, and budgets are tried in steps of 5% of a round robin.

`deals` asks what it costs that each table has deals of its own. Both players of a mirrored game
have the same tiles, so a deal's difficulty cancels within the game. All that a deal could carry to
another table is how well it suits one player, and that luck averages out sooner over more deals.
Under a budget an entry seldom has two tables in one pass, so little could carry.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # threads only slow down matrices this small

import argparse
import math
import tempfile
import time
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

import numpy as np
from common import TOY_RULES, TOY_WORDS, report

from scrabble_ref import Tournament
from scrabble_ref.contest.pairing import Pairing
from scrabble_ref.contest.ratings import ELO, Estimate, rate
from scrabble_ref.store.fixture import Fixture

ROUND_ROBIN = 20
SHARES = np.arange(1, 9) * 0.05
"""Of the round robin's games."""
SLOW_PLAYER = """
import time
from scrabble_ref import Board, player

@player
def slow(turn):
    end = time.process_time() + 0.05
    while time.process_time() < end:
        pass
    return Board().across(turn.tiles)
"""


class Field:
    """Players whose true ratings are normal, with `spread` as the standard deviation.

    If all tables played the same deals, `carried` would be the share of the games that are decided
    by how well the deal suits each player. Such luck would follow a player from table to table.
    """

    def __init__(self, players: int, spread: int, seed: int, carried: float = 0.0) -> None:
        self.seed, self.carried = seed, carried
        self.random = np.random.default_rng([players, spread, seed])
        truth = self.random.normal(0, spread, players)
        self.truth = {f"p{at:03}": value for at, value in enumerate(truth - truth.mean())}
        self.tables = list(combinations(self.truth, 2))
        self.forget_deals()

    def forget_deals(self) -> None:
        self.suits = defaultdict(self.random.gumbel)
        """By player and deal."""

    def winner(self, fixture: Fixture) -> str:
        """The highest strength plus Gumbel noise wins, which is the Bradley-Terry model exactly."""
        if self.random.random() < self.carried:
            noise = {name: self.suits[name, fixture.number] for name in fixture.table}
        else:
            noise = {name: self.random.gumbel() for name in fixture.table}
        return max(fixture.table, key=lambda name: self.truth[name] / ELO + noise[name])

    def rank_error(self, outcomes: Counter) -> float:
        found = Estimate(self.truth, outcomes).best_first(self.truth)
        ranks = np.argsort(np.argsort([-self.truth[name] for name in found]))
        return float(np.abs(ranks - np.arange(len(found))).mean())

    def round_robin(self, games: int = ROUND_ROBIN) -> Counter:
        self.forget_deals()
        fixtures = (Fixture(table, number) for table in self.tables for number in range(games))
        return Counter((None, fixture.table, self.winner(fixture)) for fixture in fixtures)

    def under_budgets(self, shares):
        """The outcomes after each budget, as one tournament is resumed with ever larger ones."""
        pairing, outcomes, played = Pairing(self.truth, self.seed), Counter(), 0
        for share in shares:
            budget = round(share * ROUND_ROBIN * len(self.tables))
            while played < budget and (fixtures := pairing.next_pass(budget - played)):
                for fixture in fixtures:
                    winner = self.winner(fixture)
                    pairing.add(fixture, winner, [winner])
                    outcomes[None, fixture.table, winner] += 1
                played += len(fixtures)
            yield outcomes

    def coverage(self, outcomes: Counter) -> float:
        ratings = rate(outcomes)
        return float(np.mean([r.low <= self.truth[r.name] <= r.high for r in ratings]))


def with_error(values, form: str) -> str:
    return f"{np.mean(values):{form}} ± {np.std(values, ddof=1) / math.sqrt(len(values)):{form}}"


def measure(players: int, spread: int, repeats: int, target: float) -> None:
    shares = [share for share in SHARES if share < target + 0.01]
    yardstick, errors, covered = [], [], {shares[1]: [], shares[-1]: []}
    for seed in range(repeats):
        field = Field(players, spread, seed)
        yardstick.append(np.mean([field.rank_error(field.round_robin()) for _ in range(3)]))
        errors.append([])
        for share, outcomes in zip(shares, field.under_budgets(shares), strict=True):
            errors[-1].append(field.rank_error(outcomes))
            if share in covered:
                covered[share].append(field.coverage(outcomes))
    print(f"{players} players, spread by {spread}, {repeats} fields; ± is a standard error")
    report("  rank error of the round robin", with_error(yardstick, ".3f"))
    for share, column in zip(shares, np.transpose(errors), strict=True):
        report(f"  rank error with {share:.0%} of its games", with_error(column, ".3f"))
    enough = [s for s, e in zip(shares, np.mean(errors, 0), strict=True) if e <= np.mean(yardstick)]
    needed = f"{enough[0]:.0%}" if enough else f"over {target:.0%}"
    report("  games needed", needed, f"{target:.0%}", bool(enough))
    for share, values in covered.items():
        met = 0.9 <= float(np.mean(values)) <= 0.98
        report(f"  covered, with {share:.0%}", with_error(values, ".1%"), "90% to 98%", met)


def cost_of_new_deals(spread: int, repeats: int) -> None:
    """The games that deals of their own need, for the rank error of deals that all tables share."""
    scales = np.array([0.25, 0.5, 1, 1.5])
    ways = {
        "round robin": lambda f, scales: (f.round_robin(round(ROUND_ROBIN * s)) for s in scales),
        "budget of 30%": lambda f, scales: f.under_budgets(0.3 * np.array(scales)),
    }

    def errors(play, scales, carried: float) -> np.ndarray:
        fields = (Field(30, spread, seed, carried) for seed in range(repeats))
        return np.array([[f.rank_error(outcomes) for outcomes in play(f, scales)] for f in fields])

    print(f"30 players, spread by {spread}, {repeats} fields; ± is a standard error")
    for name, play in ways.items():
        own = errors(play, scales, 0.0)
        report(f"  {name}, deals of their own", f"rank error {with_error(own[:, 2], '.3f')}")
        for carried in (0.25, 0.5, 1.0):
            shared = errors(play, [1], carried)[:, 0]
            # The error falls as a power of the games, so its logarithm is nearly a straight line.
            line = np.polyfit(np.log(own.mean(axis=0)), np.log(scales), 1)
            needed = np.exp(np.polyval(line, np.log(shared.mean())))
            measured = f"{with_error(shared, '.3f')}, as with {needed:.0%} of the games"
            report(f"    the same deals, {carried:.0%} of luck carried", measured)


def overrun(seconds: int, workers: int, cluster: str | None) -> None:
    """From the call of `run` to its return, so with the set-up, the shut-down and the standings."""
    with tempfile.TemporaryDirectory() as folder:
        for number in range(4):
            Path(folder, f"p{number}.py").write_text(f"{SLOW_PLAYER}\nNUMBER = {number}")
        where = {"cluster": cluster} if cluster else {"workers": workers}
        tournament = Tournament(folder, TOY_WORDS, rules=TOY_RULES, budget=f"{seconds}s", **where)
        ends, started = [], time.monotonic()
        tournament.run(lambda _: ends.append(time.monotonic() - started))
        over = time.monotonic() - started - seconds
    game = (ends[-1] - ends[0]) / (len(ends) - 1) * workers
    late = sum(end > seconds for end in ends)
    measured = f"{over / game:.2f} games ({over:.2f} s); {late} of {len(ends)} ended late"
    report(f"overrun of {seconds} s, {workers} at once", measured, "1 game", over <= game)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["fields", "deals", "overrun"])
    parser.add_argument("--repeats", type=int, default=30, help="fields of 120 players")
    parser.add_argument("--cluster", help="a scheduler that has two workers")
    arguments = parser.parse_args()
    if arguments.command == "fields":
        measure(30, 800, 5 * arguments.repeats, 0.4)
        measure(120, 800, arguments.repeats, 0.3)
    elif arguments.command == "deals":
        cost_of_new_deals(800, 5 * arguments.repeats)
    else:
        for seconds, workers in (30, 1), (31, 1), (30, 2), (31, 2):
            if workers == 2 or not arguments.cluster:
                overrun(seconds, workers, arguments.cluster)
