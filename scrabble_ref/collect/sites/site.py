"""What every course site's reader makes, and what is known of the site."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from scrabble_ref.collect.export import Upload, Uploads
from scrabble_ref.decoding import decode
from scrabble_ref.entries.limits import MOST_BYTES
from scrabble_ref.errors import ScrabbleError

EARLIER_ATTEMPT = "it is of an earlier attempt"
EARLIER_VERSION = "a later upload has the same name"
HIDDEN = "it is hidden, or a program's clutter"
TYPED_IN = "it is text or a link from the site's form"
THE_SITES = "the site added it"


@dataclass(eq=False)
class HandIn:
    """The last attempt of one person or team."""

    id: str
    name: str
    """Empty if the site hides it."""
    late: bool | None = None
    """None if the site does not say."""
    files: Uploads = field(default_factory=dict)
    """Under the names that their author gave them, and oldest first where the site says."""
    earlier: dict[str, Uploads] = field(default_factory=dict)
    """The attempts before it, oldest first, by their times as the site writes them."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The reason for each of its other paths in the download."""
    partners: list["HandIn"] = field(default_factory=list, repr=False)
    """The other members of its group, if each has a copy of the same files."""
    members: list[str] = field(default_factory=list)
    """The ids of all the members, if their copies have been made into this one hand-in."""
    first_repository: "HandIn | None" = field(default=None, repr=False)
    """The hand-in whose author may have made this one too."""
    problem: str | None = None
    """Why there is no telling which files are meant."""

    def add(self, name: str, upload: Upload, attempt: str | None = None) -> None:
        """A file of an `attempt` goes to `earlier`, until it is known which attempt is the last."""
        files = self.files if attempt is None else self.earlier.setdefault(attempt, {})
        if replaced := files.pop(name, None):
            self.left_out[replaced.path] = EARLIER_VERSION
        files[name] = upload


Matches = list[tuple[re.Match[str], Upload]]


class Site(NamedTuple):
    name: str
    column: str
    """The roster's heading for the site's ids."""
    pattern: str
    """Of a path in the download. `{slug}` stands for the assignment that its folder names."""
    read: Callable[[Matches, Uploads], list[HandIn]]
    """Given the paths that match, and all the paths."""
    folder: str = ""
    """The pattern of a folder's name whose first group is the slug."""
    adds: Collection[str] = ()
    """The names of the site's own files, beside the hand-ins."""
    claimed: Callable[[Matches, Uploads], Collection[str]] = lambda *_: ()
    """The paths that are in a hand-in, though they do not match."""
    is_distinctive: Callable[[Matches], bool] = bool
    """Whether an ordinary folder of entries could not have matched like this by chance."""
    ids_last: bool = True
    """Whether a person has the same id in every assignment."""
    joins_names: bool = False
    """Whether Ada Ashgrove is `ashgroveada`."""
    numbers_files: bool = False
    """Whether `player.py` becomes `player-1.py` when it is handed in again."""


def text_of(upload: Upload) -> str:
    return decode(bytes_of(upload))[0]


def bytes_of(upload: Upload) -> bytes:
    """Of a file that the site wrote."""
    if upload.size > MOST_BYTES:
        raise ScrabbleError(f"{upload.path} is too large: it may hold {MOST_BYTES // 2**20} MB.")
    return upload.read().content
