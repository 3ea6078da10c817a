"""Trying the sandbox out, in threads that then end.

A kernel's version does not tell what will work: a container may refuse the calls, some file systems
ignore Landlock's grants, and a filter can have a listener only if none above it has one.
"""

import errno
import os
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from scrabble_ref.isolation.linux import procfs, syscalls
from scrabble_ref.isolation.linux.sandbox import Support

_REFUSALS = (errno.EPERM, errno.EACCES, errno.ENOSYS, errno.EOPNOTSUPP)
"""What a container's seccomp profile answers to a call that it does not allow."""
_FILTER_REFUSALS = (*_REFUSALS, errno.EINVAL, errno.EBUSY)


def probe(needed: list[str]) -> Support:
    """`needed` are the folders without which no player can run.

    Any other trouble, such as a full disk, is raised: it must not pass for a lack of support.
    """
    with tempfile.TemporaryDirectory(prefix="scrabble-ref-") as folder:
        scratch, outside = Path(folder, "scratch"), Path(folder, "outside")
        scratch.mkdir()
        outside.write_text("results")
        support = _in_a_thread(_try_landlock, needed, scratch, outside)
        if syscalls.NUMBERS:
            support = _in_a_thread(_try_filter, support, outside)
        # The supervisor reads a referred call's path from the caller's memory, if Yama lets it.
        if support.filters and int(procfs.read("sys/kernel/yama/ptrace_scope") or 0) < 2:
            support = _in_a_thread(_try_listener, support)
        return support


def _in_a_thread(trial: Callable[..., Support], *arguments: object) -> Support:
    with ThreadPoolExecutor(1) as disposable:
        return disposable.submit(trial, *arguments).result()


def _try_landlock(needed: list[str], scratch: Path, outside: Path) -> Support:
    import landlockpy

    needed = [path for path in needed if _is_allowed(os.listdir, path)]
    try:
        version = landlockpy.abi_version()
        if not version:
            return Support()
        Support(version, hides_files=True).apply_landlock(str(scratch), needed, [])
    except landlockpy.LandlockError as error:
        if error.errno not in _REFUSALS:
            raise
        return Support(refusal=str(error.strerror))
    if not _is_allowed(os.listdir, scratch):
        return Support(version, ungrantable=str(scratch.parents[1]))
    for path in needed:
        if not _is_allowed(os.listdir, path):
            return Support(version, ungrantable=path)
    return Support(
        version,
        hides_files=not _is_allowed(Path.read_bytes, outside),
        stops_truncation=not _is_allowed(os.truncate, outside, 1),
    )


def _try_filter(support: Support, outside: Path) -> Support:
    if not _is_accepted(support):
        return support
    before = outside.stat()
    with suppress(OSError):
        os.utime(outside, (0, 0))
    filters = outside.stat().st_mtime == before.st_mtime
    with suppress(OSError):
        os.truncate(outside, 0)
    stops_truncation = support.stops_truncation or outside.stat().st_size == before.st_size
    return support._replace(filters=filters, stops_truncation=stops_truncation)


def _try_listener(support: Support) -> Support:
    listening = support._replace(listens=True)
    return listening if _is_accepted(listening) else support


def _is_accepted(support: Support) -> bool:
    syscalls.forbid_new_privileges()
    try:
        if (listener := support.apply_filter()) is not None:
            os.close(listener)
    except OSError as error:
        if error.errno not in _FILTER_REFUSALS:
            raise
        return False
    return True


def _is_allowed(action: Callable[..., object], *arguments: object) -> bool:
    try:
        action(*arguments)
    except PermissionError:
        return False
    return True
