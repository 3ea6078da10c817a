"""The Referee that callers hold: it seats the players, starts the threads and waits."""

import queue
from collections.abc import Callable, Iterable
from typing import Self

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.events import Event
from scrabble_ref.game.result import GameResult, result_of
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.seeds import derive, seed_or_new
from scrabble_ref.game.state import Game
from scrabble_ref.game.tiles import deal, draws
from scrabble_ref.plugin.entry import Entry, PlayerSpec, entries_for
from scrabble_ref.referee.clocks import Stopwatch, WallClock
from scrabble_ref.referee.competitor import CompetitorThread
from scrabble_ref.referee.desk import Desk
from scrabble_ref.referee.in_thread import Imports, ThreadRunner
from scrabble_ref.referee.referee_thread import RefereeThread, Report
from scrabble_ref.referee.switching import quick_switching
from scrabble_ref.words.dictionary import Dictionary


class Referee:
    """Plays game after game with one dictionary and one set of rules."""

    def __init__(self, dictionary: Dictionary, *, rules: Rules = Rules()) -> None:  # noqa: B008
        if not isinstance(dictionary, Dictionary):
            raise ScrabbleError('Referee needs a Dictionary, such as Dictionary.load("english").')
        if not isinstance(rules, Rules):
            raise ScrabbleError(f"rules must be a Rules, such as Rules(), not {rules!r}.")
        self._dictionary = dictionary
        self._rules = rules
        self._imports = Imports()
        dictionary.words_from("")  # builds the index now, on nobody's clock

    def play(
        self,
        players: Iterable[PlayerSpec],
        *,
        seed: int | None = None,
        on_event: Callable[[Event], object] | None = None,
    ) -> GameResult:
        """Play one game. `on_event` runs in the caller's thread, so it never delays the game."""
        entries = entries_for(players)
        if not entries:
            raise ScrabbleError("A game needs at least one player.")
        published: queue.SimpleQueue[Event | None] = queue.SimpleQueue()
        thread = self._seat(entries, seed_or_new(seed), published.put)
        events = []
        with quick_switching():
            try:
                thread.start()
                if on_event is None:
                    thread.finished.wait()  # waking for every event would only slow the players
                for event in iter(published.get, None):
                    events.append(event)
                    if on_event is not None:
                        on_event(event)
            finally:  # also on Ctrl-C, or when the observer raises
                thread.abort()
                if thread.ident is not None:
                    thread.join()
        if thread.error is not None:
            raise thread.error
        return result_of(events)

    def _seat(
        self, entries: list[Entry], seed: int, publish: Callable[[Event | None], None]
    ) -> RefereeThread:
        dictionary, rules = self._dictionary, self._rules
        tiles = deal(rules, dictionary.language, len(entries), seed)
        # Each game has a queue of its own, so a straggler cannot submit into a later one.
        inbox: queue.Queue[Report] = queue.Queue()
        stopwatch = Stopwatch()
        competitors = [
            CompetitorThread(
                entry.name,
                draws(tiles[seat], rules),
                Desk(seat, dictionary, rules, inbox.put, stopwatch.now),
                ThreadRunner(entry, self._imports, dictionary, rules, derive(seed, "seat", seat)),
                rules.setup_time,
                inbox.put,
            )
            for seat, entry in enumerate(entries)
        ]
        game = Game([entry.name for entry in entries], tiles, rules)
        clock = WallClock(game, stopwatch)
        return RefereeThread(game, clock, competitors, inbox, rules, seed, publish)

    def close(self) -> None:
        """Let go of every player that has been loaded."""
        self._imports.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
