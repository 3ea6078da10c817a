"""A copy of everything that one entry needs, to be unpacked in a private folder or elsewhere.

It is held in memory, so an author who edits a file during a tournament changes nothing. Its digest
identifies the entry in a tournament's database, so what goes into the digest must not change.

A folder or zip brings all that it holds. A single file may lie among its rivals, so it brings only
the neighbours that its source names: modules that it imports, and data.
"""

import hashlib
import importlib.util
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields, replace
from importlib.machinery import PathFinder
from pathlib import Path, PurePosixPath

from scrabble_ref.core.faults import Origin, origin_of
from scrabble_ref.entries import unpack
from scrabble_ref.entries.entry import Entry, not_found
from scrabble_ref.entries.files import Files, below, is_placeholder, put_in, real_files
from scrabble_ref.entries.imports import is_neighbour, scan
from scrabble_ref.entries.layout import project_in
from scrabble_ref.entries.limits import check_total, read_file
from scrabble_ref.entries.pickling import pickled, source_file
from scrabble_ref.errors import ScrabbleError

_DATA = {".txt", ".json", ".csv", ".tsv", ".gz", ".pickle", ".pkl", ".npy", ".npz", ".bin", ".dat"}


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
    snapshot, path = Snapshot(**vars(entry)), entry.path
    if entry.player is not None:
        source = source_file(entry.player)
        files = neighbours_of([read_file(source).content], source.parent) if source else {}
        return replace(snapshot, player=None, pickled=pickled(entry.player), files=files)
    if path is None:
        return replace(snapshot, files=_read_module(entry.module) if entry.module else {})
    if is_project(entry):
        return _read_project(snapshot, path)
    file = _file_or_folder(path)[path.name]
    files = {} if entry.alone else neighbours_of([file.content], path.parent, by_calls=True)
    return replace(snapshot, path=Path(path.name), files={path.name: file} | files)


def _read_project(entry: Snapshot, path: Path) -> Snapshot:
    name = _folder_name(path.name if path.is_dir() else path.stem)
    given = unpack.opened(unpack.read(path), path.name)
    files, layout, manifest, build, outer = project_in(given, path.name, name)
    return replace(
        entry,
        path=Path(),
        command=manifest.command,
        attribute=entry.attribute or manifest.player_name,
        # A player that is asked for by name may be in any of the files.
        layout=layout._replace(spare=(), warning=None) if entry.attribute else layout,
        build=build,
        files=files,
        outer=outer,
    )


def _read_module(name: str) -> Files:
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
    code = [file.content for name, file in files.items() if name.endswith(".py")]
    return files | neighbours_of(code, path.parent)


def neighbours_of(code: Iterable[bytes], folder: Path, by_calls: bool = False) -> Files:
    """The modules in `folder` that the code imports, what those import, and data that they name.

    `by_calls` counts `import_module("helper")` and the like as imports.
    """
    files: Files = {}
    unread, seen = list(code), set[str]()
    while unread:
        for name in set(_names_used(unread.pop(), folder, by_calls)) - seen:
            seen.add(name)
            found = _file_or_folder(folder / name)
            files |= found
            unread += [file.content for path, file in found.items() if path.endswith(".py")]
    return files


def _names_used(code: bytes, folder: Path, by_calls: bool) -> Iterator[str]:
    source = scan(code)
    for text in source.strings + source.docstrings:
        is_data = os.path.splitext(text)[1] in _DATA and os.path.basename(text) == text
        if is_data and os.path.isfile(folder / text):
            yield text
    for top in {found.top for found in source.imports if by_calls or not found.by_call}:
        if is_neighbour(top, folder):
            yield f"{top}.py" if (folder / f"{top}.py").is_file() else top


def _file_or_folder(path: Path) -> Files:
    if path.is_dir():
        return put_in(path.name, unpack.read(path))
    files = {path.name: read_file(path)}
    check_total(path.name, files)
    return files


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
