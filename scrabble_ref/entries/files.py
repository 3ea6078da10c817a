"""An entry's files in memory, and the names that they may have."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

MANIFEST = "player.toml"
REASON = "SET-ASIDE.txt"
"""In this file `collect` says why an entry cannot play. It counts only while there is no code."""
EMPTY = ".empty-folder"
"""A file of this name stands for an empty folder, so that the folder goes wherever files go."""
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


def is_placeholder(path: str) -> bool:
    return path.rpartition("/")[2] == EMPTY


def real_files(files: Files) -> Files:
    return {path: file for path, file in files.items() if not is_placeholder(path)}


def python_in(files: Files) -> dict[str, bytes]:
    return {path: file.content for path, file in files.items() if path.lower().endswith(".py")}


def folders_of(paths: Iterable[str]) -> set[PurePosixPath]:
    """The folders that the files, or placeholders, lie directly in."""
    return {PurePosixPath(path).parent for path in paths}


def add_parents(path: str, folders: set[str]) -> None:
    """Add each folder around `path`. Those around one that is known are known already."""
    while (path := path.rpartition("/")[0]) and path not in folders:
        folders.add(path)


def placeholders(folders: Iterable[str | PurePosixPath], paths: Collection[str]) -> Files:
    """One for each folder that holds neither another folder nor any of the files at `paths`."""
    names, files, filled = set(map(str, folders)) - {"", "."}, set(paths), set[str]()
    for path in names | files:
        add_parents(path, filled)
    in_the_way = tuple(f"{file}/" for file in files & (names | filled))
    empty = (f"{folder}/" for folder in sorted(names - filled))
    return {folder + EMPTY: File(b"") for folder in empty if not folder.startswith(in_the_way)}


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
