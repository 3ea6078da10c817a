"""The champion's record, and the default tournament's time: `python benchmarks/champion.py`."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter

from common import median_seconds, report

from scrabble_ref import Dictionary, Referee, Rules


def matches(dictionary: Dictionary, games: int = 300) -> None:
    rules = Rules(deal="mirrored", round_timeout=1.0)
    with Referee(dictionary, rules=rules, isolation="process") as referee:
        for rival in ("incremental", "greedy", "novice"):
            wins = Counter(referee.play(["champion", rival]).winner for _ in range(games))
            decided = games - wins[None]
            share = wins["champion"] / decided
            measured = f"{share:.1%} of {decided} decided games"
            report(f"champion against {rival}", measured, "at least 85%", share >= 0.85)


def default_tournament(dictionary: Dictionary, runs: int = 5) -> None:
    words, letters = list(dictionary), frozenset("AEINRST")
    times, ratios, orders = [], [], Counter[str]()
    for _ in range(runs):
        scan = median_seconds(lambda: [w for w in words if letters.issuperset(w)], 15)
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "scrabble_ref", "tournament", "--json"]
            started = time.perf_counter()
            done = subprocess.run(command, cwd=folder, capture_output=True, check=True)
            times.append(time.perf_counter() - started)
        ratios.append(times[-1] / scan)
        orders[" > ".join(row["name"] for row in json.loads(done.stdout)["standings"])] += 1
    ratio = statistics.median(ratios)
    measured = f"{ratio:.0f} scans ({statistics.median(times):.1f} s)"
    report("The default tournament", measured, "at most 750", ratio <= 750)
    for order, count in orders.items():
        report(order, f"{count} of {runs} runs", "one order", count == runs)


if __name__ == "__main__":
    words = Dictionary.load(sys.argv[1] if sys.argv[1:] else "english")
    matches(words)
    default_tournament(words)
