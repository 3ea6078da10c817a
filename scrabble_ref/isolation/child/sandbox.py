"""Confining this process, and all that it starts, before any of an entry's code runs."""

import ctypes
import os
import resource
import socket
from typing import Any

from scrabble_ref.isolation.linux import syscalls
from scrabble_ref.isolation.linux.sandbox import STACK_SPACE, Support

_CAPABILITY_VERSION_3 = 0x20080522
_CAP_DAC_OVERRIDE = 1


def confine(settings: dict[str, Any]) -> None:
    """In the fork server, after `drop_privileges`."""
    # RLIMIT_AS would stop Node and Java, which reserve far more address space than they use.
    _limit(resource.RLIMIT_DATA, settings["memory"] + STACK_SPACE)
    support = Support(*settings["landlock"])
    support.apply_landlock(settings["scratch"], settings["readable"], settings["listable"])
    keep = settings["keep_cores"]
    with settings["handover"] as supervisor:
        if support.filters and (listener := support.apply_filter(keep)) is not None:
            socket.send_fds(supervisor, [b"!"], [listener])
            os.close(listener)  # with it, the entry's code could answer its own calls


def drop_privileges(settings: dict[str, Any]) -> None:
    _limit(resource.RLIMIT_FSIZE, settings["largest_file"])
    _limit(resource.RLIMIT_CORE, 0)
    syscalls.forbid_new_privileges()
    # Root could lift its own limits. It keeps only its access to files, which Landlock bounds.
    libc = ctypes.CDLL(None, use_errno=True)
    header, sets = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()
    libc.capget(header, sets)
    kept = sets[0] & 1 << _CAP_DAC_OVERRIDE
    if libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)):
        raise OSError(ctypes.get_errno(), "cannot drop capabilities")


def _limit(kind: int, most: int) -> None:
    ceiling = resource.getrlimit(kind)[1]
    most = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
    resource.setrlimit(kind, (most, most))
