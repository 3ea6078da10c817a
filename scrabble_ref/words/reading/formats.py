"""Finding the entries in a list's text: JSON, a table, or lines that each start with a word."""

import json
import re
from typing import Any

from scrabble_ref.words.reading.cells import bare, is_wordlike, sample, share, sole_case
from scrabble_ref.words.reading.report import Reading, warn
from scrabble_ref.words.reading.tables import (
    EVERY_COLUMN,
    from_columns,
    from_table,
    is_a_name,
    split_rows,
)
from scrabble_ref.words.reading.titles import WORD_LABELS, labels_of, without_titles

KEYS = "keys"
MOST_FIELDS = 30
"""A JSON object with more keys than this is no record that holds a list: its keys are the words."""
MOST_LISTS = 5
"""Among more lists than this, one called "words" may be just that word's definitions."""

COMMENT = re.compile(r"^[^\S\n]*(?:#|```).*| #[^\S\n].*", re.MULTILINE)
AFFIX_FLAGS = re.compile(r"[^\s/=]*[^\W\dA-Z]/[A-Z\d]+(\s|$)")
_ANY_SLASH = re.compile(r"[^\s/=]+/\S+(\s|$)")
_JSON = re.compile(r"""\s*(\[\s*["'\[\]{\d]|\{\s*["'}])""")
_ABOVE_JSON = re.compile(r"(?:\s*(?:#|//|```).*\n)*")
_INI_HEADER = re.compile(r"\A\s*\[\w+\].*?\n\[words\]", re.DOTALL | re.IGNORECASE)
_TOTALS = re.compile(r"\W*(totals?|totaal|totale|sum|summe|gesamt)\W+\d", re.IGNORECASE)
_GAP = re.compile(r"\s*+.+\n\s*\n.+\n.")
_BULLET = re.compile(r"\A(?:\d[\d.,]*[.):]?|[-*•])\s+")
_NOTE = re.compile(
    r"""                          # What shows that a word has ended, and a note on it begins:
      \t | \s\s                   # a wide gap,
    | \s [-–—=(\[{<"]             # a dash, a bracket or a quote,
    | \s? : \s                    # a colon,
    | = (?! [\d.]+ $ )            # an equals sign, but not that of "version=2",
    | (?: \s [+\#]? \d \S* ){1,2} $  # or one or two counts
    """,
    re.VERBOSE,
)


def entries_in(text: str, column: str | None, reading: Reading) -> list[str]:
    # Any list may have comments on top, or be in a Markdown fence.
    if _JSON.match(inside := _ABOVE_JSON.sub("", text, count=1)):
        try:
            return _from_json(_parsed(inside.rstrip().removesuffix("```")), column, reading)
        except (ValueError, RecursionError) as error:
            raise reading.refusal(
                f"looks like JSON but is not valid ({error}). Mend it, or give one word a line."
            ) from None
    text = COMMENT.sub("", text) if "#" in text or "`" in text else text
    text = _INI_HEADER.sub("", text) if "[" in text else text
    if not (lines := list(filter(str.strip, text.split("\n")))):
        return []
    # Hunspell's files start with a count. A few entries like "km/h" do not make a list one.
    flags, limit = (_ANY_SLASH, 0.02) if lines[0].strip().isdigit() else (AFFIX_FLAGS, 0.2)
    if share(flags.match, sample(lines)) > limit:
        raise reading.refusal(
            "is a hunspell .dic file: it holds stems with affix flags, not whole words. "
            "Expand it first, for example with unmunch."
        )
    if _TOTALS.match(lines[-1]):
        warn(f"{reading.source} ends with {lines[-1][:40]!r}. If that is no word, put # before it.")
    gap = _GAP.match(text[:1000]) is not None
    if (rows := split_rows(lines, reading)) is not None:
        return from_table(rows, column, gap, reading)
    return _from_lines(list(map(str.strip, lines)), column, gap, reading)


def _from_lines(lines: list[str], column: str | None, gap: bool, reading: Reading) -> list[str]:
    if column == EVERY_COLUMN:
        reading.how.append("every word of each line")
        return [word for line in lines for word in line.replace(",", " ").split()]
    if column:
        reading.how.append("columns split by spaces")
        labels = labels_of(lines.pop(0).split()) if is_a_name(column) else []
        cells = from_columns(labels, [line.split() for line in lines], column, reading)
        entries = [cell.partition("=")[0] for cell in cells]
    else:
        if share(_BULLET.match, sample(lines)) > 0.6:
            reading.how.append("numbered lines")
            lines = [_BULLET.sub("", line) for line in lines]
        entries = _first_words(lines, reading)
    return without_titles(entries, lines, gap, reading)


def _first_words(lines: list[str], reading: Reading) -> list[str]:
    """Most lines decide what a space in any one of them means."""
    heads = [line if line.strip('"').isalpha() else _NOTE.split(line, 1)[0] for line in lines]
    if share(lambda head: " " in head, sample(heads[1:]) or heads) <= 0.5:
        noted = share(lambda line: len(line.split()) > 1, sample(lines)) > 0.5
        reading.how.append("a word and a note on each line" if noted else "one word a line")
        return [_unless_a_phrase(head, noted) if " " in head else head for head in heads]
    # Definitions have punctuation, another letter case, or words like "a" again and again.
    tokens = [bare(token) for line in lines[1:200] or lines for token in line.split()[:200]]
    seldom_repeated = len(set(tokens)) > 0.9 * len(tokens)
    if share(is_wordlike, tokens) > 0.95 and sole_case(tokens) and seldom_repeated:
        raise reading.option_needed(
            "column",
            "has several words a line, so its format is unclear. If each line is a word and its "
            f"definition, give --column 1; if all are words to play, --column {EVERY_COLUMN}.",
        )
    reading.how.append("a word and a definition on each line")
    return [head.partition(" ")[0] for head in heads]


def _unless_a_phrase(head: str, noted: bool) -> str:
    """All of "ice cream", but just ICE of "ICE frozen water", and among notes of "ICE Water"."""
    word, _, rest = head.partition(" ")
    defined = not rest.isupper() if noted else rest[:1].islower()
    return word if word.isupper() and defined else head


def _parsed(text: str) -> Any:
    """One JSON value or, if more follows it, a list of the values on each line (JSON Lines)."""
    value, end = json.JSONDecoder().raw_decode(text, len(text) - len(text.lstrip()))
    if text[end:].strip():
        return [json.loads(line) for line in text.split("\n") if line.strip()]
    return value


def _from_json(value: Any, column: str | None, reading: Reading) -> list[str]:
    if isinstance(value, dict):
        return _from_object(value, column, reading)
    reading.how.append("a JSON array")
    if value and all(isinstance(item, dict) for item in value):
        keys = list(dict.fromkeys(key for item in value[:100] for key in item))[:100]
        rows = [[_cell(item.get(key)) for key in keys] for item in value]
        return from_columns(labels_of(keys), rows, column, reading)
    if value and all(isinstance(item, list) for item in value):
        return from_columns([], [list(map(_cell, item)) for item in value], column, reading)
    # JSON's null is not the word "null". In brackets, it is later dropped as punctuation.
    return [item if isinstance(item, str) else f"({json.dumps(item)[:40]})" for item in value]


def _cell(value: object) -> str:
    return value if isinstance(value, str) else ""


def _from_object(value: dict[str, Any], column: str | None, reading: Reading) -> list[str]:
    inner = {key: item for key, item in value.items() if isinstance(item, (list, dict))}
    if column in inner:
        reading.how.append(f"under {column!r}")
        return _from_json(inner[column], None, reading)
    # Keys such as "a" or "7" are no words, so the list is grouped by them.
    is_grouped = len(inner) == len(value) > 1 and not any(map(is_wordlike, value))
    if inner and (column == EVERY_COLUMN or is_grouped):
        reading.how.append("every list of a JSON object")
        unreported = Reading(reading.source, reading.language)
        return [entry for item in inner.values() for entry in _from_json(item, column, unreported)]
    if column == KEYS or not inner or len(value) > MOST_FIELDS:
        reading.how.append("the keys of a JSON object")
        return list(value)
    labelled = [key for key in inner if key.lower() in WORD_LABELS and len(inner) <= MOST_LISTS]
    lone = [key for key, item in inner.items() if len(inner) == 1 and len(item) >= len(value)]
    if len(chosen := labelled or lone) != 1:
        raise reading.option_needed(
            "column",
            f"could have its words under any of: {', '.join(list(inner)[:12])}. Choose one with "
            f"--column, or give --column {EVERY_COLUMN} for the words under each, or --column "
            f"{KEYS} if those are the words.",
        )
    reading.how.append(f"under {chosen[0]!r}")
    return _from_json(inner[chosen[0]], column, reading)
