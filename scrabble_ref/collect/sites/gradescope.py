"""Gradescope gives each upload a numbered folder, and says in one YAML file whose each is."""

import re
from typing import NamedTuple

from scrabble_ref.collect.export import Uploads
from scrabble_ref.collect.sites.site import HandIn, Matches, Site, text_of
from scrabble_ref.errors import ScrabbleError

_METADATA = "submission_metadata.yml"


class _Submitter(NamedTuple):
    id: str
    name: str
    email: str


def _read(matches: Matches, uploads: Uploads) -> list[HandIn]:
    if _METADATA not in uploads:
        return []
    submitters = _submitters(text_of(uploads[_METADATA]))
    folders: dict[str, Uploads] = {folder: {} for folder in submitters}
    for match, upload in matches:
        if match["folder"]:
            folders.setdefault(match["folder"], {})[match["file"]] = upload
    found: dict[object, HandIn] = {}
    for folder in sorted(folders, key=lambda name: (len(name), name)):
        team = submitters.get(folder) or [_Submitter(folder, "", "")]
        ids, names = " & ".join(who.id for who in team), " & ".join(who.name for who in team)
        # Two uploads with nothing but a name in common may be those of namesakes.
        key = folder if any(who.id == who.name for who in team) else tuple(team)
        hand_in = found.setdefault(key, HandIn(ids, names))
        hand_in.earlier[folder] = folders[folder]
    return list(found.values())


def _submitters(text: str) -> dict[str, list[_Submitter]]:
    """The members of each upload's team."""
    import yaml  # slow to import

    class Loader(yaml.SafeLoader):
        yaml_implicit_resolvers = {}  # noqa: RUF012 (the id 0123 is text, and no octal number)

    Loader.add_multi_constructor("!", lambda *_: "")  # Ruby tags an autograder's output `!binary`
    try:
        return {
            folder: sorted(
                _Submitter(
                    str(_student_id(who.get(":sid")) or who.get(":email") or who[":name"]),
                    str(who.get(":name", "")),
                    str(who.get(":email", "")),
                )
                for who in upload.get(":submitters") or []
            )
            for folder, upload in yaml.load(text, Loader).items()
        }
    except (yaml.YAMLError, RecursionError, AttributeError, KeyError, TypeError):
        raise ScrabbleError(
            f"{_METADATA} does not list who handed in what, as Gradescope writes it. "
            "Export the submissions again."
        ) from None


def _student_id(typed: object) -> str:
    """Students may type their own, and those who have none all type the same."""
    return "" if re.fullmatch(r"(?i)[\W0]*|n/?a|none|null|unknown", str(typed)) else str(typed)


SITE = Site(
    "Gradescope",
    "gradescope_id",
    r"submission_metadata\.yml|(?P<folder>submission_\d+)/(?P<file>.+)",
    _read,
    adds=[_METADATA],
    is_distinctive=lambda matches: any(not match["folder"] for match, _ in matches),
)
