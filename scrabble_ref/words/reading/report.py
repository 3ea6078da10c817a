"""The report of how a list was read, which each step adds to, and the warnings drawn from it."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import NamedTuple

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.words.languages import Language

TITLE = "title or header"
DUPLICATE = "duplicate"
EXCLUDED = "excluded"
UNCOMMON = "not common enough"
INTENDED = {TITLE, DUPLICATE, EXCLUDED, UNCOMMON}
"""Reasons for dropping that lose nothing which the organiser wanted."""

PHRASE = "phrase"
NOT_LETTERS = "digits or punctuation"
NO_TILE = "a letter with no {} tile"
FIRST_COLUMN = "in the first column"

EXAMPLES = 5
MANY_ACCENTED = 0.1
NOTICEABLE = 0.02  # of Debian's lists, the Dutch one comes nearest: 1.1% of it is phrases
MUCH = 0.2  # the limit for names, possessives and the like, of which any spelling list has many

warn = logging.getLogger("scrabble_ref").warning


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
    excluding: bool = False
    """The list is one of words to exclude. Names count in it, and it takes no options."""
    accented: int = 0
    """How many words lost an accent."""
    titles: dict[str, str] = field(default_factory=dict)
    """The lines that were dropped as titles, by the word that each would have given."""
    unsure: str | None = None
    """A word at the top that could be a title, or could be meant for play."""

    def drop(self, reason: str, entries: Sequence[str]) -> None:
        if entries:
            spread = entries[:: max(1, len(entries) // EXAMPLES)][:EXAMPLES]
            self.dropped.append(Dropped(reason, len(entries), [entry[:40] for entry in spread]))

    def keep(self, test: Callable[[str], object], reason: str) -> None:
        """Drop the words that fail the test, for that reason."""
        if failed := list(filterfalse(test, self.words)):
            self.drop(reason, failed)
            self.words = list(filter(test, self.words))

    def refusal(self, problem: str) -> ScrabbleError:
        return ScrabbleError(f"{self.source} {problem}")

    def option_needed(self, problem: str) -> ScrabbleError:
        """A refusal whose way out is `--column` or `--encoding`."""
        unclear = "cannot be made out as words to exclude. Give one a line, in UTF-8."
        return self.refusal(unclear if self.excluding else problem)


def warn_of_losses(reading: Reading, language: Language) -> None:
    """The check on every guess: a misread list leaves out much of what looks like words."""
    ways_out = {
        PHRASE: "For several words a line give --column all, and for definitions --column 1",
        NOT_LETTERS: "Give one word a line, spelled in letters, and save it all as UTF-8",
        NO_TILE.format(language.name.title()): "Check --language, and save it all as UTF-8",
        FIRST_COLUMN: "Say where the words are with --column",
    }
    total = len(reading.words) + sum(drop.entries for drop in reading.dropped)
    for reason, entries, examples in reading.dropped:
        limit = NOTICEABLE if reason in ways_out else MUCH
        if reason not in INTENDED and entries > limit * total:
            warn(
                f"{entries / total:.0%} of {reading.source}, read as {', '.join(reading.how)}, "
                f"was left out ({reason}), such as {', '.join(map(repr, examples[:3]))}. "
                f"{ways_out.get(reason, 'Respell any that should play, in lower-case letters')}."
            )
    if reading.unsure is not None:
        kept = reading.unsure not in reading.titles
        taken, mend = ("a word", "put # before it") if kept else ("a title", "move it down")
        warn(
            f"{reading.unsure[:40]!r}, at the top of {reading.source}, was taken as {taken}. "
            f"If that is wrong, {mend}."
        )
    if language.code == "en" and reading.accented > MANY_ACCENTED * total:
        warn(
            f"Many words of {reading.source} have accents, and such letters do not fit the "
            "English bag. If it is in another language, give --language."
        )
