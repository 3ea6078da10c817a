"""What confines a player on Linux: Landlock, the seccomp filter, and the kernel's own limits.

With Landlock a thread gives up files, the network and signals for good. The filter denies what
Landlock does not cover. How much of each can be used differs between machines, and `probe` finds
that out.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from scrabble_ref.isolation.linux import seccomp

MOVES_SINCE, TRUNCATION_SINCE, TCP_SINCE, SIGNALS_SINCE = 2, 3, 4, 6  # versions of Landlock's ABI

MOST_THREADS = 512
STACK_SPACE = MOST_THREADS * 8 * 2**20
"""What RLIMIT_DATA allows beyond a player's memory limit.

The limit is on memory that has been touched, which the referee reads from /proc. RLIMIT_DATA counts
what has been reserved, and so all 8 MB of each idle thread's stack. It is only a backstop.
"""


class Support(NamedTuple):
    """What Landlock and the filter were seen to do on this machine."""

    version: int = 0
    """Of Landlock's ABI, or 0 if it cannot be used."""
    hides_files: bool = False
    stops_truncation: bool = False
    refusal: str = ""
    """The error, if the kernel has Landlock and would not apply it."""
    ungrantable: str = ""
    """A folder that players need, and that stayed closed although it was granted."""
    filters: bool = False
    listens: bool = False
    """The filter can refer calls to the supervisor."""

    @property
    def denies_moves(self) -> bool:
        """The first Landlock lets no file move to another folder, whatever has been granted."""
        return self.hides_files and self.version < MOVES_SINCE

    def apply_landlock(self, scratch: str, readable: Iterable[str], listable: list[str]) -> None:
        """Deny the calling thread all that this version can, but for these paths."""
        if not self.hides_files and self.version < TCP_SINCE:
            return
        from landlockpy import AccessFS, Ruleset, Scope, fs_for_abi, net_for_abi, scope_for_abi

        files = fs_for_abi(self.version) if self.hides_files else AccessFS.NONE
        network = net_for_abi(self.version)
        scopes = (Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) & scope_for_abi(self.version)
        with Ruleset(handled_fs=files, handled_net=network, scoped=scopes) as rules:
            for path in readable:
                with suppress(FileNotFoundError, PermissionError):
                    listing = AccessFS.READ_DIR if os.path.isdir(path) else AccessFS.NONE
                    rules.allow_path(path, AccessFS.READ_FILE | AccessFS.EXECUTE | listing)
            for path in listable:
                with suppress(FileNotFoundError, PermissionError):
                    rules.allow_path(path, AccessFS.READ_DIR)
            writing = AccessFS.WRITE_FILE | AccessFS.TRUNCATE
            rules.allow_path(os.devnull, AccessFS.READ_FILE | writing)
            rules.allow_path(scratch, files & ~(AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK))
            rules.restrict()

    def apply_filter(self, keep_cores: bool = False) -> int | None:
        """To the calling thread. Return its listener, if it has one."""
        return seccomp.restrict(
            listen=self.listens,
            truncation=self.hides_files and self.version < TRUNCATION_SINCE,
            moves=self.denies_moves,
            keep_cores=keep_cores,
        )
