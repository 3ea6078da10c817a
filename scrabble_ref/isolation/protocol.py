"""The wire protocol: one JSON object a line. docs/reference/protocol.md is its specification."""

import json
import math
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

from scrabble_ref.core.faults import PlayerFailed, built_in
from scrabble_ref.core.player import LONGEST_WAIT
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.board import Board, Square
from scrabble_ref.game.checker import Verdict
from scrabble_ref.game.events import Fault
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.solution import Malformed
from scrabble_ref.game.tiles import Draw

PROTOCOL = 1
LONGEST_LINE = 2**18

Message = dict[str, Any]

_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)


def broke_protocol(problem: str) -> PlayerFailed:
    return PlayerFailed(Fault("protocol", f"broke the protocol: {problem}"))


def encode(message: Message) -> bytes:
    return _ENCODER.encode(message).encode("ascii") + b"\n"


def decode(line: bytes) -> Message | None:
    """The message on a line, or None if the line is not meant as one."""
    try:
        message = json.loads(line.decode("utf-8-sig" if line[:1] == b"\xef" else "utf-8"))
    except (ValueError, RecursionError) as error:
        if line.lstrip().startswith(b"{") and b'"type"' in line:
            raise broke_protocol(f"it sent {excerpt(line)}, which is not JSON ({error})") from None
        return None
    return message if isinstance(message, dict) and "type" in message else None


def excerpt(value: object) -> str:
    whole = value.decode("utf-8", "replace") if isinstance(value, bytes) else str(value)
    return ascii(whole[:60]) + ("..." if len(whole) > 60 else "")


def hello(words: str, language: str, rules: Rules, seed: int) -> Message:
    return {
        "type": "hello",
        "protocol": PROTOCOL,
        "words": words,
        "language": language,
        "rules": vars(rules),
        "seed": f"{seed:032x}",
    }


def draw_message(draw: Draw, quiet: float) -> Message:
    return {"type": "draw", **draw._asdict(), "quiet": quiet}


def verdict_message(verdict: Verdict) -> Message:
    return {"type": "verdict", "legal": bool(verdict), **vars(verdict)}


def without_private_keys(request: Message) -> Message:
    """Only our own Python child may send these. From another program they are ignored."""
    return {key: value for key, value in request.items() if key not in ("pass", "malformed")}


def timeout_in(message: Message) -> float | None:
    timeout = message.get("timeout")
    if timeout is None:
        return None
    if type(timeout) not in (int, float) or not 0 <= timeout < math.inf:
        raise broke_protocol(f"timeout must be 0 or more seconds, not {excerpt(timeout)}")
    return float(min(timeout, LONGEST_WAIT))


def leave_message(fault: Fault) -> Message:
    """Only our own Python child sends this, and only from it is it accepted."""
    return {"type": "leave", "fault": vars(fault)}


def fault_in(message: Message) -> Fault | None:
    match message.get("fault"):
        case None:
            return None
        case {"kind": "exception" | "exit" | "memory" | "import" as kind, **rest}:
            words, traceback = (text(rest.get(key, "")) for key in ("message", "traceback"))
            return Fault(kind, words[:2000], traceback[-10_000:], built_in(rest.get("error")))
    raise broke_protocol("it described a fault wrongly")


def text(value: object) -> str:
    """Escape lone surrogates, which JSON allows but which can be neither stored nor printed."""
    return str(value).encode("utf-8", "backslashreplace").decode()


def solution_in(message: Message) -> object:
    """The board of a "submit", for the checker to copy like any other solution."""
    match message:
        case {"malformed": str(problem)}:
            return Malformed(text(problem)[:1000])
        case {"board": str(rows)}:
            try:
                return Board.parse(rows)
            except ScrabbleError as error:
                return Malformed(str(error))
        case {"board": list(cells)} if all(type(c) is list and len(c) == 3 for c in cells):
            return _Cells(cells)
    return Malformed('"board" must be a list of [row, column, letter], or rows split by "/".')


class _Cells(NamedTuple):
    """Not a dict, which would hide a square that is given twice."""

    cells: list[Any]

    def items(self) -> Iterator[tuple[Square, str]]:
        return (((row, column), letter) for row, column, letter in self.cells)


class Lines:
    """Splits the bytes from a pipe into lines, and refuses one that grows too long."""

    def __init__(self) -> None:
        self.whole: deque[bytes] = deque()
        self._rest = bytearray()

    def feed(self, data: bytes) -> None:
        # Only the new bytes are searched and copied, as a line may come one byte at a time.
        *lines, rest = data.split(b"\n")
        if lines:
            lines[0] = bytes(self._rest) + lines[0]
            self._rest.clear()
        self._rest += rest
        if max([len(self._rest), *map(len, lines)]) > LONGEST_LINE:
            raise broke_protocol(f"it sent an oversized message, of over {LONGEST_LINE:,} bytes")
        self.whole += lines
