"""How much of a close race is the referee's: `python benchmarks/close_races.py`.

Each command takes under two minutes on an idle machine. `--burners 2` adds two busy processes.

In a race, the players swap seats after each game. The charge beyond the work is the referee's time
less the player's own. It is mostly cache misses, as the referee and the rival have had the core in
between, and it favours no seat. The yardstick of `empty` speaks the wire protocol itself.
"""

import asyncio
import os
import queue
import shlex
import statistics
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import click
from common import TOY_RULES, TOY_WORDS, Instant, line, report
from fairness import burners, race_by_both_clocks, steps_in, work, worker

from scrabble_ref import Dictionary, PlayScrabble, Referee, Rules, Seat, Turn, player

YARDSTICKS = Path(__file__).parent / "yardsticks"


@player
def instant_function(turn: Turn) -> object:
    return line(turn.tiles)


def toy_words() -> Dictionary:
    """With the real list in it, as that is most of the memory that a fork shares."""
    return Dictionary([*Dictionary.load("english"), *TOY_WORDS])


def toy_referee() -> Referee:
    return Referee(toy_words(), rules=TOY_RULES, isolation="process")


def race(referee: Referee, steps: int, rival_steps: int, games: int) -> tuple[float, float]:
    """The first player's share of wins, and its median lead in µs."""
    players = [worker("first", steps), worker("second", rival_steps)]
    wins, took = 0, defaultdict(list)
    for game in range(games):
        result = referee.play(players[:: (-1) ** game])
        wins += result.winner == "first"
        for event in result.events:
            if event.kind in ("go", "late") and len(event.board) == TOY_RULES.final_tiles:
                took[event.player].append(event.took * 1e6)
    return wins / games, statistics.median(took["second"]) - statistics.median(took["first"])


Job = Callable[[], object]


def answer(seat: Seat, job: Job) -> Job:
    tiles, round = seat.tiles, seat.round

    def solve() -> None:
        job()
        seat.submit(line(tiles), round=round)

    return solve


def one_thread(seat: Seat, job: Job) -> None:
    while True:
        answer(seat, job)()
        seat.queue.latest()


def queue_worker(seat: Seat, job: Job) -> None:
    jobs: queue.Queue[Job] = queue.Queue()

    def serve() -> None:
        while True:
            jobs.get()()

    threading.Thread(target=serve).start()
    while True:
        jobs.put(answer(seat, job))
        seat.queue.latest()


def new_threads(seat: Seat, job: Job) -> None:
    while True:
        threading.Thread(target=answer(seat, job)).start()
        seat.queue.latest()


def pool(seat: Seat, job: Job) -> None:
    with ThreadPoolExecutor(2) as executor:
        while True:
            executor.submit(answer(seat, job))
            seat.queue.latest()


def event_loop(seat: Seat, job: Job) -> None:
    async def play() -> None:
        while True:
            search = asyncio.create_task(asyncio.to_thread(job))
            while seat.queue.empty() and not search.done():
                await asyncio.wait([search], timeout=0.001)
            seat.submit(line(seat.tiles))
            await asyncio.to_thread(seat.queue.latest)

    asyncio.run(play())


def designed(design: Callable[[Seat, Job], None], job: Job) -> type[PlayScrabble]:
    methods = {"start_competition": lambda _, seat: design(seat, job)}
    return type(design.__name__, (PlayScrabble,), methods)


class Overtaken(PlayScrabble):
    """Its worker is still searching when the first tile comes. It then answers at once."""

    def start_competition(self, seat: Seat) -> None:
        cancel = threading.Event()

        def search() -> None:
            while not cancel.is_set():
                work(100)

        threading.Thread(target=search).start()
        seat.queue.latest()
        cancel.set()
        one_thread(seat, int)


@contextmanager
def busy_thread() -> Iterator[None]:
    """The referee's threads must then wait for the GIL after each system call."""
    done = threading.Event()

    def spin() -> None:
        while not done.is_set():
            pass

    with ThreadPoolExecutor(1) as executor:
        executor.submit(spin)
        try:
            yield
        finally:
            done.set()


def charge(referee: Referee, players: list[type[PlayScrabble]], games: int) -> float:
    """The median milliseconds that the first player is charged for a second round that it wins."""
    events = [event for _ in range(games) for event in referee.play(players).events]
    goes = [event for event in events if event.kind == "go" and event.round == 2]
    return statistics.median(go.took * 1e3 for go in goes if go.player == players[0].__name__)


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
@click.option("--isolation", "isolations", multiple=True, default=["process", "thread"])
@click.option("--less", default=10, help="In percent. With 0 the players are identical.")
def less_work(games: int, isolations: list[str], less: int) -> None:
    """The wins of a player that does less work, at 0.1 ms a round, and what its own clock says."""
    words, steps = toy_words(), steps_in(0.0001)
    fewer = round(steps * (1 - less / 100))
    for isolation in isolations:
        wins, quicker, extra = race_by_both_clocks(words, isolation, fewer, steps, games)
        measured = f"{wins:.1f}% of {games}, own clocks {quicker:.1f}%"
        target, met = "85%, or own - 5", wins >= min(85, quicker - 5)
        if not less:
            target, met = "45-55%", 45 <= wins <= 55
        report(f"{less}% less work, 0.1 ms a round, {isolation}", measured, target, met)
        report(
            "  charged beyond the work, quartiles", "{:.0f}, {:.0f} and {:.0f} µs".format(*extra)
        )


@main.command()
@click.option("--games", default=300)
def resolution(games: int) -> None:
    """The wins of a player that leads by a few microseconds, in rounds as short as a solver's."""
    steps = steps_in(0.00001)
    with toy_referee() as referee:
        for lead in (0, 4, 8, 12):
            share, gap = race(referee, steps, round(steps * (1 + lead / 10)), games)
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


@main.command()
@click.option("--games", default=15)
def slow_referee(games: int) -> None:
    """What a round is charged while a thread of the host program is busy, against while none is."""
    designs = (one_thread, queue_worker, new_threads, pool, event_loop)
    jobs: dict[str, Job] = {"no work": int, "10 ms asleep": lambda: time.sleep(0.01)}
    tables = {
        f"{design.__name__}, {name}": [designed(design, job)]
        for name, job in jobs.items()
        for design in designs
    }
    rival = designed(one_thread, partial(work, steps_in(0.02)))
    tables["A tile during a search"] = [Overtaken, rival]
    rules = Rules(bag="A", start_tiles=2, final_tiles=3)
    with Referee(TOY_WORDS, rules=rules, isolation="process") as referee:
        for figure, players in tables.items():
            idle = charge(referee, players, games)
            with busy_thread():
                busy = charge(referee, players, games)
            report(figure, f"{busy / idle:.2f} times ({busy:.2f} ms against {idle:.2f})")


if __name__ == "__main__":
    main()
