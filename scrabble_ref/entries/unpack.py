"""Reading a folder or zip into memory, opening the zips in it, and taking off its wrapping.

`check`, the contests and `collect` all read by these rules. Clutter, virtual environments and
links that lead out are left behind. Members are listed before any is read, so that what is too
large is refused unread.
"""

import io
import os
import stat
import sys
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import takewhile
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, NamedTuple

from scrabble_ref.entries import files as tree
from scrabble_ref.entries.files import File, Files, is_clutter, placeholders, portable, real_files
from scrabble_ref.entries.imports import Mentions
from scrabble_ref.entries.layout import holds_player, project_in
from scrabble_ref.errors import ScrabbleError

ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OSError)
HAND_IN = "The hand-in"
"""What messages call uploads, whose own names may be their author's."""

_ENCRYPTED = 0x1
"""The bit of a zip member's flags that says it has a password."""
_MOST_NESTED_ZIPS = 2
_MOST_ZIPS = 20


class Member(NamedTuple):
    """A file that has not been read yet."""

    size: int
    read: Callable[[], File]


Listing = Iterable[tuple[str, Member]]
_PLACEHOLDER = Member(0, lambda: File(b""))


def read(path: Path) -> Files:
    """A folder or zip, with any zips in it still closed."""
    if path.is_dir():
        return read_members(list_folder(path, lambda _: path), path.name)
    with path.open("rb") as stream:
        files = _unzip(stream, path.name)
    _check_names(files, path.name)
    return files


def read_members(listing: Listing, label: str) -> Files:
    members, empty, size = {}, 0, 0
    for name, member in listing:
        members[name] = member
        empty, size = empty + tree.is_placeholder(name), size + member.size
        tree.check_size(label, len(members) - empty, size, empty)
    return {name: member.read() for name, member in members.items()}


def list_folder(root: Path, bounds_of: Callable[[Path], Path]) -> Listing:
    """`bounds_of` gives, for a file that may be a link, the folder that it must not lead out of."""
    folders, files = [], []
    for parent, inner, names in os.walk(root, onerror=_raise):
        here = Path(parent)
        inner[:] = [name for name in inner if not (is_clutter(name) or is_venv(here / name))]
        folders.append(PurePosixPath(here.relative_to(root).as_posix()))
        for path in (here / name for name in names if not is_clutter(name)):
            if path.is_file() and path.resolve().is_relative_to(bounds_of(path).resolve()):
                files.append(path.relative_to(root).as_posix())
                yield files[-1], Member(path.stat().st_size, partial(tree.read_file, path))
    yield from dict.fromkeys(placeholders(folders, files), _PLACEHOLDER).items()


def _raise(error: OSError) -> None:
    raise error


def is_venv(path: Path) -> bool:
    return any(os.path.exists(path / mark) for mark in ("pyvenv.cfg", "conda-meta"))


def list_zip(archive: zipfile.ZipFile, label: str) -> Iterator[tuple[str, Member]]:
    """This, and reading a member, may raise any of `ZIP_DAMAGE`."""
    members = {_path_of(member, label): member for member in archive.infolist()}
    markers = [path for path in members if path.name == "pyvenv.cfg"]
    markers += [path.parent for path in members if path.parent.name == "conda-meta"]
    venvs = {marker.parent for marker in markers if marker.parent.name}
    wanted, folders = {}, set[PurePosixPath]()
    for path, member in members.items():
        is_file = not member.filename.endswith(("/", "\\"))
        # Of `logs/.gitkeep`, the folder is kept and the file is not.
        parts = (path.parent if is_file else path).parts
        folder = PurePosixPath(*takewhile(lambda part: not is_clutter(part), parts))
        if around := venvs.intersection((folder, *folder.parents)):
            folder = min(around).parent
        if not _is_too_long(folder) and all(part == portable(part) for part in folder.parts):
            folders.add(folder)
        is_kept = path.name and folder == path.parent and not is_clutter(path.name)
        if is_file and is_kept and not stat.S_ISLNK(member.external_attr >> 16):
            wanted[path] = member
    for path, member in wanted.items():
        if any(parent in wanted for parent in path.parents):
            raise ValueError(f"{path} lies inside a file")
        if _is_too_long(path):
            raise ValueError("a file in it has too long a name")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it does not use the usual compression, deflate")
        # zipfile stops at a member's stated size, so the stated sizes bound the work.
        yield str(path), Member(member.file_size, partial(_read_member, archive, member))
    yield from dict.fromkeys(placeholders(folders, list(map(str, wanted))), _PLACEHOLDER).items()


def _path_of(member: zipfile.ZipInfo, label: str) -> PurePosixPath:
    name = member.filename.replace("\\", "/")  # some Windows tools write backslashes
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts or PureWindowsPath(name).drive:
        raise ScrabbleError(
            f"{label} is refused: {name} would escape its folder. Zip the entry's own files only."
        )
    return path


def _is_too_long(path: PurePosixPath) -> bool:
    return len(str(path)) > 800 or any(len(part.encode()) > 255 for part in path.parts)


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> File:
    if member.flag_bits & _ENCRYPTED:
        raise ValueError("it has a password")
    with archive.open(member) as stream:
        return File(stream.read(member.file_size + 1), bool(member.external_attr >> 16 & 0o100))


def _unzip(stream: IO[bytes], label: str) -> Files:
    try:
        with zipfile.ZipFile(stream) as archive:
            return read_members(list_zip(archive, label), label)
    except ZIP_DAMAGE as error:
        raise ScrabbleError(f"{label} cannot be unzipped: {error}. Zip it again.") from None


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


def opened(files: Files, label: str) -> Files:
    """Where no player lies outside it, a zip is the hand-in, and what is beside it is kept."""
    for _ in range(_MOST_NESTED_ZIPS):
        zips = sorted(name for name in files if name.lower().endswith(".zip"))
        if not zips or holds_player(files) or (len(zips) > 1 and tree.python_in(files)):
            break
        chosen = zips if len(zips) == 1 else _with_a_player(zips, files)
        if len(chosen) != 1:
            raise ScrabbleError(f"{label} holds several zips: {', '.join(zips)}. Keep just one.")
        path = PurePosixPath(chosen[0])
        inner = _unzip(io.BytesIO(files[chosen[0]].content), path.name)
        # The zip may lie beside what is left of an earlier unzipping.
        stale = (f"{path}/", f"{path.with_suffix('')}/")
        files = {name: f for name, f in files.items() if not f"{name}/".startswith(stale)}
        files |= tree.put_in(path.with_suffix(""), inner)
        tree.check_total(label, files)
    return _with_accents_mended(files)


def _with_a_player(zips: list[str], files: Files) -> list[str]:
    """As `code.zip` beside `report.zip`. Of too many zips, none is looked into."""
    few = zips if len(zips) <= _MOST_ZIPS else []
    return [name for name in few if holds_player(_unzip(io.BytesIO(files[name].content), name))]


def _with_accents_mended(files: Files) -> Files:
    """Spell each file's name as its author types it.

    A Mac zips names as UTF-8 without saying so, so they are read as code page 437. It also stores
    é as e and an accent, and only a Mac takes the two spellings for one name.
    """
    code = [f.content for name, f in files.items() if name.lower().endswith((".py", ".toml"))]
    mended = {}
    for part in {part for name in files if not name.isascii() for part in name.split("/")}:
        spellings = [part]
        with suppress(UnicodeError):
            spellings.append(part.encode("cp437").decode())
        spellings.append(unicodedata.normalize("NFC", spellings[-1]))
        used = [s for s in spellings if any(s.encode(errors="replace") in text for text in code)]
        mended[part] = (used or spellings)[-1]
    renamed = tree.renamed(files, mended)
    return renamed if len(renamed) == len(files) else files


def joined(uploads: Files) -> tuple[Files, bool]:
    """One project from the files that were uploaded to a course site, oldest first.

    A site may take no folders, so an author may have zipped any part. Each zip at the top is
    unpacked where it lies, unless the code may open it. Also returned is whether one had to stay
    closed, as it cannot be unpacked or holds a second player.
    """
    files, problems = _unwrapped(uploads), []
    zips = [name for name in reversed(files) if name.lower().endswith(".zip") and "/" not in name]
    for name in zips[:_MOST_ZIPS]:
        python = {path: files[path] for path in tree.python_in(files)}
        if name not in Mentions(files) and ".zip" not in Mentions(python):  # as in "*.zip"
            try:
                files = _with_upload_unpacked(name, files)
            except ScrabbleError as problem:
                problems.append(problem)
    if problems and not holds_player(files):
        raise problems[0]
    return _unwrapped(opened(files, HAND_IN)), bool(problems)


def _with_upload_unpacked(name: str, files: Files) -> Files:
    inner = _unzip(io.BytesIO(files[name].content), "The zip")
    # As when it is an entry by itself, the zip's name may be that of its package.
    project = opened(tree.put_in(PurePosixPath(name).stem, inner), HAND_IN)
    if holds_player(project):
        if holds_player(files):
            raise ScrabbleError(f"{HAND_IN} has several players. Keep one.")
        inner = _unwrapped(project)
    return writable(inner | {path: file for path, file in files.items() if path != name})


def writable(files: Files) -> Files:
    """Of files that come from several places. An empty folder gives way to a file."""
    real = real_files(files)
    paths = set(map(PurePosixPath, real))
    if any(not paths.isdisjoint(path.parents) for path in paths):
        raise ScrabbleError(f"{HAND_IN} has a file and a folder of one name. Rename one of them.")
    tree.check_total(HAND_IN, files)
    return real | placeholders(tree.folders_of(files), real)


def _unwrapped(files: Files) -> Files:
    """Without the folders that hold everything, as far as the entry will play without them."""
    top = tree.around(tree.folders_of(real_files(files)))
    if top.parts and holds_player(files):
        with suppress(ScrabbleError):  # it will be given this reason when it is to play
            wrapping = project_in(files, HAND_IN, "-").layout.wrapping  # no code imports a "-"
            top = tree.around([top, wrapping.relative_to("-")])
    return tree.below(top, files)
