"""What `collect` knows of the hand-in behind an entry, and a grading stores for `hand-back`.

The roster cannot keep this, as it lasts all term, and the next assignment changes it.
"""

import hashlib
from dataclasses import dataclass


@dataclass(frozen=True)
class Origin:
    owner: str
    """The `id_hash` of the site's id for it."""
    content: str
    """A hash of its files, by which a later hand-in can be told."""
    group: str = ""
    """The same for all the members of a group, if each has an entry with the group's files."""
    late: bool | None = None


def id_hash(id: str) -> str:
    return hashlib.sha256(id.encode(errors="replace")).hexdigest()
