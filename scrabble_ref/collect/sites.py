"""How each course site lays out its download, and whose each file is.

Each site is a row of `SITES`. Its pattern picks out the paths that it writes, and its reader sorts
those into hand-ins.
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from scrabble_ref.collect.export import Members, open_export
from scrabble_ref.decoding import decode
from scrabble_ref.entries.files import MOST_BYTES
from scrabble_ref.entries.unpack import Member
from scrabble_ref.errors import ScrabbleError


@dataclass
class HandIn:
    """The last attempt of one person or team."""

    id: str
    name: str
    late: bool | None = None
    """None if the site does not say."""
    files: Members = field(default_factory=dict)
    """Under the names that their author gave them, and oldest first where the site says."""


Matches = list[tuple[re.Match[str], Member]]


class Site(NamedTuple):
    name: str
    pattern: str
    """Of a path in the download. `{slug}` stands for the assignment that its folder names."""
    read: Callable[[Matches], list[HandIn]]
    ids_last: bool = True
    """Whether a person has the same id in every assignment."""
    numbers_files: bool = False
    """Whether `player.py` becomes `player-1.py` when it is handed in again."""
    is_distinctive: Callable[[Matches], bool] = bool
    """Whether an ordinary folder of entries could not have matched like this by chance."""


def _canvas(matches: Matches) -> list[HandIn]:
    """The first number is the user's, and the second is the file's, which grows with time."""
    found: dict[str, HandIn] = {}
    for match, member in sorted(matches, key=lambda pair: int(pair[0]["number"] or 0)):
        hand_in = found.setdefault(match["id"], HandIn(match["id"], match["name"] or "", False))
        hand_in.late = hand_in.late or bool(match["late"])
        if match["file"]:
            hand_in.files[match["file"]] = member
    return list(found.values())


def _is_canvas(matches: Matches) -> bool:
    """Not `team_1_2_final.py`, `ada_2026_1201_player.py` or `ada_20261201_153000_player.py`."""
    found = [match for match, _ in matches]
    people = {(match["id"], match["name"]) for match in found}
    files = {(match["id"], match["number"]) for match in found if match["number"]}
    return (
        all(match["name"] or match["id"].startswith("anon_") for match in found)
        and len(people) == len({id for id, _ in people})
        and len(files) == len({number for _, number in files})
        and all(len(number) > 3 for _, number in files)
        and not any(all(map(_DATE.fullmatch, column)) for column in zip(*files, strict=True))
    )


def _moodle(matches: Matches) -> list[HandIn]:
    """The number is a participant's, which Moodle makes anew for each assignment, or a group's."""
    found: dict[tuple[str, str], HandIn] = {}
    for match, member in matches:
        who = (match["id"] or "", match["name"])
        hand_in = found.setdefault(who, HandIn(*who))
        if match["plugin"] == "file":
            hand_in.files[match["file"]] = member
    return _old_moodle_teams(list(found.values())) or list(found.values())


def _old_moodle_teams(hand_ins: list[HandIn]) -> list[HandIn]:
    """Older versions give each member a copy, as `Team-Full Name`. Empty if any is not so."""
    teams: dict[str, list[HandIn]] = {}
    for hand_in in hand_ins:
        teams.setdefault(hand_in.name.partition("-")[0], []).append(hand_in)
    if len(teams) == len(hand_ins) or not all("-" in hand_in.name for hand_in in hand_ins):
        return []
    for first, *others in teams.values():
        for other in others:
            if other.files.keys() != first.files.keys() or any(
                file.size > MOST_BYTES or file.read() != first.files[path].read()
                for path, file in other.files.items()
            ):
                return []
    return [HandIn(team[0].id, name, files=team[0].files) for name, team in teams.items()]


def _blackboard(matches: Matches) -> list[HandIn]:
    """Each attempt has a receipt, which begins `Name: Full Name (username)`."""
    latest: dict[str, str] = {}
    for match, _ in matches:
        latest[match["who"]] = max(match["time"], latest.get(match["who"], ""))
    users = {who: who.rpartition("_")[2] for who in latest}
    found = {who: HandIn(user, user) for who, user in users.items()}
    for match, member in matches:
        hand_in = found[match["who"]]
        if match["time"] != latest[match["who"]]:
            continue
        if match["file"]:
            hand_in.files[match["file"]] = member
        elif line := re.match(r"\s*\w+ ?: *(.+?)(?: \(([^()\n]+)\))?\s*$", _text(member), re.M):
            hand_in.name = line[1]
            # Only the receipt tells where a username with an underscore in it begins.
            if line[2] and match["who"].endswith(f"_{line[2]}"):
                hand_in.id = line[2]
    return list(found.values())


def _gradescope(matches: Matches) -> list[HandIn]:
    """A folder's number is only that upload's. The metadata has the student ids and the names."""
    metadata = [member for match, member in matches if not match["folder"]]
    if not metadata:
        return []
    submitters = _submitters(_text(metadata[0]))
    folders: dict[str, Members] = {folder: {} for folder in submitters}
    for match, member in matches:
        if match["folder"]:
            folders.setdefault(match["folder"], {})[match["file"]] = member
    found = {}
    for folder in sorted(folders, key=lambda name: (len(name), name)):
        team = submitters.get(folder) or [(folder, "")]
        ids, names = " & ".join(id for id, _ in team), " & ".join(name for _, name in team)
        found[ids, names] = HandIn(ids, names, files=folders[folder])
    return list(found.values())


def _submitters(text: str) -> dict[str, list[tuple[str, str]]]:
    """The id and name of each member of each upload's team."""
    import yaml  # slow to import

    class Loader(yaml.SafeLoader):
        yaml_implicit_resolvers = {}  # noqa: RUF012 (the id 0123 is text, and no octal number)

    Loader.add_multi_constructor("!", lambda *_: "")  # Ruby tags an autograder's output `!binary`
    try:
        return {
            folder: sorted(
                (who.get(":sid") or who.get(":email") or who[":name"], who.get(":name", ""))
                for who in upload.get(":submitters") or []
            )
            for folder, upload in yaml.load(text, Loader).items()
        }
    except (yaml.YAMLError, RecursionError, AttributeError, KeyError, TypeError):
        raise ScrabbleError(
            "submission_metadata.yml does not list who handed in what, as Gradescope writes it. "
            "Export the submissions again."
        ) from None


def _github(matches: Matches) -> list[HandIn]:
    """A repository is named after the assignment, and then the username or the team."""
    repositories: dict[str, Members] = {}
    for match, member in matches:
        repositories.setdefault(match["repository"], {})[match["file"]] = member
    prefix = max(match["prefix"] or "" for match, _ in matches)
    if not prefix and len(repositories) > 1:  # the teacher may have chosen another
        shared = os.path.commonprefix(list(repositories))  # noqa: RUF071 (names, not paths)
        prefix = shared[: shared.rfind("-") + 1]
    users = {name: name.removeprefix(prefix) for name in repositories}
    return [HandIn(user, user, files=repositories[name]) for name, user in users.items()]


def _is_github(matches: Matches) -> bool:
    """Not `team-submissions/team-1/`, which a teacher may well make by hand."""
    by_hand = (None, "team-", "group-", "student-", "player-", "entry-")
    return all(match["prefix"] not in by_hand for match, _ in matches)


def _text(member: Member) -> str:
    return decode(member.read().content)[0] if member.size <= MOST_BYTES else ""


_DATE = re.compile(r"20\d\d[01]\d[0-3]\d")

SITES = (
    Site(
        "Moodle",
        r"(?P<name>[^/]+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<plugin>[a-z]+)(?:_?/|_)(?P<file>.+)",
        _moodle,
        ids_last=False,
    ),
    Site(
        "Blackboard",
        r"(?P<who>[^/]+_[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))",
        _blackboard,
    ),
    Site(
        "Gradescope",
        r"submission_metadata\.yml|(?P<folder>submission_\d+)/(?P<file>.+)",
        _gradescope,
        is_distinctive=lambda matches: any(not match["folder"] for match, _ in matches),
    ),
    Site(
        "Canvas",
        r"(?:(?P<name>[^A-Z\s./]*?)_)??(?P<late>LATE_)?(?P<id>anon_[^\W_]+|[1-9]\d*)_"
        r"(?:(?P<number>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html)",
        _canvas,
        numbers_files=True,
        is_distinctive=_is_canvas,
    ),
    Site(
        "GitHub Classroom",
        r"(?P<repository>(?P<prefix>{slug}-)?[^/]+)/(?P<file>.+)",
        _github,
        is_distinctive=_is_github,
    ),
)


class Layout(NamedTuple):
    site: Site
    matches: Matches
    strays: list[str]
    """The files, and the folders with a closing `/`, that are nobody's."""

    @property
    def is_certain(self) -> bool:
        has_entries = any(name.lower().endswith(("/", ".py", ".zip")) for name in self.strays)
        return not has_entries and self.site.is_distinctive(self.matches)


def hand_ins_in(members: Members, path: Path) -> tuple[Layout, list[HandIn]]:
    for layout in sorted(_layouts(members, path), key=lambda layout: not layout.is_certain):
        if hand_ins := layout.site.read(layout.matches):
            return layout, hand_ins
    *others, last = sorted(site.name for site in SITES)
    raise ScrabbleError(
        f"{path} is not laid out as a download from {', '.join(others)} or {last}. Give the "
        "download as the site made it. If this is already a folder with one .py file, folder or "
        "zip for each entry, `scrabble-ref tournament` takes it as it is."
    )


def export_at(path: Path) -> tuple[Path, Site] | None:
    """The download that `path` is beyond doubt, or that is all that it holds, and its site."""
    if not (os.path.isdir(path) or (os.path.isfile(path) and path.suffix.lower() == ".zip")):
        return None
    # If it cannot be read, whoever reads it as an entry will say so.
    with suppress(ScrabbleError), open_export(path) as members:
        for layout in _layouts(members, path):
            if layout.is_certain:
                return path, layout.site
        if len(members) == 1 and (only := next(iter(members))).lower().endswith(".zip"):
            return export_at(path / only)
    return None


def _layouts(members: Members, path: Path) -> Iterator[Layout]:
    """Each site that accounts for most of the download, or of a folder that wraps it."""
    path = Path(os.path.abspath(path))
    folder = path.name if path.is_dir() else path.stem
    beside: list[str] = []
    while members:
        slug = re.fullmatch(r"(.+)-submissions", folder)
        tops = set(map(_top, members))
        folders = [top for top in tops if top.endswith("/")]
        is_wrapped = folders == [f"{folder}/"]  # as when a zip is named after its one folder
        for site in SITES:
            if "{slug}" in site.pattern and (not slug or is_wrapped):
                continue
            pattern = re.compile(site.pattern.replace("{slug}", re.escape(slug[1] if slug else "")))
            matches = [(m, members[name]) for name in members if (m := pattern.fullmatch(name))]
            strays = tops - {_top(match.string) for match, _ in matches}
            if matches and len(strays) <= len(tops) / 2:
                yield Layout(site, matches, sorted([*beside, *strays]))
        if len(folders) != 1:
            return
        [inner] = folders
        folder, beside = inner.removesuffix("/"), [*beside, *tops - {inner}]
        members = {n.removeprefix(inner): m for n, m in members.items() if n.startswith(inner)}


def _top(name: str) -> str:
    top, slash, _ = name.partition("/")
    return top + slash
