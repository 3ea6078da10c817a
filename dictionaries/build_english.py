"""Build english.txt from SCOWL 2020.12.07 and the two reviewed lists beside this script."""

import argparse
import re
import sys
import unicodedata
from pathlib import Path

HERE = Path(__file__).resolve().parent
REMOVE = HERE / "english-remove.txt"
ADD = HERE / "english-add.txt"
OUTPUT = HERE / "english.txt"

DEBIAN_FOLDER = Path("/usr/share/dict/scowl")
LARGEST_SIZE = 80
WORD_FILE = re.compile(r".+-words\.(?P<size>[0-9]+)")
WORD = re.compile(r"[a-z]{2,}")


class BuildError(Exception):
    """An input is missing or wrong; the message says how to mend it."""


def fold_accents(entry: str) -> str:
    # Unicode gives the slashed o no decomposition.
    decomposed = unicodedata.normalize("NFD", entry).replace("ø", "o")
    return "".join(letter for letter in decomposed if not unicodedata.combining(letter))


def read_text(path: Path) -> str:
    # Debian recodes SCOWL as UTF-8; SCOWL's own archive is Latin-1.
    data = path.read_bytes()
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("latin-1")


def read_scowl(folder: Path) -> set[str]:
    """Return the lower-case words of every spelling, up to LARGEST_SIZE."""
    paths = [
        path
        for path in folder.glob("*-words.*")
        if (name := WORD_FILE.fullmatch(path.name)) and int(name["size"]) <= LARGEST_SIZE
    ]
    if not paths:
        raise BuildError(
            f"{folder}: no SCOWL word files found. Install them with `apt-get install scowl`, "
            "or name the folder that holds english-words.10 and the rest."
        )
    entries = (fold_accents(line) for path in paths for line in read_text(path).splitlines())
    return {entry for entry in entries if WORD.fullmatch(entry)}


def read_reviewed(path: Path) -> set[str]:
    words: set[str] = set()
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        for word in line.partition("#")[0].split():
            if not WORD.fullmatch(word):
                raise BuildError(
                    f"{path.name}, line {number}: {word!r} is not a word. "
                    "Use two or more of the letters a-z."
                )
            words.add(word)
    return words


def mend(scowl: set[str], remove: set[str], add: set[str]) -> set[str]:
    """Apply both lists. An entry that changes nothing means a typo or another SCOWL."""
    for path, idle, cause in (
        (REMOVE, remove - scowl, "not in SCOWL"),
        (ADD, add & scowl, "already in SCOWL"),
    ):
        if idle:
            raise BuildError(
                f"{path.name}: {cause}: {', '.join(sorted(idle))}. "
                "Build from the whole of SCOWL 2020.12.07, or take these off the list."
            )
    return (scowl - remove) | add


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=DEBIAN_FOLDER,
        help="the folder of SCOWL's word files (default: %(default)s)",
    )
    folder = parser.parse_args().folder
    try:
        words = mend(read_scowl(folder), read_reviewed(REMOVE), read_reviewed(ADD))
        OUTPUT.write_bytes("".join(f"{word}\n" for word in sorted(words)).encode("ascii"))
    except (BuildError, OSError) as error:
        sys.exit(str(error))
    print(f"{OUTPUT.name}: {len(words):,} words")


if __name__ == "__main__":
    main()
