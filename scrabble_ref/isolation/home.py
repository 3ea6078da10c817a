"""An entry's private folder: a copy of its files, the word list, and a scratch folder."""

import json
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.isolation import access, folders
from scrabble_ref.plugin.loader import LoadError
from scrabble_ref.plugin.parcel import Parcel

_BOOT = Path(__file__).parent / "child" / "boot.py"


@dataclass(frozen=True)
class Terms:
    """What is the same for all of a referee's players."""

    words: bytes
    """The word list, for programs in other languages."""
    dictionary: bytes
    """The Dictionary with its index, pickled: that loads in a fraction of the time to build it."""
    language: str
    memory: int


class Home:
    def __init__(self, parcel: Parcel, terms: Terms) -> None:
        self.terms = terms
        try:
            self.folder = Path(tempfile.mkdtemp(prefix="scrabble-ref-")).resolve()
        except OSError as error:
            raise ScrabbleError(f"Cannot make a temporary folder: {error}. Set TMPDIR.") from None
        self.words = self.folder / ("words.txt" if parcel.entry.command else "words.pickle")
        self.scratch = self.folder / "scratch"
        self._pickle = self.folder / "player.pickle"
        self._orders = self.folder / "orders.json"
        try:
            self.entry = parcel.unpack(self.folder / "code")
            assert self.entry.home is not None
            self.code = self.entry.home
            # An organiser's own command may hold relative paths, so it runs where it was given.
            self._is_bare_command = bool(self.entry.command) and self.entry.path is None
            self.directory = Path.cwd() if self._is_bare_command else self.scratch
            self.words.write_bytes(terms.words if self.entry.command else terms.dictionary)
            if self.entry.pickled is not None:
                self._pickle.write_bytes(self.entry.pickled.data)
            self.scratch.mkdir()
            self.reset_scratch()
            self._check_program()
        except BaseException as error:
            self.remove()
            if isinstance(error, OSError):
                raise ScrabbleError(
                    f"Cannot write to {self.folder.parent}: {error.strerror}. "
                    "Free some space there, or set TMPDIR."
                ) from None
            raise

    def _check_program(self) -> None:
        if not self.entry.command:
            return
        program = self.entry.command[0]
        own = (self.code / program).resolve()
        if os.path.dirname(program) and own.is_relative_to(self.code) and own.is_file():
            own.chmod(0o755)  # zips and uploads often lose the permission
        elif shutil.which(program) is None:
            raise LoadError(
                f"{self.entry.name}: there is no program {program!r}. Install it, or mend "
                "the command; a program in the entry's own folder is written ./NAME."
            )

    def reset_scratch(self) -> None:
        """Empty it, but for links to the entry's own files: `open("data.txt")` should work."""
        folders.empty(self.scratch)
        with suppress(OSError):  # Windows may refuse links
            self.scratch.mkdir(exist_ok=True)  # without Landlock, a player can remove it
            for path in self.code.iterdir():
                (self.scratch / path.name).symlink_to(path)

    def scratch_is_untouched(self) -> bool:
        try:
            links = {path.name: path.readlink() for path in self.scratch.iterdir()}
            return links == {path.name: path for path in self.code.iterdir()}
        except OSError:
            return False

    def boot_command(self, role: str) -> list[str]:
        return [sys.executable, "-P", str(_BOOT), role, str(self._orders)]

    def fresh_command(self) -> list[str]:
        """The command that plays one game from a cold start."""
        return list(self.entry.command or self.boot_command("host"))

    def write_orders(self, **more: object) -> None:
        """Everything that a child is told before a game. There is no secret in it."""
        entry = self.entry
        orders = {
            "libraries": access.libraries(),
            "folder": self.folder,
            "home": self.code,
            "scratch": self.scratch,
            "directory": self.directory,
            "words": self.words,
            "memory": self.terms.memory,
            "entry": {
                "name": entry.name,
                "path": entry.path,
                "module": entry.module,
                "attribute": entry.attribute,
                "pickle": self._pickle if entry.pickled else None,
            },
        }
        self._orders.write_text(json.dumps(orders | more, default=str), encoding="utf-8")

    def readable(self) -> list[str]:
        paths = [str(self.folder), *access.runtime_paths()]
        if self.entry.command and self._is_bare_command:
            paths += access.command_paths(self.entry.command)
        if self.entry.command and (self._is_bare_command or "/" not in self.entry.command[0]):
            paths += access.program_paths(self.entry.command[0])
        return paths

    def tidied(self, text: str) -> str:
        """Without this folder's name, which means nothing to an author."""
        return text.replace(f"{self.code}{os.sep}", "").replace(f"{self.scratch}{os.sep}", "")

    def remove(self) -> None:
        folders.remove(self.folder)
