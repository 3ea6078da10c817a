"""How many deals each bundled player finishes alone, and how long it takes over a board.

The yardstick is one `words_from` look-up on an opening rack, timed in the same run.
"""

from statistics import mean, median
from time import perf_counter

import click

from scrabble_ref import Dictionary, GameResult, Referee, Rules, ScrabbleError

PLAYERS = ["novice", "greedy", "incremental"]


def times_to(kind: str, games: list[GameResult]) -> list[float]:
    """The seconds from a deal to each event of this kind."""
    times, dealt = [], 0.0
    for game in games:
        for event in game.events:
            if event.kind == "deal":
                dealt = event.time
            elif event.kind == kind:
                times.append(event.time - dealt)
    return times


def look_up_time(dictionary: Dictionary, games: list[GameResult]) -> float:
    times = []
    for game in games:
        opening = next(event for event in game.events if event.kind == "deal")
        rack = opening.to_dict()["racks"][0]
        start = perf_counter()
        dictionary.words_from(rack)
        times.append(perf_counter() - start)
    return median(times)


def describe(times: list[float], yardstick: float) -> str:
    if not times:
        return "-"
    return f"{median(times) * 1000:.1f} ms = {median(times) / yardstick:.0f} look-ups"


@click.command(help=__doc__)
@click.option("--dictionary", "word_list", default="english", show_default=True)
@click.option("--deals", type=click.IntRange(min=1), default=200, show_default=True)
def main(word_list: str, deals: int) -> None:
    try:
        dictionary = Dictionary.load(word_list)
    except ScrabbleError as error:
        raise click.UsageError(str(error)) from None
    print(f"{'player':<12}{'finished':>9}{'median board':>26}{'median pass':>26}")
    with Referee(dictionary, rules=Rules()) as referee:
        for name in PLAYERS:
            games = [referee.play([name], seed=seed) for seed in range(deals)]
            yardstick = look_up_time(dictionary, games)
            finished = mean(game.winner == name for game in games)
            board, passing = (describe(times_to(kind, games), yardstick) for kind in ("go", "pass"))
            print(f"{name:<12}{finished:>9.1%}{board:>26}{passing:>26}")


if __name__ == "__main__":
    main()
