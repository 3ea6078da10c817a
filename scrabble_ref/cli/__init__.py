"""The `scrabble-ref` command: one small module for each subcommand."""

import io
import sys

import click

from scrabble_ref.cli.play import play
from scrabble_ref.cli.tournament import tournament
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.views.text import printable

BAD_INPUT = 2
INTERRUPTED = 130


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except ScrabbleError as error:
            click.echo("Error: " + printable(str(error), keep="\n"), err=True)
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="scrabble-ref", prog_name="scrabble-ref")
def commands() -> None:
    """A referee for speed-Scrabble contests between programs."""


for command in (play, tournament):
    commands.add_command(command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may not fit the encoding
    commands(prog_name="scrabble-ref")
