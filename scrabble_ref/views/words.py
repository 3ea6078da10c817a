"""How a word list was read, for `scrabble-ref words`: as plain lines or as JSON."""

from collections.abc import Iterator
from typing import Any

from scrabble_ref.formatting import count
from scrabble_ref.words.dictionary import Dictionary
from scrabble_ref.words.reading.report import Reading, examples


def reading_lines(dictionary: Dictionary, reading: Reading) -> Iterator[str]:
    yield f"Read {reading.source} as: {', '.join(reading.how)}"
    yield f"Kept {count(len(dictionary), 'word')}, such as {', '.join(examples([*dictionary]))}"
    for reason, entries in reading.dropped.items():
        yield f"Dropped {len(entries):,}, {reason}: {', '.join(examples(entries))}"
    yield f"Language {dictionary.language}, digest {dictionary.digest}"


def reading_as_json(dictionary: Dictionary, reading: Reading) -> dict[str, Any]:
    dropped = [
        {"reason": reason, "count": len(entries), "examples": examples(entries)}
        for reason, entries in reading.dropped.items()
    ]
    about = {"read_as": reading.how, "language": dictionary.language, "digest": dictionary.digest}
    return {**about, "kept": len(dictionary), "dropped": dropped}
