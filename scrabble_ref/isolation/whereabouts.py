"""Where a Python player was when it passed its memory limit.

The limit is checked from outside, so no exception tells that. Instead the referee ends the player
with a signal, on which `faulthandler` first prints its calls, even in the middle of a call into C.
"""

import re

from scrabble_ref.core.faults import Origin, origin_of

SIGNAL = "SIGPWR"
"""Nothing else sends it, and it ends a process without a core dump."""

_CALL = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)
_CUT_SHORT = "\n  ...\n"
_MOST_CALLS = 10


def traceback_in(printed: str) -> str:
    """The innermost calls, in the order and the form of Python's own tracebacks."""
    calls = [call for call in _CALL.findall(printed) if origin_of(call[0]) is not Origin.REFEREE]
    lines = [f'  File "{file}", line {line}, in {name}\n' for file, line, name in calls]
    if not lines:
        return ""
    text = "".join(["It was here (most recent call last):\n", *reversed(lines[:_MOST_CALLS])])
    if _CUT_SHORT in printed:
        text += "Its calls were over 100 deep. Look for endless recursion.\n"
    return text
