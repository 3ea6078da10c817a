"""What a report's readers may see: never the organiser's paths, and only their own output."""

import builtins
import re
import shlex
from pathlib import PurePath, PureWindowsPath

from scrabble_ref.game.events import Fault, Illegal
from scrabble_ref.plugin.entry import bundled_players
from scrabble_ref.tournament.again import Again
from scrabble_ref.tournament.schedule import Fixture
from scrabble_ref.tournament.store import Store
from scrabble_ref.views.text import printable

LONGEST_TEXT = 8000

_CAUSES = {
    "exception": "raised an exception",
    "exit": "exited before the end",
    "crash": "crashed",
    "memory": "ran out of memory",
    "processes": "ran too many processes",
    "protocol": "broke the protocol",
    "timeout": "took too long to set up or to stop",
    "import": "could not be loaded",
}
_ROOT = r"(?:~?/|[A-Za-z]:\\)"
_QUOTED_FOLDERS = re.compile(rf"""(?<=["']){_ROOT}[^"'\n]*[/\\](?=[^"'\n/\\]*["'])""")
_BARE_FOLDERS = re.compile(rf"""(?<![\w./<-])(?:file://)?{_ROOT}(?:[^\s"'/\\]+[/\\])+""")


class Audience:
    """The whole class, or the `author` of one entry."""

    def __init__(self, store: Store, author: str | None) -> None:
        self.author = author
        self._again = Again(store)
        # No pattern can tell where a path with spaces ends, but these ones are known.
        paths = [PurePath(entrant.source) for entrant in store.entrants().values()]
        paths += [store.path.absolute()] if store.path else []
        folders = {path.parent for path in paths if path.is_absolute() and len(path.parts) > 2}
        self._folders = sorted(map(str, folders), key=len, reverse=True)

    def text(self, text: str) -> str:
        """What the author's own player wrote, with each path cut down to its file's name."""
        for folder in self._folders:
            text = re.sub(re.escape(folder) + r"(?:[/\\]|(?![\w.-]))", "", text)
        text = _BARE_FOLDERS.sub("", _QUOTED_FOLDERS.sub("", text))
        if len(text) > LONGEST_TEXT:
            text = f"{text[: LONGEST_TEXT // 2]}\n[…]\n{text[-LONGEST_TEXT // 2 :]}"
        return printable(text, keep="\n\t")

    def fault(self, name: str, fault: Fault) -> str:
        """A fault's message is the player's to choose, so others get only its kind."""
        if name == self.author:
            return self.text(fault.message)
        if fault.kind == "exception" and (error := _error_in(fault.message)):
            return f"raised {error}"
        return _CAUSES.get(fault.kind, "dropped out")

    def verdict(self, event: Illegal) -> str:
        if event.reason == "malformed" and event.player != self.author:
            return "What it handed in is not a board."  # the message would quote it
        return self.text(event.message)

    def set_aside(self, name: str, reason: str) -> str:
        if name == self.author:
            return self.text(reason)
        error = _error_in(reason)
        return f"could not play ({error})" if error else "could not play"

    def command(self, fixture: Fixture) -> str:
        """Plays the deal again, from a folder that holds the entries."""
        words = shlex.split(self._again.command(fixture))
        seats = slice(2, 2 + len(fixture.table))
        words[seats] = map(_entry, words[seats])
        if "--dictionary" in words:
            at = words.index("--dictionary") + 1
            words[at] = _file_name(words[at])
        return printable(shlex.join(words))


def _error_in(message: str) -> str | None:
    """The first of Python's own exceptions that a message names."""
    names = re.findall(r"\b[A-Z]\w*Error\b", message)
    return next((name for name in names if hasattr(builtins, name)), None)


def _entry(source: str) -> str:
    if source.startswith("exec:"):
        return "exec:" + shlex.join(map(_file_name, shlex.split(source.removeprefix("exec:"))))
    name = _file_name(source)
    misread = name.startswith("-") or (name != source and name in bundled_players())
    return f"./{name}" if misread else name


def _file_name(word: str) -> str:
    flag, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
    path = PureWindowsPath(value) if re.match(r"[A-Za-z]:\\", value) else PurePath(value)
    return flag + equals + path.name
