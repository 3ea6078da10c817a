"""Reading the files that belong to an entry into memory, within limits.

A folder or a zip brings all that it holds, but for clutter. A single file may lie among its
rivals, so it brings only the neighbours that its source names: modules that it imports, and data.
"""

import ast
import importlib.util
import os
import re
import stat
import sys
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from importlib.machinery import PathFinder
from itertools import takewhile
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, NamedTuple

from scrabble_ref.core.faults import Origin, origin_of
from scrabble_ref.entries.entry import not_found
from scrabble_ref.entries.namespace import is_neighbour
from scrabble_ref.entries.sources import module_named_by, parse
from scrabble_ref.errors import ScrabbleError

MANIFEST = "player.toml"
REASON = "SET-ASIDE.txt"
"""In this file `collect` says why an entry cannot play. It counts only while there is no code."""
EMPTY = ".empty-folder"
"""A file of this name stands for an empty folder, so that the folder goes wherever files go."""
MOST_BYTES = 100 * 2**20
MOST_FILES = 5000
"""And as many empty folders."""

_CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "site-packages"}
ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OSError)
_ENCRYPTED = 0x1
"""The bit of a zip member's flags that says it has a password."""
_UNSAFE = re.compile(r'[\x00-\x1f\x7f-\x9f\ud800-\udfff<>:"/\\|?*]|[. ]$')
_DEVICE = re.compile(r"(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))", re.IGNORECASE)
_DATA = {".txt", ".json", ".csv", ".tsv", ".gz", ".pickle", ".pkl", ".npy", ".npz", ".bin", ".dat"}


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


def check_size(name: str, files: int, size: int) -> None:
    if files > MOST_FILES or size > MOST_BYTES:
        raise ScrabbleError(
            f"{name} is too large: an entry may hold {MOST_FILES:,} files and "
            f"{MOST_BYTES // 2**20} MB once unpacked. Leave out what the player does not need."
        )


def check_total(name: str, files: Files) -> None:
    real = real_files(files)
    check_size(name, len(real), sum(len(file.content) for file in real.values()))
    if len(files) - len(real) > MOST_FILES:
        raise ScrabbleError(
            f"{name} is too large: an entry may hold {MOST_FILES:,} empty folders. "
            "Leave out what the player does not need."
        )


def is_placeholder(path: str) -> bool:
    return path.rpartition("/")[2] == EMPTY


def real_files(files: Files) -> Files:
    return {path: file for path, file in files.items() if not is_placeholder(path)}


def folders_of(paths: Iterable[str]) -> set[PurePosixPath]:
    """The folders that the files, or placeholders, lie directly in."""
    return {PurePosixPath(path).parent for path in paths}


def placeholders(folders: Iterable[PurePosixPath], paths: Collection[str]) -> Files:
    """One for each folder that holds neither another folder nor any of the files at `paths`."""
    folders, files = set(folders), set(map(PurePosixPath, paths))
    filled = {PurePosixPath(), *(parent for path in folders | files for parent in path.parents)}
    empty = [f for f in sorted(folders - filled) if files.isdisjoint((f, *f.parents))]
    return {f"{folder}/{EMPTY}": File(b"") for folder in empty}


def read_file(path: Path) -> File:
    check_size(path.name, 1, path.stat().st_size)
    return File(path.read_bytes(), bool(path.stat().st_mode & 0o100))


def read_folder(root: Path) -> Files:
    """Everything below `root`, but for clutter, virtual environments and links that lead out."""
    files: Files = {}
    size, folders = 0, []
    for folder, paths in walk(root):
        folders.append(folder)
        for path in paths:
            if path.resolve().is_relative_to(root.resolve()):
                size += path.stat().st_size
                check_size(root.name, len(files) + 1, size)
                files[path.relative_to(root).as_posix()] = read_file(path)
    files |= placeholders(folders, files)
    check_total(root.name, files)
    return files


def walk(root: Path) -> Iterator[tuple[PurePosixPath, list[Path]]]:
    """Each folder, by its path from `root`, and its files. No clutter or virtual environment."""
    for parent, folders, names in os.walk(root, onerror=_raise):
        here = Path(parent)
        folders[:] = [f for f in folders if not (is_clutter(f) or is_venv(here / f))]
        paths = [here / name for name in names if not is_clutter(name)]
        yield PurePosixPath(here.relative_to(root).as_posix()), list(filter(Path.is_file, paths))


def _raise(error: OSError) -> None:
    raise error


def is_venv(path: Path) -> bool:
    return any(os.path.exists(path / mark) for mark in ("pyvenv.cfg", "conda-meta"))


def wrapping_folder(files: Files) -> PurePosixPath | None:
    """The innermost folder that holds all the code. A report lying beside it does not count."""
    paths = [PurePosixPath(name) for name in files]
    code = [p.parent.parts for p in paths if p.suffix.lower() == ".py" or p.name == MANIFEST]
    return PurePosixPath(*os.path.commonprefix(code)) if code else None  # noqa: RUF071


def below(folder: PurePosixPath, files: Files) -> Files:
    """The files in `folder`, by their paths from there."""
    prefix = f"{folder}/" if folder.parts else ""
    return {n.removeprefix(prefix): f for n, f in files.items() if n.startswith(prefix)}


def read_neighbours(path: Path, by_calls: bool = False) -> Files:
    """The modules beside `path` that it imports, what those import, and data files they name.

    `by_calls` counts `import_module("helper")` and the like as imports.
    """
    return _used_by([read_file(path)], path.parent, by_calls)


def _used_by(sources: Iterable[File], folder: Path, by_calls: bool = False) -> Files:
    files: Files = {}
    unread, seen = list(sources), set[str]()
    while unread:
        for name in set(_names_in(unread.pop(), folder, by_calls)) - seen:
            seen.add(name)
            found = _file_or_folder(folder / name)
            files |= found
            unread += [source for path, source in found.items() if path.endswith(".py")]
    return files


def _names_in(source: File, folder: Path, by_calls: bool) -> Iterator[str]:
    try:
        tree = parse(Path(), source.content)
    except ScrabbleError:
        return  # the loader will say what is wrong
    for node in ast.walk(tree):
        modules = []
        match node:
            case ast.Import(names=aliases):
                modules = [alias.name for alias in aliases]
            case ast.ImportFrom(module=parent, names=aliases):
                modules = [parent] if parent else [alias.name for alias in aliases]
            case ast.Call() if by_calls and (module := module_named_by(node)):
                modules = [module]
            case ast.Constant(value=str(text)) if os.path.splitext(text)[1] in _DATA:
                if os.path.basename(text) == text and os.path.isfile(folder / text):
                    yield text
        for top in (name.partition(".")[0] for name in modules):
            if is_neighbour(top, folder):
                yield f"{top}.py" if (folder / f"{top}.py").is_file() else top


def _file_or_folder(path: Path) -> Files:
    if path.is_dir():
        return {f"{path.name}/{name}": found for name, found in read_folder(path).items()}
    return {path.name: read_file(path)}


def read_module(name: str) -> Files:
    """The top-level package that holds a module, unless it is installed as a library."""
    top = name.partition(".")[0]
    try:
        spec = importlib.util.find_spec(top) or PathFinder.find_spec(top, [os.getcwd()])
    except ValueError:
        spec = None
    if spec is None:
        raise ScrabbleError(not_found(name))
    path = Path(next(iter(spec.submodule_search_locations or []), spec.origin or "")).absolute()
    if origin_of(str(path)) is not Origin.AUTHOR or not path.exists():
        return {}
    files = _file_or_folder(path)
    return files | _used_by([f for n, f in files.items() if n.endswith(".py")], path.parent)


def read_zip(path: Path) -> Files:
    with path.open("rb") as stream:
        files = unzip(stream, path.name)
    _check_names(files, path.name)
    return files


def _check_names(files: Files, label: str) -> None:
    """A zip that was made on another system may hold names that this one cannot write."""
    ignores_case = sys.platform in ("win32", "darwin")
    lowered = {PurePosixPath(name.lower()) for name in files if ignores_case}
    for name in files:
        if sys.platform == "win32" and any(part != portable(part) for part in name.split("/")):
            raise ScrabbleError(
                f"{label} holds {name!r}, a name that Windows does not allow. "
                "Rename that or leave it out, and zip the entry again."
            )
        if not lowered.isdisjoint(PurePosixPath(name.lower()).parents):
            raise ScrabbleError(
                f"{label} holds a file with the name of a folder in {name!r}, but for its "
                "capitals, which this system ignores. Rename one, and zip the entry again."
            )


def unzip(stream: IO[bytes], label: str) -> Files:
    try:
        with zipfile.ZipFile(stream) as archive:
            members, empty = wanted_members(archive, label)
            # zipfile stops at a member's stated size, so the stated sizes bound the work.
            check_size(label, len(members), sum(m.file_size for m in members.values()))
            check_total(label, empty)
            return {name: read_member(archive, member) for name, member in members.items()} | empty
    except ZIP_DAMAGE as error:
        raise ScrabbleError(f"{label} cannot be unzipped: {error}. Zip it again.") from None


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> File:
    if member.flag_bits & _ENCRYPTED:
        raise ValueError("it has a password")
    with archive.open(member) as stream:
        return File(stream.read(member.file_size + 1), bool(member.external_attr >> 16 & 0o100))


def wanted_members(
    archive: zipfile.ZipFile, label: str
) -> tuple[dict[str, zipfile.ZipInfo], Files]:
    """The members that are files, and the placeholders of the empty folders."""
    members = {_path_of(member, label): member for member in archive.infolist()}
    markers = [path for path in members if path.name == "pyvenv.cfg"]
    markers += [path.parent for path in members if path.parent.name == "conda-meta"]
    venvs = {marker.parent for marker in markers if marker.parent.name}
    wanted, folders = {}, set[PurePosixPath]()
    for path, member in members.items():
        is_folder = member.filename.endswith(("/", "\\"))
        # Of `logs/.gitkeep`, the folder is kept and the file is not.
        parts = (path if is_folder else path.parent).parts
        folder = PurePosixPath(*takewhile(lambda part: not is_clutter(part), parts))
        if around := venvs.intersection((folder, *folder.parents)):
            folder = min(around).parent
        if not _is_too_long(folder) and all(part == portable(part) for part in folder.parts):
            folders.add(folder)
        if (
            path.name
            and not is_folder
            and not stat.S_ISLNK(member.external_attr >> 16)
            and not any(map(is_clutter, path.parts))
            and venvs.isdisjoint(path.parents)
        ):
            wanted[path] = member
    for path, member in wanted.items():
        if any(parent in wanted for parent in path.parents):
            raise ValueError(f"{path} lies inside a file")
        if _is_too_long(path):
            raise ValueError("a file in it has too long a name")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it does not use the usual compression, deflate")
    files = {str(path): member for path, member in wanted.items()}
    return files, placeholders(folders, files)


def _is_too_long(path: PurePosixPath) -> bool:
    return len(str(path)) > 800 or any(len(part.encode()) > 255 for part in path.parts)


def _path_of(member: zipfile.ZipInfo, label: str) -> PurePosixPath:
    name = member.filename.replace("\\", "/")  # some Windows tools write backslashes
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts or PureWindowsPath(name).drive:
        raise ScrabbleError(
            f"{label} is refused: {name} would escape its folder. Zip the entry's own files only."
        )
    return path
