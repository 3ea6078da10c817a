"""The `scrabble-ref` command: one small module for each subcommand."""

import io
import logging
import sys

import click

from scrabble_ref.cli import (
    check,
    new,
    play,
    replay,
    report,
    solve,
    standings,
    tournament,
    verify,
    words,
)
from scrabble_ref.cli.output import Warnings, note
from scrabble_ref.errors import ScrabbleError

BAD_INPUT = 2
INTERRUPTED = 130


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except ScrabbleError as error:
            note(f"Error: {error}")
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            note("Interrupted.")
            ctx.exit(INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="scrabble-ref", prog_name="scrabble-ref")
def commands() -> None:
    """A referee for speed-Scrabble contests between programs."""


for command in (
    new.new,
    check.check,
    play.play,
    replay.replay,
    solve.solve,
    words.words,
    tournament.tournament,
    standings.standings,
    report.report,
    verify.verify,
):
    commands.add_command(command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may not fit the encoding
    logging.getLogger("scrabble_ref").addHandler(Warnings())
    commands(prog_name="scrabble-ref")
