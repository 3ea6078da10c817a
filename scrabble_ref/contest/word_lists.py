"""Choosing a contest's word list: a file, a bundled list, or the one that a database holds."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.tiles import bag_for
from scrabble_ref.store.database import open_store
from scrabble_ref.store.database_file import is_database
from scrabble_ref.words.dictionary import DEFAULT_LIST, Dictionary, dictionary_of
from scrabble_ref.words.index import BLANK
from scrabble_ref.words.languages import LANGUAGES, beyond, language_for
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
                dictionary = store.dictionary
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
        return dictionary_of(reading), reading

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

    def find(self, digest: str) -> tuple[Dictionary, str | None]:
        """The list whose digest starts so and, if it is not this one, where it was found.

        An author has the contest's word list, but a report cannot know under what name.
        """
        if self.dictionary is not None and (given := self.load()).digest.startswith(digest):
            return given, None
        for candidate in self._candidates():
            with suppress(ScrabbleError):  # most text files are not word lists
                if (found := candidate.load()).digest.startswith(digest):
                    return found, candidate.dictionary
        raise ScrabbleError(
            "The word list of that game was not found. Run this in a folder that holds the "
            "contest's list as a .txt file, or its contest.toml, or add --dictionary LIST. If the "
            "contest cut its list down, ask the organiser for the output of "
            "`scrabble-ref words DB --list`.",
            settings=KEYS,
        )

    def _candidates(self) -> Iterator["WordList"]:
        """Each text file here and each bundled list, cut down as this one is and as it is."""
        files = sorted(str(path) for path in Path().glob("*.[tT][xX][tT]") if path.is_file())
        name = language_for(self.language or "en").name
        for source in (*files, name, f"{name}-clean"):
            ways = [replace(self, dictionary=source), WordList(source, self.language)]
            yield from dict.fromkeys(ways)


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
