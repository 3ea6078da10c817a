"""Choosing a contest's word list: a file, a bundled list, or the one that a database holds."""

import logging
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.tiles import bag_for
from scrabble_ref.store.database import open_store
from scrabble_ref.store.database_file import is_database
from scrabble_ref.words.dictionary import DEFAULT_LIST, Dictionary, dictionary_of, with_provenance
from scrabble_ref.words.index import BLANK
from scrabble_ref.words.languages import LANGUAGES, beyond, language_for
from scrabble_ref.words.reading.filtering import most_common
from scrabble_ref.words.reading.reader import read_list
from scrabble_ref.words.reading.report import Reading

_MANY_UNSPELLABLE = 0.2

_log = logging.getLogger("scrabble_ref")


@dataclass(frozen=True)
class WordList:
    """A list as flags or a contest file name it. The fields are as in `Dictionary.load`."""

    dictionary: str | None = None
    language: str | None = None
    common: int | None = None
    exclude: str | None = None
    column: str | None = None
    encoding: str | None = None

    def read(self) -> tuple[Dictionary, Reading]:
        changes = dict(vars(self))
        source, code = changes.pop("dictionary"), changes.pop("language")
        if source and is_database(source):  # so that a stored game's deal can be played again
            with open_store(source) as store:
                dictionary = with_provenance(store.dictionary, store.settings.provenance)
            if any(changes.values()) or code not in (None, dictionary.language):
                raise ScrabbleError(
                    f"The word list in {source} is used as it is. Leave out the flags that change "
                    "it.",
                    settings=KEYS,
                )
            language = language_for(dictionary.language)
            return dictionary, Reading(source, language, how=["a tournament database"])
        language = language_for(code or language_named(source or "") or "en")
        default = DEFAULT_LIST if language.code == "en" else language.name
        reading = read_list(default if source is None else source, language, **changes)
        return dictionary_of(reading, self.column, self.encoding), reading

    def load(self) -> Dictionary:
        return self.read()[0]

    def load_to_resume(self, db: str) -> Dictionary:
        """Unless a list is named, a database that was begun with `english` goes on with it."""
        dictionary = self.load()
        if self.dictionary is None and dictionary.language == "en" and is_database(db):
            with suppress(ScrabbleError), open_store(db) as store:  # the run will say what is wrong
                if store.settings.dictionary != dictionary.digest:
                    full = replace(self, dictionary="english").load()
                    return full if full.digest == store.settings.dictionary else dictionary
        return dictionary

    def find(self, wanted: str) -> tuple[Dictionary, str | None]:
        """The list that `--dictionary-digest` asks for and, if it is not this one, where it was.

        An author has the contest's word list, but a report cannot know under what name.
        """
        parts = re.fullmatch(r"([0-9a-f]+)(?::([0-9]{1,9}(?:,[0-9]{1,9})*))?", wanted)
        if parts is None:
            raise ScrabbleError(
                f"--dictionary-digest cannot be {wanted[:40]!r}. Copy the whole command again."
            )
        digest, places = parts[1], frozenset(map(int, parts[2].split(",") if parts[2] else ()))
        problem = None
        for source in dict.fromkeys(self._sources()):
            # The list may be whole, or be cut down already, as `words DB --list` prints it.
            ways = [
                (replace(self, dictionary=source), places),
                (WordList(source, self.language), frozenset()),
            ]
            for way, excluded in dict.fromkeys(ways):
                try:
                    found = way._load_without(excluded)
                except ScrabbleError as error:  # most text files are not word lists
                    problem = problem or (error if way == self else None)
                    continue
                if found.digest.startswith(digest):
                    return found, None if source == self.dictionary else source
        raise problem or ScrabbleError(
            "The word list of that game was not found. Run this in a folder that holds the "
            "contest's list as a .txt or .csv file, or its contest.toml, or add --dictionary LIST. "
            "If that fails, ask the organiser for the output of `scrabble-ref words DB --list`.",
            settings=KEYS,
        )

    def _sources(self) -> Iterator[str]:
        """This list, each text file here, and each list that has a name."""
        if self.dictionary is not None:
            yield self.dictionary
        for path in sorted(Path().glob("*")):
            if path.suffix.lower() in (".txt", ".csv", ".tsv") and path.is_file():
                yield str(path)
        yield from (language_for(self.language or "en").name, DEFAULT_LIST, "english")

    def _load_without(self, places: Collection[int]) -> Dictionary:
        """The words at these places of the whole list stand in for any file to `exclude`."""
        if not places:
            return self.load()
        whole = replace(self, common=None, exclude=None).load()
        words = {word for place, word in enumerate(whole) if place not in places}
        if self.common is not None:
            words = most_common(words, self.common, language_for(whole.language))
        return Dictionary(words, language=whole.language)


KEYS = tuple(field.name for field in fields(WordList))


def language_named(source: str) -> str | None:
    """The language's code, if `source` is the name of a list such as `german`, and no path."""
    name = source.removesuffix("-clean")
    return next((code for code, known in LANGUAGES.items() if known.name == name), None)


def warn_about_bag(dictionary: Dictionary, rules: Rules) -> None:
    """Warn if the bag has tiles that no word uses, or lacks letters that many words need."""
    bag = bag_for(rules, dictionary.language)
    tiles, text = frozenset(bag) - {BLANK}, "".join(dictionary)
    if useless := sorted(tile for tile in tiles if tile not in text):
        _log.warning(
            f"The list's letters do not fit the bag: no word has {', '.join(useless)}, "
            "so a rack with such a tile has no board. Check --language, or give --bag."
        )
    if BLANK in bag or not beyond(tiles, text):
        return
    if (share := 1 - sum(map(tiles.issuperset, dictionary)) / len(dictionary)) > _MANY_UNSPELLABLE:
        _log.warning(
            f"The list's letters do not fit the bag: {share:.0%} of the words need a "
            "letter that it lacks. Check --language and --bag."
        )
