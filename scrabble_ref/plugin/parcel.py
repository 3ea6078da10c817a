"""A copy of everything that one entry needs, to be unpacked in a private folder or elsewhere."""

import hashlib
import os
from dataclasses import dataclass, replace
from pathlib import Path

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.plugin import gather, manifest
from scrabble_ref.plugin.entry import Entry
from scrabble_ref.plugin.gather import Files
from scrabble_ref.plugin.pickling import pickled, source_file
from scrabble_ref.plugin.zips import read_zip


@dataclass(frozen=True, eq=False)
class Parcel:
    """`entry.path` is relative here: a file among `files`, or `.` for all of them."""

    entry: Entry
    files: Files

    @property
    def digest(self) -> str:
        """A hash of the entry's content, whatever it is called and wherever it lies."""
        entry = self.entry
        parts = [repr((entry.module, entry.attribute, entry.command)).encode()]
        files = {"" if Path(name) == entry.path else name: f for name, f in self.files.items()}
        for name, file in sorted(files.items()):
            parts += [os.fsencode(name), file.content]
        if entry.pickled is not None:
            parts.append(entry.pickled.digest.encode())
        return hashlib.sha256(b"".join(hashlib.sha256(p).digest() for p in parts)).hexdigest()

    def unpack(self, folder: Path) -> Entry:
        """Write the files below `folder`, and return the entry as it is there."""
        entry = self.entry
        home = folder / (_folder_name(entry.name) if entry.path == Path() else "entry")
        try:
            home.mkdir(parents=True)
            for name, file in self.files.items():
                path = home / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(file.content)
                path.chmod(0o755 if file.executable else 0o644)
        except OSError as error:
            raise ScrabbleError(
                f"Cannot copy {entry.name} to {folder}: {error.strerror}. "
                "Free some space there, or set TMPDIR."
            ) from None
        return replace(entry, path=entry.path and home / entry.path, alone=False, home=home)


def pack(entry: Entry) -> Parcel:
    """Read an entry's files. None of its code runs."""
    try:
        return _pack(entry)
    except OSError as error:
        file = Path(error.filename or entry.name).name
        raise ScrabbleError(f"{file} cannot be read: {error.strerror}.") from None


def _pack(entry: Entry) -> Parcel:
    if entry.packed is not None:
        return entry.packed
    if entry.player is not None:
        source = source_file(entry.player)
        files = gather.neighbours_of(source) if source else {}
        return Parcel(replace(entry, player=None, pickled=pickled(entry.player)), files)
    if entry.module is not None:
        return Parcel(entry, gather.module(entry.module))
    if entry.path is None:
        return Parcel(entry, {})
    if entry.path.is_dir() or is_zip(entry):
        files = gather.folder(entry.path) if entry.path.is_dir() else read_zip(entry.path)
        files = gather.unwrapped(files)
        return Parcel(replace(entry, path=Path(), command=manifest.command_in(files)), files)
    files = {entry.path.name: gather.file(entry.path)}
    if not entry.alone:
        files |= gather.neighbours_of(entry.path)
    return Parcel(replace(entry, path=Path(entry.path.name)), files)


def is_program(entry: Entry) -> bool:
    """Whether the entry is started by a command, and so always has a process of its own."""
    if entry.packed or is_zip(entry) or (entry.path and entry.path.is_dir()):
        return pack(entry).entry.command is not None
    return entry.command is not None


def is_zip(entry: Entry) -> bool:
    return entry.path is not None and entry.path.suffix.lower() == ".zip" and entry.path.is_file()


def _folder_name(name: str) -> str:
    """Messages name a folder entry after its folder, so the copy keeps the name if it can."""
    return name if name.strip(".") and Path(name).name == name and len(name) < 60 else "entry"
