"""From what people hand in to parcels that can play. None of their code runs here."""

import os
import shlex
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from scrabble_ref.bundled import bundled
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.plugin.entry import (
    Entry,
    PlayerSpec,
    bundled_players,
    entry_for,
    with_unique_names,
)
from scrabble_ref.plugin.gather import File, is_clutter, is_venv
from scrabble_ref.plugin.parcel import Parcel, pack
from scrabble_ref.tournament.solver_use import uses_solver

# Somebody meant these as entries, so they get a reason and are not passed over as clutter.
_ARCHIVES = (".rar", ".7z", ".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2")
_OTHER_CODE = (".js", ".mjs", ".ts", ".java", ".jar", ".c", ".cpp", ".rs", ".go", ".rb", ".exe")
_OTHER_PYTHON = (".ipynb", ".pyc", ".pyw", ".py.txt")


@dataclass(frozen=True)
class Entrant:
    """One entry as the store knows it. `source` is how to name it to `scrabble-ref play`."""

    name: str
    digest: str
    source: str
    uses_solver: bool = False
    set_aside: str | None = None

    def refused(self, reason: str) -> "Entrant":
        return replace(self, set_aside=_storable(reason))


@dataclass
class Intake:
    entrants: dict[str, Entrant] = field(default_factory=dict)
    parcels: dict[str, Parcel] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)
    namesakes: list[str] = field(default_factory=list)
    """The entries that share a name, as they are called once numbered."""


def take_in(players: Iterable[PlayerSpec] | str | os.PathLike[str]) -> Intake:
    """A folder is always a folder of entries, none of which sees the others."""
    if not isinstance(players, (Iterable, os.PathLike)):
        raise ScrabbleError(f"players must be a list or a folder, not {players!r}.")
    intake, entries = Intake(), []
    for spec in [players] if isinstance(players, (str, os.PathLike)) else players:
        if (
            isinstance(spec, (str, os.PathLike))
            and os.path.isdir(spec)
            and spec not in bundled_players()
        ):
            entries += _entries_in(Path(os.path.abspath(spec)), intake.ignored)
        else:
            entries.append(entry_for(spec))
    entries = [replace(entry, name=_storable(entry.name)) for entry in entries]
    uses = Counter(entry.name for entry in entries)
    for given, entry in zip(entries, with_unique_names(entries), strict=True):
        intake.entrants[entry.name] = _admit(entry, intake.parcels)
        if uses[given.name] > 1:
            intake.namesakes.append(entry.name)
    return intake


def _entries_in(folder: Path, ignored: list[str]) -> list[Entry]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise ScrabbleError(f"{folder} cannot be read: {error.strerror}.") from None
    entries = []
    for path in paths:
        name = path.name.lower()
        if is_clutter(path.name) or name.endswith((".db", ".db-journal", ".db-lock")):
            continue
        tested = name.startswith("test_") and (folder / path.name[5:]) in paths
        if os.path.isdir(path) and not is_venv(path):
            entries.append(Entry(path.name, path, alone=True))
        elif (
            name.endswith((".py", ".zip", *_ARCHIVES, *_OTHER_CODE, *_OTHER_PYTHON)) and not tested
        ):
            entries.append(Entry(path.stem, path, alone=True))
        else:
            ignored.append(_storable(path.name))
    return entries


def _admit(entry: Entry, parcels: dict[str, Parcel]) -> Entrant:
    source = _storable(_source(entry), compose=False)
    try:
        _check_kind(entry.path)
        parcels[entry.name] = parcel = pack(entry)
    except ScrabbleError as problem:
        if entry.path is None:  # not a file that someone handed in, but the organiser's slip
            raise
        return Entrant(entry.name, "", source).refused(str(problem))
    return Entrant(entry.name, _digest(parcel), source, uses_solver(parcel))


def _digest(parcel: Parcel) -> str:
    """An `exec:` command has no parcel of files, so the files that it names stand in."""
    if parcel.entry.command is None or parcel.files:
        return parcel.digest
    named = [word for word in parcel.entry.command if os.access(word, os.R_OK)]
    files = {word: File(Path(word).read_bytes()) for word in named if os.path.isfile(word)}
    return replace(parcel, files=files).digest


def _check_kind(path: Path | None) -> None:
    if path is None or os.path.isdir(path):
        return
    name = path.name.lower()
    if name.endswith(_ARCHIVES):
        raise ScrabbleError(f"{path.name} is not a zip. Hand in a .zip, a folder or a .py file.")
    if name.endswith(_OTHER_PYTHON):
        raise ScrabbleError(f"{path.name} is not Python source. Hand in the player as a .py file.")
    if name.endswith(_OTHER_CODE) and os.path.isfile(path.with_name("player.toml")):
        raise ScrabbleError(
            f"{path.name} is not Python, and {path.parent.name} is read as a folder of entries. "
            "If it is one entry, give the folder that holds it, or a zip of it."
        )
    if name.endswith(_OTHER_CODE):
        raise ScrabbleError(
            f"{path.name} is not Python. Put it in a folder with a player.toml that gives its "
            "command."
        )
    if not os.path.isfile(path):
        raise ScrabbleError(
            f"{path.name} is a broken link, or not a file. Hand in the file itself."
        )


def _source(entry: Entry) -> str:
    suffix = f":{entry.attribute}" if entry.attribute else ""
    if entry.command is not None:
        return "exec:" + shlex.join(entry.command)
    if entry.player is not None:
        file = getattr(sys.modules.get(entry.player.__module__), "__file__", None)
        return f"{file or entry.player.__module__}:{entry.player.__name__}"
    if entry.path is not None and entry.path.parent == bundled("players"):
        return entry.path.stem
    return f"{entry.path or entry.module}{suffix}"


def _storable(text: str, compose: bool = True) -> str:
    """A Mac writes é as two characters, and an old zip may leave bytes that are not text."""
    text = text.encode("utf-8", "backslashreplace").decode()
    return unicodedata.normalize("NFC", text) if compose else text
