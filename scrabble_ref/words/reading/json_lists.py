"""Lists in JSON: an array, an object's keys, or an object that holds the array."""

import json
import re
from typing import Any

from scrabble_ref.words.reading.heuristics import EVERY_COLUMN, WORD_LABELS, is_wordlike, share
from scrabble_ref.words.reading.report import Reading
from scrabble_ref.words.reading.tables import from_rows

_START = re.compile(r"""\s*(\[\s*["'\[\]{\d]|\{\s*["'}])""")
_PREAMBLE = re.compile(r"\A(?:\s*(?:#|//|```).*\n)+")


def from_json(text: str, column: str | None, reading: Reading) -> list[str] | None:
    """None unless the text is JSON, perhaps with comments on top or in a Markdown fence."""
    text = _PREAMBLE.sub("", text, count=1).rstrip().removesuffix("```")
    try:
        return _entries(_parsed(text), column, reading) if _START.match(text) else None
    except (ValueError, RecursionError) as error:
        raise reading.refusal(
            f"looks like JSON but is not valid ({error}). Mend it, or give one word a line."
        ) from None


def _parsed(text: str) -> Any:
    """One JSON value or, if more follows it, a list of the values on each line (JSON Lines)."""
    value, end = json.JSONDecoder().raw_decode(text, len(text) - len(text.lstrip()))
    if text[end:].strip():
        return [json.loads(line) for line in text.split("\n") if line.strip()]
    return value


def _entries(value: Any, column: str | None, reading: Reading) -> list[str]:
    if isinstance(value, dict):
        return _from_object(value, column, reading)
    reading.how.append("a JSON array")
    if value and all(isinstance(item, dict) for item in value):
        keys = list(dict.fromkeys(key for item in value[:100] for key in item))[:100]
        rows = [keys, *([_cell(item.get(key)) for key in keys] for item in value)]
        return from_rows(rows, column, reading, headed=True)
    if value and all(isinstance(item, list) for item in value):
        return from_rows([list(map(_cell, item)) for item in value], column, reading, headed=False)
    # JSON's null is not the word "null". In brackets, it is later dropped as punctuation.
    return [item if isinstance(item, str) else f"({json.dumps(item)[:40]})" for item in value]


def _cell(value: object) -> str:
    return value if isinstance(value, str) else "0" if type(value) in (int, float) else ""


def _from_object(value: dict[str, Any], column: str | None, reading: Reading) -> list[str]:
    holders = {key: item for key, item in value.items() if isinstance(item, (list, dict))}
    if column in holders and isinstance(holders[column], list):
        reading.how.append(f"under {column!r}")
        return _entries(holders[column], None, reading)
    grouped = len(holders) == len(value) > 1 and share(is_wordlike, list(value)) < 0.2
    if grouped or (holders and column == EVERY_COLUMN):  # by first letter, say, or by length
        reading.how.append("JSON, in groups")
        unreported = Reading(reading.source, excluding=reading.excluding)
        groups = (_entries(item, column, unreported) for item in holders.values())
        return [entry for group in groups for entry in group]
    chosen = _wrapped(value, holders)
    if len(chosen) > 1:
        raise reading.option_needed(
            f"has several lists that could each hold the words: {', '.join(chosen)}. Choose one "
            f"with --column, or take every word with --column {EVERY_COLUMN}."
        )
    if chosen:
        reading.how.append(f"under {chosen[0]!r}")
        return _entries(holders[chosen[0]], column, reading)
    reading.how.append("the keys of a JSON object")
    return list(value)


def _wrapped(value: dict[str, Any], holders: dict[str, Any]) -> list[str]:
    """The keys that may have the list under them. None do if the keys are the words."""
    alike = len(holders) == len(value)
    short = all(len(item) < 20 for item in holders.values())
    if len(value) > 30 or (len(value) > 5 and alike and short):
        return []
    if named := [key for key in holders if key.lower() in WORD_LABELS]:
        return named
    if len(holders) == 1 or (alike and all(isinstance(item, list) for item in holders.values())):
        return list(holders)
    return [key for key, item in holders.items() if len(item) >= len(value)]
