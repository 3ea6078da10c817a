"""What `scrabble-ref collect` has done, as plain lines."""

from collections import Counter
from collections.abc import Iterator

from scrabble_ref.collect.collection import Collected, Collection
from scrabble_ref.command_lines import for_shell
from scrabble_ref.formatting import count

_FILES_SHOWN = 4


def collection_lines(found: Collection, export: str, output: str, roster: str) -> Iterator[str]:
    yield f"{export} is a {found.site.name} download with {count(len(found.entries), 'hand-in')}."
    width = max(len(collected.entry) for collected in found.entries)
    for collected in found.entries:
        yield f"  {collected.entry:{width}}  {collected.change:9}  {_described(collected)}"
    for entry, old in found.renamed.items():
        yield f"Renamed {old} to {entry}, as the roster says."
    if found.absent:
        yield f"In the roster, but handed in nothing: {', '.join(found.absent)}."
    changes = Counter(collected.change for collected in found.entries)
    yield f"Entries in {output}: {', '.join(f'{n} {what}' for what, n in sorted(changes.items()))}."
    yield f"{roster} says who is who, with {len(found.newcomers)} new. Keep it private."
    yield f"To grade them: {for_shell(['scrabble-ref', 'grade', output, '--roster', roster])}"
    yield f"To rank them: {for_shell(['scrabble-ref', 'tournament', output])}"


def _described(collected: Collected) -> str:
    late = "(late) " if collected.late else ""
    if collected.reason:
        return f"{late}Cannot play. {collected.reason}"
    more = len(collected.files) - _FILES_SHOWN
    return late + ", ".join(collected.files[:_FILES_SHOWN]) + f" and {more} more" * (more > 0)
