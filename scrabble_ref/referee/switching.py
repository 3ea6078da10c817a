"""Making Python switch threads more often while a game is on."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

SWITCH_INTERVAL = 0.00005
"""At the default of 5 ms, a tile takes dozens of milliseconds to reach four busy players."""

_lock = threading.Lock()
_saved: list[float] = []


@contextmanager
def quick_switching() -> Iterator[None]:
    """The setting is the whole interpreter's, so the last of overlapping games restores it."""
    with _lock:
        _saved.append(sys.getswitchinterval())
        sys.setswitchinterval(SWITCH_INTERVAL)
    try:
        yield
    finally:
        with _lock:
            # Python rounds down to a microsecond; without the half, each game could lose one.
            sys.setswitchinterval(_saved.pop() + 0.0000005)
