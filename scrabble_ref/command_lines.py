"""Commands as text: reading one that a user wrote, and quoting one for a user to paste."""

import os
import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path


def split_command(line: str) -> list[str]:
    """Quotes group words, as in a POSIX shell. On Windows a backslash belongs to a path.

    On every platform this undoes `shlex.join`, which is how a database stores a command.
    """
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    if sys.platform == "win32":
        lexer.escape = ""
    return list(lexer)


def through_shell(script: str) -> list[str]:
    """The command that has a shell run these lines, up to the first that fails."""
    if sys.platform != "win32":
        return ["sh", "-ec", script]
    # cmd reads only one line, and would not undo the quoting of that line as a whole.
    return ["cmd", "/c", *split_command(" && ".join(filter(str.strip, script.splitlines())))]


def with_program_suffix(command: Sequence[str], folder: Path) -> list[str]:
    """On Windows `gcc -o bot` writes bot.exe, so that is what `./bot` means in `folder`."""
    if sys.platform == "win32" and command and os.path.dirname(command[0]):
        for suffix in (".exe", ".bat", ".cmd"):
            if os.path.isfile(folder / (command[0] + suffix)):
                return [command[0] + suffix, *command[1:]]
    return list(command)


def for_shell(words: Iterable[str]) -> str:
    """The words, quoted for this machine's shell."""
    quote = _quote_for_windows if sys.platform == "win32" else shlex.quote
    return " ".join(map(quote, words))


def _quote_for_windows(word: str) -> str:
    """Double quotes are the only ones that both PowerShell and cmd know.

    Inside them PowerShell still runs `$(...)`, and ends the word at a curly quote, so those are
    escaped in its way. cmd takes that escape as text: it may miss the file, but runs nothing.
    """
    if re.fullmatch(r"--?[\w-]+|(?!-)[\w./\\:+-]+", word):
        return word
    word = re.sub(r"[$`“”„]", r"`\g<0>", word)
    # A program reads backslashes before a quote in pairs.
    word = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word)
    return '"' + word.replace('"', '""') + '"'


def flag(keyword: str) -> str:
    """`--final-tiles` for `final_tiles`."""
    return "--" + keyword.replace("_", "-")
