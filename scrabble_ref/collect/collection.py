"""Collecting a download into a folder of entries, and what there is to tell the teacher."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from scrabble_ref.collect.contents import Contents, contents_of
from scrabble_ref.collect.enrolment import Enrolment
from scrabble_ref.collect.export import Export, open_export
from scrabble_ref.collect.folder import BadName, Change, EntryFolder, entry_folder
from scrabble_ref.collect.roster import Row, roster_to_fill
from scrabble_ref.collect.sites import Layout, hand_ins_in
from scrabble_ref.collect.sites.site import HIDDEN, THE_SITES, HandIn, Site
from scrabble_ref.entries.files import EMPTY, is_placeholder, real_files
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.formatting import some_of

_NOBODYS = "it is in nobody's hand-in"
_SKIPPED = {
    "clutter": HIDDEN,
    "venv": "it is a virtual environment",
    "link": "it is a link that may lead to other files, or is no file",
    "repeated": "the download has a later file of the same name",
}
_MOST_NAMED = 20
"""Of one hand-in's files that are left out for one reason. More are named by how they begin."""


class Collected(NamedTuple):
    entry: str
    change: Change
    files: list[str]
    late: bool | None
    reason: str | None


class LeftOut(NamedTuple):
    path: str
    """In the download. It may be a folder, or how several paths begin."""
    reason: str
    files: int = 1


@dataclass
class Collection:
    site: Site
    entries: list[Collected] = field(default_factory=list)
    newcomers: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    """In the roster, but neither in the download nor in the folder."""
    renamed: dict[str, str] = field(default_factory=dict)
    """The old name of each entry that the roster has renamed."""
    files_used: int = 0
    """How many of the download's files are in an entry, or were unpacked into one."""
    left_out: list[LeftOut] = field(default_factory=list)
    """All its other files."""
    warnings: list[str] = field(default_factory=list)

    def warn(self, text: str, about: Iterable[str]) -> None:
        if listed := some_of(sorted(about)):
            self.warnings.append(text.format(listed))


def collect(export: Path, output: Path, roster_path: Path, *, real_names: bool) -> Collection:
    _check_places(export, output, roster_path)
    with open_export(export) as download:
        layout, hand_ins = hand_ins_in(download.uploads, export)
        found = Collection(layout.site)
        with entry_folder(output) as folder, roster_to_fill(roster_path) as roster:
            if folder.collected and not roster.rows:
                raise ScrabbleError(
                    f"{output} was collected with another roster than {roster_path}. "
                    "Give that one with --roster, or collect into another folder."
                )
            enrolment = Enrolment(hand_ins, roster, layout.site, folder)
            enrolment.fill_in(real_names)
            found.newcomers = enrolment.newcomers
            found.warnings += [*roster.warnings(), *enrolment.warnings]
            ids = {row.entry: ids for row, ids in enrolment.ids.items() if row.entry}
            found.renamed = folder.follow_renames(ids)
            _prepare(enrolment.rows, folder, found, real_names)
            # In this order, a run that is killed anywhere is finished by the next.
            folder.claim()
            roster.save()
            folder.write()
    _account_for_the_rest(download, layout, found)
    _warn_of_relatives(enrolment.rows, found)
    found.absent = sorted(
        row.entry or f"row {row.number}" for row in enrolment.absent if not folder.has(row.entry)
    )
    found.warn(
        "Not in this download, but still in the folder from an earlier one, so they will play: "
        "{}. For a new assignment, collect into a new folder.",
        folder.collected.keys() - {row.entry for row in enrolment.rows.values()},
    )
    return found


def _check_places(export: Path, output: Path, roster: Path) -> None:
    export_at, output_at, roster_at = (Path(os.path.realpath(p)) for p in (export, output, roster))
    if roster_at.is_relative_to(output_at):
        raise ScrabbleError(
            f"The roster holds real names, so it may not lie in {output}. "
            "Give --roster a file outside that folder."
        )
    if output_at.is_relative_to(export_at) or export_at.is_relative_to(output_at):
        raise ScrabbleError(
            f"The download {export} and the folder {output} may not lie one in the other. "
            "Give -o a folder of its own."
        )


def _prepare(
    rows: dict[HandIn, Row], folder: EntryFolder, found: Collection, real_names: bool
) -> None:
    exposed, closed, earlier = [], [], []
    for hand_in, row in rows.items():
        people = [] if real_names else [hand_in, *hand_in.partners]
        authors = list({(who.name, who.id) for h in people for who in (h, rows[h])})
        contents = contents_of(hand_in, found.site, authors)
        try:
            change = folder.prepare(row.entry, hand_in, contents.files)
        except BadName as problem:
            contents.give_up(str(problem))
            change = folder.prepare(row.entry, hand_in, contents.files)
        files = sorted(real_files(contents.files))
        found.entries.append(Collected(row.entry, change, files, hand_in.late, contents.reason))
        _account_for(contents, found)
        if contents.shows_name:
            exposed.append(row.entry)
        if contents.earlier_player and not contents.reason:
            earlier.append(row.entry)
        if contents.closed_zips:
            closed.append(row.entry)
    found.entries.sort()
    found.warn(
        "The code of {} seems to use its author's name for a file, folder, function or class. "
        "Code is never edited, so the message of a fault may show that name.",
        exposed,
    )
    found.warn(
        "The last attempt of {} seems to have no player, but an earlier attempt has one. "
        "Only the last counts.",
        earlier,
    )
    found.warn(
        "A zip was left closed in {}, as it cannot be unpacked or holds a second player.", closed
    )
    found.warn("Added by somebody else, and kept beside the new hand-in: {}.", folder.kept)


def _account_for(contents: Contents, found: Collection) -> None:
    found.files_used += len(contents.used)
    by_reason = defaultdict(list)
    for path, reason in contents.left_out.items():
        by_reason[reason].append(path)
    for reason, paths in by_reason.items():
        start = os.path.commonprefix(paths)  # noqa: RUF071 (a site's prefix need not be a folder)
        if len(paths) > _MOST_NAMED and start:
            found.left_out.append(LeftOut(f"{start}*", reason, len(paths)))
        else:
            found.left_out += [LeftOut(path, reason) for path in paths]


def _account_for_the_rest(download: Export, layout: Layout, found: Collection) -> None:
    found.left_out += [
        LeftOut(path, _SKIPPED[why], n) for (path, why), n in download.skipped.items()
    ]
    added = (layout.uploads[name] for name in layout.uploads.keys() & layout.site.adds)
    found.left_out += [LeftOut(upload.path, THE_SITES) for upload in added]
    found.left_out += [
        LeftOut(path, _NOBODYS) for path in layout.strays if not is_placeholder(path)
    ]
    found.warn(
        "Left out, because they are in nobody's hand-in: {}.",
        (path.removesuffix(EMPTY)[:200] for path in layout.strays),
    )


def _warn_of_relatives(rows: dict[HandIn, Row], found: Collection) -> None:
    found.warn(
        "These may be two repositories of one person, and both have an entry: {}. "
        "Delete the one that does not count from the download and from the folder of entries.",
        (
            f"{first.id} ({rows[first].entry}) and {hand_in.id} ({row.entry})"
            for hand_in, row in rows.items()
            if (first := hand_in.first_repository)
        ),
    )
    found.warn(
        "Each member of a group has an entry with the group's files: {}.",
        {
            " = ".join(sorted(rows[member].entry for member in (hand_in, *hand_in.partners)))
            for hand_in in rows
            if hand_in.partners
        },
    )
