"""Giving a command the values of `contest.toml`, wherever its own flags are silent."""

from typing import Any

import click

from scrabble_ref.cli.options import Flags
from scrabble_ref.cli.output import note
from scrabble_ref.contest import word_lists
from scrabble_ref.contest.contest_file import NAME, ContestFile, find_contest, key_for, read_contest
from scrabble_ref.contest.stored import SettingsChanged
from scrabble_ref.contest.terms import TOURNAMENT_RULES
from scrabble_ref.entries.policy import NO_POLICY
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.store.points import DEFAULT_POINTS

_AS_IN_A_TOURNAMENT: Flags = {
    "deal": TOURNAMENT_RULES.deal,
    "round_timeout": TOURNAMENT_RULES.round_timeout,
    "isolation": "process",
}
"""`play` has other defaults for these, but one file must mean one contest to every command."""


def reading_the_contest(command: click.Command) -> click.Command:
    """If the command takes any shared flags, make it read the file, and pass it a `policy`.

    It also gets the `contest_file`, or None.
    """
    run = command.callback
    if run is None or not any(option.name == "language" for option in command.params):
        return command

    def run_in_contest(contest: str | None, no_contest: bool, **flags: Any) -> object:
        if no_contest and contest is not None:
            raise ScrabbleError("Give either --contest or --no-contest.")
        path = None if no_contest else find_contest(contest)
        if path is None:
            return run(**flags, policy=NO_POLICY, contest_file=None)
        source_of = click.get_current_context().get_parameter_source
        typed = {n: flags[n] for n in flags if source_of(n) is click.ParameterSource.COMMANDLINE}
        file = read_contest(path)
        values = _values_for(flags, typed, file)
        _announce(file, flags, values)
        try:
            return run(**flags | values, policy=file.policy, contest_file=file)
        except ScrabbleError as error:
            raise ScrabbleError(f"{error}{_part_played(file, values, error)}") from None

    command.callback = run_in_contest
    command.params += [
        click.Option(
            ["--contest"],
            metavar="FILE",
            help=f"Read rules and limits from this file. Default: {NAME}, if it is here.",
        ),
        click.Option(["--no-contest"], is_flag=True, help=f"Do not read {NAME}."),
    ]
    return command


def _values_for(flags: Flags, typed: Flags, file: ContestFile) -> Flags:
    """What the file adds to the flags that were typed."""
    overridden = file.replaced_by(typed)
    if "seat" in typed:  # a report's command gives all its rules, and needs only the word list
        overridden |= flags.keys() - word_lists.KEYS
    values = _AS_IN_A_TOURNAMENT | file.values
    values = {name: values[name] for name in values if name in flags and name not in overridden}
    for name in ("dictionary", "exclude"):
        if name in values:
            file.require_word_list(name)
    return values


def _announce(file: ContestFile, flags: Flags, values: Flags) -> None:
    text = f"Using {file.path}"
    if unused := [key_for(name) for name in file.values if name in flags and name not in values]:
        text += f", but the flags override its {', '.join(unused)}"
    text += "."
    is_play = "seat" in flags  # the one command that uses threads unless it is told otherwise
    if is_play and values.get("isolation") == "process":
        text += " Players run in processes. For breakpoint(), add --isolation thread."
    note(text)
    if not file.values and file.policy == NO_POLICY and file.points is DEFAULT_POINTS:
        note(f"Warning: {file.path} sets nothing. If it should, fetch it again.")


def _part_played(file: ContestFile, values: Flags, error: ScrabbleError) -> str:
    """An error speaks of flags, so say which of them the user never typed."""
    if isinstance(error, SettingsChanged):
        return (
            f" This run's settings come from {file.path}. If that has changed since, put the "
            "earlier one back. If the database was begun without it, add --no-contest."
        )
    keys = [key_for(name) for name in values if name in file.values and name in error.settings]
    return f" Here {file.path} sets {', '.join(keys)}." if keys else ""
