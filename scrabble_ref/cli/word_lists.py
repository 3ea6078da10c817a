"""The flags that choose a word list, what they load, and the warnings about it."""

from contextlib import suppress

import click

from scrabble_ref.cli.options import Flags, together
from scrabble_ref.cli.output import note
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.tiles import bag_for
from scrabble_ref.tournament.database_file import is_database
from scrabble_ref.tournament.store import open_store
from scrabble_ref.words.dictionary import DEFAULT_LIST, Dictionary
from scrabble_ref.words.index import BLANK
from scrabble_ref.words.languages import LANGUAGES, language_for
from scrabble_ref.words.reading.reader import read_list
from scrabble_ref.words.reading.report import Reading

_READING_FLAGS = ("common", "exclude", "column", "encoding")
FLAGS = ("dictionary", "language", *_READING_FLAGS)
_MANY_UNSPELLABLE = 0.2

reading_options = together(
    click.option(
        "--language",
        type=click.Choice(list(LANGUAGES)),
        help="The language of the words and tiles. Default: en.",
    ),
    click.option(
        "--common",
        type=click.IntRange(min=1),
        metavar="N",
        help="Keep only the N most common words.",
    ),
    click.option("--exclude", metavar="FILE", help="Leave out the words that this file lists."),
    click.option(
        "--column",
        metavar="NAME",
        help="If the word list is a table, the column of words: its name, its number or all.",
    ),
    click.option(
        "--encoding",
        metavar="NAME",
        help="The word list's text encoding, such as cp1252. Default: detected.",
    ),
)

dictionary_options = together(
    click.option(
        "--dictionary",
        metavar="LIST",
        help="The word list: a file, english-clean, or english, which has offensive words too. "
        "Default: english-clean, or another language's own list.",
    ),
    reading_options,
)


def read(flags: Flags) -> tuple[Dictionary, Reading]:
    source = flags["dictionary"]
    if source and is_database(source):  # so that a stored game's deal can be played again
        with open_store(source) as store:
            dictionary = store.dictionary
        if any(map(flags.get, _READING_FLAGS)) or flags["language"] not in (
            None,
            dictionary.language,
        ):
            raise ScrabbleError(
                f"The word list in {source} is used as it is. Leave out the flags that change it."
            )
        return dictionary, Reading(source, ["a tournament database"], words=list(dictionary))
    language = language_for(flags["language"] or language_named(source or "") or "en")
    options = {name: flags[name] for name in _READING_FLAGS}
    default = DEFAULT_LIST if language.code == "en" else language.name
    reading = read_list(default if source is None else source, language, **options)
    return Dictionary(reading.words, language=language.code), reading


def language_named(source: str) -> str | None:
    """The language's code, if `source` is the name of a list such as `german`, and no path."""
    name = source.removesuffix("-clean")
    return next((code for code, known in LANGUAGES.items() if known.name == name), None)


def dictionary_from(flags: Flags) -> Dictionary:
    return read(flags)[0]


def dictionary_for_run(flags: Flags, db: str) -> Dictionary:
    """Unless a list is named, a database that was begun with `english` goes on with it."""
    dictionary = dictionary_from(flags)
    if flags["dictionary"] is None and dictionary.language == "en" and is_database(db):
        with suppress(ScrabbleError), open_store(db) as store:  # the run will say what is wrong
            if store.settings.dictionary != dictionary.digest:
                full = dictionary_from(flags | {"dictionary": "english"})
                return full if full.digest == store.settings.dictionary else dictionary
    return dictionary


def warn_about_bag(dictionary: Dictionary, rules: Rules) -> None:
    """Warn if the bag has tiles that no word uses, or lacks letters that many words need."""
    bag = bag_for(rules, dictionary.language)
    tiles, text = frozenset(bag) - {BLANK}, "".join(dictionary)
    if useless := sorted(tile for tile in tiles if tile not in text):
        note(
            f"Warning: The list's letters do not fit the bag: no word has {', '.join(useless)}, "
            "so a rack with such a tile has no board. Check --language, or give --bag."
        )
    if BLANK in bag:
        return
    if (share := 1 - sum(map(tiles.issuperset, dictionary)) / len(dictionary)) > _MANY_UNSPELLABLE:
        note(
            f"Warning: The list's letters do not fit the bag: {share:.0%} of the words need a "
            "letter that it lacks. Check --language and --bag."
        )
