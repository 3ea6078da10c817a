"""Landlock, with which Linux lets a thread give up files, the network and signals for good."""

import os
from collections.abc import Iterable
from contextlib import suppress

MOVES_SINCE, TRUNCATION_SINCE, TCP_SINCE, SIGNALS_SINCE = 2, 3, 4, 6  # versions of its ABI


def restrict(
    readable: Iterable[str],
    scratch: str,
    version: int,
    hide_files: bool,
    listable: Iterable[str] = (),
) -> None:
    """Deny the calling thread all that this version can, the network too, but for these paths."""
    from landlockpy import AccessFS, Ruleset, Scope, fs_for_abi, net_for_abi, scope_for_abi

    files = fs_for_abi(version) if hide_files else AccessFS.NONE
    network = net_for_abi(version)
    if not files and not network:
        return
    scopes = (Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) & scope_for_abi(version)
    with Ruleset(handled_fs=files, handled_net=network, scoped=scopes) as rules:
        for path in readable:
            with suppress(FileNotFoundError, PermissionError):
                listing = AccessFS.READ_DIR if os.path.isdir(path) else AccessFS.NONE
                rules.allow_path(path, AccessFS.READ_FILE | AccessFS.EXECUTE | listing)
        for path in listable:
            with suppress(FileNotFoundError, PermissionError):
                rules.allow_path(path, AccessFS.READ_DIR)
        rules.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
        rules.allow_path(scratch, files & ~(AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK))
        rules.restrict()
