"""Reading a word list, from its name to its words."""

import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from scrabble_ref.bundled import bundled
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.words.frequency import most_common
from scrabble_ref.words.languages import LANGUAGES, Language
from scrabble_ref.words.reading.account import EXCLUDED, NOT_LETTERS, PHRASE, UNCOMMON, Reading
from scrabble_ref.words.reading.cells import WORD_LABELS
from scrabble_ref.words.reading.decoding import text_of
from scrabble_ref.words.reading.json_lists import from_json, is_json
from scrabble_ref.words.reading.lines import from_lines, refuse_hunspell
from scrabble_ref.words.reading.sifting import sift
from scrabble_ref.words.reading.tables import from_rows, split_rows

Source = str | os.PathLike[str]

SYSTEM_LISTS = Path("/usr/share/dict")
MOST_MARKS = 30

_COMMENT = re.compile(r"^[^\S\n]*#.*| #[^\S\n].*", re.MULTILINE)
_HEAP_OF_MARKS = re.compile(rf"[^\x00-\x7f\w\s]{{{MOST_MARKS},}}")
_SET_APART = re.compile(r"\s*.+\n[-=_ \t]*\n")


def read_list(
    source: Source,
    language: Language,
    *,
    common: int | None = None,
    exclude: Source | Iterable[str] | None = None,
    column: str | int | None = None,
    encoding: str | None = None,
) -> Reading:
    reading = _read(source, language, None if column is None else str(column), encoding)
    if exclude is not None:
        _remove(_excluded(exclude, language, reading), EXCLUDED, reading)
    if not reading.words:
        raise reading.refusal(f"has no playable words{_why_not(reading)}. Give one word a line.")
    if common is not None:
        words = frozenset(reading.words)
        _remove(words.difference(most_common(words, common, language)), UNCOMMON, reading)
    return reading


def _read(
    source: Source,
    language: Language,
    column: str | None,
    encoding: str | None,
    any_case: bool = False,
) -> Reading:
    if source == "english" and language.code == "en":  # clean already, and most runs wait for it
        words = _path_of(source).read_text(encoding="ascii").upper().split()
        return Reading("english", ["the bundled list"], words=words)
    path = _path_of(source)
    reading = Reading(str(path))
    text = _composed(text_of(path, encoding, reading))
    entries = from_json(text, column, reading) if is_json(text) else _entries(text, column, reading)
    reading.words = sift(entries, language, reading, any_case=any_case)
    return reading


def _composed(text: str) -> str:
    """With accents joined to their letters. That is quadratic in the accents on one letter."""
    if unicodedata.is_normalized("NFC", text):
        return text
    return unicodedata.normalize("NFC", _HEAP_OF_MARKS.sub(lambda m: m[0][:MOST_MARKS], text))


def _entries(text: str, column: str | None, reading: Reading) -> list[str]:
    text = _COMMENT.sub("", text) if "#" in text else text
    lines = list(filter(str.strip, text.split("\n")))
    if not lines:
        return []
    refuse_hunspell(lines, reading)
    if (rows := split_rows(lines, reading)) is not None:
        return from_rows(rows, column, reading)
    apart = _SET_APART.match(text[:1000])
    set_apart = apart is not None and "\n\n" not in text[apart.end() : 5000].rstrip()
    return from_lines(list(map(str.strip, lines)), column, set_apart, reading)


def _path_of(source: Source) -> Path:
    """`english` is always the bundled list. Another language's name gives way to a file's."""
    if not isinstance(source, (str, os.PathLike)):
        raise ScrabbleError(
            "Dictionary.load() takes a name or a path. For words, use Dictionary()."
        )
    if source == "english":
        return bundled("dictionaries") / "english.txt"
    for language in LANGUAGES.values():
        if source == language.name and not os.path.isfile(source):
            if not (path := SYSTEM_LISTS / language.system_list).is_file():
                raise ScrabbleError(
                    f"Only English is bundled, and {path} is not there. Install the Debian "
                    f"package w{language.system_list}, or give a word list with --dictionary."
                )
            return path
    return Path(source)


def _excluded(
    exclude: Source | Iterable[str], language: Language, reading: Reading
) -> frozenset[str]:
    if isinstance(exclude, (str, os.PathLike)):
        exclude = _read_exclusions(exclude, language, reading)
    words = list(exclude) if isinstance(exclude, Iterable) else [exclude]
    if others := [word for word in words if not isinstance(word, str)]:
        raise ScrabbleError(
            f"exclude takes a file or a collection of words, and {others[0]!r} is not a word."
        )
    return frozenset(language.fold(word.strip()) for word in words)


def _read_exclusions(source: Source, language: Language, reading: Reading) -> list[str]:
    try:
        found = _read(source, language, None, None, any_case=True)
    except ScrabbleError as error:
        if not re.search("--column|--encoding", str(error)):
            raise
        raise ScrabbleError(
            f"The words to exclude in {source} cannot be made out. Give one a line, in UTF-8."
        ) from None
    reading.unexcluded = [drop for drop in found.dropped if drop.reason in (PHRASE, NOT_LETTERS)]
    # Better to exclude a one-word title than to let an unwanted word through.
    titles = [word for word, line in found.titles.items() if len(line.split()) == 1]
    return [*found.words, found.unsure or "", *(t for t in titles if t.lower() not in WORD_LABELS)]


def _remove(unwanted: frozenset[str], reason: str, reading: Reading) -> None:
    reading.drop(reason, [word for word in reading.words if word in unwanted])
    reading.words = [word for word in reading.words if word not in unwanted]


def _why_not(reading: Reading) -> str:
    reasons = [f"{drop.entries:,} dropped as {drop.reason}" for drop in reading.dropped]
    return f" ({'; '.join(reasons)})" if reasons else ""
