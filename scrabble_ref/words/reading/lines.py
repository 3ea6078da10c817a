"""Lists with one word a line, perhaps with a count or a definition beside it."""

import re
from collections.abc import Sequence

from scrabble_ref.words.reading import cells
from scrabble_ref.words.reading.cells import bare, case_of, is_number, sample, share, sole_case
from scrabble_ref.words.reading.reading import TITLE, Reading

EVERY_COLUMN = "all"

_AFFIX_FLAGS = re.compile(r"[^\s/]+/\S+(\s|$)")
_GLOSS = re.compile(r"""("[^"]*"|\S+?)(?:\t|\s+[-–—=(\[{<"]|\s*:\s|\s\s|\s+[\d.,]+$)""")
_BULLET = re.compile(r"(?:\d[\d.,]*[.):]?|[-*•])\s+")


def refuse_hunspell(lines: Sequence[str], reading: Reading) -> None:
    flagged = share(_AFFIX_FLAGS.match, sample(lines))
    counted = lines[0].isdigit() and any(map(_AFFIX_FLAGS.match, lines[1:5000]))
    if counted or flagged > 0.2:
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
        return [word for line in lines for word in line.split()]
    if share(_BULLET.match, sample(lines)) > 0.6:
        reading.how.append("numbered lines")
        lines = [line[found.end() :] if (found := _BULLET.match(line)) else line for line in lines]
    if column is not None:
        if not (column.isdecimal() and 0 < len(column) < 9 and int(column) > 0):
            raise reading.refusal(f"has no header, so give --column as a number, not {column!r}.")
        reading.how.append(f"word {column} of each line")
        return [word for line in lines for word in line.split()[int(column) - 1 : int(column)]]
    body = sample(lines[1:]) or lines
    if share(lambda line: len(line.split(None, 1)) > 1, body) <= 0.5:
        reading.how.append("one word a line")
        entries = [line if line.isalpha() else _without_gloss(line) for line in lines]
    elif share(lambda line: is_number(line.rpartition(" ")[2]) and line.count(" ") < 3, body) > 0.9:
        reading.how.append("a word and a count on each line")
        entries = [re.sub(r"(\s+[-\d.,eE]*\d)+$", "", line[:200]) for line in lines]
    else:
        _refuse_several_words(lines, reading)
        reading.how.append("a word and a definition on each line")
        entries = [_first_word(line) for line in lines]
    titles = _titles(entries, lines, set_apart, reading.source)
    reading.drop(TITLE, lines[:titles])
    return entries[titles:]


def _without_gloss(line: str) -> str:
    """In a list of bare words, "ice cream" is a phrase, and not "ice" with a definition."""
    if found := _GLOSS.match(line):
        return found[1]
    word, *rest = line.split(None, 1)
    return word if rest and word.isupper() and rest[0][0].islower() else line


def _first_word(line: str) -> str:
    found = _GLOSS.match(line)
    return found[1] if found else line.split(None, 1)[0]


def _refuse_several_words(lines: list[str], reading: Reading) -> None:
    """Definitions have punctuation, another letter case, or words like "a" again and again."""
    tokens = [bare(token) for line in lines[1:200] or lines for token in line.split()[:200]]
    if (
        share(cells.is_wordlike, tokens) > 0.95
        and sole_case(tokens)
        and len(set(tokens)) > 0.9 * len(tokens)
    ):
        raise reading.refusal(
            "has several words a line, so its format is unclear. If each line is a word and its "
            f"definition, give --column 1; if all are words to play, --column {EVERY_COLUMN}."
        )


def _titles(entries: list[str], lines: list[str], set_apart: bool, source: str) -> int:
    """How many lines at the top are not entries."""
    count = 0
    while count < min(5, len(entries) - 1) and not cells.is_wordlike(entries[count]):
        if " " not in entries[count] and any(map(str.isalpha, entries[count])):
            break  # a bad entry, such as "a" or "e.g."
        count += 1
    if count or len(entries) < 3:
        return count
    first, rest = (
        bare(entries[0]),
        [bare(entry) for entry in entries[1:200] if cells.is_wordlike(entry)],
    )
    other_case = sole_case(rest) not in (None, case_of(first))
    out_of_order = cells.is_sorted(rest) and not cells.is_sorted([first, *rest[:1]])
    has_gloss = lines[0] != entries[0]
    if has_gloss and share(lambda line: " " in line or "\t" in line, lines[1:200]) < 0.1:
        return int(other_case or out_of_order or set_apart)
    if first.lower() in cells.WORD_LABELS and not is_number(lines[0].rpartition(" ")[2]):
        return int(other_case or out_of_order or source.lower().endswith((".csv", ".tsv")))
    return int(other_case + out_of_order + set_apart + (has_gloss and other_case) >= 2)
