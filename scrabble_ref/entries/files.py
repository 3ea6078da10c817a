"""An entry's files in memory, and the limits on them."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from scrabble_ref.errors import ScrabbleError

MANIFEST = "player.toml"
REASON = "SET-ASIDE.txt"
"""In this file `collect` says why an entry cannot play. It counts only while there is no code."""
EMPTY = ".empty-folder"
"""A file of this name stands for an empty folder, so that the folder goes wherever files go."""
MOST_BYTES = 100 * 2**20
MOST_FILES = 5000
"""And as many empty folders."""
TOP = PurePosixPath()

_CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "site-packages"}
_UNSAFE = re.compile(r'[\x00-\x1f\x7f-\x9f\ud800-\udfff<>:"/\\|?*]|[. ]$')
_DEVICE = re.compile(r"(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))", re.IGNORECASE)


class File(NamedTuple):
    content: bytes
    executable: bool = False


Files = dict[str, File]
"""By relative path, with `/` between folders."""


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER


def portable(name: str) -> str:
    """A name that every system takes for one file or folder, and for no drive or device."""
    return "_" * bool(_DEVICE.match(name)) + _UNSAFE.sub("_", name)


def check_size(name: str, files: int, size: int, empty_folders: int = 0) -> None:
    if files > MOST_FILES or size > MOST_BYTES:
        most = f"{MOST_FILES:,} files and {MOST_BYTES // 2**20} MB once unpacked"
    elif empty_folders > MOST_FILES:
        most = f"{MOST_FILES:,} empty folders"
    else:
        return
    raise ScrabbleError(
        f"{name} is too large: an entry may hold {most}. Leave out what the player does not need."
    )


def check_total(name: str, files: Files) -> None:
    sizes = [len(file.content) for file in real_files(files).values()]
    check_size(name, len(sizes), sum(sizes), len(files) - len(sizes))


def read_file(path: Path) -> File:
    check_size(path.name, 1, path.stat().st_size)
    return File(path.read_bytes(), bool(path.stat().st_mode & 0o100))


def is_placeholder(path: str) -> bool:
    return path.rpartition("/")[2] == EMPTY


def real_files(files: Files) -> Files:
    return {path: file for path, file in files.items() if not is_placeholder(path)}


def python_in(files: Files) -> dict[str, bytes]:
    return {path: file.content for path, file in files.items() if path.lower().endswith(".py")}


def folders_of(paths: Iterable[str]) -> set[PurePosixPath]:
    """The folders that the files, or placeholders, lie directly in."""
    return {PurePosixPath(path).parent for path in paths}


def placeholders(folders: Iterable[PurePosixPath], paths: Collection[str]) -> Files:
    """One for each folder that holds neither another folder nor any of the files at `paths`."""
    folders, files = set(folders), set(map(PurePosixPath, paths))
    filled = {TOP, *(parent for path in folders | files for parent in path.parents)}
    empty = [f for f in sorted(folders - filled) if files.isdisjoint((f, *f.parents))]
    return {f"{folder}/{EMPTY}": File(b"") for folder in empty}


def around(folders: Iterable[PurePosixPath]) -> PurePosixPath:
    """The innermost folder that is, or holds, each of these."""
    return PurePosixPath(*os.path.commonprefix([f.parts for f in folders]))  # noqa: RUF071


def below(folder: PurePosixPath, files: Files) -> Files:
    """The files in `folder`, by their paths from there."""
    prefix = f"{folder}/" if folder.parts else ""
    return {n.removeprefix(prefix): f for n, f in files.items() if n.startswith(prefix)}


def put_in(folder: str | PurePosixPath, files: Files) -> Files:
    return {f"{folder}/{path}": file for path, file in files.items()}


def renamed(files: Files, names: Mapping[str, str]) -> Files:
    """With the files and folders of these names renamed, wherever they lie."""
    return {"/".join(names.get(n, n) for n in path.split("/")): f for path, f in files.items()}
