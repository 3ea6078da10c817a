"""Which files belong to an entry."""

import ast
import importlib.util
import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.plugin.entry import not_found
from scrabble_ref.plugin.namespace import is_neighbour
from scrabble_ref.plugin.sources import parse

MOST_BYTES = 100 * 2**20
MOST_FILES = 5000

_CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "site-packages"}
_DATA = {".txt", ".json", ".csv", ".tsv", ".gz", ".pickle", ".pkl", ".npy", ".npz", ".bin", ".dat"}


class File(NamedTuple):
    content: bytes
    executable: bool = False


Files = dict[str, File]
"""By relative path, with `/` between folders."""


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER


def check_size(name: str, files: int, size: int) -> None:
    if files > MOST_FILES or size > MOST_BYTES:
        raise ScrabbleError(
            f"{name} is too large: an entry may hold {MOST_FILES:,} files and "
            f"{MOST_BYTES // 2**20} MB once unpacked. Leave out what the player does not need."
        )


def file(path: Path) -> File:
    check_size(path.name, 1, path.stat().st_size)
    return File(path.read_bytes(), bool(path.stat().st_mode & 0o100))


def folder(root: Path) -> Files:
    """Every file below `root`, but for clutter, virtual environments and links that lead out."""
    files: Files = {}
    size = 0
    for parent, folders, names in os.walk(root, onerror=_raise):
        here = Path(parent)
        folders[:] = [f for f in folders if not (is_clutter(f) or is_venv(here / f))]
        for path in (here / name for name in names if not is_clutter(name)):
            if path.is_file() and path.resolve().is_relative_to(root.resolve()):
                size += path.stat().st_size
                check_size(root.name, len(files) + 1, size)
                files[path.relative_to(root).as_posix()] = file(path)
    return files


def _raise(error: OSError) -> None:
    raise error


def is_venv(path: Path) -> bool:
    return any(os.path.exists(path / mark) for mark in ("pyvenv.cfg", "conda-meta"))


def unwrapped(files: Files) -> Files:
    """Without the folders that only wrap the code. A report lying beside them does not count."""
    while True:
        paths = [PurePosixPath(name) for name in files]
        code = [p for p in paths if p.suffix.lower() == ".py" or p.name == "player.toml"]
        tops = {path.parts[0] if len(path.parts) > 1 else None for path in code}
        if len(tops) != 1 or None in tops:
            return files
        prefix = f"{tops.pop()}/"
        files = {n.removeprefix(prefix): f for n, f in files.items() if n.startswith(prefix)}


def neighbours_of(path: Path) -> Files:
    """The modules beside `path` that it imports, what those import, and data files they name."""
    return _used_by([file(path)], path.parent)


def _used_by(sources: Iterable[File], home: Path) -> Files:
    files: Files = {}
    unread, seen = list(sources), set[str]()
    while unread:
        for name in set(_names_in(unread.pop(), home)) - seen:
            seen.add(name)
            found = _file_or_folder(home / name)
            files |= found
            unread += [source for path, source in found.items() if path.endswith(".py")]
    return files


def _names_in(source: File, home: Path) -> Iterator[str]:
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
            case ast.Constant(value=str(text)) if os.path.splitext(text)[1] in _DATA:
                if os.path.basename(text) == text and os.path.isfile(home / text):
                    yield text
        for top in (name.partition(".")[0] for name in modules):
            if is_neighbour(top, home):
                yield f"{top}.py" if (home / f"{top}.py").is_file() else top


def _file_or_folder(path: Path) -> Files:
    if path.is_dir():
        return {f"{path.name}/{name}": found for name, found in folder(path).items()}
    return {path.name: file(path)}


def module(name: str) -> Files:
    """The top-level package that holds a module, unless it is installed as a library."""
    top = name.partition(".")[0]
    try:
        spec = importlib.util.find_spec(top) or PathFinder.find_spec(top, [os.getcwd()])
    except ValueError:
        spec = None
    if spec is None:
        raise ScrabbleError(not_found(name))
    path = Path(next(iter(spec.submodule_search_locations or []), spec.origin or "")).absolute()
    if is_library(path) or not path.exists():
        return {}
    files = _file_or_folder(path)
    return files | _used_by([f for n, f in files.items() if n.endswith(".py")], path.parent)


@cache
def site_folders() -> list[Path]:
    """Where this Python's libraries are installed. Every player may read them."""
    named = [p for p in sys.path if Path(p).name in ("site-packages", "dist-packages")]
    return [Path(p).resolve() for p in dict.fromkeys(named + site.getsitepackages())]


def is_library(path: Path) -> bool:
    folders = [*site_folders(), Path(sysconfig.get_path("stdlib")).resolve()]
    return any(map(path.resolve().is_relative_to, folders))
