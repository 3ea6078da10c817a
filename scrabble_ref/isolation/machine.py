"""What this machine can enforce. Whatever it cannot is said once."""

import logging
import os
import sys
from functools import cache

from scrabble_ref.isolation.linux import procfs

_LANDLOCK_SINCE = {
    1: "reading other entries or writing outside its scratch folder",
    4: "opening TCP connections",
    6: "signalling other processes",
}


def is_contest_platform() -> bool:
    """Whether players can be forked from a template, followed through /proc and timed."""
    pid = os.getpid()
    return (
        sys.platform == "linux"
        and hasattr(os, "fork")
        and os.path.exists(f"/proc/{pid}/task/{pid}/children")
        and procfs.cpu_time(pid) is not None
    )


def landlock_version() -> int:
    import landlockpy

    return landlockpy.abi_version() if landlockpy.supported() else 0


def shortcomings() -> str | None:
    if not is_contest_platform():
        return (
            "This machine lacks Linux's fork or CPU clocks, so each game starts fresh processes "
            "and runs on the wall clock. Players are not kept from files, the network or other "
            "processes, and may outlive a referee that is killed. Hold contests on Linux."
        )
    version = landlock_version()
    missing = [what for since, what in _LANDLOCK_SINCE.items() if version < since]
    if not missing:
        return None
    return (
        f"This kernel's Landlock cannot keep a player from {', or '.join(missing)}. "
        "Linux 6.12 and later can; otherwise run entries that you do not trust in a container."
    )


@cache
def say_once(warning: str) -> None:
    logging.getLogger("scrabble_ref").warning(warning)
