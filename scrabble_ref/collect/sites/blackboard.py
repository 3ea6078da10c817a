"""Blackboard names a file `Title_user_attempt_TIME_player.py`, and gives each attempt a receipt.

A receipt begins `Name: Full Name (username)`. It ends with each file's original name and its name
in the download, which may say nothing of its owner.
"""

import os
import re
from collections import Counter
from pathlib import PureWindowsPath

from scrabble_ref.collect.export import Upload, Uploads
from scrabble_ref.collect.sites.site import HandIn, Matches, Site, text_of
from scrabble_ref.entries.limits import MOST_BYTES

_LABEL = r"[ \t]+[^:\n]+: *([^\n]+)\n"


def _read(matches: Matches, uploads: Uploads) -> list[HandIn]:
    found: dict[str, HandIn] = {}
    users = _usernames({match["who"] for match, _ in matches})
    unmarked = _unmarked_files(matches, uploads)
    originals: dict[tuple[str, str], dict[str, str]] = {}
    for match, upload in sorted(matches, key=lambda pair: (pair[0]["time"], bool(pair[0]["file"]))):
        who, time = match["who"], match["time"]
        hand_in = found.setdefault(who, HandIn(users[who], users[who]))
        if match["file"]:
            name = originals.get((who, time), {}).get(match.string, match["file"])
            hand_in.add(name, upload, time)
        else:
            text = _receipt(upload)
            hand_in.earlier.setdefault(time, {})  # an attempt may have no file
            hand_in.left_out[upload.path] = "it is a receipt"
            originals[who, time] = _files_in(text)
            for name in sorted(unmarked & originals[who, time].keys()):
                hand_in.add(originals[who, time][name], uploads[name], time)
            if line := re.match(r"\s*\w+ ?: *(.+?)(?: \(([^()\n]+)\))?\s*$", text[:500], re.M):
                hand_in.name = line[1]
                # Only the receipt tells where a username with an underscore in it begins.
                if line[2] and who.endswith(f"_{line[2]}"):
                    hand_in.id = line[2]
    return [found[who] for who in sorted(found)]


def _usernames(titled: set[str]) -> dict[str, str]:
    """Of each `Title_user`, for want of a receipt. Both parts may have underscores."""
    shared = os.path.commonprefix(list(titled))  # noqa: RUF071 (names, not paths)
    return {who: who[(shared if "_" in shared else who).rfind("_") + 1 :] for who in titled}


def _unmarked_files(matches: Matches, uploads: Uploads) -> set[str]:
    """Those that do not name their owner, and that just one receipt lists."""
    unmatched = uploads.keys() - {match.string for match, _ in matches}
    receipts = (upload for match, upload in matches if unmatched and not match["file"])
    claims = Counter(name for receipt in receipts for name in _files_in(_receipt(receipt)))
    return {name for name in unmatched if claims[name] == 1}


def _receipt(upload: Upload) -> str:
    """It holds whatever the student typed, so it may be of any size."""
    return text_of(upload).replace("\r\n", "\n") if upload.size <= MOST_BYTES else ""


def _files_in(receipt: str) -> dict[str, str]:
    """The original name of each file. Students write all sections but the last."""
    lines = receipt.splitlines()
    top = max((n for n, line in enumerate(lines) if line[:1].strip()), default=0)
    pairs = re.findall(f"^{_LABEL}{_LABEL}", "\n".join([*lines[top:], ""]), re.M)
    return {name.strip(): PureWindowsPath(original.strip()).name for original, name in pairs}


SITE = Site(
    "Blackboard",
    "blackboard_id",
    r"(?P<who>[^/_]*+_[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))",
    _read,
    claimed=_unmarked_files,
)
