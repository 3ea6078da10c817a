"""The `scrabble-ref` command.

Every run imports every subcommand, to list them. So a slow library, such as rich, numpy or jinja2,
is imported inside the function that needs it, and so is any module of ours that uses one.
"""

import errno
import logging
import sys

import click

from scrabble_ref.cli import authors, collect, contests, hand_back, play, results, words
from scrabble_ref.cli.contest_file import reading_the_contest
from scrabble_ref.cli.output import WarningHandler, note
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.standard_streams import guard_standard_streams

BAD_INPUT = 2
INTERRUPTED = 130
# As after `| head`, which is no error. Windows reports it as an invalid argument.
_READER_HAS_GONE = (errno.EPIPE, errno.EINVAL)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        log, handler = logging.getLogger("scrabble_ref"), WarningHandler()
        log.addHandler(handler)
        try:
            return super().invoke(ctx)
        except ScrabbleError as error:
            note(f"Error: {error}")
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            note("Interrupted.")
            ctx.exit(INTERRUPTED)
        finally:
            log.removeHandler(handler)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="scrabble-ref", prog_name="scrabble-ref")
def commands() -> None:
    """A referee for speed-Scrabble contests between programs.

    To write a player, start with `scrabble-ref new NAME`. To see a game, run `scrabble-ref play`.
    Add --help to any command for its options.
    """


for command in (
    authors.new,
    authors.check,
    authors.races,
    authors.compare,
    play.play,
    play.replay,
    words.solve,
    words.words,
    collect.collect,
    contests.grade,
    hand_back.hand_back,
    contests.tournament,
    results.standings,
    results.report,
    results.verify,
):
    command.short_help = command.get_short_help_str(limit=200)  # or click cuts it to one line
    commands.add_command(reading_the_contest(command))


def main() -> None:
    output = guard_standard_streams()
    stdout = sys.stdout  # a command may point sys.stdout elsewhere
    try:
        commands(prog_name="scrabble-ref")
    except SystemExit:
        stdout.flush()
        if output and output.error and output.error.errno not in _READER_HAS_GONE:
            note(
                f"Error: Standard output cannot be written: {output.error.strerror}. "
                "Send it somewhere else, or free some space."
            )
            sys.exit(BAD_INPUT)
        raise
