"""Reading a word list, from its name to its words."""

import codecs
import os
from collections.abc import Iterable
from functools import cache
from itertools import filterfalse
from pathlib import Path

from scrabble_ref.bundled import bundled
from scrabble_ref.errors import BadSetting, ScrabbleError, require_count
from scrabble_ref.words.languages import LANGUAGES, Language
from scrabble_ref.words.reading.files import text_of
from scrabble_ref.words.reading.filtering import keep_playable, most_common
from scrabble_ref.words.reading.formats import COMMENT, entries_in
from scrabble_ref.words.reading.report import EXCLUDED, NOT_LETTERS, PHRASE, UNCOMMON, Reading, warn

Source = str | os.PathLike[str]

SYSTEM_LISTS = Path("/usr/share/dict")


def read_list(
    source: Source,
    language: Language,
    *,
    common: int | None = None,
    exclude: Source | Iterable[str] | None = None,
    column: str | int | None = None,
    encoding: str | None = None,
) -> Reading:
    if not isinstance(source, (str, os.PathLike)):
        raise ScrabbleError(
            "Dictionary.load() takes a name or a path. For words, use Dictionary()."
        )
    reading = Reading(os.fspath(source), language)
    _read(source, reading, None if column is None else str(column), encoding)
    if exclude is not None:
        excluded = _excluded(exclude, language)
        reading.remove(EXCLUDED, [word for word in reading.words if word in excluded])
    if not reading.words:
        why = "".join(f"; {len(some):,} dropped as {why}" for why, some in reading.dropped.items())
        raise reading.refusal(
            f"has no playable words{why}. Give one word a line.",
            *("language", "column", "encoding", "exclude"),
        )
    reading.warn_of_losses()
    if common is not None:
        require_count("common", common, least=1)
        kept = most_common(set(reading.words), common, language)
        reading.remove(UNCOMMON, [word for word in reading.words if word not in kept])
    return reading


def _read(
    source: Source, reading: Reading, column: str | None = None, encoding: str | None = None
) -> None:
    # "english" is always the bundled list. Any other name gives way to a file's.
    name = source if source == "english" or not os.path.isfile(source) else None
    if name in ("english", "english-clean"):
        reading.how.append("the bundled list")
        reading.words = list(_bundled(name))
        if reading.language.code == "en":
            reading.bundled = name
            return
        entries = reading.words
    else:
        for language in LANGUAGES.values():
            if name == language.name:
                reading.source = _system_list(language, reading)
        entries = entries_in(text_of(encoding, reading), column, reading)
    keep_playable(entries, reading)
    kept = set(reading.words) if reading.doubts else set()
    for doubt in [d for w, d in reading.doubts.items() if reading.language.fold(w) in kept][:3]:
        warn(doubt)


@cache
def _bundled(name: str) -> tuple[str, ...]:
    folder = bundled("dictionaries")
    words = (folder / "english.txt").read_text("ascii").upper().split()
    if name == "english-clean":
        coded = COMMENT.sub("", (folder / "english-clean-omits.txt").read_text("ascii"))
        omitted = frozenset(codecs.decode(coded, "rot13").upper().split())
        words = list(filterfalse(omitted.__contains__, words))
    return tuple(words)


def _system_list(language: Language, reading: Reading) -> str:
    if not (path := SYSTEM_LISTS / language.system_list).is_file():
        raise ScrabbleError(
            f"Only English is bundled, and {path} is not there. Install the Debian "
            f"package w{language.system_list}, or give a word list with --dictionary.",
            settings=(reading.setting, "language"),
        )
    return str(path)


def _excluded(exclude: Source | Iterable[str], language: Language) -> frozenset[str]:
    if isinstance(exclude, (str, os.PathLike)):
        _read(exclude, found := Reading(os.fspath(exclude), language, "exclude"))
        if bad := found.dropped.get(PHRASE) or found.dropped.get(NOT_LETTERS):
            warn(
                f"Lines of {exclude} remove nothing, such as {bad[0][:40]!r}. Give one word a line."
            )
        elif not found.words:
            warn(f"{exclude} has no words, so nothing is excluded. Give one word a line.")
        return frozenset(found.words)
    words = list(exclude) if isinstance(exclude, Iterable) else [exclude]
    if others := [word for word in words if not isinstance(word, str)]:
        raise BadSetting(
            "exclude", f"takes a file or a collection of words, and {others[0]!r} is not a word."
        )
    return frozenset(language.fold(word.strip()) for word in words)
