"""The guesses that all formats share: what looks like a word, a number or a title.

A list does not say what its format is, so a guess rests on what most of its lines look like. A
title is told from a first word by how it differs from the lines below it: in letter case, in
alphabetical order, in form, or by a gap.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from scrabble_ref.words.reading.report import TITLE, Reading

_MARKS = "+#$%!^&*~=<:,;"
_QUOTES = {'""', "''", "“”", "‘’", "«»", "„“"}
_DEEPEST_QUOTES = 10  # removing a pair copies the entry, so no limit would mean quadratic time
_NUMBER = re.compile(r"[-+(#]?\d[\d.,'’ ]*(?:[eE][-+]?\d+)?[%):]?")
_ABOUT_A_LIST = re.compile(r"\b(words?|(word)?list|dictionary|lexicon|edition)\b", re.IGNORECASE)

EVERY_COLUMN = "all"
MOST_TITLES = 5
COMPARED = 200
"""A line at the top is compared with this many lines below it."""

# What people call the column of words, and the columns beside it.
WORD_LABELS = {
    *("word", "words", "wordlist", "word list", "word_list", "headword", "vocabulary"),
    *("term", "entry", "entries", "mot", "mots", "wort", "wörter", "palabra", "palabras"),
    *("woord", "woorden", "parola", "parole"),
}
OTHER_LABELS = {
    *("definition", "meaning", "count", "frequency", "freq", "rank", "score", "pos", "id", "notes"),
    *("translation", "lemma", "english", "french", "german", "spanish", "dutch", "italian"),
    *("clue", "answer", "hint", "spelling", "explanation", "description", "example", "category"),
    *("name", "type", "text", "token", "gloss", "part of speech"),
}

Item = TypeVar("Item")


def column_number(column: str) -> int | None:
    """The number that `--column` gives, or None if it gives a name."""
    return int(column) if re.fullmatch("[1-9][0-9]{0,5}", column) else None


def bare(entry: str) -> str:
    """The entry without the quotes around it and the marks after it."""
    entry = entry.strip().rstrip(_MARKS)
    for _ in range(_DEEPEST_QUOTES):
        if len(entry) < 2 or entry[0] + entry[-1] not in _QUOTES:
            break
        entry = entry[1:-1].strip().rstrip(_MARKS)
    return entry


def is_wordlike(cell: str) -> bool:
    word = bare(cell)
    return len(word) > 1 and word.replace("-", "").replace("'", "").isalpha()


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


def case_of(word: str) -> str:
    if word.islower():
        return "lower"
    if word.replace("ß", "").isupper():
        return "upper"
    return "title" if word[1:].islower() else "mixed"


def share(test: Callable[[str], object], cells: Sequence[str]) -> float:
    return sum(1 for cell in cells if test(cell)) / len(cells) if cells else 0.0


def sole_case(words: Iterable[str]) -> str | None:
    """The letter case that nearly all the words have, if there is one."""
    cases = Counter(map(case_of, words))
    return next((case for case, count in cases.items() if count >= 0.95 * cases.total()), None)


def sample(items: Sequence[Item]) -> Sequence[Item]:
    """Up to about a thousand, from all over, so that a large list is judged quickly."""
    return items[:: max(1, len(items) // 1000)]


def is_sorted(words: Sequence[str]) -> bool:
    folded = [bare(word).casefold() for word in words]
    return folded == sorted(folded)


def without_titles(
    entries: list[str], lines: Sequence[str], reading: Reading, *, set_apart: bool = False
) -> list[str]:
    """Each entry is the word found in its line. `set_apart` says that a gap follows the first."""
    count = 0
    while count < min(MOST_TITLES, len(entries) - 1):
        window = slice(count, count + COMPARED)
        if not _is_title(entries[window], lines[window], set_apart and count == 0, reading):
            break
        count += 1
    reading.drop(TITLE, lines[:count])
    reading.titles.update(zip(map(bare, entries[:count]), lines, strict=False))
    return entries[count:]


def _is_title(entries: list[str], lines: Sequence[str], set_apart: bool, reading: Reading) -> bool:
    """Judge the first line by how it differs from the others. A close call is noted."""
    word, tokens = bare(entries[0]), lines[0].split()
    if not is_wordlike(word):  # a phrase or a rule is a title; "a" or "e.g." is just a bad entry
        return " " in word or not any(map(str.isalpha, word))
    if _has_count(lines[0]) and share(_has_count, lines[1:]) > 0.5:
        return False

    below = [bare(entry) for entry in entries[1:] if is_wordlike(entry)]
    enough = len(below) >= 3
    # The second line may be a header under this title, so order and case are judged without it.
    ordered = enough and is_sorted(below[1:])
    cases = set(map(case_of, below[1:]))
    in_order = is_sorted([word, *below])
    if word.lower() in WORD_LABELS and len(tokens) <= 2 and not in_order:
        return True

    capital = word[0].isupper()
    other_case = enough and len(cases) == 1 and case_of(word) not in {*cases, case_of(below[0])}
    signs = sum(
        [
            other_case,
            capital and set_apart,
            capital and len(tokens) > 1 and share(_has_several_words, lines[1:]) < 0.1,
            word.istitle() and len(tokens) > 1 and _ABOUT_A_LIST.search(lines[0]) is not None,
            _heads_few_values(lines),
            lines[0].endswith(":") and not lines[1].endswith(":"),
        ]
    )
    out_of_order = ordered and len(below) >= 8 and not is_sorted([word, below[0]])
    # Two signs make a title, and none a word. One is a close call, which the order settles.
    if signs + out_of_order != 1:
        return signs > 0
    reading.unsure = word
    return signs == 1 and not in_order


def _heads_few_values(lines: Sequence[str]) -> bool:
    """Whether the first line is a header like "item kind" above "cat noun" and "run verb"."""
    first, *others = (line.rpartition(" ")[2] for line in lines)
    few = len(others) >= 4 and len(set(others)) <= min(10, len(others) / 2)
    return few and first.isalpha() and first not in others and all(map(_has_several_words, lines))


def _has_several_words(line: str) -> bool:
    return len(line.split(None, 1)) > 1


def _has_count(line: str) -> bool:
    tokens = line.split()
    return len(tokens) == 2 and any(map(is_number, tokens))
