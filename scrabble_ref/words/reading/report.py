"""The report of how a list was read, which each step adds to, and the warnings drawn from it."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import filterfalse

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.words.languages import Language, beyond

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

NOTICEABLE = 0.02  # of Debian's lists, the Dutch one comes nearest: 1.1% of it is phrases
MUCH = 0.2  # the limit for names, possessives and the like, of which any spelling list has many

warn = logging.getLogger("scrabble_ref").warning


@dataclass
class Reading:
    source: str
    language: Language
    setting: str = "dictionary"
    """The keyword that named the list. In one to `exclude`, names count and no option applies."""
    how: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    dropped: dict[str, list[str]] = field(default_factory=dict)
    """The entries that were left out, by reason."""
    doubts: dict[str, str] = field(default_factory=dict)
    """Words that may not be meant for play, each with the warning to give if it is kept."""
    bundled: str | None = None
    """The list's name, if it is a bundled one that is read as English."""

    def drop(self, reason: str, entries: Sequence[str]) -> None:
        if entries:
            self.dropped.setdefault(reason, []).extend(entries)

    def remove(self, reason: str, words: list[str]) -> None:
        """Drop some of the words that were kept so far."""
        if words:
            self.drop(reason, words)
            self.words = list(filterfalse(set(words).__contains__, self.words))

    def refusal(self, problem: str, *also_to_blame: str) -> ScrabbleError:
        return ScrabbleError(f"{self.source} {problem}", settings=(self.setting, *also_to_blame))

    def option_needed(self, option: str, problem: str) -> ScrabbleError:
        """A refusal whose way out is `column` or `encoding`."""
        if self.setting == "exclude":
            return self.refusal(
                "cannot be made out as words to exclude. Give one a line, in UTF-8."
            )
        return self.refusal(problem, option)

    def warn_of_losses(self) -> None:
        """The check on every guess: a misread list leaves out much of what looks like words."""
        no_tile = NO_TILE.format(self.language.name.title())
        ways_out = {
            PHRASE: "For several words a line give --column all, and for definitions --column 1",
            NOT_LETTERS: "Give one word a line, spelled in letters, and save it all as UTF-8",
            no_tile: "Check --language, and save it all as UTF-8",
            FIRST_COLUMN: "Say where the words are with --column",
        }
        total = len(self.words) + sum(map(len, self.dropped.values()))
        for reason, entries in self.dropped.items():
            limit = NOTICEABLE if reason in ways_out else MUCH
            if reason not in INTENDED and len(entries) > limit * total:
                why = reason + (self._culprits(entries) if reason in (NOT_LETTERS, no_tile) else "")
                way_out = ways_out.get(reason, "Respell any that should play, in lower case")
                warn(
                    f"{len(entries) / total:.0%} of {self.source}, read as {', '.join(self.how)}, "
                    f"was left out ({why}), such as {', '.join(map(repr, examples(entries)[:3]))}. "
                    f"{way_out}."
                )

    def _culprits(self, entries: list[str]) -> str:
        counts = Counter(beyond(self.language.bag, self.language.fold("".join(entries))))
        return f", mostly {', '.join(repr(found) for found, _ in counts.most_common(3))}"


def examples(entries: Sequence[str]) -> list[str]:
    """Up to five, from all over."""
    return [entry[:40] for entry in entries[:: max(1, len(entries) // 5)][:5]]
