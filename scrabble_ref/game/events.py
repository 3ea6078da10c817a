"""What happened in a game. Every view, stored game and audit is made from these."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, is_dataclass
from typing import Any, ClassVar, Literal

from scrabble_ref.game.board import Board, Square
from scrabble_ref.game.rules import Rules

Cause = Literal["", "killed", "finished", "slow_setup", "slow_stop", "debugger"]
"""Finer than a fault's kind. A process is "killed" by a signal that the machine may have sent, and
has "finished" if it exited with status 0. "debugger" is `quit` at a prompt."""


@dataclass(frozen=True)
class Fault:
    """Why a player dropped out. The `message` is for people, and our code goes by the rest."""

    kind: str
    message: str
    traceback: str = ""
    error: str = ""
    """The name of the exception that was raised, if it is one of Python's own."""
    cause: Cause = ""


@dataclass(frozen=True)
class Event:
    """Something that happened `time` seconds into a game, on the game's clock."""

    kind: ClassVar[str]
    time: float

    def to_dict(self) -> dict[str, Any]:
        """The event as plain JSON values."""
        values = {field.name: _plain(getattr(self, field.name)) for field in fields(self)}
        return {"kind": self.kind, **values}


@dataclass(frozen=True)
class Started(Event):
    kind = "start"
    players: tuple[str, ...]
    seed: int
    rules: Rules
    clock: str

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"seed": str(self.seed)}  # see `seeds.seed_from`


@dataclass(frozen=True)
class SetUp(Event):
    """A player is ready. What it `took` beyond `setup_time` is on its clock."""

    kind = "setup"
    player: str
    took: float


@dataclass(frozen=True)
class Dealt(Event):
    """A round began. `racks` is in the order of the players."""

    kind = "deal"
    round: int
    racks: tuple[str, ...]


@dataclass(frozen=True)
class Solved(Event):
    """A legal board, `took` seconds after the player could first see the round's tiles."""

    player: str
    round: int
    board: Board
    took: float


@dataclass(frozen=True)
class Go(Solved):
    """The round's first legal board."""

    kind = "go"


@dataclass(frozen=True)
class Late(Solved):
    """A legal board that came after the go, before its player could know of it."""

    kind = "late"


@dataclass(frozen=True)
class Illegal(Event):
    kind = "illegal"
    player: str
    round: int
    board: Board
    reason: str
    squares: tuple[Square, ...]
    message: str


@dataclass(frozen=True)
class Passed(Event):
    """A player gave up on this round's rack."""

    kind = "pass"
    player: str
    round: int


@dataclass(frozen=True)
class Left(Event):
    """A player's `start_competition` returned, so it passes in every round from now on."""

    kind = "leave"
    player: str


@dataclass(frozen=True)
class Stalled(Event):
    """A round ended with no go: `reason` is "passed" or "timeout"."""

    kind = "stall"
    round: int
    reason: str


@dataclass(frozen=True)
class Faulted(Event):
    kind = "fault"
    player: str
    fault: Fault


@dataclass(frozen=True)
class Lagged(Event):
    """The longest that a player left a draw untaken, if that was long enough to matter."""

    kind = "lag"
    player: str
    round: int
    seconds: float


@dataclass(frozen=True)
class Abandoned(Event):
    """A player was still playing after the end, so its thread was left or its process killed."""

    kind = "abandoned"
    player: str


@dataclass(frozen=True)
class Printed(Event):
    """What a player's process printed during the game, with the middle cut out if it was long."""

    kind = "output"
    player: str
    text: str
    raised: Fault | None = None
    """Set if the text tells of an exception in a thread of the player's own, which is no fault."""


def worker_failure(raised: Fault, *, whole: bool = False) -> str:
    """A line about such an exception and, if `whole`, its traceback."""
    return f"A thread of its own raised {raised.message}" + f"\n{raised.traceback}" * whole


@dataclass(frozen=True)
class Ended(Event):
    kind = "end"
    winner: str | None


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return [[row, column, letter] for (row, column), letter in value.items()]
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    return value
