"""Noticing that an author is at pdb's prompt, so that the game can wait.

The player's own thread says so. Looking at its stack from outside would be simpler, but reading
the frames of a running thread can crash the interpreter.
"""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from typing import Any

from scrabble_ref.referee.competitor import CompetitorThread

GLANCE = 0.05
"""While a prompt is open, seconds between looks at whether it still is."""

_prompting: list[CompetitorThread] = []


@cache
def listen_to_pdb() -> None:
    """Importing pdb now also keeps a rival from winning while `breakpoint()` imports it."""
    with suppress(Exception):  # an author's own code.py or cmd.py can break the import
        import pdb

        for name in ("__init__", "interaction"):  # starting up, and each stop
            setattr(pdb.Pdb, name, _announced(getattr(pdb.Pdb, name)))


def _announced(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def announced(*arguments: Any, **keywords: Any) -> Any:
        thread = threading.current_thread()
        if not isinstance(thread, CompetitorThread):
            return method(*arguments, **keywords)
        _prompting.append(thread)
        try:
            thread.report_prompt()
            return method(*arguments, **keywords)
        finally:
            _prompting.remove(thread)

    return announced


def wait_for_debugger(give_up: threading.Event | None = None) -> bool:
    """Return when no debugger is open, and say whether one was."""
    if not _prompting:
        return False
    clear = 0
    while clear < 2 and not (give_up and give_up.is_set()):  # once may be between two steps
        time.sleep(GLANCE)
        clear = 0 if _prompting else clear + 1
    return True
