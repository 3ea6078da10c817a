"""Which row of the roster each hand-in belongs to, where that is certain.

The rules are tried from the surest down. A rule gives a hand-in a row only if it fits no other free
row, and the row fits no other hand-in. A hand-in that is left over is a newcomer, and the rows that
it might have had are put to the teacher.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from decimal import Decimal
from difflib import SequenceMatcher

from scrabble_ref.collect.folder import EntryFolder
from scrabble_ref.collect.names import holds_name, words_of
from scrabble_ref.collect.roster import ROUNDED, Roster, Row, index_by, row_numbers
from scrabble_ref.collect.sites import SITES
from scrabble_ref.collect.sites.site import HandIn, Site
from scrabble_ref.entries.unpack import ungarbled
from scrabble_ref.errors import ScrabbleError

SPELLING = "moodle_name"
"""The heading for a name as Moodle writes it, where the teacher writes it differently."""

_COMMON_WORD = 50
"""A word that is in so many names says nothing of any of them."""

_NO_CHANCE = 3
"""So many people do not have the same number in two lists by chance."""

_Rule = Callable[[HandIn], Iterable[Row]]


class Matching:
    def __init__(
        self, hand_ins: list[HandIn], roster: Roster, site: Site, folder: EntryFolder
    ) -> None:
        self._hand_ins, self._roster, self._site, self._folder = hand_ins, roster, site, folder
        self.rows: dict[HandIn, Row] = {}
        self._taken: set[Row] = set()
        self._by_site_id = roster.rows_by(site.column)
        self._by_id = roster.rows_by("id")
        self._by_word = index_by(roster.rows, lambda row: words_of(_name(row)))
        self.alike = _alike_rows(hand_ins, [row for row in roster.rows if not row.is_blind])
        self._claims = Counter(row for rows in self.alike.values() for row in rows)
        self._uses = Counter(exact_name(hand_in.name) for hand_in in hand_ins)
        self._names = Counter(row.name for row in roster.rows)

        self._apply(lambda h: self._named(h, self._with_site_id(h)))
        self._apply(lambda h: self._named(h, self.with_id(h)))
        self._apply(lambda h: (row for row in self.alike[h] if self._had_the_id(row, h)))
        if site.ids_last:
            self._apply(self._with_site_id_and_no_rival())
            self._apply(self._with_the_groups_number_as_id)
            self._apply(self._with_the_sites_id_as_id())
            self._apply(self._with_the_name_and_no_id_of_the_sites())
            self._refuse_repeated_ids()
        else:
            self._apply(self._with_the_id_in_this_assignment())
            self._apply(self._with_the_id_and_a_label)
            self._apply(self._with_just_that_name())

    def has_label(self, row: Row) -> bool:
        """A roster of version 1 has what blind marking calls everybody as their name."""
        return row.name == "Participant" or self._names[row.name] > 1 + (" " in row.name)

    def doubts_about(self, hand_in: HandIn) -> list[Row]:
        """The rows that nobody has got, and that may be this person's."""
        words = words_of(hand_in.name)
        sharing = (self._by_word.get(word, []) for word in words)
        near = {row for rows in sharing if len(rows) < _COMMON_WORD for row in rows} - self._taken
        rows = {row for row in near if _is_near(words, words_of(_name(row)))}
        rows.update(self.alike[hand_in])
        if self._site.ids_last:  # a row with another id of the site's is doubtful only by name
            rows.update(row for row in self.with_id(hand_in) if not row[self._site.column])
        rows.update(self._with_site_id(hand_in))
        return sorted(rows - self._taken, key=lambda row: row.number)

    def ids_are_the_sites(self) -> int:
        """Above 0 if the column `id` has the site's ids, and below 0 if it has the teacher's."""
        column, votes = self._site.column, 0
        hand_in_of = {row: hand_in for hand_in, row in self.rows.items()}
        for row in self._roster.rows:
            ids = [row[column], hand_in_of[row].id if row in hand_in_of else ""]
            if row in hand_in_of and is_split_group(row, hand_in_of[row]):
                votes += 1
            elif row.id and any(ids):
                votes += 1 if any(is_same_id(row.id, id) for id in ids) else -1
        return votes

    def _unmatched(self) -> list[HandIn]:
        return [hand_in for hand_in in self._hand_ins if hand_in not in self.rows]

    def _apply(self, rule: _Rule) -> None:
        fitting = {hand_in: set(rule(hand_in)) - self._taken for hand_in in self._unmatched()}
        wanted = Counter(row for rows in fitting.values() for row in rows)
        for hand_in, rows in fitting.items():
            if len(rows) == 1 and wanted[row := rows.pop()] == 1:
                self.rows[hand_in] = row
                self._taken.add(row)

    def _with_site_id(self, hand_in: HandIn) -> list[Row]:
        return self._by_site_id.get(hand_in.id.casefold(), [])

    def with_id(self, hand_in: HandIn) -> list[Row]:
        return self._by_id.get(hand_in.id.casefold(), [])

    def _named(self, hand_in: HandIn, rows: list[Row]) -> Iterable[Row]:
        """Those whose names bear the id out. Without a name, it must be a row that has played."""
        for row in rows:
            is_anonymous = not (hand_in.name and _name(row))
            is_linked = row[self._site.column] == hand_in.id or (
                row.entry and not row[self._site.column]
            )
            if row in self.alike[hand_in] or (is_anonymous and is_linked):
                yield row

    def _had_the_id(self, row: Row, hand_in: HandIn) -> bool:
        """Before a spreadsheet changed it, or another assignment's took its place."""
        return self._folder.holds(row.entry, hand_in.id) or any(
            is_same_id(cell, hand_in.id) for cell in (row[self._site.column], row.id)
        )

    def _with_site_id_and_no_rival(self) -> _Rule:
        """A group on Canvas has the id of one member, who may since have joined another group."""
        if not self._site.joins_names:
            return self._with_site_id
        named = {row for hand_in in self._unmatched() for row in self.alike[hand_in]}
        return lambda hand_in: (
            row
            for row in self._with_site_id(hand_in)
            if row not in named
            and not any(r[self._site.column] for r in set(self.alike[hand_in]) - self._taken)
        )

    def _with_the_groups_number_as_id(self, hand_in: HandIn) -> list[Row]:
        rows = self._by_id.get(hand_in.name.rpartition("_")[2], [])
        return [row for row in rows if is_split_group(row, hand_in)]

    def _with_the_sites_id_as_id(self) -> _Rule:
        """The names differ, so a number in the column `id` may be the same only by chance."""
        votes = self._votes_with_namesakes()

        def rule(hand_in: HandIn) -> Iterable[Row]:
            for row in self.with_id(hand_in):
                is_linked = row[self._site.column] or any(row[s.column] == row.id for s in SITES)
                has_rival = self._claims[row] or set(self.alike[hand_in]) - self._taken
                is_likely = row.entry or holds_name(row.name, hand_in.name, "", shortest=3)
                is_no_chance = votes >= (0 if is_likely else _NO_CHANCE)
                if not (is_linked or has_rival) and (is_no_chance or not hand_in.id.isdecimal()):
                    yield row

        return rule

    def _with_the_name_and_no_id_of_the_sites(self) -> _Rule:
        """As in a class list. But a row that has played may be a namesake's, with the site's id."""
        votes = self._votes_with_namesakes()
        are_the_teachers = -votes >= max(2, len(self._hand_ins) / 2)

        def rule(hand_in: HandIn) -> Iterable[Row]:
            for row in self._only_one_named(hand_in):
                is_the_sites = self._folder.holds(row.entry, row.id) or (
                    self._site.joins_names and row.name == hand_in.name
                )
                is_own = (are_the_teachers and not is_the_sites) if row.entry else votes < 0
                if not row[self._site.column] and (is_own or not row.id):
                    yield row

        return rule

    def _votes_with_namesakes(self) -> int:
        """As `ids_are_the_sites`, less each row that has a hand-in's name and another id."""
        named = (row for hand_in in self._unmatched() for row in self._only_one_named(hand_in))
        return self.ids_are_the_sites() - sum(bool(row.id) for row in named)

    def _with_the_id_in_this_assignment(self) -> _Rule:
        """A part of the name has changed, and the others' ids show the same assignment."""
        ids_stayed = [row in self._had(hand_in) for hand_in, row in self.rows.items()]
        return lambda hand_in: (
            row
            for row in (self._had(hand_in) if ids_stayed and all(ids_stayed) else [])
            if not (self._claims[row] or self.alike[hand_in])
            and not set(words_of(row.name)).isdisjoint(words_of(hand_in.name))
        )

    def _with_the_id_and_a_label(self, hand_in: HandIn) -> Iterable[Row]:
        """Blind marking has ended, and the label had been taken for a name."""
        for row in self._had(hand_in):
            is_label = self.has_label(row) or " " not in row.name
            if is_label and self._folder.holds(row.entry, hand_in.id):
                yield row

    def _had(self, hand_in: HandIn) -> list[Row]:
        unlinked = [row for row in self.with_id(hand_in) if not row[self._site.column]]
        return self._with_site_id(hand_in) + unlinked

    def _with_just_that_name(self) -> _Rule:
        """An id is the same all through one assignment, so there a new id is another person's.

        It is a new assignment, and no other part of the class, if the names are back with new ids.
        """
        folder, is_a_class = self._folder, len(self._uses) > 1
        back = sum(any(folder.has(row.entry) for row in rows) for rows in self.alike.values())
        ids_stayed = any(
            row in self._had(hand_in) and folder.holds(row.entry, hand_in.id)
            for hand_in, row in self.rows.items()
        )
        is_new_assignment = is_a_class and 2 * back >= len(self._hand_ins) and not ids_stayed
        return lambda hand_in: (
            row
            for row in self._only_one_named(hand_in)
            if (is_new_assignment or not (hand_in.id and folder.has(row.entry)))
            and (is_a_class or " " in hand_in.name)  # a lone `Teilnehmer` is anybody
        )

    def _only_one_named(self, hand_in: HandIn) -> list[Row]:
        """The row with exactly this name, unless anybody else has it too."""
        alike = self.alike[hand_in]
        if self._site.joins_names:  # so `yangwei` might be Yang Wei as well as Wei Yang
            rows = [r for r in alike if _folded(hand_in.name) in _surname_first(r.name)]
            return rows if len(alike) == 1 and self._claims[alike[0]] == 1 else []
        name = exact_name(hand_in.name)
        rows = [row for row in alike if name in (exact_name(row.name), exact_name(row[SPELLING]))]
        if not rows and len(alike) == 1 and self._claims[alike[0]] == 1:
            rows = [row for row in alike if self._is_that_name(row, name)]
        return rows if len(rows) == 1 and self._uses[name] == 1 else []

    def _is_that_name(self, row: Row, name: str) -> bool:
        """`Birch, Bo` is Bo Birch. Version 1 also let the teacher put case and accents right."""
        written = exact_name(" ".join(reversed(row.name.split(",", 1))))
        is_version_1 = bool(row.entry) and not row[self._site.column]
        return written == name or (is_version_1 and words_of(written) == words_of(name))

    def _refuse_repeated_ids(self) -> None:
        """A new row would only make a third."""
        for hand_in in self._unmatched():
            if len(rows := set(self._had(hand_in)) - self._taken) > 1:
                raise ScrabbleError(
                    f"{self._roster.path}: {row_numbers(rows)} have the id {hand_in.id}, and no "
                    "name tells them apart. Give each person their own."
                )


def is_same_id(cell: str, id: str) -> bool:
    return bool(cell) and (cell.casefold() == id.casefold() or is_spoiled(cell, id))


def is_spoiled(cell: str, id: str) -> bool:
    """Whether a spreadsheet would make `cell` of `id`, as 7 of 007, or 1001.0 or 1,001 of 1001."""
    if cell == id or not id.isdecimal():
        return False
    if ROUNDED.fullmatch(cell):  # a classmate's id may round to the same
        rounded = Decimal(cell.replace(",", "."))
        return abs(rounded - Decimal(id)) <= Decimal(1).scaleb(int(rounded.as_tuple().exponent))
    return re.sub(r"[.,]0{1,2}$|[\s.,']", "", cell) == (id.lstrip("0") or "0")


def is_split_group(row: Row, hand_in: HandIn) -> bool:
    """A roster of version 1 has Canvas's `team_1` as the name `team` and the id 1."""
    return bool(row.entry) and not row["canvas_id"] and hand_in.name == f"{row.name}_{row.id}"


def _alike_rows(hand_ins: list[HandIn], rows: list[Row]) -> dict[HandIn, list[Row]]:
    """Those with the same name but for its case, its accents and the order of its words."""
    index = index_by(rows, lambda row: _spellings(_name(row)) | _spellings(row[SPELLING]))
    # A spreadsheet writes ? for a letter that its encoding does not have.
    lossy = {
        row: re.compile(r"[^\0-\x7f]".join(map(re.escape, row.name.split("?"))))
        for row in rows
        if "?" in row.name
    }
    alike = {}
    for hand_in in hand_ins:
        found = {row for key in _spellings(hand_in.name) for row in index.get(key, [])}
        if not hand_in.name.isascii():
            found.update(row for row in lossy if lossy[row].fullmatch(hand_in.name))
        alike[hand_in] = list(found)
    return alike


def _name(row: Row) -> str:
    return "" if row.is_blind else ungarbled(row.name)


def _spellings(name: str) -> set[str]:
    words = words_of(name)[:10]
    orders = [sorted(words), *(words[start:] + words[:start] for start in range(len(words)))]
    return {"".join(order) or name for order in orders}


def exact_name(name: str) -> str:
    """But for the signs that a site takes out of a file's name."""
    plain = unicodedata.normalize("NFC", ungarbled(name)).replace("_", " ")
    return " ".join(re.sub(r"""[&<>"`|':\\/]""", "", plain).split())


def _folded(name: str) -> str:
    return "".join(words_of(name))


def _surname_first(name: str) -> set[str]:
    parts = [_folded(part) for part in name.split()]
    starts = [0] if "," in name or len(parts) == 1 else range(1, len(parts))
    return {"".join(parts[start:] + parts[:start]) for start in starts}


def _is_near(words: list[str], others: list[str]) -> bool:
    """As with a middle name more, or a slip of the keyboard. `Team 1` is not near `Team 2`."""
    if {word for word in words if word.isdecimal()} != {w for w in others if w.isdecimal()}:
        return False
    if set(words) <= set(others) or set(others) <= set(words):
        return True
    return SequenceMatcher(None, " ".join(words), " ".join(others)).ratio() >= 0.8
