"""The seccomp filter, which denies a player what Landlock does not cover.

A filter is a small program in classic BPF that the kernel runs at each system call. It sees the
call's number and arguments, but cannot follow a pointer to a path. So it gives three answers:

    allow   nearly every call
    fail    what no player needs, such as a socket
    refer   what is harmless only on the player's own files and processes, such as chmod

A referred call waits until the supervisor, which holds the filter's *listener*, has answered it
(see child/referrals.py). Where there can be no listener, each such call has a fixed answer.
"""

import ctypes
import errno
import os
import socket
import struct

from scrabble_ref.isolation.linux import syscalls

_CHANGE_METADATA = [
    *("chmod", "fchmod", "fchmodat", "chown", "fchown", "lchown", "fchownat"),
    *("utime", "utimes", "futimesat", "utimensat"),
]
_CHANGE_ATTRIBUTES = [
    *("setxattr", "lsetxattr", "fsetxattr", "removexattr", "lremovexattr", "fremovexattr")
]
_MOVE = ["rename", "renameat", "renameat2", "link", "linkat"]
_REACH_OTHERS = [
    *("socket", "connect", "bind"),
    # What these make also outlives its maker.
    *("shmget", "shmat", "shmctl", "semget", "semop", "semtimedop", "semctl"),
    *("msgget", "msgsnd", "msgrcv", "msgctl", "mq_open", "mq_unlink"),
    *("add_key", "request_key", "keyctl"),
]
_SCHEDULE = ["sched_setaffinity", "sched_setscheduler", "sched_setattr", "setpriority"]
CHANGE_A_PROCESS = {
    **dict.fromkeys(["sched_setparam", "sched_setscheduler", "sched_setattr"], 0),
    **dict.fromkeys(["sched_setaffinity", "prlimit64"], 0),
    **dict.fromkeys(["setpriority", "ioprio_set"], 1),
}
"""Which argument names the process. There, 0 means the caller."""
_PRIO_PROCESS, _IOPRIO_WHO_PROCESS = 0, 1
_FIRST_UNKNOWN = 452
"""Calls from Linux 6.6 on, among them new ways to change a file. Programs do without them."""
_TERMINAL_IOCTLS = ord("T") << 8
"""This group also holds those that any descriptor has, such as FIONBIO."""
_SOCKET_TYPE = 0xF

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16  # offsets in struct seccomp_data
_SET_MODE_FILTER = 1
_SPEC_ALLOW = 4
"""Without this flag, Linux before 5.16 slows a filtered process with defences against Spectre."""
_NEW_LISTENER = 8
_WAIT_KILLABLE = 32
"""Since Linux 5.19: a signal does not interrupt a call that the supervisor has begun on."""

Program = list[bytes]


def _step(operation: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> Program:
    return [struct.pack("HBBI", operation, skip_if_true, skip_if_false, value)]


def _fail(code: int) -> Program:
    return _step(_RETURN, 0x00050000 | code)


_ALLOW, _REFER = _step(_RETURN, 0x7FFF0000), _step(_RETURN, 0x7FC00000)
_DENY, _ABSENT, _PRETEND = _fail(errno.EPERM), _fail(errno.ENOSYS), _fail(0)


def restrict(*, listen: bool, truncation: bool, moves: bool, keep_cores: bool) -> int | None:
    """Filter the calling thread, and all that it starts. Return the listener, if asked for one.

    `truncation` and `moves` add the rules that make up for an old Landlock. With `keep_cores`, the
    calls that choose a thread's cores or its share of them change nothing. Raises OSError.
    """
    program = _program(listen, keep_cores) + (_truncation_rules(listen) if truncation else [])
    if moves and listen:
        program += _for_calls(_MOVE, _REFER)
    return install(program + _ALLOW, listen)


def install(program: Program, listen: bool) -> int | None:
    code = ctypes.create_string_buffer(b"".join(program))
    header = struct.pack("HP", len(program), ctypes.addressof(code))

    def set_filter(flags: int) -> int:
        return syscalls.call("seccomp", _SET_MODE_FILTER, _SPEC_ALLOW | flags, header)

    if not listen:
        set_filter(0)
        return None
    try:
        return set_filter(_NEW_LISTENER | _WAIT_KILLABLE)
    except OSError:
        return set_filter(_NEW_LISTENER)


def _program(listen: bool, keep_cores: bool) -> Program:
    return [
        *_step(_LOAD, _ARCHITECTURE),
        *_unless(syscalls.ARCHITECTURE, _ABSENT),  # a 32-bit program numbers its calls differently
        *_step(_LOAD, _NUMBER),
        *_when(_IF_AT_LEAST, _FIRST_UNKNOWN, _ABSENT),
        *_for_calls(["io_uring_setup"], _ABSENT),  # it makes calls that no filter sees
        # A player's own listener could let through what ours is there to judge.
        *_for_calls(["seccomp"], _argument(1), _when(_IF_ANY_BIT, _NEW_LISTENER, _DENY), _ALLOW),
        *_file_rules(listen),
        *_for_calls(_SCHEDULE if keep_cores else [], _PRETEND),
        *_process_rules(listen),
        *_for_calls(_REACH_OTHERS, _DENY),
        *_for_calls(
            ["socketpair"],
            _argument(0),
            _unless(socket.AF_UNIX, _DENY),
            # These two kinds speak only to each other. A datagram may be sent to any address.
            _argument(1, mask=_SOCKET_TYPE),
            _when(_IF_EQUAL, socket.SOCK_STREAM, _ALLOW),
            _when(_IF_EQUAL, socket.SOCK_SEQPACKET, _ALLOW),
            _DENY,
        ),
    ]


def _file_rules(listen: bool) -> Program:
    """Each answer is one that programs which copy files take in their stride."""
    return [
        *_for_calls(_CHANGE_METADATA, _REFER if listen else _PRETEND),
        *_for_calls(_CHANGE_ATTRIBUTES, _fail(errno.EOPNOTSUPP)),
        # Each file system has ioctls of its own that change a file through a read-only descriptor.
        *_for_calls(
            ["ioctl"],
            _argument(1, mask=0xFF00),
            _when(_IF_EQUAL, _TERMINAL_IOCTLS, _ALLOW),
            _fail(errno.ENOTTY),
        ),
    ]


def _process_rules(listen: bool) -> Program:
    # Their other forms change a whole group, or all of the user's processes.
    one_process = {"setpriority": _PRIO_PROCESS, "ioprio_set": _IOPRIO_WHO_PROCESS}
    program = []
    for name, target in CHANGE_A_PROCESS.items():
        program += _for_calls(
            [name],
            _argument(0) + _unless(one_process[name], _DENY) if name in one_process else [],
            _argument(target),
            _when(_IF_EQUAL, 0, _ALLOW),
            _REFER if listen else _DENY,
        )
    return program


def _truncation_rules(listen: bool) -> Program:
    """Before Linux 6.2, Landlock checks only that a file is opened for writing.

    That leaves two ways to empty any file: `truncate`, and O_TRUNC without write access.
    """
    program = _for_calls(["truncate"], _REFER if listen else _DENY)
    program += _for_calls(["openat2"], _ABSENT)  # its flags are behind a pointer
    for name, flags in (("open", 1), ("openat", 2)):
        program += _for_calls(
            [name],
            _argument(flags, mask=os.O_TRUNC | os.O_ACCMODE),
            _when(_IF_EQUAL, os.O_TRUNC | os.O_RDONLY, _DENY),
            _when(_IF_EQUAL, os.O_TRUNC | os.O_WRONLY | os.O_RDWR, _DENY),  # means neither
            _ALLOW,
        )
    return program


def _for_calls(names: list[str], *parts: Program) -> Program:
    """The parts must end in an answer, because loading an argument forgets the call's number."""
    body = [step for part in parts for step in part]
    numbers = [syscalls.NUMBERS[name] for name in names if name in syscalls.NUMBERS]
    return [step for number in numbers for step in _when(_IF_EQUAL, number, body)]


def _argument(index: int, mask: int = 0xFFFFFFFF) -> Program:
    """Its low 32 bits, which are all that the kernel reads of those that are tested here."""
    return _step(_LOAD, _ARGUMENTS + 8 * index) + _step(_AND, mask)


def _when(test: int, value: int, body: Program) -> Program:
    return _step(test, value, skip_if_false=len(body)) + body


def _unless(value: int, body: Program) -> Program:
    return _step(_IF_EQUAL, value, skip_if_true=len(body)) + body
