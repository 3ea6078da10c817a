"""What this machine can enforce, found by trying it. Whatever it cannot is said once."""

import errno
import logging
import os
import sys
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import pairwise

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.isolation import access
from scrabble_ref.isolation.linux import procfs
from scrabble_ref.isolation.linux.probe import probe
from scrabble_ref.isolation.linux.sandbox import SIGNALS_SINCE, TCP_SINCE, Support

COARSEST_STEP = 0.00005
"""A CPU clock that moves in larger steps than this cannot order the boards of good players."""
_FEWEST_OPEN_FILES = 64
_NO_FILTER = "the seccomp filter does not work on this machine"

SHORTAGES = {
    errno.EMFILE: "Raise the limit, as with `ulimit -n 1024`.",
    errno.ENFILE: "Close some programs, or try fewer --workers.",
    errno.ENOMEM: "Free some memory, or try fewer --workers.",
    errno.EAGAIN: "Raise the limit on processes (`ulimit -u`), or try fewer --workers.",
    errno.ENOSPC: "Free some space in the temporary folder, or set TMPDIR elsewhere.",
    errno.EDQUOT: "Free some space in the temporary folder, or set TMPDIR elsewhere.",
    errno.EFBIG: "Raise the limit, as with `ulimit -f unlimited`.",
}
"""The errors of a machine that has run short, which are no entry's fault, and the ways out."""
if sys.platform == "win32":  # which has no ulimit
    SHORTAGES[errno.EMFILE] = SHORTAGES[errno.EAGAIN] = SHORTAGES[errno.ENFILE]
    SHORTAGES[errno.EFBIG] = SHORTAGES[errno.ENOSPC]


def is_contest_platform() -> bool:
    """Whether players can be forked, followed through /proc and timed."""
    return _can_follow_forks() and thread_time_is_fine()


def _can_follow_forks() -> bool:
    pid = os.getpid()
    return (
        sys.platform == "linux"
        and hasattr(os, "fork")
        and os.path.exists(f"/proc/{pid}/task/{pid}/children")
        and procfs.cpu_time(pid) is not None
    )


def thread_time_is_fine() -> bool:
    """Measured, as Windows and gVisor report a fine resolution, and tick every 10 ms or more."""
    readings = (time.thread_time() for _ in range(200))
    return any(0 < later - earlier < COARSEST_STEP for earlier, later in pairwise(readings))


@cache
def landlock_support() -> Support:
    if sys.platform != "linux":
        return Support()
    with explaining("Cannot try out Landlock in TMPDIR"):
        return probe(access.python_folders())


def why_files_are_exposed() -> str | None:
    """None if a player's process can neither read nor change the user's files.

    Otherwise a clause to follow "Entries cannot be kept from your files here, because".
    """
    if not is_contest_platform():
        return _what_the_system_lacks()
    support = landlock_support()
    if support.refusal:
        return "this machine refuses Landlock"
    if support.ungrantable:
        return f"Landlock does not work on the file system of {support.ungrantable}"
    if not support.hides_files:
        return "this kernel has no Landlock"
    if not (support.filters and support.stops_truncation):
        return _NO_FILTER
    return None


def why_cores_cannot_be_kept() -> str | None:
    """None if a player can be timed on some cores, and kept from the others."""
    if not is_contest_platform() or not procfs.thread(os.getpid(), os.getpid()).cpu:
        return _what_the_system_lacks()
    return None if landlock_support().filters else _NO_FILTER


def _what_the_system_lacks() -> str:
    if sys.platform != "linux":
        return "this system is not Linux"
    return "this system lacks Linux's fork, /proc or fine CPU clocks"


def warning() -> str | None:
    if is_contest_platform():
        parts = [_landlock_warning(landlock_support()), _filter_warning(landlock_support())]
        return " ".join(filter(None, parts)) or None
    cause, way_out = "lacks Linux's fork or CPU clocks", "Hold contests on Linux."
    if _can_follow_forks():
        cause = "counts CPU time in steps that are too coarse to time a round, as gVisor does"
        way_out = "Hold contests on Linux itself, in a virtual machine or in an ordinary container."
    return (
        f"This machine {cause}, so each game starts fresh processes and runs on the wall clock. "
        "Players are not kept from files, the network or other processes, and may outlive a "
        f"referee that is killed. {way_out}"
    )


def _landlock_warning(support: Support) -> str | None:
    protections = {
        "reading other entries or writing outside its scratch folder": support.hides_files,
        "emptying any file of yours, such as the results": support.stops_truncation,
        "opening TCP connections": support.filters or support.version >= TCP_SINCE,
        "signalling other processes": support.version >= SIGNALS_SINCE,
    }
    missing = ", or ".join(what for what, works in protections.items() if not works)
    if not missing:
        return None
    if support.refusal:
        return (
            f"This machine refuses Landlock ({support.refusal}), so nothing keeps a player from "
            f"{missing}. In a container, allow the landlock_* calls in its seccomp profile."
        )
    if support.ungrantable:
        return (
            f"Landlock does not work on the file system of {support.ungrantable}, so nothing keeps "
            f"a player from {missing}. Keep Python, scrabble-ref and TMPDIR on Linux's own disk, "
            "not on a Windows drive or in a folder that is shared with a container."
        )
    return (
        f"This kernel's Landlock cannot keep a player from {missing}. Linux 6.12 and later can, "
        "with Landlock enabled; otherwise run entries that you do not trust in a container."
    )


def _filter_warning(support: Support) -> str | None:
    if not support.filters:
        return (
            "The seccomp filter does not work here, so a player can change the permissions and "
            "times of your files, slow your other processes, and open sockets. It needs x86-64 or "
            "ARM64, and a container that allows the seccomp call."
        )
    if support.listens:
        return None
    moves = ", and can move one to another folder only by copying" if support.denies_moves else ""
    return (
        "This machine does not let the referee answer a player's system calls, so a player or a "
        f"build changes nothing when it sets the permissions or times of its own files{moves}. "
        "In WSL2, turn off mirrored networking. Elsewhere, look for a container that intercepts "
        "system calls, or a kernel.yama.ptrace_scope above 1."
    )


def explained(error: OSError) -> str:
    """The cause and, if there is a known one, the way out."""
    if error.errno in SHORTAGES:
        return f"{error.strerror}. {SHORTAGES[error.errno]}"
    return f"{error}."


@contextmanager
def explaining(failure: str) -> Iterator[None]:
    """An OSError in the block is the machine's trouble, which stops the run."""
    try:
        yield
    except OSError as error:
        raise ScrabbleError(f"{failure}: {explained(error)}") from None


def require_open_files() -> None:
    """Checked first, as a low limit would strike anywhere, and players inherit it."""
    if sys.platform != "win32":
        import resource

        if 0 <= (limit := resource.getrlimit(resource.RLIMIT_NOFILE)[0]) < _FEWEST_OPEN_FILES:
            raise ScrabbleError(
                f"Only {limit} files may be open at once, and players in processes need "
                f"{_FEWEST_OPEN_FILES}. {SHORTAGES[errno.EMFILE]}"
            )


@cache
def say_once(warning: str) -> None:
    logging.getLogger("scrabble_ref").warning(warning)


def allowed_cores() -> list[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def stay_on(cores: Collection[int]) -> None:
    """Bind the calling thread, and so every thread and process that it goes on to start.

    With no cores, it stays as it is.
    """
    if cores and hasattr(os, "sched_setaffinity"):
        with suppress(OSError):
            os.sched_setaffinity(0, cores)


def never_preempt() -> None:
    """When the calling thread is woken, the thread that has the core may keep it for now."""
    if hasattr(os, "SCHED_BATCH"):
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
