"""From one hand-in to the files of its entry, or to the reason why it has nothing to play.

`entries.unpack` makes the project. Here the names of its files are put right: those that the site
changed, those that some system cannot write, and those that give their author away.
"""

import re
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from scrabble_ref.collect import names
from scrabble_ref.collect.export import UnreadableExport, Uploads
from scrabble_ref.collect.sites.site import EARLIER_ATTEMPT, EARLIER_VERSION, HIDDEN, HandIn, Site
from scrabble_ref.entries import files as tree
from scrabble_ref.entries import unpack
from scrabble_ref.entries.files import EMPTY, MANIFEST, REASON, File, Files, is_clutter, real_files
from scrabble_ref.entries.imports import scan
from scrabble_ref.entries.layout import (
    folder_of_all_code,
    holds_player,
    project_in,
    refuse_misnamed_manifest,
)
from scrabble_ref.entries.limits import Tally, TooLarge
from scrabble_ref.entries.listing import Member
from scrabble_ref.entries.mentions import Mentions
from scrabble_ref.errors import ScrabbleError

_MOST_ATTEMPTS_SEARCHED = 3
_NUMBERED = re.compile(
    r"(?<=.)-(?:\d{1,3}|(?P<uuid>[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}))"
    r"(?=(?:\.[A-Za-z][A-Za-z\d]*)*(?:\.\w+)?$)"
)


@dataclass
class Contents:
    files: Files = field(default_factory=dict)
    reason: str | None = None
    """Why it cannot play."""
    closed_zips: bool = False
    """Whether a zip that cannot be unpacked, or holds a second player, was left as it is."""
    used: list[str] = field(default_factory=list)
    """The paths in the download of the files that are in the entry, or were unpacked into it."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The reason for each of the other paths."""
    shows_name: bool = False
    earlier_player: str | None = None
    """The time of an earlier attempt that has a player, if this one has none."""

    def set_aside(self, reason: str) -> None:
        kept = {
            p: f
            for p, f in real_files(self.files).items()
            if p.partition("/")[0].lower() != REASON.lower()
        }
        self.files = kept | {REASON: File(f"{reason}\n".encode(errors="replace"))}
        self.reason = reason

    def give_up(self, reason: str) -> None:
        self.left_out |= dict.fromkeys(self.used, "its hand-in is set aside")
        self.files, self.used = {}, []
        self.set_aside(reason)


def contents_of(hand_in: HandIn, site: Site, authors: names.Authors) -> Contents:
    """No name of the `authors` is left where it can be avoided."""
    contents = _unpacked(hand_in.files, site, authors, hand_in.problem)
    contents.left_out |= hand_in.left_out
    for attempt in hand_in.earlier.values():
        contents.left_out |= dict.fromkeys(_paths(attempt), EARLIER_ATTEMPT)
    contents.files = names.without_name(contents.files, authors)
    if not holds_player(contents.files):
        latest = list(reversed(hand_in.earlier))[:_MOST_ATTEMPTS_SEARCHED]
        playable = (
            t for t in latest if holds_player(_unpacked(hand_in.earlier[t], site, []).files)
        )
        contents.earlier_player = next(playable, None)
    if contents.reason or folder_of_all_code(contents.files) is None:
        reason = contents.reason or _why(real_files(contents.files))
        if contents.earlier_player:
            reason = (
                f"The last attempt has no player, but an earlier attempt has one, that of "
                f"{contents.earlier_player}. Only the last counts. {contents.reason or ''}"
            )
        contents.set_aside(reason.strip())
    else:
        try:
            project_in(contents.files, unpack.HAND_IN, "-")
        except ScrabbleError as problem:  # a contest will give this reason too
            contents.reason = str(problem)
    contents.shows_name = REASON not in contents.files and names.code_shows_name(
        contents.files, authors
    )
    scan.cache_clear()  # or it would keep a whole class's code
    return contents


def _unpacked(
    uploads: Uploads, site: Site, authors: names.Authors, problem: str | None = None
) -> Contents:
    shown = {name: upload for name, upload in uploads.items() if not _is_hidden(name)}
    contents = Contents(used=_paths(shown))
    contents.left_out = dict.fromkeys(set(_paths(uploads)).difference(contents.used), HIDDEN)
    try:
        if problem:
            raise ScrabbleError(problem)
        members = ((name, Member(upload.size, upload.read)) for name, upload in shown.items())
        read = unpack.read_members(members, Tally(unpack.HAND_IN, will_unzip=True))
        latest = _unnumbered(read) if site.numbers_files else read
        files, contents.closed_zips = unpack.joined(latest)
        contents.files = unpack.writable(_portable(files))
    except UnreadableExport:
        raise
    except ScrabbleError as error:
        contents.give_up(_without_name(error, authors))
        return contents
    # Renaming a file leaves it the same object.
    is_latest, is_kept = ({id(file) for file in f.values()} for f in (latest, contents.files))
    for name, file in real_files(read).items():
        if id(file) not in is_latest:
            contents.left_out[shown[name].path] = EARLIER_VERSION
        elif id(file) not in is_kept and not name.lower().endswith(".zip"):
            contents.left_out[shown[name].path] = "another file of its hand-in takes its place"
    contents.used = [path for path in contents.used if path not in contents.left_out]
    return contents


def _without_name(error: ScrabbleError, authors: names.Authors) -> str:
    if isinstance(error, TooLarge):  # only its label is the student's
        return str(TooLarge(unpack.HAND_IN, error.limit) if error.label != MANIFEST else error)
    if names.shows_author(str(error), authors, shortest=3):
        return "The hand-in cannot be unpacked. Zip the entry's own files again."
    return str(error)


def _paths(uploads: Uploads) -> list[str]:
    return [upload.path for name, upload in uploads.items() if not tree.is_placeholder(name)]


def _why(files: Files) -> str:
    kinds = sorted({PurePosixPath(path).suffix.lower() for path in files} - {""})
    if not files:
        return "No file was handed in, at most text or a link. Hand in the player as a .py file."
    try:
        refuse_misnamed_manifest(files)
    except ScrabbleError as problem:
        return str(problem)
    if ".ipynb" in kinds:
        return "A notebook is not Python source. Hand in the player as a .py file."
    only = f", only {', '.join(kinds[:5])} files" if kinds else ""
    return (
        f"The hand-in has no .py file{only}. Hand in the player as a .py file or in a .zip. "
        f"Another language needs a {MANIFEST} that gives its command."
    )


def _unnumbered(files: Files) -> Files:
    """`player-2.py` as `player.py` again. Of two versions of the code, the later stays."""
    plain = {path: _NUMBERED.sub("", path, count=1) for path in files}
    mentions, versions, renamed = Mentions(files), Counter(plain.values()), {}
    for path, file in files.items():
        stays = True
        if number := _NUMBERED.search(path):
            is_data = not (number["uuid"] or path.lower().endswith((".py", ".toml", ".zip")))
            # As `w-1.txt` beside `w-2.txt`, or where the code opens f"w-{n}.txt".
            in_series = versions[plain[path]] > 1 or path[: number.start() + 1] in mentions
            stays = (is_data and in_series) or path in mentions
        renamed[path if stays else plain[path]] = file
    return renamed


def _is_hidden(path: str) -> bool:
    """Taking off a site's prefix can leave a name such as `..`, which is clutter like any `.x`."""
    return any(part != EMPTY and (not part or is_clutter(part)) for part in path.split("/"))


def _portable(files: Files) -> Files:
    """A name that the code uses, as in `import aux`, stays wherever it can be written."""
    mentions = Mentions({} if sys.platform == "win32" else files)
    odd = {part for path in files for part in path.split("/") if part != tree.portable(part)}
    unused = (name for name in odd if not mentions.may_open(name))
    return tree.renamed(files, {name: tree.portable(name) for name in unused})
