"""The flags that choose a word list, and what they load."""

import click

from scrabble_ref.cli.options import Flags, together
from scrabble_ref.cli.output import note
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.tiles import bag_for
from scrabble_ref.tournament.database import is_database
from scrabble_ref.tournament.store import open_store
from scrabble_ref.words.dictionary import Dictionary
from scrabble_ref.words.doubts import doubts_about, misfits
from scrabble_ref.words.languages import LANGUAGES, language_for
from scrabble_ref.words.reading.account import Reading
from scrabble_ref.words.reading.reader import read_list

_READING_FLAGS = ("common", "exclude", "column", "encoding")
FLAGS = ("dictionary", "language", *_READING_FLAGS)

reading_options = together(
    click.option("--language", type=click.Choice(list(LANGUAGES)), help="Default: en."),
    click.option(
        "--common", type=click.IntRange(min=1), metavar="N", help="Keep the N most frequent words."
    ),
    click.option("--exclude", metavar="FILE", help="Remove the words in this list."),
    click.option("--column", metavar="NAME", help="Where the words are: a name, a number or all."),
    click.option("--encoding", metavar="NAME", help="The list's encoding, if it cannot be told."),
)

dictionary_options = together(
    click.option("--dictionary", metavar="LIST", help="A word list. Default: the language's own."),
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
    named = next((code for code, known in LANGUAGES.items() if known.name == source), "en")
    language = language_for(flags["language"] or named)
    options = {name: flags[name] for name in _READING_FLAGS}
    reading = read_list(language.name if source is None else source, language, **options)
    return Dictionary(reading.words, language=language.code), reading


def dictionary_from(flags: Flags) -> Dictionary:
    dictionary, reading = read(flags)
    warn_of_doubts(reading, dictionary.language)
    return dictionary


def warn_of_doubts(reading: Reading, language: str) -> None:
    for doubt in doubts_about(reading, language):
        note(f"Warning: {doubt}")


def warn_of_misfits(dictionary: Dictionary, rules: Rules) -> None:
    for doubt in misfits(dictionary, bag_for(rules, dictionary.language)):
        note(f"Warning: {doubt}")
