"""A player's process that is only a list of lines, played through the real ProcessRunner."""

import queue
from contextlib import suppress
from types import SimpleNamespace

from scrabble_ref import Dictionary, GameOver, Rules
from scrabble_ref.core.faults import PlayerFailed
from scrabble_ref.core.submitter import Delivery, SolutionSubmitter
from scrabble_ref.entries.entry import Entry
from scrabble_ref.game.events import Started
from scrabble_ref.game.moves import Leave
from scrabble_ref.game.state import Game
from scrabble_ref.game.tiles import draws
from scrabble_ref.isolation import protocol
from scrabble_ref.isolation.process import Output, PlayerProcess
from scrabble_ref.isolation.protocol import Lines
from scrabble_ref.running.process_runner import ProcessRunner

TILES = "CATOW"
RULES = Rules(start_tiles=3, final_tiles=5)
WORDS = Dictionary(["CAT", "COW", "COAT", "AT"])


class FakeProcess(PlayerProcess):
    """Sends `data`, and then exits."""

    def __init__(self, data, is_python):
        home = SimpleNamespace(
            entry=SimpleNamespace(command=not is_python, layout=None, policy=None),
            config=SimpleNamespace(language="en", memory=2**30),
            words="words.txt",
            tidied=str,
            with_advice=str,
            scratch_limit=SimpleNamespace(check=lambda *_: None),
        )
        super().__init__(home, Output())
        self._data = data
        self._lines = Lines()

    def listen(self, timeout):
        return self._next_message(timeout), 0.001

    def _next_line(self, timeout):
        while not self._lines.whole:
            if not self._data:
                raise self._death(0)
            self._lines.feed(self._data[:100])
            self._data = self._data[100:]
        return self._lines.whole.popleft()

    def send(self, message):
        protocol.encode(message)

    def resume(self):
        return 0.0

    def ignore(self, *arguments):
        pass

    hang_up = signal = end = ignore


def events_of(data, is_python):
    """The events of a game for one player that sends `data`. The referee acts in this thread."""
    game = Game(["ada"], [TILES], RULES)
    events = [Started(0.0, ("ada",), 1, RULES, "wall")]

    def record(happened):
        events.extend(happened)
        for event in happened:
            if event.kind == "deal":
                tile_queue.put(Delivery(draws(TILES, RULES)[event.round - 1], 0.0))
        if game.over and events[-1].kind != "end":
            events.append(game.end())
            submitter.close()

    def post(move):
        while submitter.illegal:
            record(game.apply(submitter.illegal.popleft()))
        record(game.apply(move))

    tile_queue = queue.Queue()
    submitter = SolutionSubmitter(0, post, lambda: 0.0, WORDS, RULES, tile_queue)
    take = submitter.take
    submitter.take = lambda timeout, newest: take(timeout and 0, newest)  # time-outs end at once
    launcher = SimpleNamespace(launch=lambda watch: (FakeProcess(data, is_python), 0.0))
    pool = SimpleNamespace(borrow=lambda entry: launcher)
    runner = ProcessRunner(Entry("fake"), pool, RULES, 1, [], submitter)
    record(game.start())
    try:
        runner.set_up()
    except PlayerFailed as failure:
        post(Leave(0, 0.0, 1, failure.fault))
    else:
        with suppress(GameOver):
            runner.play()
    return events
