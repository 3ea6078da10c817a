"""Changing the host's interpreter for only as long as a game needs it."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import wraps
from typing import Any


class SharedChange:
    """Games may overlap, so the first to need a change makes it, and the last undoes it."""

    def __init__(self, change: Callable[[], AbstractContextManager[None]]) -> None:
        self._change = change
        self._undo = ExitStack()
        self._is_made = False
        self._users: set[ExitStack] = set()
        self._new_lock()
        if hasattr(os, "register_at_fork"):  # a fork lacks the thread that may hold the lock
            os.register_at_fork(after_in_child=self._new_lock)

    def keep_until(self, ending: ExitStack) -> None:
        """Have the change in place from now until `ending` is closed."""
        with self._lock:
            if ending not in self._users:
                ending.callback(self._release, ending)
                self._users.add(ending)
            if not self._is_made:
                self._undo.enter_context(self._change())
                self._is_made = True

    def _release(self, ending: ExitStack) -> None:
        with self._lock:
            self._users.discard(ending)
            if not self._users:
                self._is_made = False
                self._undo.close()

    def _new_lock(self) -> None:
        self._lock = threading.RLock()  # the garbage collector may release while it is held


class ThreadMark(threading.local):
    """Each thread has a `value` of its own. In any thread but a player's, it is None."""

    value: Any = None


@contextmanager
def wrapping(mark: ThreadMark, *places: tuple[object, str, Callable[..., Any]]) -> Iterator[None]:
    """Each place is a class or module, the name of a function in it, and a wrapper.

    Meanwhile, a marked thread calls `wrapper(mark.value, function, ...)` in place of the function.
    """
    is_active = True

    def stand_in_for(function: Callable[..., Any], wrapper: Callable[..., Any]) -> object:
        @wraps(function)
        def stand_in(*arguments: Any, **keywords: Any) -> Any:
            if mark.value is not None and is_active:
                return wrapper(mark.value, function, *arguments, **keywords)
            return function(*arguments, **keywords)

        return stand_in

    replaced = []
    try:
        for owner, name, wrapper in places:
            ours = stand_in_for(getattr(owner, name), wrapper)
            replaced.append((owner, name, vars(owner).get(name), ours))
            setattr(owner, name, ours)
        yield
    finally:
        is_active = False
        for owner, name, own, ours in replaced:
            if vars(owner).get(name) is not ours:
                continue  # somebody has wrapped it in turn. Inside theirs, ours now does nothing.
            if own is None:  # it was inherited
                delattr(owner, name)
            else:
                setattr(owner, name, own)
