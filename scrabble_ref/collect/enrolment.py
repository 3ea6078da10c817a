"""Giving each hand-in a row of the roster and a name for its entry, and what to ask the teacher.

Of the teacher's cells, only empty ones are filled. The site's ids have a column of their own.
"""

import itertools
from collections.abc import Container, Iterator

from scrabble_ref.collect import names
from scrabble_ref.collect.aliases import new_alias
from scrabble_ref.collect.folder import EntryFolder
from scrabble_ref.collect.matching import SPELLING, Matching, exact_name, is_split_group, is_spoiled
from scrabble_ref.collect.roster import BLIND, MEMBERS, UNCONFIRMED, Roster, Row, row_numbers
from scrabble_ref.collect.sites.site import HandIn, Site
from scrabble_ref.entries.files import portable
from scrabble_ref.formatting import some_of

UNSURE = "unsure"
"""The heading that marks a new row which may be an old row's person, until the teacher has said."""

_MOST_DOUBTS_SHOWN = 5


class Enrolment:
    def __init__(
        self, hand_ins: list[HandIn], roster: Roster, site: Site, folder: EntryFolder
    ) -> None:
        self._roster, self._site, self._folder = roster, site, folder
        self._matching = Matching(hand_ins, roster, site, folder)
        has_no_ids = not any(row.id for row in roster.rows)
        self._fills_ids = has_no_ids or self._matching.ids_are_the_sites() > 0
        matched = set(self._matching.rows.values())
        self._is_blind = not (site.ids_last or any(hand_in.name for hand_in in hand_ins))
        self.absent = [
            row for row in roster.rows if not (row in matched or row.is_blind or self._is_blind)
        ]
        self.rows = {h: self._matching.rows.get(h) or roster.add_row() for h in hand_ins}
        self.ids = {row: [row[site.column], row.id] for row in roster.rows}
        """Those by which each row's entry may have been collected."""
        self.newcomers: list[str] = []
        self.warnings: list[str] = []

    def fill_in(self, real_names: bool) -> None:
        taken = {*self._folder.present, *(row.entry.casefold() for row in self._roster.rows)}
        mended = [row for hand_in, row in self.rows.items() if is_spoiled(row.id, hand_in.id)]
        for hand_in, row in self.rows.items():
            if not row.entry:
                name = row.name or hand_in.name
                row["entry"] = (_real_name if real_names else new_alias)(name, taken)
                taken.add(row.entry.casefold())
                self.newcomers.append(row.entry)
            self._fill_row(row, hand_in)
        if any(hand_in.late is not None for hand_in in self.rows):
            for row in self.absent:
                if not self._folder.has(row.entry):
                    _say(row, "late", "")  # it was said of another assignment
        if mended:
            self.warnings.append(
                f"{self._roster.path}, {row_numbers(mended)}: a spreadsheet had rounded the id, or "
                f"taken it for a number. It is as {self._site.name} has it again."
            )
        self.warnings += [*self._questions(), *self._kept_names(real_names)]
        self.warnings += filter(None, [self._roster.question_about_members()])

    def _fill_row(self, row: Row, hand_in: HandIn) -> None:
        column = self._site.column
        if hand_in.members:
            row[MEMBERS] = " & ".join(hand_in.members)
        elif row[MEMBERS] and row[column] and not self._folder.has(row.entry):
            row[MEMBERS] = f"{UNCONFIRMED} {row[MEMBERS].lstrip(UNCONFIRMED).strip()}"
        if is_split_group(row, hand_in):
            row["id"], row["name"] = hand_in.id, hand_in.name
        if self._site.ids_last:
            is_ours = not (row.id or self._matching.with_id(hand_in))  # no id is repeated
        else:
            is_ours = row.id in ("", row[column])  # it follows the site from week to week
        if (is_ours and self._fills_ids) or is_spoiled(row.id, hand_in.id):
            row["id"] = hand_in.id
        row[column] = hand_in.id
        self.ids[row].append(hand_in.id)
        if not self._site.ids_last:
            self._fill_name(row, hand_in)
        row["name"] = row.name or hand_in.name
        if hand_in.late is not None:
            _say(row, "late", "yes" if hand_in.late else "no")

    def _fill_name(self, row: Row, hand_in: HandIn) -> None:
        """Once blind marking has ended, a person who has an older row is followed by that one."""
        alike = self._matching.alike[hand_in]
        is_nameless = not row.name or (self._matching.has_label(row) and row not in alike)
        if is_nameless and hand_in.name:
            row["name"] = hand_in.name
        if is_nameless and (self._is_blind or hand_in in self._matching.rows):
            _say(row, BLIND, "yes" if self._is_blind or alike else "")
        if hand_in.name:
            row[SPELLING] = "" if exact_name(row.name) == exact_name(hand_in.name) else hand_in.name

    def _questions(self) -> Iterator[str]:
        unlisted = []
        for hand_in, row in self.rows.items():
            is_new, was_asked = hand_in not in self._matching.rows, row[UNSURE] == "yes"
            doubts = self._matching.doubts_about(hand_in) if is_new or was_asked else []
            namesakes = self._matching.alike[hand_in]
            if doubts or was_asked:
                _say(row, UNSURE, "yes" if doubts else "")
            if doubts:
                yield self._question(hand_in, row, doubts)
            elif is_new and namesakes and not self._site.ids_last:
                yield (
                    f"{self._roster.path}, row {row.number}: {hand_in.name} is new, and has a "
                    f"namesake in {row_numbers(namesakes)}. If the earlier assignments there were "
                    f"the newcomer's, swap the rows' {self._site.column}, delete both entries' "
                    "folders, and collect again."
                )
            elif is_new:
                unlisted.append(row)
        column = self._site.column
        could_be_known = any(not (self._site.ids_last and row[column]) for row in self.absent)
        if named := [row for row in unlisted if row.name and could_be_known]:
            yield (
                f"The roster had no row for {some_of(row.entry for row in named)}, now in "
                f"{row_numbers(named)}. If somebody is there under another name, give their old "
                f"row the new name and {column}, delete the new row and its folder, and collect "
                "again."
            )

    def _question(self, hand_in: HandIn, row: Row, doubts: list[Row]) -> str:
        column = self._site.column
        others = " or ".join(
            f"row {other.number} ({', '.join(filter(None, [other.name, other.entry]))})"
            for other in doubts[:_MOST_DOUBTS_SHOWN]
        )
        edits = []
        if any(other[column] != hand_in.id for other in doubts):
            edits.append(f"put {hand_in.id} in that row's {'id and ' * self._fills_ids}{column}")
        if any(other[column] == hand_in.id for other in doubts):
            edits.append(f"make {hand_in.name} that row's name")
        edit = " and ".join(edits)
        return (
            f"{self._roster.path}, row {row.number}: {hand_in.name or hand_in.id} has the new "
            f"entry {row.entry}, but may be the same person as {others}. If so, {edit}, delete "
            f"row {row.number} and its folder, and collect again. If not, empty its cell under "
            f"{UNSURE}."
        )

    def _kept_names(self, real_names: bool) -> Iterator[str]:
        rows, new = self.rows.values(), set(self.newcomers)
        real = {row.entry for row in rows if names.holds_name(row.entry, row.name, "", shortest=3)}
        if real_names and (aliases := sorted({row.entry for row in rows} - real - new)):
            yield (
                f"The roster keeps these names, in spite of --real-names: {some_of(aliases)}. "
                "To change one, edit or empty its cell."
            )
        if real and not real_names:
            yield (
                f"The roster gives these entries real names: {some_of(sorted(real))}. "
                "Empty a cell to get an alias."
            )


def _say(row: Row, heading: str, value: str) -> None:
    if row[heading] in ("", "yes", "no"):  # anything else is the teacher's
        row[heading] = value


def _real_name(name: str, taken: Container[str]) -> str:
    base = portable(name[:50].replace(".", " ").strip(" -=+@'"))
    if not (base and names.is_entry_name(base)):
        return new_alias(name, taken)
    numbered = (f"{base} {n}" if n > 1 else base for n in itertools.count(1))
    return next(entry for entry in numbered if entry.casefold() not in taken)
