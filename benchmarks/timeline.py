"""What `play --timeline` costs: the length of the same games with and without the recording.

Each of the tutorial's four players plays alone, and the figure is the median of 15 deals.
"""

import statistics
from pathlib import Path

from scrabble_ref import Dictionary, Referee
from scrabble_ref.entries.entry import entries_for
from scrabble_ref.running.game_spec import GameSpec
from scrabble_ref.running.tracer import Tracer

EXAMPLES = Path(__file__).parent.parent / "examples" / "threads"
GAMES = 15


def length(words, isolation, spec):
    with Referee(words, isolation=isolation) as referee:
        return referee.run(spec).events[-1].time


def ratio(words, isolation, name, seed):
    spec = GameSpec(entries_for([EXAMPLES / f"{name}.py"]), seed)
    plain = length(words, isolation, spec)
    with Tracer().recording(spec) as traced:
        return length(words, isolation, traced) / plain


if __name__ == "__main__":
    words = Dictionary.load("english")
    for isolation in ("thread", "process"):
        for name in ("single", "manager", "pool", "event_loop"):
            median = statistics.median(ratio(words, isolation, name, n) for n in range(GAMES))
            print(f"{isolation:8} {name:11} {median:.2f} times as long, on the game's clock")
