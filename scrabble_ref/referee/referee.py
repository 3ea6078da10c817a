"""The Referee that callers hold: it starts each game and waits for its result."""

import queue
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import Self

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.events import Event
from scrabble_ref.game.result import GameResult, result_of
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.seeds import seed_or_new
from scrabble_ref.plugin.entry import PlayerSpec, entries_for
from scrabble_ref.referee.mode import mode_for
from scrabble_ref.referee.seating import Seating
from scrabble_ref.referee.switching import quick_switching
from scrabble_ref.words.dictionary import Dictionary, require_dictionary


class Referee:
    """Plays game after game with one dictionary and one set of rules."""

    def __init__(
        self,
        dictionary: Dictionary,
        *,
        rules: Rules = Rules(),  # noqa: B008 - Rules is frozen
        isolation: str = "thread",
        clock: str | None = None,
        memory: int | str | None = None,
    ) -> None:
        require_dictionary(dictionary, "Referee")
        if not isinstance(rules, Rules):
            raise ScrabbleError(f"rules must be a Rules, such as Rules(), not {rules!r}.")
        mode = mode_for(isolation, clock, memory)
        self._seating = Seating(dictionary, rules, mode)
        # The CPU clock does not care how soon a thread runs, and switching less often is cheaper.
        self._switching = quick_switching if mode.clock == "wall" else nullcontext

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
        thread = self._seating.seat(entries, seed_or_new(seed), published.put)
        events = []
        with self._switching():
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
                self._seating.trim(len(entries))
        if thread.error is not None:
            raise thread.error
        return result_of(events)

    def close(self) -> None:
        """End every child process, and let go of every player that has been loaded."""
        self._seating.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
