"""How much of a close race in processes is the referee's: `python benchmarks/close_races.py`.

Each command takes under two minutes on an idle machine. `--burners 2` adds two busy processes.
"""

import os
import shlex
import statistics
import sys
from collections import Counter, defaultdict
from pathlib import Path

import click
from common import TOY_RULES, Instant, line, report
from fairness import burners, is_quicker_with_no_referee, steps_in, worker

from scrabble_ref import Dictionary, Referee, Rules, Turn, player

YARDSTICKS = Path(__file__).parent / "yardsticks"


@player
def instant_function(turn: Turn) -> object:
    return line(turn.tiles)


def toy_referee() -> Referee:
    """With the real list in it, as that is most of the memory that a fork shares."""
    words = Dictionary([*Dictionary.load("english"), *("A" * n for n in range(2, 16))])
    return Referee(words, rules=TOY_RULES, isolation="process")


def race(referee: Referee, steps: int, rival_steps: int, games: int) -> tuple[float, float, float]:
    """The first player's share of wins, the same with no referee, and its median lead in µs."""
    players = [worker("first", steps), worker("second", rival_steps)]
    wins, bare, took = 0, 0, defaultdict(list)
    for game in range(games):
        result = referee.play(players[:: (-1) ** game])
        wins += result.winner == "first"
        bare += is_quicker_with_no_referee(steps, rival_steps)
        for event in result.events:
            if event.kind in ("go", "late") and len(event.board) == TOY_RULES.final_tiles:
                took[event.player].append(event.took * 1e6)
    lead = statistics.median(took["second"]) - statistics.median(took["first"])
    return wins / games, bare / games, lead


@click.group()
@click.option("--burners", "count", default=0, help="Busy processes to run meanwhile.")
@click.pass_context
def main(context: click.Context, count: int) -> None:
    print(f"Load average {os.getloadavg()[0]:.1f}, and {count} burners")
    context.with_resource(burners(count))


@main.command()
@click.option("--games", default=150)
def empty(games: int) -> None:
    """What a round with no work is charged, against Python on the bare protocol."""
    bare = "exec:" + shlex.join([sys.executable, "-S", str(YARDSTICKS / "bare_protocol.py")])
    players = {"bare": bare, "class": Instant, "function": instant_function}
    took = defaultdict(list)
    with toy_referee() as referee:
        for _ in range(games):
            for kind, each in players.items():
                goes = [event for event in referee.play([each]).events if event.kind == "go"]
                took[kind, "first"].append(goes[0].took * 1e6)
                took[kind, "last"].append(goes[-1].took * 1e6)
    for which, most in (("last", 1.5), ("first", 2)):
        for kind in ("class", "function"):
            ours, least = (statistics.median(took[each, which]) for each in (kind, "bare"))
            measured = f"{ours / least:.2f} times ({ours:.0f} µs against {least:.0f})"
            figure = f"An empty {which} round, {kind} player"
            report(figure, measured, f"at most {most}", ours <= most * least)


@main.command()
@click.option("--games", default=1000)
def less_work(games: int) -> None:
    """The wins of a player that does 10% less work, at 0.1 ms a round."""
    steps = steps_in(0.0001)
    with toy_referee() as referee:
        share, bare, _ = race(referee, round(0.9 * steps), steps, games)
    measured = f"{share:.1%} of {games}, bare {bare:.1%}"
    report("10% less work, 0.1 ms a round", measured, "at least 85%", share >= 0.85)


@main.command()
@click.option("--games", default=300)
def resolution(games: int) -> None:
    """The wins of a player that leads by a few microseconds, in rounds as short as a solver's."""
    steps = steps_in(0.00001)
    with toy_referee() as referee:
        for lead in (0, 4, 8, 12):
            share, _, gap = race(referee, steps, round(steps * (1 + lead / 10)), games)
            measured = f"{share:.1%} of {games}, medians {gap:.1f} µs apart"
            report(f"10 µs of work against {10 + lead}", measured)


@main.command()
@click.option("--games", default=400)
@click.option("--deal", type=click.Choice(["mirrored", "shared"]), default="mirrored")
@click.option("--rival", default=str(YARDSTICKS / "solver_alone.py"))
def champion(games: int, deal: str, rival: str) -> None:
    """`champion` against the solver that it is built on."""
    rules = Rules(deal="shared" if deal == "shared" else "mirrored")
    players = ["champion", rival]
    with Referee(Dictionary.load("english"), rules=rules, isolation="process") as referee:
        wins = Counter(referee.play(players[:: (-1) ** game]).winner for game in range(games))
    decided = games - wins[None]
    share = wins["champion"] / decided
    measured = f"{share:.1%} of {decided} decided games"
    report(f"champion against {Path(rival).stem}", measured, "at least 65%", share >= 0.65)


if __name__ == "__main__":
    main()
