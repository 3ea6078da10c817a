"""Reading `player.toml`, in which an author says how an entry is built and started."""

import re
from pathlib import PurePosixPath, PureWindowsPath
from typing import NamedTuple

from scrabble_ref.command_lines import split_command
from scrabble_ref.decoding import decode, parse_toml
from scrabble_ref.entries.files import MANIFEST, Files
from scrabble_ref.errors import ScrabbleError

_SLASHES = "Write paths with /, which works on Windows too."
_EXAMPLES = {
    "command": 'Write a line such as: command = "node player.js"',
    "build": 'Write a line such as: build = "gcc -O2 -o bot main.c"',
}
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
    try:
        keys = parse_toml(text)
    except (ValueError, RecursionError) as error:
        advice = f"{_SLASHES} " * ("\\" in text) + _EXAMPLES["command"]
        if "command" not in text and "player" in text:
            advice = f"{_SLASHES} Write {_PLAYER_EXAMPLE}."
        raise ScrabbleError(f"{MANIFEST} cannot be read: {error}. {advice}") from None
    build = None
    if (line := keys.get("build", "")) not in ("", []):
        words = _words("build", line, text, files)
        build = line.strip() if isinstance(line, str) else words  # a line may need a shell
    if "command" in keys:
        return Manifest(_words("command", keys["command"], text, files), build=build)
    if isinstance(keys.get("player"), str):
        return Manifest(None, *_player(keys["player"], files), build)
    raise ScrabbleError(
        f'{MANIFEST} gives no command. {_EXAMPLES["command"]}, or for Python: player = "bot.py"'
    )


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


def _words(key: str, value: object, text: str, files: Files) -> tuple[str, ...]:
    try:
        words = split_command(value) if isinstance(value, str) else value
    except ValueError as error:
        raise ScrabbleError(
            f"{MANIFEST}: {key} cannot be read: {error}. {_EXAMPLES[key]}"
        ) from None
    if not (
        isinstance(words, list)
        and all(isinstance(word, str) and "\0" not in word for word in words)
        and "".join(words[:1]).strip()
    ):
        raise ScrabbleError(f"{MANIFEST} gives a {key} that cannot be run. {_EXAMPLES[key]}")
    _refuse_lost_backslashes(key, text, words, files)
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
