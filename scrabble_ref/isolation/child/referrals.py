"""The supervisor's answers to the calls that the seccomp filter refers to it.

A call on a process is let through if the process is the player's own. That is safe, as the kernel
has already copied its id. But a path is still in the caller's memory, where another thread could
change it after the check. So the supervisor opens the file, checks where the open file lies, and
makes the call on that file itself.
"""

import errno
import fcntl
import os
import re
import struct
from contextlib import ExitStack, suppress
from ctypes import c_int

from scrabble_ref.isolation.linux import procfs, seccomp, syscalls

_RECEIVE, _SEND = 0xC0502100, 0xC0182101  # the listener's ioctls
_REQUEST = struct.Struct("=QIIiIQ6q")  # struct seccomp_notif
_RESPONSE = struct.Struct("=QqiI")  # struct seccomp_notif_resp
_LET_THROUGH = 1

_HERE, _NO_FOLLOW, _FOLLOW, _EMPTY_PATH = -100, 0x100, 0x400, 0x1000  # AT_FDCWD and its flags
_RENAME_FLAGS = 0b11  # NOREPLACE and EXCHANGE. The third would make a device.
_LONGEST_PATH = 4096
_ITS_OWN_PROC = re.compile(rb"^(/proc/self|/proc/thread-self|/dev(?=/fd/))(?=/)")


def answer_next(listener: int, scratch: str, server: int) -> None:
    """`server` is the fork server's process id. Raises OSError if the caller has gone."""
    request = bytearray(_REQUEST.size)
    fcntl.ioctl(listener, _RECEIVE, request)
    ticket, thread, _, number, _, _, *arguments = _REQUEST.unpack(request)
    name = syscalls.NAMES[number]

    def respond(error: int, flags: int = 0) -> None:
        fcntl.ioctl(listener, _SEND, _RESPONSE.pack(ticket, 0, -error, flags))

    try:
        if name in seccomp.CHANGE_A_PROCESS:
            target = c_int(arguments[seccomp.CHANGE_A_PROCESS[name]]).value
            _require_own_process(target, thread, server)
            respond(0, _LET_THROUGH)  # before Linux 5.5 this fails, and so the call does
            return
        with _Caller(thread, scratch) as caller:
            _make_call(caller, name, arguments)
    except OSError as error:
        respond(error.errno or errno.EPERM)
    else:
        respond(0)


def _require_own_process(target: int, caller: int, server: int) -> None:
    """A game may not change its fork server, as later games would inherit that."""
    for pid in procfs.descendants(os.getpid()):
        threads = procfs.threads_and_reaped(pid)[0]
        if target in threads and (pid != server or caller in threads):
            return
    raise OSError(errno.EPERM, "not its own process")


class _Caller(ExitStack):
    """The thread that made a call. Each path that it returns leads into the scratch folder."""

    def __init__(self, thread: int, scratch: str) -> None:
        super().__init__()
        self._proc = b"/proc/%d" % thread
        self._scratch = os.fsencode(scratch)

    def file(self, folder: int, path: int, flags: int = 0) -> bytes:
        """What a call such as `fchownat` means by these three arguments."""
        name = self._text(path)
        if not name and flags & _EMPTY_PATH:
            return self.descriptor(folder)
        return self._open(self._joined(folder, name), os.O_NOFOLLOW if flags & _NO_FOLLOW else 0)

    def descriptor(self, number: int) -> bytes:
        return self._open(self._start(number))

    def place(self, folder: int, path: int) -> bytes:
        """A name in a folder, which need not exist yet. No call follows a link that is there."""
        whole = self._joined(folder, self._text(path))
        parent = os.path.dirname(whole.rstrip(b"/"))
        return self._open(parent, os.O_DIRECTORY) + whole[len(parent) :]

    def numbers(self, address: int, count: int) -> tuple[int, ...]:
        data = self._read(address, 8 * count)
        if len(data) < 8 * count:
            raise OSError(errno.EFAULT, "bad address")
        return struct.unpack(f"{count}q", data)

    def _text(self, address: int) -> bytes:
        text, end, _ = self._read(address, _LONGEST_PATH).partition(b"\0")
        if not end:
            raise OSError(errno.ENAMETOOLONG if text else errno.EFAULT, "bad path")
        return text

    def _read(self, address: int, most: int) -> bytes:
        memory = os.open(self._proc + b"/mem", os.O_RDONLY)
        self.callback(os.close, memory)
        with suppress(OSError):
            return os.pread(memory, most, address)
        return b""

    def _start(self, folder: int) -> bytes:
        number = c_int(folder).value
        return self._proc + (b"/cwd" if number == _HERE else b"/fd/%d" % number)

    def _joined(self, folder: int, name: bytes) -> bytes:
        if not name:
            raise OSError(errno.ENOENT, "empty path")
        # The C library names an open file as /proc/self/fd/N, and here "self" is the supervisor.
        return os.path.join(self._start(folder), _ITS_OWN_PROC.sub(self._proc, name))

    def _open(self, path: bytes, flags: int = 0) -> bytes:
        """A path that keeps leading to the same file, whatever the player renames meanwhile."""
        descriptor = os.open(path, os.O_PATH | flags)
        self.callback(os.close, descriptor)
        pinned = b"/proc/self/fd/%d" % descriptor
        if not (os.readlink(pinned) + b"/").startswith(self._scratch + b"/"):
            raise OSError(errno.EPERM, "outside the scratch folder")
        return pinned


def _make_call(caller: _Caller, name: str, arguments: list[int]) -> None:
    """An older call is made as the newer one that replaces it."""
    match name, arguments:
        case "chmod", [path, mode, *_]:
            _make_call(caller, "fchmodat", [_HERE, path, mode])
        case "fchmod", [descriptor, mode, *_]:
            syscalls.call("fchmodat", _HERE, caller.descriptor(descriptor), mode)
        case "fchmodat", [folder, path, mode, *_]:
            syscalls.call(name, _HERE, caller.file(folder, path), mode)
        case "chown" | "lchown", [path, user, group, *_]:
            flags = _NO_FOLLOW if name == "lchown" else 0
            _make_call(caller, "fchownat", [_HERE, path, user, group, flags])
        case "fchown", [descriptor, user, group, *_]:
            syscalls.call("fchownat", _HERE, caller.descriptor(descriptor), user, group, 0)
        case "fchownat", [folder, path, user, group, flags, *_]:
            syscalls.call(name, _HERE, caller.file(folder, path, flags), user, group, 0)
        case "utime" | "utimes", [path, times, *_]:
            _set_times(caller, name, _HERE, path, times)
        case "futimesat", [folder, path, times, *_]:
            _set_times(caller, name, folder, path, times)
        case "utimensat", [folder, path, times, flags, *_]:
            _set_times(caller, name, folder, path, times, flags)
        case "truncate", [path, length, *_]:
            syscalls.call(name, caller.file(_HERE, path), length)
        case "rename", [old, new, *_]:
            _make_call(caller, "renameat2", [_HERE, old, _HERE, new, 0])
        case "renameat", _:
            _make_call(caller, "renameat2", [*arguments[:4], 0])
        case "renameat2", [old_folder, old, new_folder, new, flags, *_]:
            source, target = caller.place(old_folder, old), caller.place(new_folder, new)
            syscalls.call(name, _HERE, source, _HERE, target, flags & _RENAME_FLAGS)
        case "link", [old, new, *_]:
            _make_call(caller, "linkat", [_HERE, old, _HERE, new, 0])
        case "linkat", [old_folder, old, new_folder, new, flags, *_]:
            source = caller.file(old_folder, old, flags if flags & _FOLLOW else flags | _NO_FOLLOW)
            syscalls.call(name, _HERE, source, _HERE, caller.place(new_folder, new), _FOLLOW)
        case _:
            raise OSError(errno.ENOSYS, name)


def _set_times(
    caller: _Caller, name: str, folder: int, path: int, address: int, flags: int = 0
) -> None:
    """With no path, `folder` is the file itself. With no `address` of times, they are now."""
    file = caller.file(folder, path, flags) if path else caller.descriptor(folder)
    times = None
    if address and name == "utime":
        read, written = caller.numbers(address, 2)
        times = struct.pack("4q", read, 0, written, 0)
    elif address:
        read, read_part, written, written_part = caller.numbers(address, 4)
        unit = 1 if name == "utimensat" else 1000  # nanoseconds in a part of a second
        if not all(0 <= part * unit < 2**30 for part in (read_part, written_part)):
            raise OSError(errno.EINVAL, "bad time")
        times = struct.pack("4q", read, read_part * unit, written, written_part * unit)
    syscalls.call("utimensat", _HERE, file, times, 0)
