"""Running a player in its CompetitorThread itself."""

import time
from random import Random

from scrabble_ref.game.rules import Rules
from scrabble_ref.plugin import stages
from scrabble_ref.plugin.entry import Entry
from scrabble_ref.plugin.faults import PlayerFailed, fault_from
from scrabble_ref.plugin.imports import Imports
from scrabble_ref.plugin.loader import LoadError
from scrabble_ref.plugin.player import PlayScrabble
from scrabble_ref.plugin.seat import GameOver, Seat
from scrabble_ref.referee.desk import Desk
from scrabble_ref.words.dictionary import Dictionary


class ThreadRunner:
    isolated = False
    output = ""
    _player: PlayScrabble

    def __init__(
        self,
        entry: Entry,
        desk: Desk,
        imports: Imports,
        dictionary: Dictionary,
        rules: Rules,
        seed: int,
    ) -> None:
        self._desk = desk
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
            self._player = stages.set_up(player, self._dictionary, self._enter)
        except BaseException as error:
            if isinstance(error, LoadError) and self.stage == "import":
                raise
            raise PlayerFailed(fault_from(error)) from None
        return import_time + time.perf_counter() - started

    def play(self, penalty: float) -> None:
        desk = self._desk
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
        stages.stop(self._player, self._enter)
        self.stage = "stopped"

    def close(self) -> None:
        pass

    def _enter(self, stage: str) -> None:
        self.stage = stage
