"""`player.toml`: how to start an entry that is written in another language."""

import shlex
import tomllib

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.plugin.gather import Files

MANIFEST = "player.toml"
_EXAMPLE = 'Write a line such as: command = "node player.js"'


def command_in(files: Files) -> tuple[str, ...] | None:
    if MANIFEST not in files:
        return None
    content = files[MANIFEST].content
    try:
        utf16 = content.startswith((b"\xff\xfe", b"\xfe\xff"))
        text = content.decode("utf-16" if utf16 else "utf-8-sig")
        command = tomllib.loads("\n".join(text.splitlines())).get("command")
        words = shlex.split(command) if isinstance(command, str) else command
    except (ValueError, RecursionError) as error:
        raise ScrabbleError(f"{MANIFEST} cannot be read: {error}. {_EXAMPLE}") from None
    if not (isinstance(words, list) and words and all(isinstance(word, str) for word in words)):
        raise ScrabbleError(f"{MANIFEST} gives no command. {_EXAMPLE}")
    return tuple(words)
