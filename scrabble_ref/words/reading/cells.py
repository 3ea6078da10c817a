"""What a piece of a line looks like, and what most of a list's lines look like."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

_MARKS = "+#$%!^&*~=<:,;"
_QUOTES = {'""', "''", "“”", "‘’", "«»", "„“"}
_DEEPEST_QUOTES = 10  # removing a pair copies the entry, so no limit would mean quadratic time
_NUMBER = re.compile(r"[-+(#]?\d[\d.,'’ ]*(?:[eE][-+]?\d+)?[%):]?")

Item = TypeVar("Item")


def bare(entry: str) -> str:
    """The entry without the quotes around it and the marks after it."""
    entry, pairs = entry.strip().rstrip(_MARKS), _DEEPEST_QUOTES
    while pairs and len(entry) > 1 and entry[0] + entry[-1] in _QUOTES:
        entry, pairs = entry[1:-1].strip().rstrip(_MARKS), pairs - 1
    return entry


def is_wordlike(cell: str) -> bool:
    word = bare(cell).replace(" / ", "/")
    return len(word) > 1 and word.replace("-", "").replace("'", "").replace("/", "").isalpha()


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


def case_of(word: str) -> str:
    if word.islower():
        return "lower"
    if word.replace("ß", "").isupper():
        return "upper"
    return "title" if word[1:].islower() else "mixed"


def sole_case(words: Iterable[str]) -> str | None:
    """The letter case that nearly all the words have, if there is one."""
    cases = Counter(map(case_of, words))
    return next((case for case, count in cases.items() if count >= 0.95 * cases.total()), None)


def share(test: Callable[[str], object], cells: Sequence[str]) -> float:
    return sum(1 for cell in cells if test(cell)) / len(cells) if cells else 0.0


def sample(items: Sequence[Item]) -> Sequence[Item]:
    """Up to about a thousand, from all over, so that a large list is judged quickly."""
    return items[:: max(1, len(items) // 1000)]
