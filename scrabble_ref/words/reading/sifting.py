"""From entries to playable words. What cannot be played is dropped whole, never trimmed to fit."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import filterfalse, takewhile

from scrabble_ref.words.languages import Language
from scrabble_ref.words.reading.account import DUPLICATE, NOT_LETTERS, PHRASE, Reading
from scrabble_ref.words.reading.cells import bare, case_of, sample

LONGEST = 1000
LARGE = 1000

_NOT_WORDS: dict[str, Callable[[str], object]] = {
    "possessive or contraction": re.compile("['’]").search,
    PHRASE: re.compile(r"\s").search,
    "hyphenated": re.compile("[-‐‑–]").search,
    NOT_LETTERS: bool,
}


def sift(entries: list[str], language: Language, reading: Reading, *, any_case: bool) -> list[str]:
    entries = [entry if entry.isalpha() else bare(entry) for entry in entries]
    others = [entry or "(empty)" for entry in filterfalse(str.isalpha, entries)]
    has_possessives = any(map(_NOT_WORDS["possessive or contraction"], others))
    words = list(filter(str.isalpha, entries)) if others else entries
    for reason, applies in _NOT_WORDS.items():
        reading.drop(reason, list(filter(applies, others)))
        others = list(filterfalse(applies, others))
    if not any_case and _capitals_mean_something(words, language, has_possessives):
        if language.capitalises_nouns:
            words = _keep(words, lambda w: len(w) == 1 or w[1:].islower(), "acronym", reading)
        else:
            words = _keep(words, str.islower, "name or acronym", reading)
    folded = language.fold("\n".join(words)).split("\n") if words else []
    reading.accented = sum(map(str.isascii, folded)) - sum(map(str.isascii, words))
    has_tiles = frozenset(language.bag).issuperset
    words = _keep(folded, has_tiles, f"a letter with no {language.name.title()} tile", reading)
    words = _keep(words, re.compile("..").match, "a single letter", reading)
    if max(map(len, words), default=0) > LONGEST:
        words = _keep(words, lambda word: len(word) <= LONGEST, "longer than any rack", reading)
    return _unique(words, reading)


def _keep(
    words: list[str], test: Callable[[str], object], reason: str, reading: Reading
) -> list[str]:
    kept = list(filter(test, words))
    if len(kept) < len(words):
        reading.drop(reason, list(filterfalse(test, words)))
    return kept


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


def _unique(words: list[str], reading: Reading) -> list[str]:
    if len(set(words)) < len(words):
        counts = Counter(words)
        reading.drop(DUPLICATE, [w for w, count in counts.items() for _ in range(count - 1)])
        return list(counts)
    return words
