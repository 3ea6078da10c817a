"""Noticing that an author is at a debugger's prompt, so that the game can wait."""

import os
import sys
import threading
import time
import traceback

from scrabble_ref.referee.competitor import CompetitorThread

GLANCE = 0.1
"""A debugger tells nobody when it stops or goes on, so while one is loaded we look this often."""
QUICKEST_GLANCE = 0.001
"""Looking at every report would slow a quick game."""

_ENDINGS = tuple(os.sep + name for name in ("bdb.py", "pdb.py", "pydevd.py"))


def is_loaded() -> bool:
    return "pdb" in sys.modules or "pydevd" in sys.modules


def is_open() -> bool:
    """Whether any player's thread is inside a debugger."""
    if not is_loaded():
        return False
    frames = sys._current_frames()
    players = [t.ident for t in threading.enumerate() if isinstance(t, CompetitorThread)]
    return any(
        frame.f_code.co_filename.endswith(_ENDINGS)
        for ident in players
        if ident in frames
        for frame, _ in traceback.walk_stack(frames[ident])
    )


def wait_for_debugger(give_up: threading.Event | None = None) -> bool:
    """Return when no debugger is open, and say whether one was."""
    if not is_open():
        return False
    clear = 0
    while clear < 2 and not (give_up and give_up.is_set()):  # once may be between two steps
        time.sleep(GLANCE / 2)
        clear = 0 if is_open() else clear + 1
    return True
