"""Brightspace names a file, or its folder, `USER-FOLDER - Full Name - Mar 29, 2026 1205 PM`.

Every attempt is in the download, and only that time tells which is the last.
"""

import re

from scrabble_ref.collect.export import Uploads
from scrabble_ref.collect.sites.site import HandIn, Matches, Site
from scrabble_ref.errors import ScrabbleError

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIME = (
    r"(?P<date>20\d\d-\d\d-\d\d|[^/-]{3,30} 20\d\d),? "
    r"(?P<hour>\d\d?)[:_.h]?(?P<minute>\d\d)(?:\s?(?P<half>[AaPp])\.?[Mm]\.?)?"
)


def _read(matches: Matches, _: Uploads) -> list[HandIn]:
    found: dict[str, HandIn] = {}
    folders: dict[str, str] = {}
    for match, upload in matches:
        if (first := folders.setdefault(match["id"], match["folder"])) != match["folder"]:
            raise ScrabbleError(
                f"The download holds two assignments, {first} and {match['folder']}, as in "
                f"{upload.path}. Collect each by itself, into a folder of its own."
            )
        hand_in = found.setdefault(match["id"], HandIn(match["id"], match["name"]))
        hand_in.add(match["file"], upload, match["time"])
    for hand_in in found.values():
        times = {text: _moment(text) for text in hand_in.earlier}
        if len(times) > 1 and not all(times.values()):
            hand_in.problem = (
                f"There is no telling which attempt is the last: {'; '.join(times)}. "
                "Set Brightspace to English and download again, or delete the earlier ones."
            )
            hand_in.files = {
                u.path: u for files in hand_in.earlier.values() for u in files.values()
            }
            hand_in.earlier = {}
        else:
            hand_in.earlier = dict(sorted(hand_in.earlier.items(), key=lambda item: times[item[0]]))
    return list(found.values())


def _moment(text: str) -> tuple[int, ...]:
    """From the year down to the minute. Empty if the month is not one that we know."""
    time = re.fullmatch(_TIME, text)
    assert time
    numbers = [int(number) for number in re.findall(r"\d+", time["date"])]
    months = [n for n, month in enumerate(_MONTHS, 1) if re.search(rf"(?i)\b{month}", time["date"])]
    if "-" in time["date"]:
        date = numbers
    elif len(months) == 1 and len(numbers) == 2:
        date = [numbers[1], months[0], numbers[0]]
    else:
        return ()
    hour = int(time["hour"])
    if time["half"]:
        hour = hour % 12 + 12 * (time["half"] in "Pp")
    return (*date, hour, int(time["minute"]))


SITE = Site(
    "Brightspace",
    "brightspace_id",
    rf"(?P<id>\d+)-(?P<folder>\d+) - (?P<name>[^/]+?) ?- (?P<time>{_TIME})(?: - |/)(?P<file>.+)",
    _read,
    adds=["index.html"],
)
