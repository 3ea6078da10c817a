"""`scrabble-ref words`."""

from typing import Any

import click

from scrabble_ref.cli import options, word_lists
from scrabble_ref.cli.output import say, say_json
from scrabble_ref.game.rules import Rules
from scrabble_ref.views.text import count


@click.command()
@click.argument("dictionary", metavar="[LIST]", required=False)
@click.option("--list", "as_list", is_flag=True, help="Print the words, one a line.")
@word_lists.reading_options
@click.option("--bag", metavar="TILES", help="Warn if the words do not fit these tiles.")
@options.json_option
def words(as_list: bool, as_json: bool, bag: str | None, **flags: Any) -> None:
    """Say how a word list is read: what is kept, what is dropped, and why.

    LIST is a file, english, english-clean or a tournament's database. Without it, the default
    list is read.
    """
    rules = Rules(bag=bag)
    dictionary, reading = word_lists.read(flags)
    if as_json:
        dropped = [
            {"reason": why, "count": n, "examples": some} for why, n, some in reading.dropped
        ]
        about = {
            "read_as": reading.how,
            "language": dictionary.language,
            "digest": dictionary.digest,
        }
        listed = {"words": list(dictionary)} if as_list else {}
        say_json({**about, "kept": len(dictionary), "dropped": dropped, **listed})
    elif as_list:
        click.echo("\n".join(dictionary))
    else:
        say(f"Read {reading.source} as: {', '.join(reading.how)}")
        examples = reading.words[:: max(1, len(dictionary) // 5)][:5]
        say(f"Kept {count(len(dictionary), 'word')}, such as {', '.join(examples)}")
        for reason, entries, examples in reading.dropped:
            say(f"Dropped {entries:,}, {reason}: {', '.join(examples)}")
        say(f"Language {dictionary.language}, digest {dictionary.digest}")
        word_lists.warn_about_bag(dictionary, rules)
