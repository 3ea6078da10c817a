"""From the way a player is named to where its code is. None of that code runs here."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from scrabble_ref.bundled import bundled
from scrabble_ref.command_lines import split_command
from scrabble_ref.core.function_player import FunctionPlayer, Player
from scrabble_ref.core.player import PlayScrabble
from scrabble_ref.entries.policy import Policy
from scrabble_ref.errors import ScrabbleError

PREFERRED = "player.py"
"""Of several files with a player, the one that plays."""

_DOTTED_NAME = re.compile(r"[^\W\d]\w*(\.[^\W\d]\w*)*")


class Pickled(NamedTuple):
    data: bytes
    digest: str


class Layout(NamedTuple):
    """Where things lie in a folder or zip. Paths start at the top of its snapshot."""

    folder: PurePosixPath
    """The folder of the player's file, or of the `player.toml` that gives a command."""
    start: PurePosixPath
    """The entry's current folder when it starts."""
    wrapping: PurePosixPath
    """The folders that were dropped from around the project, the entry's own first."""
    files: tuple[str, ...] = ()
    """The names of the files in `folder` that are run to load the player."""
    spare: tuple[str, ...] = ()
    """Those of them that may fail, as they are only left over beside `player.py`."""
    package: PurePosixPath | None = None
    """The package that the player is imported as a part of."""
    warning: str | None = None


class Build(NamedTuple):
    """What to run once, before an entry plays."""

    command: str | tuple[str, ...]
    """As it was written: a line, or its words."""
    folder: PurePosixPath
    """That of the `player.toml`, from the top of the snapshot."""


@dataclass(frozen=True)
class Entry:
    """A named player that has not been loaded yet: a path, a module, an object or a command."""

    name: str
    path: Path | None = None
    module: str | None = None
    player: Player | None = None
    pickled: Pickled | None = None
    command: tuple[str, ...] | None = None
    attribute: str | None = None
    """Which of several players in the file or module."""
    alone: bool = False
    """The files beside `path` are rivals, so it may not import them."""
    unpacked_in: Path | None = None
    """The folder that the entry's snapshot was unpacked in, if it was."""
    profiled: bool = False
    """In a process, it runs under the profiler, and hands over its profile after each game."""
    traced: bool = False
    """In a process, it records its threads, and hands over that trace after each game."""
    layout: Layout | None = None
    """For a folder or zip, once it has been read."""
    build: Build | None = None
    """Until it has been built."""
    policy: Policy | None = None
    """What it may not import, in a contest that limits that."""

    @property
    def start_folder(self) -> Path | None:
        """The current folder of an unpacked entry."""
        return self.unpacked_in and self.unpacked_in / (self.layout.start if self.layout else "")

    @property
    def import_folders(self) -> list[Path]:
        """Where its own modules are looked for: beside the player, and in the project."""
        if self.path is None or self.layout is None:
            return [] if self.path is None or self.alone else [self.path.parent]
        folder, package = self.layout.folder, self.layout.package
        folders = [*([package.parent] if package else []), folder, *folder.parents, Path("src")]
        return list(dict.fromkeys(self.path / folder for folder in folders))

    @property
    def is_bundled(self) -> bool:
        return self.path is not None and self.path.parent == bundled("players")


PlayerSpec = Player | str | os.PathLike[str] | Entry


def bundled_players() -> list[str]:
    return sorted(path.stem for path in bundled("players").glob("*.py"))


def entries_for(players: Iterable[PlayerSpec]) -> list[Entry]:
    """An entry for each player, with `#2`, `#3` added to equal names."""
    if isinstance(players, (str, os.PathLike)) or not isinstance(players, Iterable):
        raise ScrabbleError(f"players must be a list. Write [{players!r}].")
    return with_unique_names(map(entry_for, players))


def with_unique_names(entries: Iterable[Entry]) -> list[Entry]:
    named: dict[str, Entry] = {}
    for entry in entries:
        name, count = entry.name, 1
        while name in named:
            count += 1
            name = f"{entry.name}#{count}"
        named[name] = entry if count == 1 else replace(entry, name=name)
    return list(named.values())


def entry_for(spec: PlayerSpec) -> Entry:
    if isinstance(spec, Entry):
        return spec
    if isinstance(spec, (str, os.PathLike)):
        return _entry_named(spec)
    if isinstance(spec, FunctionPlayer):
        return Entry(spec.__name__, player=spec)
    if isinstance(spec, type) and issubclass(spec, PlayScrabble):
        return Entry(spec.__name__, player=spec)
    if isinstance(spec, PlayScrabble):
        raise ScrabbleError(
            f"Give the class {type(spec).__name__}, not an instance: each game makes its own."
        )
    raise ScrabbleError(
        f"{spec!r} is not a player. Give a subclass of PlayScrabble, a function marked "
        "with @player, or the name of a file."
    )


def _entry_named(spec: str | os.PathLike[str]) -> Entry:
    if spec in bundled_players():
        return Entry(str(spec), bundled("players") / f"{spec}.py", alone=True)
    text = os.fspath(spec)
    if text.startswith("exec:"):
        return _command_entry(text.removeprefix("exec:"))
    where, _, attribute = text.rpartition(":")
    if os.path.exists(text) or not (where and attribute.isidentifier()):
        where, attribute = text, ""
    if os.path.exists(where):
        return replace(entry_at(Path(where)), attribute=attribute or None)
    if _DOTTED_NAME.fullmatch(where) and not where.endswith((".py", ".zip")):
        name = attribute or where.rpartition(".")[2]
        return Entry(name, module=where, attribute=attribute or None)
    raise ScrabbleError(not_found(where))


def _command_entry(line: str) -> Entry:
    """Named after the first file that the command names, or else after its program."""
    try:
        command = split_command(line)
    except ValueError as error:
        raise ScrabbleError(f"exec:{line} cannot be split into words: {error}.") from None
    if not command:
        raise ScrabbleError('exec: needs a command, as in "exec:node player.js".')
    files = [word for word in command[1:] if os.path.isfile(word)]
    return Entry(Path(files[0] if files else command[0]).stem, command=tuple(command))


def entry_at(path: Path) -> Entry:
    path = Path(os.path.abspath(path))
    if path.is_dir():
        return Entry(path.name, path)
    if path.suffix.lower() not in (".py", ".zip"):
        raise ScrabbleError(f"{path.name} is not a player. Give a .py file, a folder or a zip.")
    return Entry(path.stem, path)


def not_found(name: str) -> str:
    return (
        f"{name}: no such file, folder or module. "
        f"The bundled players are {', '.join(bundled_players())}."
    )
