"""The files of a folder or zip, none of them read yet.

Clutter, virtual environments and links that lead out are left behind. A listing refuses nothing,
because it may be of a whole class: the limits apply when one hand-in's files are read.
"""

import os
import stat
import zipfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from scrabble_ref.entries.files import EMPTY, File, is_clutter, placeholders, portable
from scrabble_ref.entries.limits import DEEPEST, LONGEST_PATH, is_too_long, read_file

_ENCRYPTED = 0x1
"""The bit of a zip member's flags that says it has a password."""
_DEEPEST_LISTED = 2 * DEEPEST
"""With room for the folders around a hand-in. Whatever lies deeper is surely past the limit."""


class Member(NamedTuple):
    size: int
    read: Callable[[], File]


Listing = Iterable[tuple[str, Member]]
Skipped = Literal["clutter", "venv", "link", "repeated"]
OnSkip = Callable[[str, Skipped], object]
"""Told of each file that is left behind, or of the folder that it is in, with a closing `/`."""

_PLACEHOLDER = Member(0, lambda: File(b""))


def list_folder(
    root: Path, bounds_of: Callable[[Path], Path], skip: OnSkip = lambda *_: None
) -> Listing:
    """`bounds_of` gives, for a link, the folder that it must not lead out of."""
    unread = [""]  # `os.walk` would recurse, and a folder may be deeper than Python's stack
    while unread:
        here, is_empty = unread.pop(), True
        is_too_deep = here.count("/") > _DEEPEST_LISTED or len(os.fsencode(here)) > 2 * LONGEST_PATH
        for item in [] if is_too_deep else list(os.scandir(root / here)):
            path, is_folder = Path(item.path), item.is_dir(follow_symlinks=False)
            name = here + item.name + "/" * is_folder
            if is_clutter(item.name):
                skip(name, "clutter")
            elif is_folder and is_venv(path):
                skip(name, "venv")
            elif is_folder:
                is_empty = False
                unread.append(name)
            elif item.is_file(follow_symlinks=False) or _leads_to_a_file(path, bounds_of(path)):
                is_empty = False
                yield name, Member(item.stat().st_size, partial(read_file, path))
            else:
                skip(name, "link")
        if is_empty and here:
            yield here + EMPTY, _PLACEHOLDER


def _leads_to_a_file(link: Path, bounds: Path) -> bool:
    return os.path.isfile(link) and link.resolve().is_relative_to(bounds.resolve())


def is_venv(path: Path) -> bool:
    return any(os.path.exists(path / mark) for mark in ("pyvenv.cfg", "conda-meta"))


def list_zip(archive: zipfile.ZipFile, skip: OnSkip = lambda *_: None) -> Listing:
    members: dict[str, zipfile.ZipInfo] = {}
    for member in archive.infolist():
        if (path := _path_of(member)) in members and not path.endswith("/"):
            skip(path, "repeated")
        members[path] = member
    venvs = {path.removesuffix("pyvenv.cfg") for path in members if path.endswith("/pyvenv.cfg")}
    venvs |= {path.partition("/conda-meta/")[0] + "/" for path in members if "/conda-meta/" in path}
    files, folders = [], set()
    for path, member in members.items():
        folder, skipped = _sorted_out(path, venvs)
        if not skipped and stat.S_ISLNK(member.external_attr >> 16):
            skipped = path, "link"
        is_file = bool(path) and not path.endswith("/")
        if is_file and skipped:
            skip(*skipped)
        elif is_file:
            files.append(path)
            # zipfile stops at a member's stated size, so the stated sizes bound the work.
            yield path, Member(member.file_size, partial(_read_member, archive, member))
        if folder.count("/") > _DEEPEST_LISTED:
            yield folder + EMPTY, _PLACEHOLDER
        elif not is_too_long(folder + EMPTY):
            folders.add(folder.removesuffix("/"))
    writable = (f for f in folders if all(part == portable(part) for part in f.split("/")))
    shallow = [path for path in files if path.count("/") <= _DEEPEST_LISTED]
    yield from dict.fromkeys(placeholders(writable, shallow), _PLACEHOLDER).items()


def _path_of(member: zipfile.ZipInfo) -> str:
    """A folder's has a closing `/`."""
    name = member.filename.replace("\\", "/")  # some Windows tools write backslashes
    path = "/".join(part for part in name.split("/") if part not in ("", "."))
    return path + "/" * (bool(path) and name.endswith("/"))


def _sorted_out(path: str, venvs: set[str]) -> tuple[str, tuple[str, Skipped] | None]:
    """The folder that is kept, and what is not. Of `logs/.gitkeep`, they are `logs/` and itself."""
    kept = ""
    for part in path.split("/", _DEEPEST_LISTED + 1)[: _DEEPEST_LISTED + 1]:
        step = path[: len(kept) + len(part) + 1]
        if is_clutter(part) or step in venvs:
            return kept, (step, "clutter" if is_clutter(part) else "venv")
        if part and step.endswith("/"):
            kept = step
    return kept, None


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> File:
    if member.flag_bits & _ENCRYPTED:
        raise ValueError("it has a password")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it does not use the usual compression, deflate")
    with archive.open(member) as stream:
        return File(stream.read(member.file_size + 1), bool(member.external_attr >> 16 & 0o100))
