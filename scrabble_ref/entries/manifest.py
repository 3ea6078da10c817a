"""Reading `player.toml`, in which an author says how an entry is started.

The file states no version. One with `command` is of format 1, which ignores all other keys.
Format 2 adds `player`, which counts only where there is no command, and `build`.
"""

import re
import tomllib
from pathlib import PurePosixPath, PureWindowsPath
from typing import NamedTuple

from scrabble_ref.command_lines import split_command
from scrabble_ref.decoding import decode
from scrabble_ref.entries.files import MANIFEST, Files
from scrabble_ref.errors import ScrabbleError

_SLASHES = "Write paths with /, which works on Windows too."
_EXAMPLE = 'Write a line such as: command = "node player.js"'
_BUILD_EXAMPLE = 'Write a line such as: build = "gcc -O2 -o bot main.c"'
_PLAYER_EXAMPLE = 'player = "src/bot.py" or player = "src/bot.py:Name"'


class Manifest(NamedTuple):
    command: tuple[str, ...] | None = None
    """What starts a program in any language."""
    player_file: PurePosixPath | None = None
    """The file of a Python player, from the manifest's folder."""
    player_name: str | None = None
    build: str | tuple[str, ...] | None = None


def read_manifest(files: Files) -> Manifest:
    """`files` are those of the manifest's own folder."""
    text, _ = decode(files[MANIFEST].content)
    # No-break spaces come with text that is pasted from a web page.
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    try:
        keys = tomllib.loads("\n".join(text.splitlines()))
        command = keys.get("command")
        words = split_command(command) if isinstance(command, str) else command
    except (ValueError, RecursionError) as error:
        advice = f"{_SLASHES} {_EXAMPLE}" if "\\" in text else _EXAMPLE
        if "command" not in text and "player" in text:
            advice = f"{_SLASHES} Write {_PLAYER_EXAMPLE}."
        raise ScrabbleError(f"{MANIFEST} cannot be read: {error}. {advice}") from None
    build = _build(keys.get("build"), text, files)
    if command is None and isinstance(keys.get("player"), str):
        return Manifest(None, *_player(keys["player"], files), build)
    return Manifest(_command(words, text, files), build=build)


def _build(build: object, text: str, files: Files) -> str | tuple[str, ...] | None:
    """A number or a table is no command, and stays ignored as it is in format 1."""
    if not isinstance(build, (str, list)):
        return None
    try:
        words = split_command(build) if isinstance(build, str) else build
    except ValueError as error:
        raise ScrabbleError(
            f"{MANIFEST}: build cannot be read: {error}. {_BUILD_EXAMPLE}"
        ) from None
    if not words:
        return None
    if not all(isinstance(word, str) and "\0" not in word for word in words) or not words[0]:
        raise ScrabbleError(f"{MANIFEST} gives a build that cannot be run. {_BUILD_EXAMPLE}")
    _refuse_lost_backslashes("build", text, words, files)
    return build.strip() if isinstance(build, str) else tuple(build)


def _player(text: str, files: Files) -> tuple[PurePosixPath, str | None]:
    written, colon, name = text.strip().replace("\\", "/").partition(":")
    path = PurePosixPath(written)
    if (
        str(path) not in files
        or path.suffix.lower() != ".py"
        or (colon and not name.isidentifier())
    ):
        advice = "" if text.isprintable() else f" {_SLASHES}"
        raise ScrabbleError(
            f"{MANIFEST}: player = {text!r} names no Python file of the entry. "
            f"Give its path from {MANIFEST}, as in {_PLAYER_EXAMPLE}.{advice}"
        )
    return path, name or None


def _command(words: object, text: str, files: Files) -> tuple[str, ...]:
    if not (isinstance(words, list) and words and all(isinstance(word, str) for word in words)):
        raise ScrabbleError(
            f'{MANIFEST} gives no command. {_EXAMPLE}, or for Python: player = "bot.py"'
        )
    if not words[0].strip() or any("\0" in word for word in words):
        raise ScrabbleError(f"{MANIFEST} gives a command that cannot be run. {_EXAMPLE}")
    _refuse_lost_backslashes("command", text, words, files)
    return tuple(words)


def _refuse_lost_backslashes(key: str, text: str, words: list[str], files: Files) -> None:
    r"""TOML reads the `\n` of "bin\node" as a new line, and POSIX quoting drops a backslash."""
    line = re.search(rf"^\s*{key}\s*=([^#\r\n]*)", text, re.MULTILINE)
    for written in re.findall(r"""[^\s"',=\[\]]+""", line[1] if line else ""):
        path = written.replace("\\\\", "\\")
        if "\\" not in path or any(path in word or written in word for word in words):
            continue
        name = PureWindowsPath(path).as_posix()
        if any(f"{file}/".startswith(f"{name}/") for file in files):
            raise ScrabbleError(
                f"{MANIFEST}: a backslash in {path} is read as an escape. {_SLASHES}"
            )
