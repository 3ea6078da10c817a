"""The frozen set of words that a game is played with."""

import hashlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from os.path import isfile
from typing import TYPE_CHECKING

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.words.index import LetterIndex, index_by_length
from scrabble_ref.words.languages import LANGUAGES, Language, language_for

if TYPE_CHECKING:
    from scrabble_ref.words.reading.report import Reading

DEFAULT_LIST = "english-clean"
"""The words of a command that is given none."""

_bundled: dict[str, "Dictionary"] = {}


@dataclass(frozen=True)
class Provenance:
    """How a list was read and cut down, so that a command can do the same on another machine."""

    bundled: str | None = None
    """The list's name, if it is a bundled one."""
    common: int | None = None
    column: str | None = None
    encoding: str | None = None
    excluded: tuple[int, ...] = ()
    """Places in the whole sorted list. The words themselves may be unfit to show to a class."""


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Dictionary:
    """An immutable set of upper-case words. Look-ups ignore case."""

    _language: Language
    _words: frozenset[str]
    _sorted: tuple[str, ...]
    _provenance = Provenance()

    def __init__(self, words: Iterable[str], *, language: str = "en") -> None:
        spelling = language_for(language)
        self._fill(_folded(words, spelling), spelling)

    def _fill(self, words: list[str], language: Language) -> None:
        # Most lists are in order already. Sorting is then nearly free, but not after making a set.
        ordered = sorted(words)
        unique = frozenset(ordered)
        if len(unique) < len(ordered):
            ordered = list(dict.fromkeys(ordered))
        object.__setattr__(self, "_language", language)
        object.__setattr__(self, "_sorted", tuple(ordered))
        object.__setattr__(self, "_words", unique)

    @classmethod
    def load(
        cls,
        name_or_path: str | PathLike[str],
        *,
        language: str = "en",
        common: int | None = None,
        exclude: str | PathLike[str] | Iterable[str] | None = None,
        column: str | int | None = None,
        encoding: str | None = None,
    ) -> "Dictionary":
        """Read a bundled list, `"english"` or `"english-clean"`, or a file of any usual shape.

        `exclude` is a file or a collection of words to remove. `common` then keeps that many of
        the most frequent. `column` (a name, or a number from 1) and `encoding` are needed only
        when the error asks for them.
        """
        # Players' processes get their Dictionary ready-made, and need not import the reader.
        from scrabble_ref.words.reading.reader import read_list

        for code, other in LANGUAGES.items():
            if language == "en" != code and name_or_path == other.name and not isfile(other.name):
                raise ScrabbleError(
                    f"The {other.name.title()} list would be played with English tiles. "
                    f'Give its language too: Dictionary.load("{other.name}", language="{code}").',
                    settings=("dictionary", "language"),
                )
        reading = read_list(
            name_or_path,
            language_for(language),
            common=common,
            exclude=exclude,
            column=column,
            encoding=encoding,
        )
        return dictionary_of(reading, column, encoding)

    @property
    def language(self) -> str:
        return self._language.code

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the sorted words. It depends on nothing else."""
        return hashlib.sha256("\n".join(self._sorted).encode()).hexdigest()

    def has_prefix(self, prefix: str) -> bool:
        """Whether any word starts with `prefix`, or is it."""
        prefix = self._language.fold(prefix)
        place = bisect_left(self._sorted, prefix)
        return place < len(self._sorted) and self._sorted[place].startswith(prefix)

    def words_from(self, tiles: Iterable[str]) -> list[str]:
        """Every word that some of `tiles` spell, in alphabetical order. `?` is a blank."""
        rack = self._language.fold("".join(tiles))
        words: list[str] = []
        for length, index in self._indexes.items():
            if length <= len(rack):
                words += index.spelled_by(rack)
        words.sort()
        return words

    @cached_property
    def _indexes(self) -> dict[int, LetterIndex]:
        return index_by_length(self._sorted)

    def __contains__(self, word: object) -> bool:
        if not isinstance(word, str):
            return False
        return word in self._words or self._language.fold(word) in self._words

    def __iter__(self) -> Iterator[str]:
        return iter(self._sorted)

    def __len__(self) -> int:
        return len(self._sorted)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Dictionary):
            return NotImplemented
        return (self.language, self.digest) == (other.language, other.digest)

    def __hash__(self) -> int:
        return hash(self._words)

    def __repr__(self) -> str:
        return f"<Dictionary of {len(self):,} words, language {self.language!r}>"


def require_dictionary(given: object, who: str) -> None:
    if not isinstance(given, Dictionary):
        raise ScrabbleError(f'{who} needs a Dictionary, such as Dictionary.load("english-clean").')


def build_index(dictionary: Dictionary) -> dict[int, LetterIndex]:
    """The index behind `words_from`, by word length. Only the first call takes any time."""
    return dictionary._indexes


def provenance_of(dictionary: Dictionary) -> Provenance:
    return dictionary._provenance


def with_provenance(dictionary: Dictionary, provenance: Provenance) -> Dictionary:
    """Only for a Dictionary that has just been made, and that nobody else holds yet."""
    object.__setattr__(dictionary, "_provenance", provenance)
    return dictionary


def dictionary_of(
    reading: "Reading", column: str | int | None = None, encoding: str | None = None
) -> Dictionary:
    """Its words are known to be spelled in tiles, and are not checked again."""
    # A Dictionary cannot change, so a bundled list and its index are made once in a process.
    name = None if reading.dropped else reading.bundled
    if name and name in _bundled:
        return _bundled[name]
    dictionary = Dictionary.__new__(Dictionary)
    dictionary._fill(reading.words, reading.language)
    with_provenance(dictionary, _provenance(reading, column, encoding))
    return _bundled.setdefault(name, dictionary) if name else dictionary


def _provenance(reading: "Reading", column: str | int | None, encoding: str | None) -> Provenance:
    from scrabble_ref.words.reading.report import EXCLUDED, UNCOMMON

    excluded, uncommon = (reading.dropped.get(why, []) for why in (EXCLUDED, UNCOMMON))
    whole = sorted([*reading.words, *excluded, *uncommon]) if excluded else []
    places = tuple(sorted(bisect_left(whole, word) for word in excluded))
    common = len(reading.words) if uncommon else None
    if reading.bundled:
        return Provenance(reading.bundled, common, excluded=places)
    return Provenance(None, common, None if column is None else str(column), encoding, places)


def _folded(words: Iterable[str], language: Language) -> list[str]:
    if isinstance(words, (str, bytes, PathLike)):
        raise ScrabbleError(
            "Dictionary() takes a collection of words. To read a list, use Dictionary.load()."
        )
    try:
        text = "\n".join(words)
    except TypeError as error:
        raise ScrabbleError(f"A dictionary is made of strings: {error}.") from None
    folded = list(filter(None, map(str.strip, language.fold(text).split("\n"))))
    if not all(map(str.isalpha, folded)):
        bad = next(word for word in folded if not word.isalpha())
        raise ScrabbleError(
            f"{bad!r} cannot be spelled with tiles. Leave it out, or use Dictionary.load(), "
            "which drops such entries."
        )
    return folded
