"""Telling a title or a header from the first words of a list."""

import re
from collections.abc import Sequence

from scrabble_ref.words.reading.account import TITLE, Reading
from scrabble_ref.words.reading.cells import (
    WORD_LABELS,
    bare,
    case_of,
    is_number,
    is_sorted,
    is_wordlike,
    share,
)

MOST_TITLES = 5
COMPARED = 200
"""A line at the top is compared with this many lines below it."""

_ABOUT_A_LIST = re.compile(r"\b(words?|(word)?list|dictionary|lexicon|edition)\b", re.IGNORECASE)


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
    # The next line is left out of these two, as it may be a header under this title.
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
            capital and len(tokens) > 1 and share(_has_more, lines[1:]) < 0.1,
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
    """As "item kind" does, above lines that all end in "noun" or "verb"."""
    first, *others = (line.rpartition(" ")[2] for line in lines)
    few = len(others) >= 4 and len(set(others)) <= min(10, len(others) / 2)
    return few and first.isalpha() and first not in others and all(map(_has_more, lines))


def _has_more(line: str) -> bool:
    return len(line.split(None, 1)) > 1


def _has_count(line: str) -> bool:
    tokens = line.split()
    return len(tokens) == 2 and any(map(is_number, tokens))
