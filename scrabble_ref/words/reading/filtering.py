"""Choosing the words to play with: the playable entries, and the most common of those.

An entry that cannot be played is dropped whole. Trimming "x-ray" to fit would invent a word.
"""

import re
from collections import Counter
from collections.abc import Callable
from itertools import filterfalse, takewhile

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.words.languages import Language
from scrabble_ref.words.reading.heuristics import bare, case_of, sample
from scrabble_ref.words.reading.report import DUPLICATE, NO_TILE, NOT_LETTERS, PHRASE, Reading

LONGEST = 1000
LARGE = 1000

_NOT_WORDS: dict[str, Callable[[str], object]] = {
    PHRASE: re.compile(r"\s").search,
    "possessive or contraction": re.compile("['’]").search,
    "hyphenated": re.compile("[-‐‑–]").search,
    NOT_LETTERS: bool,
}
# A spreadsheet turns "true" and "false" into capitals, in its own language.
_BOOLEAN = re.compile("TRUE|FALSE|VRAI|FAUX|WAHR|FALSCH|VERDADERO|VERO|FALSO|(ON)?WAAR")


def keep_playable(entries: list[str], language: Language, reading: Reading) -> None:
    entries = [entry if entry.isalpha() else bare(entry) for entry in entries]
    others = [entry or "(empty)" for entry in filterfalse(str.isalpha, entries)]
    has_possessives = any(map(_NOT_WORDS["possessive or contraction"], others))
    words = reading.words = list(filter(str.isalpha, entries))
    for reason, applies in _NOT_WORDS.items():
        reading.drop(reason, list(filter(applies, others)))
        others = list(filterfalse(applies, others))
    if not reading.excluding and _capitals_mean_something(words, language, has_possessives):
        reading.words = [w.lower() if _BOOLEAN.fullmatch(w) else w for w in words]
        if language.capitalises_nouns:
            reading.keep(lambda word: len(word) == 1 or word[1:].islower(), "acronym")
        else:
            reading.keep(str.islower, "name or acronym")
    folded = language.fold("\n".join(reading.words)).split("\n") if reading.words else []
    reading.accented = sum(map(str.isascii, folded)) - sum(map(str.isascii, reading.words))
    reading.words = folded
    reading.keep(frozenset(language.bag).issuperset, NO_TILE.format(language.name.title()))
    reading.keep(lambda word: len(word) > 1, "a single letter")
    reading.keep(lambda word: len(word) <= LONGEST, "longer than any rack")
    counts = Counter(reading.words)
    reading.drop(DUPLICATE, [w for w, n in counts.items() if n > 1 for _ in range(n - 1)])
    reading.words = list(counts)


def _capitals_mean_something(words: list[str], language: Language, has_possessives: bool) -> bool:
    """In a spelling list, capitals mark names. In a list typed in any case, they mark nothing."""
    cases = Counter(case_of(word) for word in sample(words) if len(word) > 1)
    ordinary = cases["lower"] + cases["title"] * language.capitalises_nouns
    if has_possessives and cases["lower"] > 0.25 * cases.total():
        return True
    if ordinary <= 0.5 * cases.total() or cases["upper"] + cases["mixed"] > 0.15 * cases.total():
        return False
    # Sorted by a computer, a spelling list has all its names at the top.
    names_first = len(list(takewhile(lambda word: not word.islower(), words)))
    in_a_block = names_first > 1 and all(map(str.islower, words[names_first:]))
    return language.capitalises_nouns or len(words) >= LARGE or in_a_block


def most_common(words: set[str], count: int, language: Language) -> set[str]:
    """The `count` most frequent of `words`. Those that wordfreq has never met come last.

    wordfreq only ranks: its lists are full of names and abbreviations, so it never decides that
    a word is legal. Its data may not be exported, so it is read at run time and never stored.
    """
    if isinstance(count, bool) or not isinstance(count, int) or count < 1:
        raise ScrabbleError(f"common must be a whole number of words, 1 or more, not {count!r}.")
    import wordfreq  # slow to import

    kept: set[str] = set()
    for word in map(language.fold, wordfreq.iter_wordlist(language.code)):
        if word in words:
            kept.add(word)
            if len(kept) == count:
                return kept
    unranked = sorted(words - kept, key=lambda word: (len(word), word))
    return kept.union(unranked[: count - len(kept)])
