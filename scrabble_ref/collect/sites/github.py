"""GitHub Classroom and Classroom 50 clone a repository for each student, `ASSIGNMENT-username/`."""

import os
import re

from scrabble_ref.collect.export import Uploads
from scrabble_ref.collect.sites.site import THE_SITES, HandIn, Matches, Site, bytes_of
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.sheets import NoHeader, Sheet, has_headings

_SCORES = "scores.csv"
_RESULTS = ("result.json", "results.json")
"""Classroom 50 writes these into each clone. They name the student, and change when graded."""


def _classroom(matches: Matches, _: Uploads) -> list[HandIn]:
    hand_ins = {hand_in.id: hand_in for hand_in in _repositories(matches)}
    for user, hand_in in hand_ins.items():
        # GitHub Classroom numbers a second repository, but a username may end like that too.
        if numbered := re.fullmatch(r"(.+)-\d\d?", user):
            hand_in.first_repository = hand_ins.get(numbered[1])
    return list(hand_ins.values())


def _classroom_50(matches: Matches, uploads: Uploads) -> list[HandIn]:
    hand_ins = _repositories(matches)
    if _SCORES not in uploads:
        return hand_ins
    try:
        scores = Sheet(bytes_of(uploads[_SCORES]), _SCORES, has_headings("username"))
    except NoHeader:
        raise ScrabbleError(
            f"No row of {_SCORES} has the heading username. Download it again, or delete it."
        ) from None
    rows = {scores.get(row, "username").lower(): row for row in reversed(scores.rows)}
    for hand_in in hand_ins:
        if row := rows.get(hand_in.id.lower()):
            name = f"{scores.get(row, 'first_name')} {scores.get(row, 'last_name')}".strip()
            hand_in.name = name or hand_in.name
            hand_in.late = {"true": True, "false": False}.get(scores.get(row, "late").lower())
        for result in hand_in.files.keys() & _RESULTS:
            hand_in.left_out[hand_in.files.pop(result).path] = THE_SITES
    return hand_ins


def _repositories(matches: Matches) -> list[HandIn]:
    repositories: dict[str, Uploads] = {}
    for match, upload in matches:
        repositories.setdefault(match["repository"], {})[match["file"]] = upload
    prefix = max(match["prefix"] or "" for match, _ in matches)
    if not prefix and len(repositories) > 1:  # the teacher may have chosen another
        shared = os.path.commonprefix(list(repositories))  # noqa: RUF071 (names, not paths)
        prefix = shared[: shared.rfind("-") + 1]
    users = {name: name.removeprefix(prefix) for name in repositories}
    return [HandIn(user, user, files=repositories[name]) for name, user in users.items()]


def _is_classroom(matches: Matches) -> bool:
    """Not `team-submissions/team-1/`, which a teacher may well make by hand."""
    by_hand = (None, "team-", "group-", "student-", "player-", "entry-")
    return all(match["prefix"] not in by_hand for match, _ in matches)


CLASSROOM = Site(
    "GitHub Classroom",
    "github_id",
    r"(?P<repository>(?P<prefix>{slug}-)?[^/]+)/(?P<file>.+)",
    _classroom,
    folder=r"(.+)-submissions",
    is_distinctive=_is_classroom,
)
CLASSROOM_50 = CLASSROOM._replace(
    name="Classroom 50",
    read=_classroom_50,
    folder=r"(.+)_submissions_\d{4}_\d\d_\d\d_T_\d\d_\d\d_\d\d",
    adds=[_SCORES],
)
