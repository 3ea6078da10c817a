"""Canvas puts all the files in one folder, as `NAME_[LATE_]USER_FILE_player.py`.

USER is the user's id, and FILE the file's, which grows with time. A group has its own name, and the
id of one member. If the members are graded one by one, each has a copy with the same FILE. A quiz
has `last_firstUSER_question_QUESTION_FILE_player.py`.
"""

import math
import re
from collections import defaultdict
from statistics import median
from typing import NamedTuple

from scrabble_ref.collect.export import Upload, Uploads
from scrabble_ref.collect.sites.site import TYPED_IN, HandIn, Matches, Site

_NAME = r"(?:(?!_\d+_)[^A-Z\s./]){0,250}?(?:_\d{1,20})?"
"""Canvas takes `_1_` out of the middle of a name, but not `_1` off its end."""
_REST = (
    r"(?P<late>LATE_)?(?P<id>anon_[^\W_]+|[1-9]\d{0,19})_"
    r"(?:(?P<number>[1-9]\d{0,19})_(?P<file>.+)|(?:text|link)\.html)"
)
_DATE = re.compile(r"20\d\d[01]\d[0-3]\d")
_LARGEST_GROUP = 20


class _Parts(NamedTuple):
    name: str
    late: bool | None
    id: str
    number: str
    file: str


def _assignment(matches: Matches, _: Uploads) -> list[HandIn]:
    return _hand_ins(list(zip(_parts_of(matches), (upload for _, upload in matches), strict=True)))


def _quiz(matches: Matches, _: Uploads) -> list[HandIn]:
    return _hand_ins(
        [(_Parts(m["name"], None, *m.group("id", "number", "file")), u) for m, u in matches]
    )


def _hand_ins(uploads: list[tuple[_Parts, Upload]]) -> list[HandIn]:
    found: dict[tuple[str, str], HandIn] = {}
    owners: dict[tuple[str, str], list[HandIn]] = defaultdict(list)
    for parts, upload in sorted(uploads, key=lambda pair: int(pair[0].number or 0)):
        hand_in = found.setdefault((parts.id, parts.name), HandIn(parts.id, parts.name))
        hand_in.late = hand_in.late or parts.late
        if parts.file:
            hand_in.add(parts.file, upload)
            owners[parts.number, parts.file].append(hand_in)
        else:
            hand_in.left_out[upload.path] = TYPED_IN
    for group in owners.values():
        for member in group if len(group) <= _LARGEST_GROUP else []:
            member.partners = [other for other in group if other is not member]
    return list(found.values())


def _parts_of(matches: Matches) -> list[_Parts]:
    """A name may end in a number, and a file's may begin with one, so a path can have two readings.

    `team_1_4101_90001_a.py` is of `team_1`, but `ada_4101_90001_1_a.py` is of `ada`. The files of
    one assignment have ids that lie close together, so the paths with one reading settle the rest.
    """
    readings = [_readings(match.string) for match, _ in matches]
    if sure := [int(first.number) for first, *others in readings if first.number and not others]:
        return _nearest(readings, median(sure))
    early, late = ([options[at] for options in readings] for at in (0, -1))
    if not (_are_close(early) or _are_close(late)):  # only some names end in a number
        mixed = (_nearest(readings, int(parts.number)) for parts in readings[0] if parts.number)
        early = next(filter(_are_close, mixed), early)
    # If both hold together, a short number is a group's, and a long one is a user's id.
    short = all(len(a.id) < min(4, len(b.id)) for a, b in zip(early, late, strict=True) if a != b)
    return min([late, early] if short else [early, late], key=_clashes)


def _readings(path: str) -> list[_Parts]:
    """There are two at most."""
    found = []
    for cut in re.finditer("^|_", path[:300]):
        name = path[: cut.start()]
        rest = re.fullmatch(_REST, path[cut.end() :], re.S)
        if rest and re.fullmatch(_NAME, name):
            parts = (rest[part] or "" for part in ("id", "number", "file"))
            found.append(_Parts(name, bool(rest["late"]), *parts))
    # Only anonymous grading leaves the name out, and a group may be called `7`.
    return [parts for parts in found if parts.name or parts.id.startswith("anon_")] or found


def _nearest(readings: list[list[_Parts]], usual: float) -> list[_Parts]:
    """Text has no file's id, so that reading wins unless the other is within a factor of two."""

    def distance(parts: _Parts) -> float:
        return abs(math.log2(int(parts.number) / usual)) if parts.number else 1

    return [min(options, key=distance) for options in readings]


def _are_close(all_parts: list[_Parts]) -> bool:
    numbers = [int(parts.number) for parts in all_parts if parts.number]
    return max(numbers, default=0) <= 2 * min(numbers, default=0)


def _clashes(all_parts: list[_Parts]) -> int:
    """How often a user has a second name, or a file's id a second file."""
    people = {(parts.id, parts.name) for parts in all_parts}
    files = {(parts.number, parts.file) for parts in all_parts if parts.number}
    return len(people) - len(dict(people)) + len(files) - len(dict(files))


def _is_canvas(matches: Matches) -> bool:
    """Not `team_1_2_final.py`, `ada_1001_2026_player.py` or `ada_20261201_153000_player.py`."""
    found = _parts_of(matches)
    files = {(parts.id, parts.number) for parts in found if parts.number}
    shortest = 4 if len(files) == len({number for _, number in files}) else 5
    return (
        all(parts.name or parts.id.startswith("anon_") for parts in found)
        and not _clashes(found)
        and all(len(number) >= shortest for _, number in files)
        and not any(all(map(_DATE.fullmatch, column)) for column in zip(*files, strict=True))
    )


ASSIGNMENT = Site(
    "Canvas",
    "canvas_id",
    rf"(?:{_NAME}_)??{_REST}",
    _assignment,
    is_distinctive=_is_canvas,
    joins_names=True,
    numbers_files=True,
)
QUIZ = ASSIGNMENT._replace(
    pattern=r"(?P<name>(?:(?!_\d+_(?!question_))[-a-z\d_]){0,200}?)(?P<id>[1-9]\d*)_question_\d+_"
    r"(?P<number>\d{1,20})_(?P<file>.+)",
    read=_quiz,
    is_distinctive=bool,
)
