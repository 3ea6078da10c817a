"""Lists with one word a line, perhaps with a count or a definition beside it."""

import re
from collections.abc import Sequence

from scrabble_ref.words.reading.heuristics import (
    EVERY_COLUMN,
    bare,
    column_number,
    is_wordlike,
    sample,
    share,
    sole_case,
    without_titles,
)
from scrabble_ref.words.reading.report import Reading

_AFFIX_FLAGS = re.compile(r"[^\s/=]+/\S+(\s|$)")
_BULLET = re.compile(r"\A(?:\d[\d.,]*[.):]?|[-*•])\s+")
_WORD_THEN_NOTE = re.compile(
    r"""
    ("[^"]*" | \S+?)        # the word, and then what shows that it has ended:
    (?: \t | \s\s           # a wide gap,
      | \s [-–—=(\[{<"]     # a dash, a bracket or a quote,
      | \s? : \s            # a colon,
      | = (?! [\d.]+ $ )    # an equals sign, but not that of "version=2",
      | \s [\d.,]+ $        # or a count
    )""",
    re.VERBOSE,
)
# Between a word and its definition, or its one or two counts.
_SEPARATOR = re.compile(r"\s[-–—=]\s|\s?:\s|\b=(?!\d)|\s[-+(#]?\d\S*(?:\s+[-+(#]?\d\S*)?$")
_WORD_THEN_SEPARATOR = re.compile(rf"\S+?\s*(?:{_SEPARATOR.pattern})")


def refuse_hunspell(lines: Sequence[str], reading: Reading) -> None:
    """Such a file starts with a count. A few entries like "km/h" do not make a list one."""
    if share(_AFFIX_FLAGS.match, sample(lines)) > (0.02 if lines[0].strip().isdigit() else 0.2):
        raise reading.refusal(
            "is a hunspell .dic file: it holds stems with affix flags, not whole words. "
            "Expand it first, for example with unmunch."
        )


def from_lines(
    lines: list[str], column: str | None, set_apart: bool, reading: Reading
) -> list[str]:
    """`set_apart` says that the first line, alone, has an empty line or a rule below it."""
    if column == EVERY_COLUMN:
        reading.how.append("every word of each line")
        return [word for line in lines for word in line.replace(",", " ").split()]
    if column is not None:
        lines, entries = _nth_words(lines, column, reading)
    else:
        if share(_BULLET.match, sample(lines)) > 0.6:
            reading.how.append("numbered lines")
            lines = [_BULLET.sub("", line) for line in lines]
        entries = _first_words(lines, reading)
    return without_titles(entries, lines, reading, set_apart=set_apart)


def _nth_words(lines: list[str], column: str, reading: Reading) -> tuple[list[str], list[str]]:
    """The lines that reach the column, and the word that each has there."""
    if (number := column_number(column)) is None:
        labels = lines[0].lower().split()
        if column.lower() not in labels:
            raise reading.option_needed(
                f"has no column {column!r}. Give --column a number, from 1."
            )
        number, lines = labels.index(column.lower()) + 1, lines[1:]
    reading.how.append(f"word {number} of each line")
    lines = [line for line in lines if len(line.split()) >= number]
    return lines, [line.split()[number - 1].partition("=")[0] for line in lines]


def _first_words(lines: list[str], reading: Reading) -> list[str]:
    """Most lines decide the shape, and so what a space in any one line means."""
    body = sample(lines[1:]) or lines
    if share(lambda line: len(line.split(None, 1)) > 1, body) <= 0.5:
        reading.how.append("one word a line")
        return [line if line.isalpha() else _word_in(line) for line in lines]
    _refuse_several_words(lines, reading)
    reading.how.append("a word and a definition or a count on each line")
    if share(_WORD_THEN_SEPARATOR.match, body) > 0.5:  # so "hot dog - a sausage" is a phrase
        return list(map(_before_separator, lines))
    return [_word_in(line, defined=True) for line in lines]


def _word_in(line: str, *, defined: bool = False) -> str:
    """Unless the list has definitions, "ice cream" is a phrase, but "ICE frozen water" is ICE."""
    if found := _WORD_THEN_NOTE.match(line):
        return found[1]
    word, *rest = line.split(None, 1)
    return word if defined or (rest and word.isupper() and rest[0][0].islower()) else line


def _before_separator(line: str) -> str:
    first, *rest = _SEPARATOR.split(line, maxsplit=1)
    if not (first and rest):
        return _word_in(line, defined=True)
    return first if first.isalpha() else _word_in(first)


def _refuse_several_words(lines: list[str], reading: Reading) -> None:
    """Definitions have punctuation, another letter case, or words like "a" again and again."""
    tokens = [bare(token) for line in lines[1:200] or lines for token in line.split()[:200]]
    seldom_repeated = len(set(tokens)) > 0.9 * len(tokens)
    if share(is_wordlike, tokens) > 0.95 and sole_case(tokens) and seldom_repeated:
        raise reading.option_needed(
            "has several words a line, so its format is unclear. If each line is a word and its "
            f"definition, give --column 1; if all are words to play, --column {EVERY_COLUMN}."
        )
