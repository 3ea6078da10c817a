"""Writing a first player and its test."""

import keyword
import os
import re
import sys
from pathlib import Path

from scrabble_ref.bundled import starter_template
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.saving import save

# Names that the starter uses itself, so the player cannot be given one of them.
_TAKEN = {"attempts", "build", "check", "player", "longest_first", "range", "len", "sorted"}
_TAKEN |= {"add_word_down", "Board", "Counter", "PlayScrabble"}


def write_starter(name: str, style: str) -> tuple[Path, Path]:
    """Write both files or neither, and never over one that exists."""
    folder, stem = os.path.split(name.removesuffix(".py"))
    if not re.fullmatch(r"\w[\w -]{0,80}", stem):
        raise ScrabbleError(f"{name!r} will not do as a name. Use letters, digits, _ and -.")
    if stem in sys.stdlib_module_names | {"scrabble_ref", "pytest", "conftest"}:
        raise ScrabbleError(f"{stem}.py would hide Python's own {stem}. Choose another name.")
    player, test = Path(folder, f"{stem}.py"), Path(folder, f"test_{stem}.py")
    for path in (player, test):
        if os.path.lexists(path):
            raise ScrabbleError(
                f"{path} exists already, and was left as it is. Choose another name."
            )
    words = re.findall(r"[^\W_]+", stem)
    values = {
        "file": player.name,
        "function": _identifier("_".join(words).lower(), "my_player"),
        "Class": _identifier("".join(word[0].upper() + word[1:] for word in words), "MyPlayer"),
    }
    unfinished = []
    try:
        player.parent.mkdir(parents=True, exist_ok=True)
        for path, template in ((player, style), (test, "test")):
            path.touch(exist_ok=False)  # claims the name
            unfinished.append(path)
            save(path, starter_template(template, **values).encode())
        unfinished.clear()
    except OSError as error:
        raise ScrabbleError(f"{player} cannot be written: {error.strerror}.") from None
    finally:
        for path in unfinished:
            path.unlink()
    return player, test


def _identifier(name: str, otherwise: str) -> str:
    return (
        name
        if name.isidentifier() and not keyword.iskeyword(name) and name not in _TAKEN
        else otherwise
    )
