"""Small judgements about one line or cell, which the shapes share."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

_MARKS = "+#$%!^&*~=<:,;"
_QUOTES = {'""', "''", "“”", "‘’", "«»", "„“"}
_DEEPEST_QUOTES = 10
_NUMBER = re.compile(r"[-+(#]?\d[\d.,'’ ]*(?:[eE][-+]?\d+)?[%):]?")

EVERY_COLUMN = "all"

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
    """None for a name."""
    return int(column) if re.fullmatch("[1-9][0-9]{0,5}", column) else None


def bare(entry: str) -> str:
    """Without the quotes around it and the marks after it."""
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
