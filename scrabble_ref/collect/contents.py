"""From one hand-in to the files of its entry, or to the reason why it has nothing to play.

`entries.unpack` makes the project. Here the names of its files are put right: those that the site
changed, those that some system cannot write, and those that give their author away.
"""

import re
import sys
from pathlib import PurePosixPath
from typing import NamedTuple

from scrabble_ref.collect import names
from scrabble_ref.collect.export import UnreadableExport
from scrabble_ref.collect.sites import HandIn, Site
from scrabble_ref.entries import files as tree
from scrabble_ref.entries import unpack
from scrabble_ref.entries.files import EMPTY, MANIFEST, REASON, File, Files, is_clutter, real_files
from scrabble_ref.entries.imports import Mentions
from scrabble_ref.entries.layout import folder_of_all_code
from scrabble_ref.errors import ScrabbleError


class Contents(NamedTuple):
    files: Files
    reason: str | None = None
    closed_zips: bool = False
    """Whether a zip that cannot be unpacked, or holds a second player, was left as it is."""


def contents_of(hand_in: HandIn, site: Site, *, real_names: bool) -> Contents:
    try:
        files = _without_clutter(unpack.read_members(hand_in.files.items(), unpack.HAND_IN))
        files, closed_zips = unpack.joined(_unnumbered(files) if site.numbers_files else files)
        files = unpack.writable(_portable(files))
    except UnreadableExport:
        raise
    except ScrabbleError as problem:
        reason = str(problem)
        if not real_names and names.holds_name(reason, hand_in.name, hand_in.id, shortest=3):
            reason = "The hand-in cannot be unpacked. Zip the entry's own files again."
        return _set_aside({}, reason)
    if not real_names:
        files = names.without_name(files, hand_in.name, hand_in.id)
    if folder_of_all_code(files) is not None:
        return Contents(files, None, closed_zips)
    return _set_aside(real_files(files), _why(real_files(files)))


def _set_aside(files: Files, reason: str) -> Contents:
    kept = {p: f for p, f in files.items() if p.partition("/")[0].lower() != REASON.lower()}
    return Contents(kept | {REASON: File(f"{reason}\n".encode(errors="replace"))}, reason)


def _why(files: Files) -> str:
    kinds = sorted({PurePosixPath(path).suffix.lower() for path in files} - {""})
    if not files:
        return "No file was handed in, at most text or a link. Hand in the player as a .py file."
    if ".ipynb" in kinds:
        return "A notebook is not Python source. Hand in the player as a .py file."
    only = f", only {', '.join(kinds[:5])} files" if kinds else ""
    return (
        f"The hand-in has no .py file{only}. Hand in the player as a .py file or in a .zip. "
        f"Another language needs a {MANIFEST} that gives its command."
    )


def _unnumbered(files: Files) -> Files:
    """`player-2.py` as `player.py` again. Of two versions of the code, the later stays."""
    plain = {path: re.sub(r"(?<=.)-\d{1,3}(?=(\.\w+)?$)", "", path) for path in files}
    mentions, renamed = Mentions(files), {}
    for path, file in files.items():
        is_code = path.lower().endswith((".py", ".toml", ".zip"))
        in_series = not is_code and list(plain.values()).count(plain[path]) > 1
        stays = path == plain[path] or in_series or path in mentions
        renamed[path if stays else plain[path]] = file
    return renamed


def _without_clutter(files: Files) -> Files:
    """Taking off a site's prefix can leave a name such as `..`, which is clutter like any `.x`."""
    return {
        path: file
        for path, file in files.items()
        if all(part == EMPTY or (part and not is_clutter(part)) for part in path.split("/"))
    }


def _portable(files: Files) -> Files:
    """A name that the code uses, as in `import aux`, stays wherever it can be written."""
    mentions = Mentions({} if sys.platform == "win32" else files)
    odd = {part for path in files for part in path.split("/") if part != tree.portable(part)}
    unused = (name for name in odd if name.removesuffix(".py") not in mentions)
    return tree.renamed(files, {name: tree.portable(name) for name in unused})
