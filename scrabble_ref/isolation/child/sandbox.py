"""Confining this process, and all that it starts, before any of an entry's code runs."""

import ctypes
import os
import resource
from collections.abc import Iterable
from contextlib import suppress

import landlockpy
from landlockpy import AccessFS, Ruleset, Scope

_READ_FILE = AccessFS.READ_FILE | AccessFS.EXECUTE
_DEVICES = AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK
_PR_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION_3 = 0x20080522
_CAP_DAC_OVERRIDE = 1


def confine(readable: Iterable[str], scratch: str, memory: int) -> None:
    # RLIMIT_AS would stop Node and Java, which reserve far more address space than they use.
    _limit(resource.RLIMIT_DATA, memory)
    _limit(resource.RLIMIT_FSIZE, memory)
    _limit(resource.RLIMIT_CORE, 0)
    _drop_privileges()
    if landlockpy.supported():
        _landlock(readable, scratch)


def _limit(kind: int, most: int) -> None:
    ceiling = resource.getrlimit(kind)[1]
    most = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
    resource.setrlimit(kind, (most, most))


def _drop_privileges() -> None:
    """Root could lift its own limits. It keeps only its access to files, which Landlock bounds."""
    libc = ctypes.CDLL(None, use_errno=True)
    libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    header, sets = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()
    libc.capget(header, sets)
    kept = sets[0] & 1 << _CAP_DAC_OVERRIDE
    if libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)):
        raise OSError(ctypes.get_errno(), "cannot drop capabilities")


def _landlock(readable: Iterable[str], scratch: str) -> None:
    """Everything that the kernel can deny is denied, the network too, but for these paths."""
    with Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as rules:
        for path in readable:
            with suppress(FileNotFoundError, PermissionError):
                listing = AccessFS.READ_DIR if os.path.isdir(path) else AccessFS.NONE
                rules.allow_path(path, _READ_FILE | listing)
        rules.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
        rules.allow_path(scratch, rules.handled_fs & ~_DEVICES)
        rules.restrict()
