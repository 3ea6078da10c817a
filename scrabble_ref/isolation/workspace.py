"""An entry's private temporary folder, which holds all that its processes read or write.

It is laid out like this:

    scratch/         a copy of the entry's files, and the only place that the player may write in;
                     put back as it was after each game
    words.txt        the word list, or words.pickle for a Python player
    entry.pickle     the Entry, for a Python player's process to load
    settings.json    what child/boot.py needs to know
"""

import json
import os
import pickle
import shutil
import sys
import tempfile
import weakref
from dataclasses import dataclass
from pathlib import Path

from scrabble_ref.command_lines import with_program_suffix
from scrabble_ref.entries import folders
from scrabble_ref.entries.loader import LoadError
from scrabble_ref.entries.snapshot import Snapshot
from scrabble_ref.entries.working_copy import WorkingCopy
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.isolation import access, host
from scrabble_ref.isolation.scratch import ScratchLimit

_BOOT = Path(__file__).parent / "child" / "boot.py"
_BUILDER = _BOOT.with_name("builder.py")


@dataclass(frozen=True)
class Config:
    """What is the same for all of a referee's players."""

    words: bytes
    """The word list, for programs in other languages."""
    dictionary: bytes
    """The Dictionary with its index, pickled: that loads in a fraction of the time to build it."""
    language: str
    memory: int
    cores: int | None = None
    """If given, a player is timed on that many, and is kept to those that it was started on."""
    is_build: bool = False
    """The command is the entry's build, so what it writes is left for the referee to read."""
    program: str | None = None
    """A module whose `main` runs in a Python player's process, in place of a game."""


class CannotStart(LoadError):
    """An entry's command names a program that is missing, or that will not start."""

    def __init__(self, name: str, problem: str) -> None:
        super().__init__(f"{name}: {problem}")
        self.problem = problem


class Workspace:
    def __init__(self, snapshot: Snapshot, config: Config) -> None:
        self.config = config
        self.broken = False
        with host.explaining("Cannot make a folder in TMPDIR"):
            self.folder = Path(tempfile.mkdtemp(prefix="scrabble-ref-")).resolve()
        self.remove = weakref.finalize(self, folders.remove_if_owner, self.folder, os.getpid())
        self.words = self.folder / ("words.txt" if snapshot.command else "words.pickle")
        self._entry_file = self.folder / "entry.pickle"
        self._settings = self.folder / "settings.json"
        self._line_end_advice = _line_end_advice(snapshot)
        try:
            with host.explaining(f"Cannot copy {snapshot.name} to {self.folder.parent}"):
                self._fill(snapshot)
        except BaseException:
            self.remove()
            raise

    def _fill(self, snapshot: Snapshot) -> None:
        self.entry = entry = snapshot.unpack(self.folder / "scratch")
        assert entry.unpacked_in and entry.start_folder
        self.code = entry.unpacked_in
        self.scratch = entry.start_folder
        """The player's home and temporary folder: `code`, or a folder within it."""
        # An organiser's own command may hold relative paths, so it runs where it was given.
        self.directory = Path.cwd() if entry.command and entry.path is None else self.scratch
        self._command = with_program_suffix(entry.command or (), self.directory)
        self.words.write_bytes(self.config.words if entry.command else self.config.dictionary)
        self._entry_file.write_bytes(pickle.dumps(entry))
        if self._command:
            self._check_program(self._command[0])
        self._check_programs_can_run()
        self._copy = WorkingCopy(self.code, snapshot.files)
        if self.config.is_build:
            _backdate_binaries(self.code, snapshot)
        self.scratch_limit = ScratchLimit(entry.name, self.folder / "scratch", self.config.memory)

    def _check_program(self, program: str) -> None:
        own = (self.scratch / program).resolve()
        if os.path.dirname(program) and own.is_relative_to(self.code) and own.is_file():
            own.chmod(0o755)  # zips and uploads often lose the permission
        elif shutil.which(program) is None:
            raise CannotStart(
                self.entry.name,
                f"there is no program {program!r} on the machine that plays the game. A program "
                "in the entry's own folder is written ./NAME.",
            )

    def _check_programs_can_run(self) -> None:
        """A file system that is mounted noexec neither starts a program nor loads a library."""
        if sys.platform != "linux" or not os.statvfs(self.folder).f_flag & os.ST_NOEXEC:
            return
        program = self.entry.command[0] if self.entry.command else None
        for file in filter(Path.is_file, self.code.rglob("*")):
            with file.open("rb") as stream:
                is_machine_code = stream.read(4) == b"\x7fELF"
            if is_machine_code or (program and file == self.scratch / program):
                raise ScrabbleError(
                    f"{self.entry.name} cannot run its {file.name}, because {self.folder.parent} "
                    "is mounted noexec. Set TMPDIR to a folder where programs may run."
                )

    def reset_scratch(self) -> None:
        """After a game. Should this fail, the next game needs a new workspace: in this one, the
        player would be blamed for lacking its own files."""
        if self.config.is_build:
            return
        try:
            self._copy.restore()
        except OSError:
            self.broken = True

    def scratch_is_untouched(self) -> bool:
        return self._copy.is_untouched()

    def with_advice(self, failure: str) -> str:
        """Why the command failed, with any likely cause that its files show."""
        return f"{failure}. {self._line_end_advice}" if self._line_end_advice else failure

    def boot_command(self, role: str) -> list[str]:
        return [sys.executable, "-P", str(_BOOT), role, str(self._settings)]

    def cold_command(self) -> list[str]:
        """The command that plays one game from a cold start."""
        builder = [sys.executable, "-I", "-S", str(_BUILDER)] if self.config.is_build else []
        return [*builder, *(self._command or self.boot_command("player"))]

    def write_settings(self, **more: object) -> None:
        """What a child is told before any game. The player can read it, so it holds no seed."""
        settings = {
            "libraries": access.libraries(),
            "folder": self.folder,
            "scratch": self.code,
            "directory": self.directory,
            "words": self.words,
            "memory": self.config.memory,
            "keep_cores": self.config.cores is not None,
            "largest_file": self.scratch_limit.most_bytes,
            "landlock": host.landlock_support(),
            "entry": self._entry_file,
            "program": self.config.program,
            "forbid_solver": access.is_solver_withheld(self.entry),
        }
        self._settings.write_text(json.dumps(settings | more, default=str), encoding="utf-8")

    def tidied(self, text: str) -> str:
        """Without this folder's name, which means nothing to an author."""
        return text.replace(f"{self.scratch}{os.sep}", "").replace(f"{self.code}{os.sep}", "")


def _backdate_binaries(root: Path, snapshot: Snapshot) -> None:
    """The copies all have one date, so `make` would take a handed-in program to be up to date."""
    for name, file in snapshot.files.items():
        if b"\0" in file.content[:1024]:
            earlier = (root / name).stat().st_mtime - 60
            os.utime(root / name, (earlier, earlier))


def _line_end_advice(snapshot: Snapshot) -> str | None:
    """A shell takes the carriage return of a Windows line end for a part of the last word."""
    if not (snapshot.command and snapshot.layout):
        return None
    for word in snapshot.command:
        file = snapshot.files.get(str(snapshot.layout.start / word))
        first_line = file.content.partition(b"\n")[0] if file else b""
        is_script = word.endswith(".sh") or (
            word == snapshot.command[0] and first_line[:2] == b"#!"
        )
        if is_script and first_line.endswith(b"\r"):
            return (
                f"{Path(word).name} has Windows line ends (CRLF), which a script cannot have. "
                "Save it with LF line ends."
            )
    return None
