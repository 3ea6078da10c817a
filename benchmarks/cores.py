"""Whether `--cores 2` lets parallel work pay, and nothing else: `python benchmarks/cores.py`.

Run it on free-threaded Python too, where threads that count should gain as those that hash do.

Each speed-up is from 25 games a side. "Bare" is the real time of the same code with no referee.
It can be low, as Linux often leaves two new threads on one core for some milliseconds, which the
referee does not charge. "Pinned" holds each thread to a core of its own.
"""

import os
import statistics
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import click
from common import TOY_RULES, TOY_WORDS, report, seconds
from fairness import burners
from parallel_players import counting, hashing, many_pieces, one_thread, player, two_halves

from scrabble_ref import Dictionary, Referee
from scrabble_ref.contest.speed_up import speed_up_of
from scrabble_ref.contest.terms import TOURNAMENT_RULES
from scrabble_ref.game.attempts import attempts_in

EXAMPLE = Path(__file__).parent.parent / "examples" / "threads" / "parallel.py"
PIECES = 24
HAS_GIL = not sysconfig.get_config_var("Py_GIL_DISABLED")


def with_no_referee(split, work, cores, pinned=False):
    """The real time of as many racks as a game has.

    Linux sometimes leaves two threads on one core while another is idle. `pinned` rules that out.
    """
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, free := sorted(allowed)[:cores])
    pin = (lambda: os.sched_setaffinity(0, [free.pop()])) if pinned else None
    with ThreadPoolExecutor(2, initializer=pin) as pool:
        times = [seconds(lambda: split(work, PIECES, pool)) for _ in range(9)]
    os.sched_setaffinity(0, allowed)
    return times


def speed_ups(split, work, games):
    """All ways of timing take turns, so that a slow spell of the machine slows each."""
    entry = player("entry", split, work, PIECES)
    ours, bare = ({(cores, load): [] for cores in (1, 2) for load in (0, 1)} for _ in range(2))
    with ExitStack() as stack:
        referees = {
            cores: stack.enter_context(Referee(TOY_WORDS, rules=TOY_RULES, cores=cores))
            for cores in (1, 2)
        }
        pinned = []
        for _ in range(games):
            pinned += with_no_referee(split, work, 2, pinned=True)
            for load in (0, 1):
                with burners(load):
                    for cores, referee in referees.items():
                        ours[cores, load].append(attempts_in(referee.play([entry]), bool))
                        bare[cores, load] += with_no_referee(split, work, cores)
    idle, busy = (speed_up_of(ours[1, n], ours[2, n], 2, HAS_GIL, None) for n in (0, 1))
    real = {key: statistics.median(times) for key, times in bare.items()}
    name, plain = f"{work.__name__}, {split.__name__.replace('_', ' ')}", real[1, 0] / real[2, 0]
    if split is one_thread or (work is counting and HAS_GIL):
        target, met = "0.8-1.2", 0.8 <= idle.ratio <= 1.2
    else:
        target, met = "1.5, bare +-15%", idle.ratio >= 1.5 and abs(idle.ratio / plain - 1) <= 0.15
    best = real[1, 0] / statistics.median(pinned)
    report(f"Speed-up: {name}", f"{idle}, bare {plain:.2f}, pinned {best:.2f}", target, met)
    charged, took = busy.time / idle.time - 1, real[2, 1] / real[2, 0] - 1
    report("  beside a burner", f"{busy.ratio:.2f}; charged {charged:+.0%}, real time {took:+.0%}")


def wins(referee, first, second, name, games):
    tables = ([first, second][:: (-1) ** game] for game in range(games))
    winners = [referee.play(table).winner for table in tables]
    return 100 * winners.count(name) / (games - winners.count(None))


def races(games):
    work = hashing if HAS_GIL else counting
    parallel, same = (player(name, two_halves, work, 8) for name in ("parallel", "same"))
    twin = player("twin", one_thread, work, 8)
    for load in (0, 1):
        with burners(load), Referee(TOY_WORDS, rules=TOY_RULES, cores=2) as referee:
            for title, rival, count, least, most in [
                ("Two threads against one", twin, games // 10, 90, 100),
                ("Identical players", same, games, 45, 55),
            ]:
                share = wins(referee, parallel, rival, "parallel", count)
                figures = (f"{share:.1f}% of {count}", f"{least}-{most}%", least <= share <= most)
                report(f"{title}, {load} burners", *figures)


def the_example(games):
    with tempfile.TemporaryDirectory() as folder:
        twin = Path(folder, "twin.py")
        twin.write_text(EXAMPLE.read_text("utf-8").replace("WORKERS = 2", "WORKERS = 1"), "utf-8")
        with Referee(Dictionary.load("english-clean"), rules=TOURNAMENT_RULES, cores=2) as referee:
            share = wins(referee, EXAMPLE, twin, EXAMPLE.stem, games)
    report("parallel.py against its twin", f"{share:.1f}% of {games}", "90-100%", share >= 90)


@click.command()
@click.option("--games", default=1000, help="For identical players. The other figures take fewer.")
def main(games: int) -> None:
    sys.setswitchinterval(0.0005)  # as in a player's process
    for work in (hashing, counting):
        for split in (two_halves, many_pieces, one_thread):
            speed_ups(split, work, max(2, games // 40))
    races(games)
    the_example(max(2, games // 20))


if __name__ == "__main__":
    main()
