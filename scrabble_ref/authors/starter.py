"""Writing a first player and its test."""

import keyword
import os
import re
import sys
from pathlib import Path
from string import Template

from scrabble_ref.errors import ScrabbleError

STYLES = ("function", "class")

_STARTERS = Path(__file__).parent / "starters"
_TAKEN = {"build", "check", "player", "longest_first", "range", "len", "sorted"}
_TAKEN |= {"Board", "Counter", "PlayScrabble"}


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
        "build": _template("build").rstrip(),
    }
    written = []
    try:
        player.parent.mkdir(parents=True, exist_ok=True)
        for path, template in ((player, style), (test, "test")):
            with path.open("x", encoding="utf-8") as file:
                written.append(path)
                file.write(Template(_template(template)).substitute(values))
    except OSError as error:
        for path in written:
            path.unlink()
        raise ScrabbleError(f"Cannot write {player}: {error.strerror}.") from None
    return player, test


def _template(name: str) -> str:
    return (_STARTERS / f"{name}.txt").read_text(encoding="utf-8")


def _identifier(name: str, otherwise: str) -> str:
    return (
        name
        if name.isidentifier() and not keyword.iskeyword(name) and name not in _TAKEN
        else otherwise
    )
