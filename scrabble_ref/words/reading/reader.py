"""Reading a word list, from its name to its words."""

import codecs
import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from scrabble_ref.bundled import bundled
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.words.languages import LANGUAGES, Language
from scrabble_ref.words.reading.files import text_of
from scrabble_ref.words.reading.filtering import keep_playable, most_common
from scrabble_ref.words.reading.heuristics import WORD_LABELS
from scrabble_ref.words.reading.json_lists import from_json
from scrabble_ref.words.reading.lines import from_lines, refuse_hunspell
from scrabble_ref.words.reading.report import (
    EXCLUDED,
    NOT_LETTERS,
    PHRASE,
    UNCOMMON,
    Reading,
    warn,
    warn_of_losses,
)
from scrabble_ref.words.reading.tables import from_rows, split_rows

Source = str | os.PathLike[str]

SYSTEM_LISTS = Path("/usr/share/dict")
MOST_MARKS = 30

_COMMENT = re.compile(r"^[^\S\n]*#.*| #[^\S\n].*", re.MULTILINE)
_RUN_OF_MARKS = re.compile(rf"[^\x00-\x7f\w\s]{{{MOST_MARKS},}}")
_INI_HEADER = re.compile(r"\A\s*\[\w+\].*?\n\[words\]", re.DOTALL | re.IGNORECASE)
_TOTALS = re.compile(r"\W*(totals?|totaal|totale|sum|summe|gesamt)\W+\d", re.IGNORECASE)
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
        excluded = _excluded(exclude, language)
        reading.keep(lambda word: word not in excluded, EXCLUDED)
    if not reading.words:
        why = "".join(f"; {drop.entries:,} dropped as {drop.reason}" for drop in reading.dropped)
        raise reading.refusal(f"has no playable words{why}. Give one word a line.")
    warn_of_losses(reading, language)
    if common is not None:
        reading.keep(most_common(set(reading.words), common, language).__contains__, UNCOMMON)
    return reading


def _read(
    source: Source,
    language: Language,
    column: str | None,
    encoding: str | None,
    excluding: bool = False,
) -> Reading:
    if source == "english-clean" and not os.path.isfile(source):
        words = _read("english", language, column, encoding).words
        omitted = _slurs_and_obscenities()
        return Reading(source, ["the bundled list"], words=[w for w in words if w not in omitted])
    if source == "english" and language.code == "en":
        # The bundled list needs no cleaning, and skipping that speeds up the start of most runs.
        words = _path_of(source).read_text(encoding="ascii").upper().split()
        return Reading("english", ["the bundled list"], words=words)
    path = _path_of(source)
    reading = Reading(str(path), excluding=excluding)
    text = _composed(text_of(path, encoding, reading))
    keep_playable(_entries(text, column, reading), language, reading)
    return reading


def _slurs_and_obscenities() -> frozenset[str]:
    text = (bundled("dictionaries") / "english-clean-omits.txt").read_text(encoding="ascii")
    return frozenset(codecs.decode(_COMMENT.sub("", text), "rot13").upper().split())


def _composed(text: str) -> str:
    """The text with each accent joined to its letter.

    Joining takes quadratic time in the accents on one letter, so a long run of them is cut short.
    """
    return unicodedata.normalize("NFC", _RUN_OF_MARKS.sub(lambda m: m[0][:MOST_MARKS], text))


def _entries(text: str, column: str | None, reading: Reading) -> list[str]:
    if (entries := from_json(text, column, reading)) is not None:
        return entries
    text = _COMMENT.sub("", text) if "#" in text else text
    text = _INI_HEADER.sub("", text) if "[" in text else text
    lines = list(filter(str.strip, text.split("\n")))
    if not lines:
        return []
    refuse_hunspell(lines, reading)
    if _TOTALS.match(lines[-1]):
        warn(f"{reading.source} ends with {lines[-1][:40]!r}. If that is no word, put # before it.")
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


def _excluded(exclude: Source | Iterable[str], language: Language) -> frozenset[str]:
    if isinstance(exclude, (str, os.PathLike)):
        exclude = _read_exclusions(exclude, language)
    words = list(exclude) if isinstance(exclude, Iterable) else [exclude]
    if others := [word for word in words if not isinstance(word, str)]:
        raise ScrabbleError(
            f"exclude takes a file or a collection of words, and {others[0]!r} is not a word."
        )
    return frozenset(language.fold(word.strip()) for word in words)


def _read_exclusions(source: Source, language: Language) -> list[str]:
    found = _read(source, language, None, None, excluding=True)
    if bad := [e for why, _, some in found.dropped if why in (PHRASE, NOT_LETTERS) for e in some]:
        warn(f"Lines of {source} remove nothing, such as {bad[0]!r}. Give one word a line.")
    elif not found.words:
        warn(f"{source} has no words, so nothing is excluded. Give one word a line.")
    # Better to exclude a one-word title than to let an unwanted word through.
    titles = [word for word, line in found.titles.items() if len(line.split()) == 1]
    return [*found.words, found.unsure or "", *(t for t in titles if t.lower() not in WORD_LABELS)]
