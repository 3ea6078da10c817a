"""How often `compare` is wrong, and how soon it is right, in simulated games.

With --real RUNS, it also runs the command itself on two copies of one player. That tests what a
simulation must assume: that the referee favours neither.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
from collections import Counter
from typing import NamedTuple

from common import report

from scrabble_ref.authors.compare import GAMES
from scrabble_ref.authors.sequential import SequentialTest

RUNS = 1000


class Match(NamedTuple):
    rate: float
    """NEW's share of the games that have a winner."""
    note: str = ""
    seat_luck: float = 0.0
    """Added to the rate in one seat, and taken from it in the other."""
    deal_luck: float = 0.0
    """How often the deal decides both games of a pair, for the same player."""
    no_winner: float = 0.0
    games: int = GAMES

    def pair(self, source: random.Random) -> tuple[int, int]:
        if source.random() < self.deal_luck:
            won = [source.random() < self.rate] * 2
        else:
            won = [source.random() < self.rate + side * self.seat_luck for side in (1, -1)]
        won = [game for game in won if source.random() >= self.no_winner]
        return won.count(True), won.count(False)


def simulate(match: Match) -> list[tuple[SequentialTest, int]]:
    """Each run's test and number of games, stopping as the command does."""
    source, runs = random.Random(str(match)), []
    for _ in range(RUNS):
        test, games = SequentialTest(), 0
        while games < match.games and test.verdict == "undecided":
            test.add_pair(*match.pair(source))
            games += 2
        runs.append((test, games))
    return runs


def equal_players(match: Match) -> None:
    share = statistics.mean(test.verdict != "undecided" for test, _ in simulate(match))
    figure = f"Equal, {match.games:,} games{match.note}"
    report(figure, f"a verdict in {share:.1%} of runs", "at most 5%", share <= 0.05)


def better_player(match: Match, target: int | None = None) -> None:
    runs = simulate(match)
    needed = [games if test.verdict == "better" else float("inf") for test, games in runs]
    median, called = statistics.median(needed), statistics.mean(n <= match.games for n in needed)
    intervals = (test.interval for test, _ in runs)
    covered = statistics.mean(low <= match.rate <= high for low, high in intervals)
    measured = f"median {median:.0f} games, {called:.0%} better, {covered:.1%} covered"
    goal = (f"at most {target}", median <= target) if target else ()
    report(f"NEW wins {match.rate:.0%}, {match.games:,} games{match.note}", measured, *goal)


def real_equal_players(runs: int, player: str) -> None:
    command = [sys.executable, "-m", "scrabble_ref", "compare", player, player, "--json"]
    results = [
        json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        for _ in range(runs)
    ]
    verdicts = Counter(result["verdict"] for result in results)
    rates = " ".join(f"{rate:.0%}" for rate in sorted(result["win_rate"] for result in results))
    measured = f"a verdict in {runs - verdicts['undecided']} of {runs} runs; NEW won {rates}"
    report(f"{player} against itself", measured)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--real", type=int, default=0, metavar="RUNS")
    arguments = parser.parse_args()
    equal_players(Match(0.5))
    equal_players(Match(0.5, ", a seat wins 80%", seat_luck=0.3))
    equal_players(Match(0.5, ", the deal decides both", deal_luck=1.0))
    equal_players(Match(0.5, ", half with no winner", no_winner=0.5))
    better_player(Match(0.75), target=60)
    better_player(Match(0.75, ", 20% with no winner", no_winner=0.2))
    better_player(Match(0.9))
    better_player(Match(0.6))
    equal_players(Match(0.5, games=2000))
    if arguments.real:
        real_equal_players(arguments.real, "champion")
