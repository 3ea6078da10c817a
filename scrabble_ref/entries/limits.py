"""How large an entry may be, so that one hand-in cannot use up a whole class's time or memory."""

import re
from itertools import islice
from pathlib import Path

from scrabble_ref.entries.files import MANIFEST, File, Files, add_parents, is_placeholder
from scrabble_ref.errors import ScrabbleError

MOST_BYTES = 100 * 2**20
MOST_FILES = 5000
MOST_FOLDERS = 10_000
DEEPEST = 64
LONGEST_PATH = 800
LONGEST_NAME = 255
"""Both are in bytes."""
LARGEST_MANIFEST = 2**14
MOST_PYTHON = 20 * 2**20
MOST_TOKENS = 1_000_000
"""Of Python, with its line ends. Parsing takes time and memory mostly for these."""
LARGEST_ZIP = 500 * 2**20
MOST_ZIP_MEMBERS = 200_000
"""These two count what is left behind as well, such as a virtual environment."""

_TOKEN = re.compile(rb"""["']?[\w\x80-\xff]+["']?|\S|\r?\n|\r""")


class TooLarge(ScrabbleError):
    def __init__(self, label: str, limit: str) -> None:
        super().__init__(f"{label} is too large: {limit}. Leave out what the player does not need.")
        self.label, self.limit = label, limit


class Tally:
    """Counts an entry's files as they are listed, and stops at the first that passes a limit."""

    def __init__(self, label: str, *, will_unzip: bool = False) -> None:
        """With `will_unzip`, zips count as zips, as most of one may be left behind."""
        self._label, self._will_unzip = label, will_unzip
        self.files = self.size = self.tokens = self._python = self._zipped = 0
        self.folders: set[str] = set()

    def add(self, path: str, size: int) -> None:
        if path.count("/") > DEEPEST:
            raise TooLarge(self._label, f"an entry's folders may lie {DEEPEST} deep")
        if is_too_long(path):
            most = f"a name may have {LONGEST_NAME} bytes, and a path {LONGEST_PATH}"
            raise TooLarge(self._label, f"a file has too long a name ({most})")
        add_parents(path, self.folders)
        self.files += not is_placeholder(path)
        is_zip = self._will_unzip and path.lower().endswith(".zip")
        self.size += size * (not is_zip)
        self._zipped += size * is_zip
        self._python += size * path.lower().endswith(".py")
        check_zip_size(self._label, self._zipped)
        if self.files > MOST_FILES or self.size > MOST_BYTES:
            most = f"{MOST_FILES:,} files and {MOST_BYTES // 2**20} MB once unpacked"
            raise TooLarge(self._label, f"an entry may hold {most}")
        if self._python > MOST_PYTHON:
            raise TooLarge(self._label, f"an entry's Python may take up {MOST_PYTHON // 2**20} MB")
        if len(self.folders) > MOST_FOLDERS:
            raise TooLarge(self._label, f"an entry may hold {MOST_FOLDERS:,} folders")
        if size > LARGEST_MANIFEST and path.rpartition("/")[2] == MANIFEST:
            raise TooLarge(MANIFEST, f"it may hold {LARGEST_MANIFEST // 2**10} KB")

    def add_content(self, path: str, file: File) -> File:
        if path.lower().endswith(".py"):
            self.tokens += sum(1 for _ in islice(_TOKEN.finditer(file.content), MOST_TOKENS + 1))
        if self.tokens > MOST_TOKENS:
            most = f"{MOST_TOKENS:,} words, signs and line ends"
            raise TooLarge(self._label, f"an entry's Python may hold {most}")
        return file


def is_too_long(path: str) -> bool:
    data = path.encode(errors="replace")
    return len(data) > LONGEST_PATH or max(map(len, data.split(b"/"))) > LONGEST_NAME


def check_zip_size(label: str, size: int) -> None:
    if size > LARGEST_ZIP:
        raise TooLarge(label, f"a zip may take up {LARGEST_ZIP // 2**20} MB")


def check_total(label: str, files: Files) -> None:
    tally = Tally(label)
    for path, file in files.items():
        tally.add(path, len(file.content))
        tally.add_content(path, file)


def read_file(path: Path) -> File:
    """One that is larger than a whole entry is refused unread."""
    status = path.stat()
    Tally(path.name, will_unzip=True).add(path.suffix, status.st_size)
    return File(path.read_bytes(), bool(status.st_mode & 0o100))
