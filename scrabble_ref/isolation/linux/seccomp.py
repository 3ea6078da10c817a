"""Denying truncation where Landlock cannot, which is before Linux 6.2.

There Landlock checks only that a file is opened for writing. That leaves ways to empty any file:
`truncate`, and `open` with O_TRUNC but without write access. A seccomp filter denies both. It is a
small program in classic BPF that the kernel runs at each system call. It sees numbers but no paths,
so it denies them in the scratch folder too.
"""

import ctypes
import errno
import os
import struct
import sys
from typing import NamedTuple


class _Calls(NamedTuple):
    """One processor's numbers, from the kernel's headers."""

    architecture: int
    truncate: int
    opens: dict[int, int]
    """For `open` and `openat`: which of the arguments holds the flags."""


_CALLS = {
    "x86_64": _Calls(0xC000003E, truncate=76, opens={2: 1, 257: 2}),
    "aarch64": _Calls(0xC00000B7, truncate=45, opens={56: 2}),
}
_IO_URING_SETUP, _OPENAT2 = 425, 437
"""Both can open a file with flags that a filter cannot see. Callers do without them on ENOSYS."""
_X32_CALLS = 0x40000000

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16  # offsets in struct seccomp_data
_ALLOW, _FAIL = 0x7FFF0000, 0x00050000
_PR_SET_SECCOMP, _MODE_FILTER = 22, 2


def deny_truncation() -> None:
    """For the calling thread, and all that it starts. The probe reports it if this did nothing."""
    calls = _CALLS.get(os.uname().machine)
    if calls is not None and sys.maxsize > 2**32:
        install(_program(calls))


def install(program: list[bytes]) -> None:
    code = ctypes.create_string_buffer(b"".join(program))
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    ctypes.CDLL(None).prctl(_PR_SET_SECCOMP, ctypes.c_ulong(_MODE_FILTER), header)


def _program(calls: _Calls) -> list[bytes]:
    allow = _step(_RETURN, _ALLOW)
    deny = _step(_RETURN, _FAIL | errno.EACCES)
    absent = _step(_RETURN, _FAIL | errno.ENOSYS)
    program = [
        _step(_LOAD, _ARCHITECTURE),
        _step(_IF_EQUAL, calls.architecture, skip_if_true=1),
        absent,  # a 32-bit program numbers its calls differently
        _step(_LOAD, _NUMBER),
        *_when(_IF_AT_LEAST, _X32_CALLS, absent),
        *_when(_IF_EQUAL, _IO_URING_SETUP, absent),
        *_when(_IF_EQUAL, _OPENAT2, absent),
        *_when(_IF_EQUAL, calls.truncate, deny),
    ]
    for number, argument in calls.opens.items():
        program += _when(
            _IF_EQUAL,
            number,
            _step(_LOAD, _ARGUMENTS + 8 * argument),
            _step(_AND, os.O_TRUNC | os.O_ACCMODE),
            *_when(_IF_EQUAL, os.O_TRUNC | os.O_RDONLY, deny),
            *_when(_IF_EQUAL, os.O_TRUNC | os.O_WRONLY | os.O_RDWR, deny),  # means neither
            allow,
        )
    return [*program, allow]


def _when(test: int, value: int, *steps: bytes) -> list[bytes]:
    return [_step(test, value, skip_if_false=len(steps)), *steps]


def _step(operation: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", operation, skip_if_true, skip_if_false, value)
