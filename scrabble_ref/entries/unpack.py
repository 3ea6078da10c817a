"""Reading a folder or zip into memory, opening the zips in it, and taking off its wrapping.

`check`, the contests and `collect` all read by these rules. Members are listed before any is read,
so that what is too large is refused unread.
"""

import io
import os
import sys
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

from scrabble_ref.entries import files as tree
from scrabble_ref.entries import limits
from scrabble_ref.entries.files import File, Files, placeholders, portable, real_files
from scrabble_ref.entries.layout import holds_player, project_in
from scrabble_ref.entries.limits import Tally, TooLarge
from scrabble_ref.entries.listing import Listing, list_folder, list_zip
from scrabble_ref.entries.mentions import BoundedSearch, Mentions
from scrabble_ref.errors import ScrabbleError

ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OSError)
HAND_IN = "The hand-in"
"""What messages call uploads, whose own names may be their author's."""

_MOST_NESTED_ZIPS = 2
_MOST_ZIPS = 20


def read(path: Path) -> Files:
    """A folder or zip, with any zips in it still closed."""
    if path.is_dir():
        return read_members(list_folder(path, lambda _: path), Tally(path.name))
    with path.open("rb") as stream:
        files = _Unzipper().unzip(stream, path.name)
    _check_names(files, path.name)
    return files


def read_members(listing: Listing, tally: Tally) -> Files:
    members = {}
    for name, member in listing:
        tally.add(name, member.size)
        members[name] = member
    return {name: tally.add_content(name, member.read()) for name, member in members.items()}


class _Unzipper:
    """Opens the zips of one hand-in, which must not add up to much more than one entry may hold."""

    def __init__(self) -> None:
        self._spent = 0.0
        """In entries of the largest size. A zip is opened twice if it is first looked into."""

    def unzip(self, stream: IO[bytes], label: str) -> Files:
        if self._spent > 2:
            raise TooLarge(label, "a hand-in's zips may together hold twice what an entry may")
        members, tally = _count_members(stream, label), Tally(label)
        try:
            with zipfile.ZipFile(stream) as archive:
                refuse_escapes(archive.namelist(), label)
                files = read_members(list_zip(archive), tally)
            if clashes := tally.folders.intersection(files):
                raise ValueError(f"{min(clashes)} is both a file and a folder")
        except ZIP_DAMAGE as error:
            raise ScrabbleError(f"{label} cannot be unzipped: {error}. Zip it again.") from None
        finally:
            self._spent += max(
                members / limits.MOST_ZIP_MEMBERS,
                tally.files / limits.MOST_FILES,
                len(tally.folders) / limits.MOST_FOLDERS,
                min(tally.size / limits.MOST_BYTES, 1),
                tally.tokens / limits.MOST_TOKENS,
            )
        return files

    def open(self, file: File, label: str) -> Files:
        return self.unzip(io.BytesIO(file.content), label)


def _count_members(stream: IO[bytes], label: str) -> int:
    """By the signature of each, as zipfile lists them all at once, however many there are."""
    limits.check_zip_size(label, stream.seek(0, os.SEEK_END))
    stream.seek(0)
    members = sum(chunk.count(b"PK\1\2") for chunk in iter(lambda: stream.read(2**20), b""))
    if members > limits.MOST_ZIP_MEMBERS:
        raise TooLarge(label, f"a zip may list {limits.MOST_ZIP_MEMBERS:,} files and folders")
    return members


def refuse_escapes(names: Iterable[str], label: str) -> None:
    for name in (name.replace("\\", "/") for name in names):
        if name.startswith("/") or "/../" in f"/{name}/" or PureWindowsPath(name[:3]).drive:
            raise ScrabbleError(
                f"{label} is refused: {name[:200]} would escape its folder. "
                "Zip the entry's own files only."
            )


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


def opened(files: Files, label: str, unzipper: _Unzipper | None = None) -> Files:
    """Where no player lies outside it, a zip is the hand-in, and what is beside it is kept."""
    unzipper = unzipper or _Unzipper()
    for _ in range(_MOST_NESTED_ZIPS):
        zips = sorted(name for name in files if name.lower().endswith(".zip"))
        if not zips or holds_player(files) or (len(zips) > 1 and tree.python_in(files)):
            break
        chosen = zips if len(zips) == 1 else _with_a_player(zips, files, unzipper)
        if len(chosen) != 1:
            raise ScrabbleError(f"{label} holds several zips: {', '.join(zips)}. Keep just one.")
        path = PurePosixPath(chosen[0])
        inner = unzipper.open(files[chosen[0]], path.name)
        # The zip may lie beside what is left of an earlier unzipping.
        stale = (f"{path}/", f"{path.with_suffix('')}/")
        files = {name: f for name, f in files.items() if not f"{name}/".startswith(stale)}
        files |= tree.put_in(path.with_suffix(""), inner)
        limits.check_total(label, files)
    return _with_accents_mended(files)


def _with_a_player(zips: list[str], files: Files, unzipper: _Unzipper) -> list[str]:
    """As `code.zip` beside `report.zip`. Of too many zips, none is looked into."""
    few = zips if len(zips) <= _MOST_ZIPS else []
    return [name for name in few if holds_player(unzipper.open(files[name], name))]


def _with_accents_mended(files: Files) -> Files:
    """Spell each file's name as its author types it.

    A Mac stores é as e and an accent, and only a Mac takes the two spellings for one name.
    """
    code = [f.content for name, f in files.items() if name.lower().endswith((".py", ".toml"))]
    search, mended = BoundedSearch(b"\n".join(text for text in code if not text.isascii())), {}
    for part in {part for name in files if not name.isascii() for part in name.split("/")}:
        meant = ungarbled(part)
        spellings = [unicodedata.normalize("NFD", meant), part, meant]
        spellings.append(unicodedata.normalize("NFC", meant))
        used = [s for s in spellings if not s.isascii() and search.finds(s)]
        mended[part] = (used or spellings)[-1]
    renamed = tree.renamed(files, mended)
    return renamed if len(renamed) == len(files) else files


def ungarbled(name: str) -> str:
    """A Mac zips names as UTF-8 without saying so, so they are read as code page 437."""
    with suppress(UnicodeError):
        return name.encode("cp437").decode()
    return name


def joined(uploads: Files) -> tuple[Files, bool]:
    """One project from the files that were uploaded to a course site, oldest first.

    A site may take no folders, so an author may have zipped any part. Each zip at the top is
    unpacked where it lies, unless the code may open it. Also returned is whether one had to stay
    closed, as it cannot be unpacked or holds a second player.
    """
    files, problems, unzipper = _unwrapped(uploads), [], _Unzipper()
    zips = [name for name in reversed(files) if name.lower().endswith(".zip") and "/" not in name]
    for name in zips[:_MOST_ZIPS]:
        python = {path: files[path] for path in tree.python_in(files)}
        if name not in Mentions(files) and ".zip" not in Mentions(python):  # as in "*.zip"
            try:
                files = _with_upload_unpacked(name, files, unzipper)
            except ScrabbleError as problem:
                problems.append(problem)
    if problems and not holds_player(files):
        raise problems[0]
    return _unwrapped(opened(files, HAND_IN, unzipper)), bool(problems)


def _with_upload_unpacked(name: str, files: Files, unzipper: _Unzipper) -> Files:
    inner = unzipper.open(files[name], "The zip")
    # As when it is an entry by itself, the zip's name may be that of its package.
    project = opened(tree.put_in(PurePosixPath(name).stem, inner), HAND_IN, unzipper)
    if holds_player(project):
        if holds_player(files):
            raise ScrabbleError(f"{HAND_IN} has several players. Keep one.")
        inner = _unwrapped(project)
    return writable(inner | {path: file for path, file in files.items() if path != name})


def writable(files: Files) -> Files:
    """Of files that come from several places. An empty folder gives way to a file."""
    limits.check_total(HAND_IN, files)
    real, folders = real_files(files), set[str]()
    for path in real:
        tree.add_parents(path, folders)
    if not folders.isdisjoint(real):
        raise ScrabbleError(f"{HAND_IN} has a file and a folder of one name. Rename one of them.")
    return real | placeholders(tree.folders_of(files), real)


def _unwrapped(files: Files) -> Files:
    """Without the folders that hold everything, as far as the entry will play without them."""
    top = tree.around(tree.folders_of(real_files(files)))
    if top.parts and holds_player(files):
        with suppress(ScrabbleError):  # it will be given this reason when it is to play
            wrapping = project_in(files, HAND_IN, "-").layout.wrapping  # no code imports a "-"
            top = tree.around([top, wrapping.relative_to("-")])
    return tree.below(top, files)
