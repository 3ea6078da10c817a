"""A compact form of the wire protocol's lines, for the referee and its own Python child alone.

A player is charged for reading its draw and writing its board, just after other processes have had
the core and its caches. JSON then takes longer than a good player's whole round. A *packed* line is
the base64 of what `marshal` writes, which is two short calls into C.

`marshal.loads` is not safe on what a player wrote. So only the child calls it. The referee reads
a packed board with a pattern that admits nothing but whole numbers and single characters.
"""

import marshal
import re
import struct
from binascii import a2b_base64, b2a_base64
from typing import Any

_VERSION = 2
"""The last version of marshal's format in which a value never refers to an earlier one."""
_LONGEST_BOARD = 2**16

# "(" is a tuple and "u" is UTF-8, each with its length. "i" is an int. "{" to "0" is a dict.
_SUBMISSION = re.compile(rb"\(\x02\0\0\0i(.{4})\{(.*)0", re.DOTALL)
_CELL = re.compile(
    rb"\(\x02\0\0\0i(.{4})i(.{4})u[\x01-\x04]\0\0\0([\0-\x7f]|[\xc0-\xff][\x80-\xbf]+)", re.DOTALL
)
SUBMISSION_START = b2a_base64(b"(\x02\0\0\0i", newline=False)


def pack(value: Any) -> bytes:
    return b2a_base64(marshal.dumps(value, _VERSION))


def unpack(line: bytes) -> Any:
    """Only for lines that the referee wrote."""
    return marshal.loads(a2b_base64(line))


def pack_submission(round: int, cells: dict[Any, Any]) -> bytes | None:
    """None if marshal refuses the cells. It runs no code of the player's, and checks no shape."""
    try:
        line = b2a_base64(marshal.dumps((round, cells), _VERSION))
    except ValueError:
        return None
    return line if len(line) <= _LONGEST_BOARD else None


def unpack_submission(line: bytes) -> dict[str, Any] | None:
    """The "submit" that the line stands for. None if it holds anything but plain cells."""
    try:
        whole = _SUBMISSION.fullmatch(a2b_base64(line))
        if whole is None:
            return None
        board, position = [], 0
        while cell := _CELL.match(whole[2], position):
            board.append([*struct.unpack("<ii", cell[1] + cell[2]), cell[3].decode()])
            position = cell.end()
    except ValueError:  # not base64, or not UTF-8
        return None
    if position < len(whole[2]):
        return None
    return {"type": "submit", "round": struct.unpack("<i", whole[1])[0], "board": board}
