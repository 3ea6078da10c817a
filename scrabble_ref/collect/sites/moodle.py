"""Moodle gives each hand-in a folder, `Full Name_ID_assignsubmission_file/`, or else that prefix.

ID is a participant's, which Moodle makes anew for each assignment, or a group's.
"""

from scrabble_ref.collect.export import Uploads
from scrabble_ref.collect.sites.site import TYPED_IN, HandIn, Matches, Site
from scrabble_ref.entries.limits import MOST_BYTES


def _read(matches: Matches, _: Uploads) -> list[HandIn]:
    found: dict[tuple[str, str], HandIn] = {}
    for match, upload in matches:
        who = (match["id"] or "", match["name"])
        hand_in = found.setdefault(who, HandIn(*who))
        if match["plugin"] == "file":
            hand_in.add(match["file"], upload)
        else:
            hand_in.left_out[upload.path] = TYPED_IN
    hand_ins = list(found.values())
    if _is_blind(hand_ins):
        for hand_in in hand_ins:
            hand_in.name = ""
    return _old_teams(hand_ins) or hand_ins


def _is_blind(hand_ins: list[HandIn]) -> bool:
    """Everybody is `Participant`, in the teacher's language. Two Sam Lees are only namesakes."""
    name, *others = {hand_in.name for hand_in in hand_ins}
    return not others and (len(hand_ins) > 1 + (" " in name) or name == "Participant")


def _old_teams(hand_ins: list[HandIn]) -> list[HandIn]:
    """Older versions give each member a copy, as `Team-Full Name`. Empty if any is not so."""
    teams: dict[str, list[HandIn]] = {}
    for hand_in in hand_ins:
        teams.setdefault(hand_in.name.partition("-")[0], []).append(hand_in)
    if len(teams) == len(hand_ins) or not all("-" in hand_in.name for hand_in in hand_ins):
        return []
    for first, *others in teams.values():
        for other in others:
            if other.files.keys() != first.files.keys() or any(
                max(file.size, first.files[path].size) > MOST_BYTES
                or file.read() != first.files[path].read()
                for path, file in other.files.items()
            ):
                return []
    for name, (first, *others) in teams.items():
        first.name, first.members = name, [member.id for member in (first, *others)]
        for other in others:
            copies = (file.path for file in other.files.values())
            first.left_out |= other.left_out | dict.fromkeys(copies, "it is a copy of its team's")
    return [first for first, *_ in teams.values()]


SITE = Site(
    "Moodle",
    "moodle_participant",
    r"(?P<name>[^/]+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<plugin>[a-z]+)(?:_?/|_)(?P<file>.+)",
    _read,
    ids_last=False,
)
