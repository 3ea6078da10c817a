"""The account of how a list was read, which each step adds to."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from scrabble_ref.errors import ScrabbleError

TITLE = "title or header"
DUPLICATE = "duplicate"
EXCLUDED = "excluded"
UNCOMMON = "not common enough"
INTENDED = {TITLE, DUPLICATE, EXCLUDED, UNCOMMON}
"""Reasons for dropping that lose nothing which the organiser wanted."""

PHRASE = "phrase"
NOT_LETTERS = "digits or punctuation"

EXAMPLES = 5


class Dropped(NamedTuple):
    reason: str
    entries: int
    examples: list[str]


@dataclass
class Reading:
    source: str
    how: list[str] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    accented: int = 0
    """How many words lost an accent."""
    titles: dict[str, str] = field(default_factory=dict)
    """The lines that were dropped as titles, by the word that each would have given."""
    unsure: str | None = None
    """A word at the top that could be a title, or could be meant for play."""
    unexcluded: list[Dropped] = field(default_factory=list)
    """The lines of the exclude file that name no single word."""

    def drop(self, reason: str, entries: Sequence[str]) -> None:
        if entries:
            spread = entries[:: max(1, len(entries) // EXAMPLES)][:EXAMPLES]
            self.dropped.append(Dropped(reason, len(entries), [entry[:40] for entry in spread]))

    def refusal(self, problem: str) -> ScrabbleError:
        return ScrabbleError(f"{self.source} {problem}")
