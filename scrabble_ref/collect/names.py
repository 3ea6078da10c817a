"""People's names, and the names of files: comparing them, and keeping one out of the other.

A fault's message and traceback name a file, and they are stored. So a file or folder that is named
after its author is renamed. Code is never edited, so a name that the code needs has to stay.
"""

import ast
import itertools
import re
import unicodedata
from pathlib import Path, PurePosixPath

from scrabble_ref.entries.files import EMPTY, Files, is_clutter, portable, real_files
from scrabble_ref.entries.sources import is_test, parse
from scrabble_ref.errors import ScrabbleError

# Tools look for files of these names, whoever's name they may be part of.
_CONVENTIONAL = {
    *("player", "main", "init", "src", "lib", "data", "test", "tests", "words", "requirements"),
    *("build", "cargo", "go", "java", "makefile", "mod", "package"),
}
_NEVER_RUN = (".md", ".rst", ".txt", ".pdf", ".doc", ".docx", ".html", ".ipynb", ".zip", ".log")


def is_entry_name(name: str) -> bool:
    """Whether a folder can have this name, and a tournament would take it for an entry."""
    is_database = name.lower().endswith((".db", ".db-journal", ".db-lock"))
    return name == portable(name) and len(name) <= 60 and not (is_clutter(name) or is_database)


def words_of(text: str) -> list[str]:
    """In lower case and without accents. `AdaÅsh_2` is `ada`, `ash` and `2`."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", plain).casefold())


def holds_name(text: str, name: str, id: str, shortest: int = 2) -> bool:
    """Whether `text` has the id, or a part of the name of at least `shortest` letters."""
    parts = [word for word in words_of(name) if word.isalpha()]
    joined = "".join(parts)  # Canvas gives only this, with the surname first
    if len(id) > 3 and id.partition("@")[0].casefold() in text.casefold():
        return True
    return any(
        word in parts
        or (len(parts) == 1 and (joined.startswith(word) or joined.endswith(word)))
        or (len(word) > 4 and word in joined * 2)
        or any(len(part) > 3 and part in word for part in parts)
        for word in words_of(text)
        if len(word) >= shortest and word not in _CONVENTIONAL
    )


def mentions(files: Files) -> str:
    """All the text by which the code could name a file: in Python, its imports and strings."""
    found = []
    for path, file in files.items():
        if path.lower().endswith(".py"):
            found += [] if is_test(path) else _imports_and_strings(file.content)
        elif path.endswith("CMakeLists.txt") or not path.lower().endswith(_NEVER_RUN):
            found += [] if b"\0" in file.content else [file.content.decode(errors="replace")]
    return unicodedata.normalize("NFC", "\n".join(found))


def is_mentioned(name: str, mentioned: str) -> bool:
    return name in mentioned and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", mentioned))


def _imports_and_strings(source: bytes) -> list[str]:
    try:
        nodes = list(ast.walk(parse(Path(), source)))
    except ScrabbleError:
        return []  # it cannot run, so it needs nothing
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    found = []
    for node in nodes:
        match node:
            case ast.alias(name=text) | ast.ImportFrom(module=str(text)):
                found.append(text)
            # A string with a space in it, such as an author's name, is seldom a module's.
            case ast.Constant(value=str(text)) if node not in docstrings:
                if " " not in text or re.search(r"/|\.\w+$", text):
                    found.append(text)
    return found


def without_name(files: Files, name: str, id: str) -> Files:
    """With `student` for each name of a file or folder that holds the name and that no code uses.

    The new names do not depend on the alias, so the same hand-in always has the same digest.
    """
    # Empty folders come last, so that they change no file's new name.
    parts = _parts(real_files(files))
    parts += sorted(set(_parts(files)).difference(parts))
    named = [part for part in parts if holds_name(_split(part, name, id)[0], name, id)]
    mentioned = mentions(files) if named else ""
    taken, renamed = {part.casefold() for part in parts}, {}
    for part in named:
        stem, suffix = _split(part, name, id)
        if not is_mentioned(stem, mentioned):
            base = "test_student" if is_test(part) else "student"
            names = (f"{base}{n if n > 1 else ''}{suffix}" for n in itertools.count(1))
            renamed[part] = next(new for new in names if new.casefold() not in taken)
            taken.add(renamed[part].casefold())
    return {"/".join(renamed.get(p, p) for p in path.split("/")): f for path, f in files.items()}


def _parts(files: Files) -> list[str]:
    return sorted({part for path in files for part in path.split("/")} - {EMPTY})


def _split(part: str, name: str, id: str) -> tuple[str, str]:
    """The stem and the suffix. `Ada.Ashgrove` has no suffix."""
    path = PurePosixPath(part)
    is_name = path.suffix.lower() != ".toml" and holds_name(path.suffix, name, id, shortest=4)
    return (part, "") if is_name else (path.stem, path.suffix)


def code_shows_name(files: Files, name: str, id: str) -> bool:
    """Whether a traceback could still show the name, in a path or as a function or class."""
    shown = _parts(files)
    for path, file in files.items():
        if path.lower().endswith(".py") and not is_test(path):
            shown += re.findall(r"^(?:def|class) +(\w+)", file.content.decode("latin-1"), re.M)
    return holds_name(" ".join(shown), name, id, shortest=3)
