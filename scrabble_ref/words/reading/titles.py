"""What stands above the words: titles, and a header that names the columns.

A line is skipped only if it shows what it is: it has known labels, has text above a column of
numbers, is marked as a heading, or is no word. Any other line gives a word, and the user is warned
if the first of them is unlike the rest.
"""

import re
from collections.abc import Sequence

from scrabble_ref.words.reading.cells import bare, case_of, is_number, is_wordlike, share
from scrabble_ref.words.reading.report import TITLE, Reading

Rows = Sequence[Sequence[str]]

TOP = 10
"""Titles and the header are looked for in this many lines."""
COMPARED = 200
"""A line at the top is compared with this many lines below it."""
WIDEST = 100

# What people call the column of words, and the columns beside it.
WORD_LABELS = {
    *("word", "words", "wordlist", "word list", "word_list", "headword", "vocabulary"),
    *("term", "entry", "entries", "mot", "mots", "wort", "wörter", "palabra", "palabras"),
    *("woord", "woorden", "parola", "parole"),
}
_LABELS = WORD_LABELS | {
    *("definition", "meaning", "count", "frequency", "freq", "rank", "score", "pos", "id", "notes"),
    *("translation", "lemma", "english", "french", "german", "spanish", "dutch", "italian"),
    *("clue", "answer", "hint", "spelling", "explanation", "description", "example", "category"),
    *("name", "type", "text", "token", "gloss", "part of speech", "item", "kind", "level"),
}
_MISSING_NUMBER = re.compile(r"[-:?]*|#.+|n/?a|nan|null|none|inf", re.IGNORECASE)
_UNDERLINE = re.compile(r"[-=_]{3,}")
_ABOUT_A_LIST = re.compile(r"\s(words?|(word)?list|dictionary|lexicon|edition)\b", re.IGNORECASE)


def labels_of(row: Sequence[str]) -> list[str]:
    return [bare(cell).lower() for cell in row]


def cells_in(rows: Rows, place: int) -> list[str]:
    return [row[place].strip() if place < len(row) else "" for row in rows]


def is_word_label(label: str) -> bool:
    """Also as in `word/phrase`."""
    return label.partition("/")[0].strip() in WORD_LABELS


def has_known_labels(row: Sequence[str]) -> bool:
    labels = set(labels_of(row))
    if any(len(label.split()) > 3 or is_number(label) for label in labels):
        return False
    return any(map(is_word_label, labels)) or len(labels & _LABELS) > 1


def is_text_above_numbers(rows: Rows, at: int = 0) -> bool:
    row, below = rows[at], rows[at + 1 : at + COMPARED]
    return not any(map(is_number, row)) and any(
        share(is_number, cells_in(below, place)) > 0.8
        for place, cell in enumerate(row[:WIDEST])
        if not _MISSING_NUMBER.fullmatch(cell.strip())
    )


def without_titles(entries: list[str], lines: list[str], gap: bool, reading: Reading) -> list[str]:
    """Each entry is the word found in its line. `gap` says that an empty line follows the first."""
    for at in range(min(TOP, len(entries) - 1)):
        words, top = list(map(bare, entries[at : at + COMPARED])), lines[at : at + COMPARED]
        if not _is_title(words, top):
            if (gap and at == 0) or _stands_out(words, top):
                doubt_first_word(words[0], reading)
            return entries[at:]
        reading.drop(TITLE, top[:1])
    return entries[min(TOP, len(entries) - 1) :]


def doubt_first_word(word: str, reading: Reading) -> None:
    reading.doubts[bare(word)] = (
        f"{word[:40]!r}, at the top of {reading.source}, was taken as a word. If its line is a "
        "title or a header, put # before it."
    )


def _is_title(words: list[str], lines: Sequence[str]) -> bool:
    if not is_wordlike(words[0]):  # a phrase or a rule is a title; "a" or "e.g." is a bad entry
        return " " in words[0] or not any(map(str.isalpha, words[0]))
    if _UNDERLINE.fullmatch(lines[1]) or (lines[0].endswith(":") and not lines[1].endswith(":")):
        return True
    if _ABOUT_A_LIST.search(lines[0]) and not any(len(line.split()) > 1 for line in lines[2:]):
        return True  # "NWL word list", above one word a line, is not NWL and its definition
    labels = re.findall(r"\w+", lines[0].lower())
    # In "term, test, text", the label is where a word would be.
    if _LABELS.issuperset(labels) and has_known_labels(labels) and not _is_sorted(words):
        return True
    return is_text_above_numbers([line.split() for line in lines])


def _stands_out(words: list[str], lines: Sequence[str]) -> bool:
    """Whether the first line is unlike the others. The second may be a title too, so is ignored."""
    looks = [
        (case_of(word), len(line.split()) > 1) for word, line in zip(words, lines, strict=True)
    ]
    ends = [line.rpartition(" ")[2] for line in lines]
    few_ends = len(set(ends[1:])) <= min(10, len(lines) / 2 - 1)
    return (
        words[0].lower() in _LABELS
        or _ABOUT_A_LIST.search(lines[0]) is not None
        or (len(words) > 3 and looks[0] not in looks[2:])
        or (len(words) > 7 and _is_sorted(words[2:]) and not _is_sorted([words[0], words[2]]))
        or (few_ends and ends[0].isalpha() and ends[0] not in ends[1:])  # "sort" above "noun"
    )


def _is_sorted(words: list[str]) -> bool:
    folded = [word.casefold() for word in words if is_wordlike(word)]
    return folded == sorted(folded)
