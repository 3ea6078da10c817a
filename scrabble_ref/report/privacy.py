"""What a report's readers may see: never the organiser's paths, and only their own output."""

import os
import re
import shlex
import sys
import tempfile
from pathlib import PurePath, PurePosixPath, PureWindowsPath

from scrabble_ref.command_lines import for_shell
from scrabble_ref.contest.play_command import PlayCommands, races_command
from scrabble_ref.entries.entry import bundled_players
from scrabble_ref.entries.refusal import Refusal
from scrabble_ref.formatting import printable
from scrabble_ref.game.events import Fault, Illegal
from scrabble_ref.game.result import GameResult
from scrabble_ref.races.findings import Finding
from scrabble_ref.running.game_spec import side_of
from scrabble_ref.store.database import Row, Store

LONGEST_TEXT = 8000
CUT = "…/"
OUTSIDE = (
    f"[{CUT} stands for folders that this report leaves out. That path lies outside the entry. "
    "If your player needs the file, hand it in too, and open it by a relative path.]"
)
RENAMED = "If the name of a file showed who you are, it is called student.py here."

_CAUSES = {
    "exception": "raised an exception",
    "exit": "exited before the end",
    "crash": "crashed",
    "memory": "ran out of memory",
    "processes": "ran too many processes",
    "scratch": "used up its scratch space",
    "protocol": "broke the protocol",
    "timeout": "took too long to set up or to stop",
    "import": "could not be loaded",
}
_USUAL_TOP_FOLDERS = {
    *("Applications", "Library", "Users", "Volumes", "etc", "home", "media", "mnt", "nix", "opt"),
    *("private", "root", "run", "srv", "tmp", "usr", "var"),
}
_FOLDERS = r"""(?:[^\s"'/\\]+[/\\]+)*"""
_WINDOWS_ROOT = r"[A-Za-z]:(?:\\{1,2}|/)(?=\w\w)"
# Only on Windows is a user's name likely to have spaces in it.
_HOME = re.compile(
    rf"""(?<![\w./-])(?:(?:file://)?(?:/mnt/\w)?/(?:home|Users)/(?:[^\s"'/]|'\w)+/*"""
    rf"""|{_WINDOWS_ROOT}(?i:Users)[/\\]+(?:[\w.-]|'\w| (?=[\w .-]{{1,30}}[/\\"']))+[/\\]*)"""
)
_TRACEBACK_FOLDERS = re.compile(r"""(?<=File ")(?:/|\\\\|[A-Za-z]:)[^"\n]*[/\\](?=[^"\n/\\]*")""")


class Paths:
    """Cuts the paths in a text down to a mark and a file's name. One within the entry is relative.

    Output such as `3 /4/5` or `/CAT/A/` must stay as it is. So a path is only what a traceback
    names as a file, or what starts at a drive, or at a top folder that is usual or known.
    """

    def __init__(self, store: Store, author: str | None) -> None:
        paths = [_path(entry.source) for entry in store.entries().values()]
        paths += [store.path.absolute()] if store.path else []
        known = [path.parent for path in paths]
        known += map(PurePath, (os.path.expanduser("~"), sys.prefix, sys.base_prefix))
        known.append(PurePath(__file__).parents[1])
        known = [folder for folder in known if folder.is_absolute() and len(folder.parts) > 1]
        # A pattern cannot tell where a path with spaces in it ends, so these are removed by name.
        # Python's repr() doubles each backslash.
        names = set(map(str, known))
        names |= {name.replace("\\", "\\\\") for name in names}
        longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        self._known = re.compile(rf"(?<![\w.])(?:{longest_first})(?:[/\\]+{_FOLDERS}|(?![\w.-]))")
        tops = _USUAL_TOP_FOLDERS | {folder.parts[1] for folder in known}
        root = rf"(?:/(?:{'|'.join(map(re.escape, tops))})/|{_WINDOWS_ROOT})"
        self._quoted = re.compile(rf"""(?<=["']){root}[^"'\n]*[/\\](?=[^"'\n/\\]*["'])""")
        self._bare = re.compile(rf"(?<![\w./…-])(?:file://)?{root}{_FOLDERS}")
        # An entry plays from a copy of its files, in a temporary folder.
        temporary = rf"(?:{re.escape(tempfile.gettempdir())}|[/\\](?:tmp|Temp|T))"
        own = rf"(?:scratch[/\\]+)?(?:{re.escape(author or '')}[/\\]+)?"
        self._copy = re.compile(rf".*{temporary}(?:[/\\]+scrabble-ref-\w{{8}})+[/\\]+{own}")

    def cut(self, text: str) -> tuple[str, bool]:
        """Also whether it names a path outside the entry, other than of code in a traceback."""
        text = _TRACEBACK_FOLDERS.sub(self._shortened, text)
        marks = text.count(CUT)
        text = self._known.sub(self._shortened, text)
        text = _HOME.sub("/home/_/", text)  # or a path could end in the user's name
        for folders in (self._quoted, self._bare):
            text = folders.sub(self._shortened, text)
        return text, text.count(CUT) > marks

    def _shortened(self, folders: re.Match[str]) -> str:
        copy = self._copy.match(folders[0])
        return folders[0][copy.end() :] if copy else CUT


class Audience:
    """The whole class, or the `author` of one entry."""

    def __init__(self, store: Store, author: str | None, commands: PlayCommands) -> None:
        self.author = author
        self._commands = commands
        self._paths = Paths(store, author)
        self._sources = {name: entry.source for name, entry in store.entries().items()}
        self._database = _not_a_flag(store.path.name) if store.path else "DB"

    def text(self, text: str) -> str:
        """What the author's own player wrote, with each path cut down to its file's name."""
        text, is_outside = self._paths.cut(text.replace("\r\n", "\n"))
        if len(text) > LONGEST_TEXT:
            text = f"{text[: LONGEST_TEXT // 2]}\n[…]\n{text[-LONGEST_TEXT // 2 :]}"
        return printable(f"{text.rstrip()}\n{OUTSIDE}" if is_outside else text, keep="\n\t")

    def fault(self, name: str, fault: Fault) -> str:
        """A fault's message is the player's to choose, so others get only its kind."""
        if name == self.author:
            return self.text(fault.message)
        if fault.kind == "exception" and fault.error:
            return f"raised {fault.error}"
        return _CAUSES.get(fault.kind, "dropped out")

    def verdict(self, event: Illegal) -> str:
        if event.reason == "malformed" and event.player != self.author:
            return "What it handed in is not a board."  # the message would quote it
        return self.text(event.message)

    def set_aside(self, name: str, refusal: Refusal) -> str:
        if name == self.author:
            text = self.text(str(refusal))
            return f"{text}\n[{RENAMED}]" if re.search(r"\bstudent\d*\.py", text) else text
        return f"could not play ({refusal.error})" if refusal.error else "could not play"

    def how_to_name_it(self) -> str:
        """A command names the entry as the organiser has it, which may be a folder's alias."""
        if self.author is None:
            return "If your own file or folder has another name, put that name after “play”."
        source = self._sources.get(self.author, self.author)
        if _path(source).suffix:  # `collect` makes folders, so this is the name that it came with
            return f"If your own copy is not named {printable(_entry(source))}, change that name."
        return (
            f"{printable(_entry(source))} is the contest's name for your entry. In its place, name "
            "what you handed in: your .py file or, if it has several files, their folder or zip. "
            f"{RENAMED}"
        )

    def command(self, row: Row, game: GameResult) -> str:
        """What the reader runs to play a game again: an author alone, the organiser in full."""
        if self.author is not None:
            return self.solo_command(self.author, row, game)
        return self.organisers_command(row.id)

    def solo_command(self, name: str, row: Row, game: GameResult) -> str:
        player, side = _entry(self._sources.get(name, name)), side_of(game.events, name)
        return printable(self._commands.solo_command(player, row.fixture, game.seed, side))

    def races_command(self, name: str, finding: Finding) -> str:
        return printable(races_command(_entry(self._sources.get(name, name)), finding))

    def organisers_command(self, number: int) -> str:
        """It is run beside the database, which knows the entries' paths."""
        words = ["scrabble-ref", "replay", self._database, str(number), "--rerun"]
        return printable(for_shell(words))


def _entry(source: str) -> str:
    if source.startswith("exec:"):
        return "exec:" + shlex.join(map(_file_name, shlex.split(source.removeprefix("exec:"))))
    name = _file_name(source)
    return f"./{name}" if name != source and name in bundled_players() else _not_a_flag(name)


def _not_a_flag(name: str) -> str:
    return f"./{name}" if name.startswith("-") else name


def _file_name(word: str) -> str:
    flag, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
    return flag + equals + _path(value).name


def _path(text: str) -> PurePath:
    """The database may have been made on another system than its report."""
    if re.match(r"([A-Za-z]:|\\)\\", text):
        return PureWindowsPath(text)
    return PurePosixPath(text) if text.startswith("/") else PurePath(text)
