"""What `scrabble-ref collect` has done, as plain lines."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from scrabble_ref.collect.collection import Collected, Collection
from scrabble_ref.command_lines import for_shell
from scrabble_ref.formatting import count, printable, some_of

_FILES_SHOWN = 4
_LONGEST_PATH = 200


def collection_lines(found: Collection, export: str) -> Iterator[str]:
    yield f"{export} is a {found.site.name} download with {count(len(found.entries), 'hand-in')}."
    left_out = sorted(found.left_out, key=lambda left: (left.reason, left.path))
    for reason, group in groupby(left_out, lambda left: left.reason):
        yield f"Left out, as {reason}:"
        for path, _, files in group:
            cut = printable(path[:_LONGEST_PATH]) + "…" * (len(path) > _LONGEST_PATH)
            yield f"  {cut}" + f" ({count(files, 'file')})" * (files != 1)
    if left_out:
        yield "The entries:"
    width = max(len(collected.entry) for collected in found.entries)
    for collected in found.entries:
        yield f"  {collected.entry:{width}}  {collected.change:9}  {_described(collected)}"
    for entry, old in found.renamed.items():
        yield f"Renamed {old} to {entry}, as the roster says."
    if found.absent:
        yield f"In the roster, but handed in nothing: {', '.join(found.absent)}."


def closing_lines(found: Collection, output: str, roster: str) -> Iterator[str]:
    yield f"{roster} says who is who, with {len(found.newcomers)} new. Keep it private."
    grade = ["scrabble-ref", "grade", output, "--roster", roster]
    yield f"To grade the entries: {for_shell(grade)}"
    yield f"To rank them: {for_shell(['scrabble-ref', 'tournament', output])}"
    people, left_out = len(found.entries), sum(left.files for left in found.left_out)
    changes = Counter(collected.change for collected in found.entries)
    changed = ", ".join(f"{n:,} {what}" for what, n in sorted(changes.items()))
    unplayable = sum(bool(collected.reason) for collected in found.entries)
    yield (
        f"{people:,} {'person' if people == 1 else 'people'}, "
        f"{count(found.files_used + left_out, 'file')} ({found.files_used:,} used, "
        f"{left_out:,} left out), "
        f"{people:,} {'entry' if people == 1 else 'entries'} in {output} ({changed}"
        + f"; {unplayable:,} cannot play" * bool(unplayable)
        + ")."
    )


def _described(collected: Collected) -> str:
    late = "(late) " if collected.late else ""
    if collected.reason:
        return f"{late}Cannot play. {printable(collected.reason)}"
    return late + some_of(collected.files, _FILES_SHOWN)
