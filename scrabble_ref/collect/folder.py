"""Writing entries into a folder, and never over a file that somebody else wrote.

Each entry has a hidden record of the files that were written, with their hashes. Only a file that
still has its hash is replaced or removed. New files wait in a hidden folder until every entry has
been checked, so a refusal changes nothing. A tournament passes over hidden files.
"""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from scrabble_ref.entries.files import EMPTY, Files, is_clutter
from scrabble_ref.errors import ScrabbleError

RECORD = ".collected.json"
VERSION = 1

Change = Literal["new", "changed", "unchanged"]


class _Record(NamedTuple):
    owner: str
    """A hash of the id, by which an entry is found again when the roster renames it."""
    files: dict[str, str]


class EntryFolder:
    def __init__(self, path: Path, waiting: Path) -> None:
        self._path, self._waiting = path, waiting
        self.present = {name.casefold(): name for name in os.listdir(path)}
        records = {name: _read_record(path / name) for name in self.present.values()}
        self.collected = {name: record for name, record in records.items() if record}
        self._moves: dict[str, str] = {}
        self._writes: dict[str, _Record] = {}
        self.kept: list[str] = []
        """Files that somebody added to entries that have now changed."""

    def follow_renames(self, ids: dict[str, list[str]]) -> dict[str, str]:
        """Plan to rename the entries that `ids` names anew. Return the old name of each."""
        known = {entry.casefold() for entry in ids}
        unknown = {r.owner: n for n, r in self.collected.items() if n.casefold() not in known}
        for entry, known_as in ids.items():
            old = self.present.get(entry.casefold())
            for owner in (_hash(id.encode(errors="replace")) for id in known_as if id):
                old = old or unknown.pop(owner, None)
            if old in self.collected and old != entry:
                self._moves[entry] = old
        return self._moves

    def prepare(self, entry: str, id: str, files: Files) -> Change:
        new = {path: _hash(file.content) for path, file in files.items()}
        name = self._moves.get(entry) or self.present.get(entry.casefold())
        if name and name not in self.collected:
            raise _in_the_way(self._path / name, "was not written by collect")
        old = self.collected[name].files if name else None
        self._writes[entry] = _Record(_hash(id.encode(errors="replace")), new)
        if old == new:
            return "unchanged"
        if name:
            self._check_others_files(self._path / name, old or {}, new)
        for path, file in files.items():
            target = self._waiting / entry / path
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(file.content)
            if file.executable:
                target.chmod(0o755)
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

    def write(self) -> None:
        for entry, old_name in self._moves.items():
            (self._path / old_name).rename(self._path / entry)
            self.collected[entry] = self.collected.pop(old_name)
        for entry, record in self._writes.items():
            source, target = self._waiting / entry, self._path / entry
            old = self.collected.get(entry)
            if old == record:
                continue
            source.mkdir(exist_ok=True)
            text = json.dumps({"version": VERSION, **record._asdict()}, indent=1)
            (source / RECORD).write_text(text, encoding="utf-8")
            if old is None:
                source.rename(target)
                continue
            if old.files != record.files:
                _replace_files(source, target, old.files)
            (source / RECORD).replace(target / RECORD)  # last, so that a stopped run can be redone


@contextmanager
def entry_folder(path: Path) -> Iterator[EntryFolder]:
    is_new = not os.path.lexists(path)
    try:
        path.mkdir(parents=True, exist_ok=True)
        waiting = path / f".collecting-{secrets.token_hex(4)}"
        waiting.mkdir()  # on Windows, what is made in a `tempfile` folder stays private to one user
        try:
            yield EntryFolder(path, waiting)
        finally:
            shutil.rmtree(waiting, ignore_errors=True)
    except OSError as error:
        raise ScrabbleError(
            f"{error.filename or path} cannot be written: {error.strerror}. "
            "Give -o a folder that you can write to, on a disk with room."
        ) from None
    finally:
        with suppress(OSError):
            if is_new:
                path.rmdir()  # only if it is still empty


def _replace_files(source: Path, target: Path, old: Iterable[str]) -> None:
    # The record only filters what is found on the disk, so no path in it can lead elsewhere.
    for path in {path for path, _ in _hashes_in(target)}.intersection(old):
        (target / path).unlink()
        with suppress(OSError):
            os.removedirs((target / path).parent)  # stops at a folder that is not empty
    for path, _ in list(_hashes_in(source)):
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        (source / path).replace(target / path)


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


def _read_record(entry: Path) -> _Record | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        record = json.loads((entry / RECORD).read_bytes())
        if record["version"] == VERSION and not entry.is_symlink():
            return _Record(str(record["owner"]), dict(record["files"]))
    return None


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _in_the_way(path: Path, why: str) -> ScrabbleError:
    return ScrabbleError(
        f"{path} {why}. Nothing was changed. Move it away, or collect into another folder."
    )
