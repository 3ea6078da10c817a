"""What `hand-back` tells the teacher once its files are written."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from scrabble_ref.collect.roster import MEMBERS, Roster, index_by
from scrabble_ref.contest.grades import Grades
from scrabble_ref.formatting import count, number
from scrabble_ref.hand_back.recipients import Recipients
from scrabble_ref.hand_back.site_sheet import SiteSheet


@dataclass(frozen=True)
class Summary:
    grades: Grades
    roster: Roster
    sheet: SiteSheet | None
    to: Recipients
    replaced: list[str]
    marks_file: Path
    feedback_file: Path
    reports: int

    def lines(self) -> Iterator[str]:
        to, sheet = self.to, self.sheet
        groups = (
            f"{entry}: {'; '.join(sorted(map(str, members)))}"
            for entry, members in index_by(to.grades, lambda s: [to.grades[s].name]).items()
            if len(members) > 1
        )
        set_aside = (student for student, grade in to.grades.items() if grade.set_aside)
        undecided = [f"{s}: {g.name}" for s, g in to.grades.items() if g.mark.points is None]
        locked = (student for student in to.grades if student.is_locked)
        yield from _listed("Groups, whose members share a mark", groups)
        yield from _listed("Late, with no points taken off", to.late)
        yield from _listed("Handed in nothing that was graded, so left as they were", to.absent)
        yield from _listed("Could not play, so given 0", set_aside)
        yield from _listed("With no mark yet, so left as they were", undecided)
        yield from _listed("Locked, so Moodle will pass over them", locked)
        yield from _listed("Marks replaced", self.replaced)
        filled, out_of = len(to.grades) - len(undecided), number(self.grades.points.total)
        rows = count(len(to.grades) + len(to.absent), "row")
        where = f" in {sheet.site.name}'s column {sheet.column.heading}" if sheet else ""
        yield f"{self.marks_file}: filled {filled:,} of {rows}{where}, out of {out_of}."
        yield f"{self.feedback_file}: {count(self.reports, 'private report')}."
        if sheet and sheet.is_moodle:
            yield "Upload the worksheet first, or Moodle takes its rows for out of date."
        elif not sheet and any(student.site_id for student in to.grades):
            yield (
                "If groups handed these in, add --gradebook, as only the worksheet has their "
                "members."
            )

    def warnings(self) -> Iterator[str]:
        to, sheet = self.to, self.sheet
        yield from self.roster.warnings()
        yield from to.doubts
        if to.not_in_roster:
            entries = ", ".join(grade.name for grade in to.not_in_roster)
            yield f"Graded, but not in {self.roster.path}, so nobody gets their marks: {entries}."
        if sheet and to.not_in_sheet:
            who = "; ".join(f"{s}, with {number(g.mark.points)}" for s, g in to.not_in_sheet)
            yield (
                f"Graded, but not found in {sheet.path}, so their marks are not in it: {who}. For "
                f"a group, write its members' ids in the roster's column {MEMBERS}."
            )
        if sheet and not sheet.column.maximum:
            yield f"{sheet.path} does not give the maximum of {sheet.column.title}, so check it."
        yield from self.grades.warnings


def _listed(title: str, things: Iterable[object]) -> Iterator[str]:
    if lines := sorted(map(str, things), key=str.casefold):
        yield from (f"{title}:", *(f"  {line}" for line in lines))
