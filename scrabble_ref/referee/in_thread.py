"""Running a player in its CompetitorThread itself."""

import sys
import time
from random import Random

from scrabble_ref.game.rules import Rules
from scrabble_ref.plugin.entry import Entry
from scrabble_ref.plugin.faults import fault_from
from scrabble_ref.plugin.loader import LoadError, load_player, namespace_for
from scrabble_ref.plugin.namespace import Namespace
from scrabble_ref.plugin.player import PlayScrabble
from scrabble_ref.plugin.seat import GameOver, Seat
from scrabble_ref.plugin.turn import Player, instance_of
from scrabble_ref.referee.desk import Desk
from scrabble_ref.referee.runner import PlayerFailed
from scrabble_ref.words.dictionary import Dictionary


class Imports:
    """The files that a referee has imported. Each is imported once, however often it plays."""

    def __init__(self) -> None:
        self._loaded: dict[Entry, tuple[Player, float]] = {}
        self._namespaces: list[Namespace] = []

    def load(self, entry: Entry) -> tuple[Player, float]:
        """The entry's player, and the seconds that importing it took."""
        if entry in self._loaded:
            return self._loaded[entry]
        namespace = namespace_for(entry)
        started = time.perf_counter()
        try:
            player = load_player(entry, namespace)
        except BaseException:
            namespace.close()
            raise
        if entry.player is not None:  # nothing was imported, so there is nothing to keep
            namespace.close()
            return player, 0.0
        self._namespaces.append(namespace)
        self._loaded[entry] = (player, time.perf_counter() - started)
        return self._loaded[entry]

    def close(self) -> None:
        self._loaded.clear()
        while self._namespaces:
            self._namespaces.pop().close()


class ThreadRunner:
    _player: PlayScrabble

    def __init__(
        self, entry: Entry, imports: Imports, dictionary: Dictionary, rules: Rules, seed: int
    ) -> None:
        self.stage = "import"
        self._entry = entry
        self._imports = imports
        self._dictionary = dictionary
        self._rules = rules
        self._random = Random(seed)

    def set_up(self) -> float:
        try:
            player, import_time = self._imports.load(self._entry)
            started = time.perf_counter()
            self.stage = "the constructor"
            self._player = instance_of(player)
            self.stage = "set_dictionary"
            self._player.set_dictionary(self._dictionary)
        except BaseException as error:
            if isinstance(error, LoadError) and self.stage == "import":
                raise
            raise PlayerFailed(fault_from(error)) from None
        return import_time + time.perf_counter() - started

    def play(self, desk: Desk, penalty: float) -> None:
        self.stage = "play"
        fault = None
        try:
            desk.begin(penalty)
            self._player.start_competition(Seat(desk, self._dictionary, self._rules, self._random))
        except GameOver:
            pass
        except BaseException as error:
            fault = fault_from(error)
        desk.leave(fault)
        desk.closed.wait()
        self.stage = "stop_playing"
        try:
            self._player.stop_playing()
        except GameOver:
            pass
        except BaseException as error:  # too late to be a fault, but its author should know
            print(fault_from(error).traceback, end="", file=sys.stderr)
