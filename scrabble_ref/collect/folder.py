"""Writing entries into a folder, and never over a file that somebody else wrote.

Each entry has a hidden record of whose it is, and of the hashes of the files that were written.
Only a file that still has its hash is replaced or removed. Whole entries wait in a hidden folder
until all have been checked, so a refusal changes nothing. Each then takes its place in one step, so
a run that is killed leaves it old or new. A tournament passes over hidden files.
"""

import ctypes
import errno
import hashlib
import json
import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from scrabble_ref.collect.sites.site import HandIn
from scrabble_ref.entries.files import EMPTY, Files, is_clutter
from scrabble_ref.entries.origin import Origin, id_hash
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.saving import locked

RECORD = ".collected.json"
VERSION = 1

Change = Literal["new", "changed", "unchanged"]

_WAITING = ".collecting-"
_OLD = ".old"
_BAD_NAME = (
    errno.ENAMETOOLONG,
    errno.EINVAL,
    errno.EILSEQ,
    errno.EEXIST,
    errno.ENOTDIR,
    errno.EISDIR,
)


class BadName(ScrabbleError):
    """One of a hand-in's files has a name that cannot be written here."""


class _Record(NamedTuple):
    owner: str
    """A hash of the id, by which an entry is found again when the roster renames it."""
    files: dict[str, str]
    group: str
    late: bool | None


class EntryFolder:
    def __init__(self, path: Path, waiting: Path) -> None:
        self._path, self._waiting = path, waiting
        self.present = {name.casefold(): name for name in os.listdir(path)}
        records = {name: _read_record(path / name) for name in self.present.values()}
        self.collected = {name: record for name, record in records.items() if record}
        self._owners: dict[str, set[str]] = {}
        self._moves: dict[str, str] = {}
        self._writes: dict[str, _Record] = {}
        self.kept: list[str] = []
        """Files that somebody added to entries that have now changed."""

    def has(self, entry: str) -> bool:
        return entry in self._moves or self.present.get(entry.casefold()) in self.collected

    def holds(self, entry: str, id: str) -> bool:
        """Whether the entry here was collected for that id."""
        record = self.collected.get(self.present.get(entry.casefold(), ""))
        return record is not None and record.owner == id_hash(id)

    def follow_renames(self, ids: dict[str, list[str]]) -> dict[str, str]:
        """Plan to rename the entries that `ids` names anew. Return the old name of each."""
        self._owners = {entry: set(map(id_hash, filter(None, ids[entry]))) for entry in ids}
        known, everybody = {entry.casefold() for entry in ids}, set().union(*self._owners.values())
        unknown = {r.owner: n for n, r in self.collected.items() if n.casefold() not in known}
        for entry, known_as in ids.items():
            old = self.present.get(entry.casefold())
            for id in filter(None, reversed(known_as)):
                old = old or unknown.pop(id_hash(id), None)
            if old in self.collected:
                owner = self.collected[old].owner
                if owner in everybody and owner not in self._owners[entry]:
                    raise _somebody_elses(self._path / old)
                if old != entry:
                    self._moves[entry] = old
        return self._moves

    def prepare(self, entry: str, hand_in: HandIn, files: Files) -> Change:
        hashes = {path: _hash(file.content) for path, file in files.items()}
        members = sorted(member.id for member in (hand_in, *hand_in.partners))
        group = id_hash(" ".join(members)) if hand_in.partners else ""
        new = _Record(id_hash(hand_in.id), hashes, group, hand_in.late)
        name = self._moves.get(entry) or self.present.get(entry.casefold())
        if name and name not in self.collected:
            raise _in_the_way(self._path / name, "was not written by collect")
        self._writes[entry], root = new, self._waiting / entry
        shutil.rmtree(root, ignore_errors=True)
        if name:
            old = self.collected[name]
            if old.files == new.files:
                return "unchanged"
            if old.owner not in {new.owner, *self._owners[entry]}:
                raise _somebody_elses(self._path / name)
            self._check_others_files(self._path / name, old.files, new.files)
            shutil.copytree(self._path / name, root, symlinks=True)
            _remove_files(root, old.files)
        root.mkdir(exist_ok=True)
        _write_files(root, files)
        _write_record(root, new)
        return "changed" if name else "new"

    def _check_others_files(self, root: Path, old: dict[str, str], new: dict[str, str]) -> None:
        ours = {PurePosixPath(path.casefold()) for path in (*old, *new)}
        folders = {parent for path in ours for parent in path.parents}
        for path, digest in _hashes_in(root):
            if digest in (old.get(path), new.get(path)):
                continue
            place = PurePosixPath(path.casefold())
            if place in ours or place in folders or not ours.isdisjoint(place.parents):
                raise _in_the_way(
                    root / path, "is not as collect wrote it, and there is a new hand-in"
                )
            self.kept.append(f"{root.name}/{path}")

    def claim(self) -> None:
        """Give the entries their new names and ids, while the roster still has the old ids."""
        for entry, old_name in self._moves.items():
            (self._path / old_name).rename(self._path / entry)
            self.collected[entry] = self.collected.pop(old_name)
        for entry, new in self._writes.items():
            if (old := self.collected.get(entry)) and old != new._replace(files=old.files):
                _write_record(self._waiting, new._replace(files=old.files))
                (self._waiting / RECORD).replace(self._path / entry / RECORD)

    def write(self) -> None:
        (self._waiting / _OLD).mkdir()
        for entry, new in self._writes.items():
            source, target = self._waiting / entry, self._path / entry
            if entry not in self.collected:
                source.rename(target)
            elif self.collected[entry].files != new.files and not _exchange(source, target):
                target.rename(self._waiting / _OLD / entry)  # `_tidy` puts it back, if need be
                source.rename(target)


@contextmanager
def entry_folder(path: Path) -> Iterator[EntryFolder]:
    is_new = not os.path.lexists(path)
    busy = f"{path} is in use by another collect. Wait for that one to end, and collect again."
    try:
        path.mkdir(parents=True, exist_ok=True)
        with locked(path / ".collecting.lock", busy):
            _tidy(path)
            waiting = path / f"{_WAITING}{secrets.token_hex(4)}"
            waiting.mkdir()  # on Windows, what is made in a `tempfile` folder stays private
            try:
                yield EntryFolder(path, waiting)
            finally:
                _tidy(path)
    except OSError as error:
        raise ScrabbleError(
            f"{error.filename or path} cannot be written: {error.strerror or error}. "
            "Give -o a folder that you can write to, on a disk with room."
        ) from None
    finally:
        with suppress(OSError):
            if is_new:
                path.rmdir()  # only if it is still empty


def displaced(folder: Path) -> list[Path]:
    """The entries that a killed run had taken out of `folder`, and had not yet replaced."""
    olds = folder.glob(f"{_WAITING}*/{_OLD}/*")
    return [old for old in olds if not os.path.lexists(folder / old.name)]


def _tidy(folder: Path) -> None:
    for old in displaced(folder):
        old.rename(folder / old.name)
    for waiting in folder.glob(f"{_WAITING}*"):
        shutil.rmtree(waiting, ignore_errors=True)


def _exchange(one: Path, other: Path) -> bool:
    """Swap two folders in one step. Windows cannot, and nor can some network disks."""
    if sys.platform == "win32":
        return False
    libc, a, b = ctypes.CDLL(None), os.fsencode(one), os.fsencode(other)
    here, swap = -100, 2  # AT_FDCWD, and RENAME_EXCHANGE on Linux or RENAME_SWAP on macOS
    if hasattr(libc, "renameat2"):
        return bool(libc.renameat2(here, a, here, b, swap) == 0)
    return hasattr(libc, "renamex_np") and libc.renamex_np(a, b, swap) == 0


def _write_files(root: Path, files: Files) -> None:
    try:
        for path, file in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(file.content)
            if file.executable:
                (root / path).chmod(0o755)
    except OSError as error:
        # Windows says of too long a path that it is not there.
        if error.errno in _BAD_NAME or error.errno == errno.ENOENT:
            raise BadName(
                f"The hand-in has a file whose name cannot be written here: {error.strerror}. "
                "Give the files and folders short, plain names."
            ) from None
        raise


def _remove_files(root: Path, ours: Iterable[str]) -> None:
    # The record only filters what is found on the disk, so no path in it can lead elsewhere.
    for path in {path for path, _ in _hashes_in(root)}.intersection(ours):
        (root / path).unlink()
        with suppress(OSError):
            os.removedirs((root / path).parent)  # the record keeps `root` from being empty


def _hashes_in(root: Path) -> Iterator[tuple[str, str]]:
    """A link is never one of our files, so it gets no hash."""
    for parent, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not is_clutter(name)]
        names = [name for name in names if name == EMPTY or not is_clutter(name)]
        for path in (Path(parent, name) for name in folders + names):
            if path.is_symlink():
                yield path.relative_to(root).as_posix(), ""
            elif path.is_file():
                yield path.relative_to(root).as_posix(), _hash(path.read_bytes())


def origin_of(entry: Path) -> Origin | None:
    """None if `collect` did not write it."""
    if (record := _read_record(entry)) is None:
        return None
    content = _hash(json.dumps(record.files, sort_keys=True).encode())
    return Origin(record.owner, content, record.group, record.late)


def _read_record(entry: Path) -> _Record | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        record = json.loads((entry / RECORD).read_bytes())
        if record["version"] == VERSION and not entry.is_symlink():
            group, late = str(record.get("group", "")), record.get("late")
            late = None if late is None else bool(late)
            return _Record(str(record["owner"]), dict(record["files"]), group, late)
    return None


def _write_record(entry: Path, record: _Record) -> None:
    text = json.dumps({"version": VERSION, **record._asdict()}, indent=1)
    (entry / RECORD).write_text(text, encoding="utf-8")


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _in_the_way(path: Path, why: str) -> ScrabbleError:
    return ScrabbleError(
        f"{path} {why}. Nothing was changed. Move it away, or collect into another folder."
    )


def _somebody_elses(path: Path) -> ScrabbleError:
    return _in_the_way(
        path,
        "was collected for another id than its row of the roster has, so it may be a classmate's",
    )
