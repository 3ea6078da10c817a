"""The file that a report is written to."""

import os
from pathlib import Path

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.tournament.database import is_database


def check_destination(path: str, db: str) -> None:
    """Refuse now what would fail, or do harm, once the games are played."""
    real = os.path.realpath(path)
    own_files = [os.path.realpath(db) + suffix for suffix in ("", "-journal", "-lock")]
    if real in own_files or is_database(path):
        raise ScrabbleError(
            f"{path} is a database, and the report would overwrite it. "
            "Name another file, such as report.html."
        )
    try:
        if not os.path.exists(path):
            open(path, "ab").close()
            os.unlink(real)
        elif os.path.isfile(path) or os.path.isdir(path):  # opening a pipe would end its reader
            open(path, "ab").close()
    except OSError as error:
        raise _unwritable(path, error) from None


def save(page: str, path: str) -> None:
    try:
        Path(path).write_bytes(page.encode("utf-8", "backslashreplace"))
    except OSError as error:
        raise _unwritable(path, error) from None


def _unwritable(path: str, error: OSError) -> ScrabbleError:
    return ScrabbleError(
        f"The report cannot be written to {path}: {error.strerror}. "
        "Name a file in a folder that you can write to."
    )
