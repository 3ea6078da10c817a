"""Landlock, with which Linux lets a thread give up files, the network and signals for good.

A kernel's version does not tell what Landlock will do: a container may refuse its calls, and some
file systems ignore its grants. So `probe` tries the rules out, in a thread that then ends.
"""

import errno
import os
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from scrabble_ref.isolation.linux import seccomp

TRUNCATION_SINCE = 3
_REFUSALS = (errno.EPERM, errno.EACCES, errno.ENOSYS, errno.EOPNOTSUPP)
"""What a container's seccomp profile answers to a call that it does not allow."""


class Support(NamedTuple):
    """What Landlock was seen to do on this machine."""

    version: int = 0
    """Of its ABI, or 0 if it cannot be used."""
    hides_files: bool = False
    stops_truncation: bool = False
    refusal: str = ""
    """The error, if the kernel has Landlock and would not apply it."""
    ungrantable: str = ""
    """A folder that players need, and that stayed closed although it was granted."""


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
    if hide_files and version < TRUNCATION_SINCE:
        seccomp.deny_truncation()


def probe(needed: list[str]) -> Support:
    """`needed` are the folders without which no player can run.

    Any other trouble, such as a full disk, is raised: it must not pass for a lack of Landlock.
    """
    import landlockpy

    with tempfile.TemporaryDirectory(prefix="scrabble-ref-") as folder:
        try:
            version = landlockpy.abi_version()
            with ThreadPoolExecutor(1) as disposable:
                return disposable.submit(_try_out, version, needed, Path(folder)).result()
        except landlockpy.LandlockError as error:
            if error.errno not in _REFUSALS:
                raise
            return Support(refusal=str(error.strerror))


def _try_out(version: int, needed: list[str], folder: Path) -> Support:
    scratch, outside = folder / "scratch", folder / "outside"
    scratch.mkdir()
    outside.touch()
    needed = [path for path in needed if _is_allowed(os.listdir, path)]
    restrict(needed, str(scratch), version, hide_files=True)
    if not _is_allowed(os.listdir, scratch):
        return Support(version, ungrantable=str(folder.parent))
    for path in needed:
        if not _is_allowed(os.listdir, path):
            return Support(version, ungrantable=path)
    return Support(
        version,
        hides_files=not _is_allowed(Path.read_bytes, outside),
        stops_truncation=not _is_allowed(os.truncate, outside, 0),
    )


def _is_allowed(action: Callable[..., object], *arguments: object) -> bool:
    try:
        action(*arguments)
    except PermissionError:
        return False
    return True
