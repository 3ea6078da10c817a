"""People's names, and the names of files: comparing them, and keeping one out of the other.

A fault's message and traceback name a file, and they are stored. So a file or folder that is named
after its author is renamed. Code is never edited, so a name that the code needs has to stay.
"""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from anyascii import anyascii

from scrabble_ref.entries.files import (
    EMPTY,
    MANIFEST,
    Files,
    is_clutter,
    portable,
    python_in,
    real_files,
    renamed,
)
from scrabble_ref.entries.imports import is_test, scan
from scrabble_ref.entries.layout import DOCUMENT
from scrabble_ref.entries.mentions import Mentions

# Tools look for files of these names, whoever's name they may be part of.
_CONVENTIONAL = {
    *("player", "main", "init", "src", "lib", "data", "test", "tests", "words", "requirements"),
    *("build", "cargo", "go", "java", "makefile", "mod", "package"),
}

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_HOME = re.compile(r"[/\\](?:Users|home)[/\\]+([^/\\]{1,50})")

Authors = Sequence[tuple[str, str]]
"""Each name and id that a hand-in's authors go by."""


def is_entry_name(name: str) -> bool:
    """Whether a folder can have this name, and a tournament would take it for an entry."""
    is_database = name.lower().endswith((".db", ".db-journal", ".db-lock"))
    return name == portable(name) and len(name) <= 60 and not (is_clutter(name) or is_database)


def words_of(text: str) -> list[str]:
    """In lower case and without accents. `AdaÅsh_2` is `ada`, `ash` and `2`."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", plain).casefold())


def holds_name(text: str, name: str, id: str, shortest: int = 2) -> bool:
    """Whether `text` has the id, or a part of the name of at least `shortest` letters.

    The name may be typed without its own letters, as `walesa`, `mueller` or `petrov` for Петров.
    """
    if len(login := id.partition("@")[0]) > 3 and login.casefold() in text.casefold():
        return True
    words = {word for spelling in {text, anyascii(text)} for word in words_of(spelling)}
    words = {word for word in words if len(word) >= shortest} - _CONVENTIONAL
    spellings = {name, anyascii(name), anyascii(name.translate(_UMLAUTS))}
    return any(_has_a_part(words, spelling) for spelling in spellings)


def _has_a_part(words: set[str], name: str) -> bool:
    parts = [word for word in words_of(name) if word.isalpha()][:10]
    joined = "".join(parts)  # Canvas gives only this, with the surname first
    pairs = list(itertools.permutations(parts, 2))
    short = {*parts, *(a[0] + b for a, b in pairs if len(b) > 2)}
    long = [text for text in (*parts, *(a + b for a, b in pairs)) if len(text) > 3]
    return any(
        word in short
        or (len(parts) == 1 and (joined.startswith(word) or joined.endswith(word)))
        or (len(word) > 4 and word in joined * 2)
        or any(text in word for text in long)
        for word in words
    )


def shows_author(text: str, authors: Authors, shortest: int = 2) -> bool:
    return any(holds_name(text, name, id, shortest) for name, id in authors)


def without_name(files: Files, authors: Authors) -> Files:
    """With `student` for each name of a file or folder that holds the name and that no code uses.

    The new names do not depend on the alias, so the same hand-in always has the same digest.
    """
    # Empty folders come last, so that they change no file's new name.
    parts = _parts(real_files(files))
    parts += sorted(set(_parts(files)).difference(parts))
    named = [part for part in parts if shows_author(_split(part, authors)[0], authors)]
    taken, mentions, new_names = {part.casefold() for part in parts}, Mentions(files), {}
    numbers = defaultdict[str, Iterator[int]](lambda: itertools.count(1))
    code = {part for path in python_in(files) for part in path.split("/")}
    for part in named:
        stem, suffix = _split(part, authors)
        is_data = not (part in code or DOCUMENT.search(part.lower()))
        if not (stem in mentions or (is_data and mentions.may_open(part))):
            base = "test_student" if is_test(part) else "student"
            names = (f"{base}{n if n > 1 else ''}{suffix}" for n in numbers[base + suffix])
            new_names[part] = next(new for new in names if new.casefold() not in taken)
            taken.add(new_names[part].casefold())
    return renamed(files, new_names)


def _parts(files: Files) -> list[str]:
    return sorted({part for path in files for part in path.split("/")} - {EMPTY})


def _split(part: str, authors: Authors) -> tuple[str, str]:
    """The stem and the suffix. `Ada.Ashgrove` has no suffix."""
    path = PurePosixPath(part)
    is_name = path.suffix.lower() != ".toml" and shows_author(path.suffix, authors, shortest=4)
    return (part, "") if is_name else (path.stem, path.suffix)


def code_shows_name(files: Files, authors: Authors) -> bool:
    """Whether a traceback could still show the name, in a path or as a function or class.

    So could the message for a file that the manifest names, or that lies in the author's home.
    """
    shown = _parts(files)
    for path, file in files.items():
        if path.lower().endswith(".py") and not is_test(path):
            shown += re.findall(r"^(?:def|class) +(\w+)", file.content.decode("latin-1"), re.M)
            shown += _HOME.findall("\n".join(scan(file.content).strings))
        elif path.rpartition("/")[2] == MANIFEST:
            shown += re.findall(r"""["']([^"'\n]+)""", file.content.decode(errors="replace"))
    return shows_author(" ".join(shown), authors, shortest=3)
