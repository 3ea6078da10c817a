"""Reading and writing a pipe without letting any other Python thread run meanwhile.

`os.read` and `os.write` release the GIL. A function that is called through `PyDLL` does not.
"""

import ctypes
import errno
import operator
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

_Buffer = ctypes.c_char * 4096
_LONG_INTERVAL = 0.1
"""A thread that wants the GIL wakes once in each switch interval to ask for it, which costs CPU."""

if sys.platform == "linux":  # the child imports this file on every system
    _libc = ctypes.PyDLL(None, use_errno=True)
    for _function in (_libc.read, _libc.write):
        _function.argtypes = (ctypes.c_int, ctypes.c_char_p, ctypes.c_size_t)
        _function.restype = ctypes.c_ssize_t


def read(descriptor: int) -> bytes:
    """Wait for data. The threads that want the GIL meanwhile use almost no CPU."""
    buffer, count = _Buffer(), -1
    steps: list[Callable[[], Any]] = [
        partial(sys.setswitchinterval, _LONG_INTERVAL),
        partial(_libc.read, descriptor, buffer, len(buffer)),
        partial(sys.setswitchinterval, sys.getswitchinterval()),
    ]
    while count < 0:
        # Between two lines of Python, this thread could be made to give up the GIL, and would
        # then wait out the long interval itself. `map` takes all three steps without leaving C.
        _, count, _ = map(operator.call, steps)
        _check(count)
    os.read(descriptor, 0)  # releasing the GIL once wakes a thread that began a long wait for it
    return buffer.raw[:count]


def write(descriptor: int, data: bytes) -> int:
    """Return how much was written, which is nothing if a signal came first."""
    count: int = _libc.write(descriptor, data, len(data))
    _check(count)
    return max(0, count)


def _check(count: int) -> None:
    if count < 0 and (code := ctypes.get_errno()) != errno.EINTR:
        raise OSError(code, os.strerror(code))
