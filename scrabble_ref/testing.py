"""For an author's own tests: deal a player chosen tiles, with no race and no sleep."""

import queue
import threading
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from random import Random

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.board import Board
from scrabble_ref.game.checker import Verdict
from scrabble_ref.game.moves import Move
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.solution import copy_solution
from scrabble_ref.game.tiles import Draw, draws
from scrabble_ref.plugin.entry import PlayerSpec, entry_for
from scrabble_ref.plugin.imports import Imports
from scrabble_ref.plugin.parcel import is_program
from scrabble_ref.plugin.seat import GameOver, Seat
from scrabble_ref.plugin.turn import instance_of
from scrabble_ref.referee.desk import Delivery, Desk
from scrabble_ref.words.dictionary import Dictionary, build_index, require_dictionary

__all__ = ["Round", "rehearse"]


@dataclass(frozen=True)
class Round:
    """What a player handed in for one rack. `verdicts[i]` is the verdict on `boards[i]`."""

    round: int
    tiles: str
    boards: list[Board] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)

    @property
    def solved(self) -> bool:
        return any(self.verdicts)


def rehearse(
    player: PlayerSpec,
    tiles: str,
    dictionary: Dictionary,
    *,
    rules: Rules = Rules(),  # noqa: B008 - Rules is frozen
) -> list[Round]:
    """Deal `tiles` in order: the opening rack, then more whenever the player goes or passes.

    The player runs in the caller's thread, so whatever it raises reaches the test.
    """
    if not isinstance(tiles, str) or len(tiles) < rules.min_word_length:
        raise ScrabbleError(f"tiles must be a string of tiles, such as 'RETAINS', not {tiles!r}.")
    require_dictionary(dictionary, "rehearse")
    rack = str(Rules(bag=tiles).bag)
    rules = replace(rules, start_tiles=min(rules.start_tiles, len(rack)), final_tiles=len(rack))
    entry = entry_for(player)
    if is_program(entry):
        raise ScrabbleError(f"{entry.name} is not a Python player. Try `scrabble-ref check`.")
    build_index(dictionary)
    with closing(Imports()) as imports:
        instance = instance_of(imports.load(entry)[0])
        instance.set_dictionary(dictionary)
        desk = _ScriptedDesk(draws(rack, rules), dictionary, rules)  # the first round starts now
        try:
            desk.begin(penalty=0)
            with suppress(GameOver):
                instance.start_competition(Seat(desk, dictionary, rules, Random(0)))
        finally:
            desk.close()
        with suppress(GameOver):
            instance.stop_playing()
    return desk.rounds


class _ScriptedDesk(Desk):
    """A desk that is its own referee. A wait with a time-out passes no real time."""

    def __init__(self, script: list[Draw], dictionary: Dictionary, rules: Rules) -> None:
        super().__init__(0, dictionary, rules, self._hear, lambda: 0.0)
        self.rounds = [Round(draw.round, draw.tiles) for draw in script]
        self._script = script
        self._dealt = 0
        self._dealing = threading.Lock()  # the player may have several threads
        self._end_round(0)

    def submit(self, solution: object) -> Verdict:
        played = self.rounds[self.draw.round - 1]
        board = copy_solution(solution, played.tiles)
        verdict = super().submit(board)
        played.boards.append(board if isinstance(board, Board) else Board())
        played.verdicts.append(verdict)
        return verdict

    def empty(self) -> bool:
        if time.monotonic() > self._deadline:
            self._end_round(self._dealt)
        return super().empty()

    def take(self, timeout: float | None, newest: bool) -> Draw:
        if timeout and threading.get_ident() == self._main_thread and self.empty():
            self._deadline -= timeout
            if self.empty():
                raise queue.Empty
        return super().take(timeout, newest)

    def _hear(self, move: Move) -> None:
        self._end_round(move.round)  # with one player, a go and a pass both do that

    def _end_round(self, round: int) -> None:
        with self._dealing:
            if round == self._dealt == len(self._script):
                self.close()
            elif round == self._dealt:
                self._dealt += 1
                self._deadline: float = time.monotonic() + self._rules.round_timeout
                self.tiles.put_nowait(Delivery(self._script[round], 0.0))
