"""Choosing the words to play with: the playable entries, and the most common of those.

An entry that cannot be played is dropped whole. Trimming "x-ray" to fit would invent a word.
Most lists need few of the steps, so a step first asks of the whole list whether it has work to do.
"""

import re
from collections import Counter
from itertools import filterfalse, takewhile

from scrabble_ref.words.languages import Language, beyond
from scrabble_ref.words.reading.cells import bare, case_of, is_wordlike, sample
from scrabble_ref.words.reading.formats import AFFIX_FLAGS
from scrabble_ref.words.reading.report import DUPLICATE, NO_TILE, NOT_LETTERS, PHRASE, Reading, warn

LONGEST = 1000
LARGE = 1000
MANY_ACCENTED = 0.1

_POSSESSIVE = "possessive or contraction"
_NOT_WORDS = {PHRASE: r"\s", _POSSESSIVE: "['’]", "hyphenated": "[-‐‑–]", NOT_LETTERS: ""}
# A spreadsheet turns "true" and "false" into capitals, in its own language.
_BOOLEANS = {
    *("TRUE", "FALSE", "VRAI", "FAUX", "WAHR", "FALSCH"),
    *("VERDADERO", "VERO", "FALSO", "WAAR", "ONWAAR"),
}


def keep_playable(entries: list[str], reading: Reading) -> None:
    language = reading.language
    _keep_letters(entries, reading)
    if reading.setting != "exclude" and _capitals_mean_something(reading):
        capitals = [w for w in filterfalse(str.islower, reading.words) if w not in _BOOLEANS]
        if language.capitalises_nouns:
            reading.remove("acronym", [w for w in capitals if len(w) > 1 and not w[1:].islower()])
        else:
            reading.remove("name or acronym", capitals)
    text = "\n".join(reading.words)
    if language.code == "en" and reading.setting != "exclude" and not text.isascii():
        accented = sum(language.fold(w).isascii() for w in filterfalse(str.isascii, reading.words))
        if accented > MANY_ACCENTED * len(entries):
            warn(
                f"Many words of {reading.source} have accents, and such letters do not fit the "
                "English bag. If it is in another language, give --language."
            )
    text = language.fold(text)
    reading.words = text.split()
    if beyond(language.bag + "\n", text):
        foreign = list(filterfalse(frozenset(language.bag).issuperset, reading.words))
        reading.remove(NO_TILE.format(language.name.title()), foreign)
    odd = [word for word in reading.words if not 1 < len(word) <= LONGEST]
    reading.remove("a single letter", [word for word in odd if len(word) == 1])
    reading.remove("longer than any rack", [word for word in odd if len(word) > 1])
    if len(set(reading.words)) < len(reading.words):
        counts = Counter(reading.words)
        reading.drop(DUPLICATE, [w for w, n in counts.items() if n > 1 for _ in range(n - 1)])
        reading.words = list(counts)


def _keep_letters(entries: list[str], reading: Reading) -> None:
    reading.words = entries
    if all(map(str.isalpha, entries)):
        return
    entries = [entry if entry.isalpha() else bare(entry) or entry for entry in entries]
    if "/" in "".join(entries):
        entries = [word for entry in entries for word in _spellings(entry, reading)]
    reading.words = list(filter(str.isalpha, entries))
    others = list(filter(str.strip, filterfalse(str.isalpha, entries)))
    for reason, pattern in _NOT_WORDS.items():
        applies = re.compile(pattern).search
        reading.drop(reason, list(filter(applies, others)))
        others = list(filterfalse(applies, others))


def _spellings(entry: str, reading: Reading) -> list[str]:
    """Both words of "colour/color". Those of "km/h" and "cat/MS" are no words."""
    parts = [part.strip() for part in entry.split("/")]
    if len(parts) == 1 or not all(map(is_wordlike, parts)) or AFFIX_FLAGS.match(entry):
        return [entry]
    first, last = parts[0].lower(), parts[-1].lower()
    if first[0] != last[0] and first[-1] != last[-1]:  # perhaps an ending, as in "walk/ed"
        reading.doubts[last] = (
            f"{entry[:40]!r} in {reading.source} was taken as separate words, and so is any entry "
            "like it. If that is wrong, write each word out in full."
        )
    return parts


def _capitals_mean_something(reading: Reading) -> bool:
    """In a spelling list, capitals mark names. In a list typed in any case, they mark nothing."""
    words, capitalises_nouns = reading.words, reading.language.capitalises_nouns
    if all(map(str.islower, words)):
        return False
    cases = Counter(case_of(word) for word in sample(words) if len(word) > 1)
    ordinary = cases["lower"] + cases["title"] * capitalises_nouns
    if _POSSESSIVE in reading.dropped and cases["lower"] > 0.25 * cases.total():
        return True
    if ordinary <= 0.5 * cases.total() or cases["upper"] + cases["mixed"] > 0.15 * cases.total():
        return False
    # Sorted by a computer, a spelling list has all its names at the top.
    names_first = len(list(takewhile(lambda word: not word.islower(), words)))
    in_a_block = names_first > 1 and all(map(str.islower, words[names_first:]))
    return capitalises_nouns or len(words) >= LARGE or in_a_block


def most_common(words: set[str], count: int, language: Language) -> set[str]:
    """The `count` most frequent of `words`. Those that wordfreq has never met come last.

    wordfreq only ranks: its lists are full of names and abbreviations, so it never decides that
    a word is legal. Its data may not be exported, so it is read at run time and never stored.
    """
    import wordfreq  # slow to import

    kept: set[str] = set()
    for word in map(language.fold, wordfreq.iter_wordlist(language.code)):
        if word in words:
            kept.add(word)
            if len(kept) == count:
                return kept
    unranked = sorted(words - kept, key=lambda word: (len(word), word))
    return kept.union(unranked[: count - len(kept)])
