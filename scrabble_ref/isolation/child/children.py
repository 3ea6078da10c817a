"""The processes that a player has started, as `player_threads` needs to know of them.

Only a player with a process to itself can be asked. In a thread, they could be a rival's.
"""

import os
import sys
from contextlib import suppress

from scrabble_ref.isolation.linux import procfs


def exist() -> bool:
    with suppress(ChildProcessError):
        if sys.platform == "linux":
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)  # it only looks
            return True
    return False


def cpu_time() -> float:
    """Of those of `multiprocessing`. Its `active_children` would race with their owner's `join`."""
    used = 0.0
    for child in list(getattr(sys.modules.get("multiprocessing.process"), "_children", ())):
        with suppress(ValueError):  # it has been closed
            used += procfs.cpu_time(child.pid) or 0.0
    return used
