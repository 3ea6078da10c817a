"""Collecting a download into a folder of entries, and what there is to tell the teacher."""

import itertools
import os
from collections.abc import Collection as Names
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from scrabble_ref.collect import names
from scrabble_ref.collect.aliases import new_alias
from scrabble_ref.collect.contents import contents_of
from scrabble_ref.collect.export import open_export
from scrabble_ref.collect.folder import Change, EntryFolder, entry_folder
from scrabble_ref.collect.roster import Roster, Row, read_roster
from scrabble_ref.collect.sites import HandIn, Site, hand_ins_in
from scrabble_ref.entries.files import portable, real_files
from scrabble_ref.errors import ScrabbleError


class Collected(NamedTuple):
    entry: str
    change: Change
    files: list[str]
    late: bool | None
    reason: str | None


@dataclass
class Collection:
    site: Site
    entries: list[Collected] = field(default_factory=list)
    newcomers: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    """In the roster, but neither in the download nor in the folder."""
    renamed: dict[str, str] = field(default_factory=dict)
    """The old name of each entry that the roster has renamed."""
    warnings: list[str] = field(default_factory=list)

    def warn(self, text: str, about: Names[str]) -> None:
        if about:
            more = f" and {len(about) - 10} more" if len(about) > 10 else ""
            self.warnings.append(text.format(", ".join(sorted(about)[:10]) + more))


def collect(export: Path, output: Path, roster_path: Path, *, real_names: bool) -> Collection:
    _check_places(export, output, roster_path)
    roster = read_roster(roster_path) if os.path.exists(roster_path) else Roster(roster_path)
    as_read = repr(roster)
    with open_export(export) as members:
        layout, hand_ins = hand_ins_in(members, export)
        found = Collection(layout.site)
        found.warn("Left out, because they are in nobody's hand-in: {}.", layout.strays)
        with entry_folder(output) as folder:
            if folder.collected and not roster.rows:
                raise ScrabbleError(
                    f"{output} was collected with another roster than {roster_path}. "
                    "Give that one with --roster, or collect into another folder."
                )
            rows = _enrol(hand_ins, roster, folder, found, real_names)
            _prepare(dict(zip(rows, hand_ins, strict=True)), folder, found, real_names)
            if repr(roster) != as_read:
                roster.save()  # first, so that no entry is ever without its row
            folder.write()
    missing = {row.entry for row in roster.rows if row.entry and row not in rows}
    found.absent = sorted(missing - folder.collected.keys())
    found.warn(
        "Not in this download, but still in the folder from an earlier one, so they will play: "
        "{}. For a new assignment, collect into a new folder.",
        folder.collected.keys() - {row.entry for row in rows},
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


def _enrol(
    hand_ins: list[HandIn], roster: Roster, folder: EntryFolder, found: Collection, real_names: bool
) -> list[Row]:
    """Find or add the row of each hand-in, and bring the roster up to date."""
    known = roster.rows_for(hand_ins, ids_last=found.site.ids_last)
    absent = [row for row in roster.rows if row not in known]
    ids = {row.entry: [row.id] for row in roster.rows if row.entry}
    taken = {*folder.present, *(entry.casefold() for entry in ids)}
    rows = [row or Row() for row in known]
    for row, hand_in in zip(rows, hand_ins, strict=True):
        if not row.entry:
            row.entry = (_real_name if real_names else new_alias)(hand_in.name, taken)
            taken.add(row.entry.casefold())
            found.newcomers.append(row.entry)
        if row not in roster.rows:
            found.warn(
                f"{row.entry} is a new entry, but has the same name as {{}}, with another id. "
                "If they are one, move the new id to the old row of the roster, delete the new "
                "row and its folder, and collect again.",
                [other.entry for other in roster.namesakes_of(hand_in) if other in absent],
            )
            roster.rows.append(row)
        ids.setdefault(row.entry, [row.id]).append(hand_in.id)
        # The teacher's spelling of a name stays, unless a spreadsheet has lost letters of it.
        row.id, row.name = (
            hand_in.id,
            row.name if row.name and "?" not in row.name else hand_in.name,
        )
        if hand_in.late is not None:
            row.late = "yes" if hand_in.late else "no"
    if absent and not found.site.ids_last:
        found.warn(
            f"{found.site.name} knows people only by name, and the roster had no row for {{}}. If "
            "somebody's name has changed, move the new name and id to their old row, delete the "
            "new row and its folder, and collect again.",
            [row.entry for row in rows if row not in known and len(roster.namesakes_of(row)) == 1],
        )
    found.renamed = folder.follow_renames(ids)
    for row in absent:
        if hand_ins[0].late is not None and row.entry.casefold() not in folder.present:
            row.late = ""  # it was said of another assignment
    _warn_of_kept_names(rows, found, real_names)
    return rows


def _warn_of_kept_names(rows: list[Row], found: Collection, real_names: bool) -> None:
    is_real = {row.entry: names.holds_name(row.entry, row.name, "", shortest=3) for row in rows}
    if real_names:
        found.warn(
            "The roster keeps these names, in spite of --real-names: {}. To change one, edit or "
            "empty its cell.",
            [entry for entry in is_real if not is_real[entry] and entry not in found.newcomers],
        )
    else:
        found.warn(
            "The roster gives these entries real names: {}. Empty a cell to get an alias.",
            [entry for entry in is_real if is_real[entry]],
        )


def _real_name(name: str, taken: Names[str]) -> str:
    base = portable(name[:50].replace(".", " ").strip(" -=+@'"))
    if not (base and names.is_entry_name(base)):
        return new_alias(name, taken)
    numbered = (f"{base} {n}" if n > 1 else base for n in itertools.count(1))
    return next(entry for entry in numbered if entry.casefold() not in taken)


def _prepare(
    hand_ins: dict[Row, HandIn], folder: EntryFolder, found: Collection, real_names: bool
) -> None:
    exposed, closed = [], []
    for row, hand_in in hand_ins.items():
        files, reason, closed_zips = contents_of(hand_in, found.site, real_names=real_names)
        change = folder.prepare(row.entry, hand_in.id, files)
        found.entries.append(
            Collected(row.entry, change, sorted(real_files(files)), hand_in.late, reason)
        )
        if not (real_names or reason) and names.code_shows_name(files, hand_in.name, hand_in.id):
            exposed.append(row.entry)
        if closed_zips:
            closed.append(row.entry)
    found.entries.sort()
    found.warn(
        "The code of {} seems to use its author's name for a file, function or class. Code is "
        "never edited, so the message of a fault may show that name.",
        exposed,
    )
    found.warn(
        "A zip was left closed in {}, as it cannot be unpacked or holds a second player.", closed
    )
    found.warn("Added by somebody else, and kept beside the new hand-in: {}.", folder.kept)
