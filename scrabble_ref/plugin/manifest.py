"""`player.toml`: how to start an entry that is written in another language."""

import shlex
import tomllib

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.plugin.gather import Files

MANIFEST = "player.toml"
_EXAMPLE = 'Write a line such as: command = "node player.js"'


def command_in(files: Files) -> tuple[str, ...] | None:
    if MANIFEST not in files:
        _refuse_misnamed(files)
        return None
    content = files[MANIFEST].content
    try:
        utf16 = content.startswith((b"\xff\xfe", b"\xfe\xff"))
        text = content.decode("utf-16" if utf16 else "utf-8-sig")
        text = text.replace("\N{NO-BREAK SPACE}", " ")  # as pasted from a web page
        command = tomllib.loads("\n".join(text.splitlines())).get("command")
        words = shlex.split(command) if isinstance(command, str) else command
    except (ValueError, RecursionError) as error:
        raise ScrabbleError(f"{MANIFEST} cannot be read: {error}. {_EXAMPLE}") from None
    if not (isinstance(words, list) and words and all(isinstance(word, str) for word in words)):
        raise ScrabbleError(f"{MANIFEST} gives no command. {_EXAMPLE}")
    if not words[0].strip() or any("\0" in word for word in words):
        raise ScrabbleError(f"{MANIFEST} gives a command that cannot be run. {_EXAMPLE}")
    return tuple(words)


def _refuse_misnamed(files: Files) -> None:
    if any(name.endswith(".py") for name in files):
        return
    for name in files:
        if name.rpartition("/")[2].lower() in (MANIFEST, f"{MANIFEST}.txt"):
            raise ScrabbleError(
                f"There is no {MANIFEST} at the top of the entry. "
                f"Rename {name} to {MANIFEST}, and keep just one."
            )
