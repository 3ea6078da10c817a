"""The game as a state machine: timestamped moves go in, events come out."""

from collections.abc import Mapping, Sequence

from scrabble_ref.game import events
from scrabble_ref.game.events import Event
from scrabble_ref.game.moves import IllegalSubmission, Leave, Move, Pass, Submission, TimeOut
from scrabble_ref.game.rules import Rules, rack_sizes


class Game:
    """`tiles` holds each seat's tiles in order. A draw is visible `delay` after it is dealt.

    `round_limits` gives some rounds, by their numbers, fewer seconds than the rules do.
    """

    def __init__(
        self,
        players: Sequence[str],
        tiles: Sequence[str],
        rules: Rules,
        delay: float = 0.0,
        round_limits: Mapping[int, float] | None = None,
    ) -> None:
        self.players = tuple(players)
        self.delay = delay
        self.time = 0.0
        self.over = False
        """No more rounds are played. After a win, `apply` still records the rivals' boards."""
        self.winner: str | None = None
        self.visible_at: list[float] = []
        """When the tiles of each round so far could first be seen."""
        self._tiles = tiles
        self._sizes = rack_sizes(rules)
        self._timeout = rules.round_timeout
        self._limits = round_limits or {}
        self.deadline = self._timeout
        """When the round runs out of time, unless it ends first. After a win, when that is seen."""
        self._passed: set[int] = set()
        self._left: set[int] = set()
        self._faulted: set[int] = set()
        self._solved: set[tuple[int, int]] = set()

    @property
    def round(self) -> int:
        return len(self.visible_at)

    @property
    def rounds(self) -> int:
        return len(self._sizes)

    def is_playing(self, round: int) -> bool:
        return round == self.round and not self.over

    def start(self) -> list[Event]:
        return [self._deal(visible_at=0.0)]

    def end(self) -> Event:
        return events.Ended(self.time, self.winner)

    def apply(self, move: Move | TimeOut) -> list[Event]:
        if isinstance(move, TimeOut):
            return self.time_out(move.time)
        if move.seat in self._faulted:  # its other threads may outlive a crash
            return []
        if self.over and not self._is_late_board(move):
            return []
        self.time = max(self.time, move.time)
        match move:
            case Submission():
                return self._submission(move)
            case IllegalSubmission():
                return [self._illegal(move)]
            case Pass():
                return self._pass(move)
            case Leave():
                return self._leave(move)
        raise TypeError(f"not a move: {move!r}")

    def time_out(self, time: float) -> list[Event]:
        if self.over:
            return []
        self.time = max(self.time, time)
        return self._stall("timeout")

    def _is_late_board(self, move: Move) -> bool:
        """Whether this is a board that was made before its player could know of the win."""
        # With no delay, a player knows once its seat is closed, and then it can make no board.
        is_board = isinstance(move, Submission | IllegalSubmission)
        in_time = move.time <= self.deadline or not self.delay
        return self.winner is not None and in_time and is_board

    def _submission(self, move: Submission) -> list[Event]:
        if not 1 <= move.round <= self.round or (move.seat, move.round) in self._solved:
            return []
        self._solved.add((move.seat, move.round))
        player = self.players[move.seat]
        took = max(0.0, self.time - self.visible_at[move.round - 1])
        if not self.is_playing(move.round):
            return [events.Late(self.time, player, move.round, move.board, took)]
        go = events.Go(self.time, player, move.round, move.board, took)
        return [go, *self._next_round(winner=player)]

    def _illegal(self, move: IllegalSubmission) -> Event:
        player, verdict = self.players[move.seat], move.verdict
        reason, squares, message = str(verdict.reason), verdict.squares, verdict.message
        return events.Illegal(self.time, player, move.round, move.board, reason, squares, message)

    def _pass(self, move: Pass) -> list[Event]:
        if move.round != self.round or move.seat in self._passed:
            return []
        self._passed.add(move.seat)
        passed = events.Passed(self.time, self.players[move.seat], self.round)
        return [passed, *self._stall_if_all_passed()]

    def _leave(self, move: Leave) -> list[Event]:
        if move.seat in self._left:
            return []
        self._left.add(move.seat)
        self._passed.add(move.seat)
        if move.fault is None:
            return [events.Left(self.time, self.players[move.seat]), *self._stall_if_all_passed()]
        self._faulted.add(move.seat)
        faulted = events.Faulted(self.time, self.players[move.seat], move.fault)
        return [faulted, *self._stall_if_all_passed()]

    def _stall_if_all_passed(self) -> list[Event]:
        happened: list[Event] = []
        while not self.over and len(self._passed) == len(self.players):
            happened += self._stall("passed")
        return happened

    def _stall(self, reason: str) -> list[Event]:
        return [events.Stalled(self.time, self.round, reason), *self._next_round(winner=None)]

    def _next_round(self, winner: str | None) -> list[Event]:
        if self.round == self.rounds:
            self.over, self.winner, self.deadline = True, winner, self.time + self.delay
            return []
        dealt = self._deal(visible_at=self.time + self.delay)
        return [dealt] if winner is None else [dealt, *self._stall_if_all_passed()]

    def _deal(self, visible_at: float) -> Event:
        size = self._sizes[self.round]
        self.visible_at.append(visible_at)
        self.deadline = visible_at + min(self._timeout, self._limits.get(self.round, self._timeout))
        self._passed = set(self._left)
        return events.Dealt(self.time, self.round, tuple(tiles[:size] for tiles in self._tiles))
