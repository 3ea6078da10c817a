"""How a word list was read, for `scrabble-ref words`: as plain lines or as JSON."""

from collections.abc import Iterator
from typing import Any

from scrabble_ref.formatting import count
from scrabble_ref.words.dictionary import Dictionary
from scrabble_ref.words.reading.report import Reading


def reading_lines(dictionary: Dictionary, reading: Reading) -> Iterator[str]:
    yield f"Read {reading.source} as: {', '.join(reading.how)}"
    examples = reading.words[:: max(1, len(dictionary) // 5)][:5]
    yield f"Kept {count(len(dictionary), 'word')}, such as {', '.join(examples)}"
    for reason, entries, examples in reading.dropped:
        yield f"Dropped {entries:,}, {reason}: {', '.join(examples)}"
    yield f"Language {dictionary.language}, digest {dictionary.digest}"


def reading_as_json(dictionary: Dictionary, reading: Reading) -> dict[str, Any]:
    dropped = [{"reason": why, "count": n, "examples": some} for why, n, some in reading.dropped]
    about = {"read_as": reading.how, "language": dictionary.language, "digest": dictionary.digest}
    return {**about, "kept": len(dictionary), "dropped": dropped}
