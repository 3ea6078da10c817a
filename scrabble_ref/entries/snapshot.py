"""A copy of everything that one entry needs, to be unpacked in a private folder or elsewhere.

It is held in memory, so an author who edits a file during a tournament changes nothing. Its digest
identifies the entry in a tournament's database, so what goes into the digest must not change.
A folder or zip with a `player.toml` is a program in any language, started by that file's command.
"""

import hashlib
import os
from dataclasses import dataclass, field, fields, replace
from pathlib import Path, PurePosixPath

from scrabble_ref.entries.entry import Build, Entry
from scrabble_ref.entries.files import (
    Files,
    below,
    is_placeholder,
    read_file,
    read_folder,
    read_module,
    read_neighbours,
    read_zip,
    real_files,
)
from scrabble_ref.entries.layout import project_in
from scrabble_ref.entries.pickling import pickled, source_file
from scrabble_ref.errors import ScrabbleError


@dataclass(frozen=True)
class Snapshot(Entry):
    """An entry with its files. `path` is relative here: one of `files`, or `.` for them all."""

    files: Files = field(default_factory=dict, hash=False, repr=False)
    outer: PurePosixPath = field(default_factory=PurePosixPath)
    """The folders around all the files, which are kept only for an empty folder beside them."""

    @property
    def digest(self) -> str:
        """A hash of the entry's content, whatever it is called and wherever it lies.

        Empty folders do not count, and nor do the folders that are kept for their sake.
        """
        parts = [repr((self.module, self.attribute, self.command)).encode()]
        content = below(self.outer, real_files(self.files))
        files = {"" if Path(name) == self.path else name: f for name, f in content.items()}
        for name, file in sorted(files.items()):
            parts += [os.fsencode(name), file.content]
        if self.pickled is not None:
            parts.append(self.pickled.digest.encode())
        return hashlib.sha256(b"".join(hashlib.sha256(p).digest() for p in parts)).hexdigest()

    def unpack(self, folder: Path) -> Entry:
        """Write the files below `folder`, and return the entry as it is there. Raises OSError."""
        root = folder / _folder_name(self.name) if self.path == Path() else folder
        root.mkdir(parents=True, exist_ok=True)
        for name, file in self.files.items():
            path = root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if not is_placeholder(name):
                path.write_bytes(file.content)
                path.chmod(0o755 if file.executable else 0o644)
        unpacked = Entry(**{f.name: getattr(self, f.name) for f in fields(Entry)})
        return replace(unpacked, path=self.path and root / self.path, alone=False, unpacked_in=root)


def take_snapshot(entry: Entry) -> Snapshot:
    """Read an entry's files. None of its code runs."""
    try:
        return _read(entry)
    except OSError as error:
        file = Path(error.filename or entry.name).name
        raise ScrabbleError(f"{file} cannot be read: {error.strerror}.") from None


def _read(entry: Entry) -> Snapshot:
    if isinstance(entry, Snapshot):
        return entry
    if entry.player is not None:
        source = source_file(entry.player)
        files = read_neighbours(source) if source else {}
        return _with_files(replace(entry, player=None, pickled=pickled(entry.player)), files)
    if entry.module is not None:
        return _with_files(entry, read_module(entry.module))
    if entry.path is None:
        return _with_files(entry, {})
    if is_project(entry):
        return _read_project(entry, entry.path)
    files = {entry.path.name: read_file(entry.path)}
    if not entry.alone:
        files |= read_neighbours(entry.path, by_calls=True)
    return _with_files(replace(entry, path=Path(entry.path.name)), files)


def _read_project(entry: Entry, path: Path) -> Snapshot:
    is_folder = path.is_dir()
    given = read_folder(path) if is_folder else read_zip(path)
    name = _folder_name(path.name if is_folder else path.stem)
    files, layout, manifest, outer = project_in(given, path.name, name)
    layout = layout._replace(warning=None) if entry.attribute else layout
    entry = replace(entry, path=Path(), command=manifest.command, layout=layout)
    if manifest.build:
        below_manifest = len(manifest.player_file.parent.parts) if manifest.player_file else 0
        folder = [layout.folder, *layout.folder.parents][below_manifest]
        entry = replace(entry, build=Build(manifest.build, folder))
    attribute = entry.attribute or manifest.player_name
    return replace(_with_files(entry, files), attribute=attribute, outer=outer)


def _with_files(entry: Entry, files: Files) -> Snapshot:
    return Snapshot(**vars(entry), files=files)


def needs_a_process(entry: Entry) -> bool:
    """Threads share one current folder, so an entry with files to open cannot play in one."""
    if isinstance(entry, Snapshot):
        has_data = any(not name.lower().endswith(".py") for name in real_files(entry.files))
        return bool(entry.command or entry.layout or (entry.path and has_data))
    return entry.command is not None or is_project(entry)


def is_program(entry: Entry) -> bool:
    """Whether the entry is started by a command."""
    if not isinstance(entry, Snapshot) and is_project(entry):
        return take_snapshot(entry).command is not None
    return entry.command is not None


def is_project(entry: Entry) -> bool:
    """Whether the entry is a folder or a zip."""
    path = entry.path
    return path is not None and (
        path.is_dir() or (path.suffix.lower() == ".zip" and path.is_file())
    )


def _folder_name(name: str) -> str:
    """Messages name a folder entry after its folder, so the copy keeps the name if it can."""
    return name if name.strip(".") and Path(name).name == name and len(name) < 60 else "entry"
