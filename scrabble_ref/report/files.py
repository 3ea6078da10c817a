"""Writing reports to disk: one page, or a folder with a private report for each entry.

An entry's name is its author's choice, so it is made safe before it names a file. Each file of a
folder ends with a checksum of the rest. That tells a report that may be replaced from any other
file, and from one that the organiser has since written comments in.
"""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from scrabble_ref.decoding import read_file_past
from scrabble_ref.entries.files import portable
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.report.tally import Tallies
from scrabble_ref.saving import check_writable, save, standard_stream_at
from scrabble_ref.store.database import open_store
from scrabble_ref.store.database_file import is_database

if TYPE_CHECKING:
    from scrabble_ref.report.render import Reports

LONGEST_NAME = 50
"""A character may take four bytes, and a file's name 255."""
LARGEST_FILE = 100_000_000
"""A larger file is no report, and is not read."""


def write_report(
    db: str, path: str, author: str | None = None, *, so_far: Tallies | None = None
) -> None:
    """The public report, or the private one for the `author` of an entry."""
    from scrabble_ref.report.render import Reports  # jinja2 and numpy are slow to import

    check_report_path(path, db)
    with open_store(db) as store:
        page = Reports(store, so_far).render(author)
    save(Path(path), page.encode("utf-8", "backslashreplace"))


def check_report_path(path: str, db: str | None = None, what: str = "report") -> None:
    """Before any game is played, refuse a path that is unwritable or holds some other file."""
    real = os.path.realpath(path)
    own_files = [os.path.realpath(db) + suffix for suffix in ("", "-journal", "-lock") if db]
    if real in own_files or is_database(path):
        raise ScrabbleError(
            f"{path} is a database, and the {what} would overwrite it. "
            f"Name another file, such as {what}.html."
        )
    check_writable(Path(path))
    if os.path.isfile(path) and not _may_hold_a_page(Path(path)):
        raise ScrabbleError(
            f"{path} exists and is not a web page, so the {what} does not replace it. "
            f"Name another file, such as {what}.html."
        )


def _may_hold_a_page(path: Path) -> bool:
    if path.suffix.lower() in (".html", ".htm") or standard_stream_at(path):
        return True
    with suppress(OSError):
        return read_file_past(100, path).lstrip()[:15] in (b"", b"<!doctype html>")
    return False


def write_each(db: str, folder: Path, authors: Collection[str] = ()) -> dict[str, Path]:
    """Return each author's file: by default, everyone's. If any is in the way, none is written."""
    from scrabble_ref.report.render import Reports

    with open_store(db) as store:
        reports = Reports(store)
        paths = _free_paths(reports, authors or reports.authors, folder)
        for author, path in paths.items():
            page = reports.render(author).encode("utf-8", "backslashreplace")
            save(path, page + _checksum_line(page))
    return paths


def _free_paths(reports: "Reports", authors: Collection[str], folder: Path) -> dict[str, Path]:
    for author in authors:
        reports.check_author(author)
    names = file_names(reports.authors)
    paths = {author: folder / names[author] for author in authors}
    for path in paths.values():
        if os.path.lexists(path) and not _is_ours(path):
            raise ScrabbleError(
                f"{path} was not written by `report --each`, or has been changed since, so "
                "nothing was written. Move it, or name another folder."
            )
    make_folder(folder)
    return paths


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ScrabbleError(
            f"The folder {folder} cannot be made: {error.strerror}. Name another."
        ) from None


def file_names(names: Collection[str]) -> dict[str, str]:
    """A name that has to be changed gets a hash of itself, so that it is nobody else's."""
    uses = Counter(name.casefold() for name in names)  # Windows and macOS ignore case
    files = {}
    for name in names:
        stem = portable(re.sub(r"[^\w #.,()+-]|^[ .-]", "_", name[:LONGEST_NAME]))
        if stem != name or not stem or uses[name.casefold()] > 1:
            # No name keeps a ~, so this cannot be the file of a name that was left as it is.
            stem += "~" + hashlib.sha256(name.encode()).hexdigest()[:16]
        files[name] = f"{stem}.html"
    return files


def _checksum_line(page: bytes) -> bytes:
    return f"\n<!-- scrabble-ref report --each {hashlib.sha256(page).hexdigest()} -->\n".encode()


def _is_ours(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file() and not path.is_symlink() and path.stat().st_size <= LARGEST_FILE:
            content = path.read_bytes()
            return content.endswith(_checksum_line(content[: -len(_checksum_line(b""))]))
    return False
