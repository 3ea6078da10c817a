"""A program that plays games with core/ under the race finder's scheduler.

    python -m tests.core.under_the_scheduler SCHEDULES [OLD NEW]

It prints the first schedule in which a promise is broken, and which. With OLD and NEW, that text
of core/ is replaced first, to plant a bug. The scheduler changes the standard library for good, so
this cannot run in the process of the tests.
"""

import inspect
import linecache
import queue
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from random import Random

from scrabble_ref.core import clock, competitor_thread, player, referee_thread, submitter
from scrabble_ref.game.audit import Discrepancy, audit
from scrabble_ref.game.events import Started
from scrabble_ref.game.state import Game
from scrabble_ref.game.tiles import draws
from scrabble_ref.races import library
from scrabble_ref.races.scheduler import Observer, Stopped, scheduler
from scrabble_ref.races.switch_points import with_switch_points
from tests.toys import RULES, WORDS, line

RULES = replace(RULES, round_timeout=0.01)
TILES = "A" * RULES.final_tiles
DRAWS = draws(TILES, RULES)


def rewrite_core(old="", new=""):
    sources = {
        module: inspect.getsource(module)
        for module in (clock, competitor_thread, player, referee_thread, submitter)
    }
    assert not old or sum(source.count(old) for source in sources.values()) == 1
    for module, source in sources.items():
        lines = source.replace(old, new).splitlines(keepends=True)
        linecache.cache[module.__file__] = (0, None, lines, module.__file__)
        for _, kind in inspect.getmembers(module, inspect.isclass):
            for function in filter(inspect.isfunction, vars(kind).values()):
                if function.__code__.co_filename == module.__file__:
                    function.__code__ = with_switch_points(function.__code__)


class Delays(Observer):
    def __init__(self, seed):
        self.broken = []
        self._random = Random(seed)
        self._rate = self._random.choice([0.01, 0.03, 0.1]) if seed else 0

    def on_line(self, thread, visit):
        if self._random.random() < self._rate:
            scheduler.pause(self._random.choice([0, 0, 0.0002, 0.002, 0.02]))

    def on_error(self, error, *, escaped):
        self.broken.append(f"raised {error!r}")


class Runner:
    """Its player has `hands` threads, each of which hands in boards and takes tiles."""

    def __init__(self, hands, broken, link):
        self.taken = []
        self._hands, self._broken, self._link = hands, broken, link
        self._seat = player.Seat(link, WORDS, RULES, Random(0))

    def set_up(self):
        return 0.0

    def play(self):
        with suppress(player.GameOver):
            self._link.begin(penalty=0)
            self.taken.append(self._link.draw)
            for _ in range(self._hands - 1):
                threading.Thread(target=self._take_turns).start()
            self._take_turns()

    def _take_turns(self):
        seat = self._seat
        with suppress(player.GameOver):
            while True:
                draw = self._link.draw
                seat.submit(line(draw.tiles), round=draw.round)
                self.taken.append(seat.queue.get())
                if seat.round < max(each.round for each in self.taken):
                    self._broken.append("a rack lost a tile")

    def close(self):
        """It holds nothing."""

    def final_report(self, thread, ended_at, time):
        return competitor_thread.FinalReport()


def play(broken):
    names, messages, events = ("one", "two"), queue.Queue(), []
    game, wall = Game(names, [TILES] * 2, RULES), clock.WallClock(time.perf_counter)
    competitors = [
        competitor_thread.CompetitorThread(
            name,
            DRAWS,
            partial(submitter.SolutionSubmitter, seat, messages.put, wall.now, WORDS, RULES),
            partial(Runner, seat + 1, broken),
            abort=broken.append,
        )
        for seat, name in enumerate(names)
    ]
    referee = referee_thread.RefereeThread(game, wall, competitors, messages, 0, events.append)
    for thread in [*competitors, referee]:
        thread.start()
    time.sleep(60)
    if referee.error or any(not thread.has_ended for thread in scheduler.threads[1:]):
        broken.append("a thread never ended")
        raise Stopped
    ended = [event.round for event in events[:-1] if event.kind in ("go", "stall")]
    if ended != [draw.round for draw in DRAWS]:
        broken.append("a round did not end just once")
    one, two = (
        [*each.runner.taken, *(left.draw for left in each._tile_queue.queue if left)]
        for each in competitors
    )
    if one != DRAWS or sorted(two) != DRAWS:
        broken.append("a tile was lost or out of order")
    try:
        audit([Started(0.0, names, 0, RULES, "wall"), *events[:-1]], WORDS)
    except Discrepancy:
        broken.append("the game fails its audit")


def main(schedules, *planted):
    library.install()
    rewrite_core(*planted)
    for seed in range(int(schedules)):
        delays = Delays(seed)
        scheduler.run(partial(play, delays.broken), delays)
        if delays.broken:
            return print(seed, delays.broken[0])
    return print("none")


if __name__ == "__main__":
    main(*sys.argv[1:])
