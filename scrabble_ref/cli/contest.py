"""Giving a command the values of `contest.toml`, wherever its own flags are silent."""

import os
import re
from pathlib import Path
from typing import Any

import click

from scrabble_ref.cli import word_lists
from scrabble_ref.cli.contest_file import ContestFile, key_for, read_contest
from scrabble_ref.cli.options import Flags
from scrabble_ref.cli.output import note
from scrabble_ref.entries.policy import NO_POLICY
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.tournament.contest import SettingsChanged
from scrabble_ref.tournament.database_file import is_database
from scrabble_ref.tournament.tournament import TOURNAMENT_RULES

NAME = "contest.toml"

_AS_IN_A_TOURNAMENT: Flags = {
    "deal": TOURNAMENT_RULES.deal,
    "round_timeout": TOURNAMENT_RULES.round_timeout,
    "isolation": "process",
}
"""`play` has other defaults for these, but one file must mean one contest to every command."""
_SET_BY_A_PRESET = {"start_tiles", "final_tiles", "tiles_per_go"}


def reading_the_contest(command: click.Command) -> click.Command:
    """If the command takes any shared flags, make it read the file, and pass it a `policy`."""
    run = command.callback
    if run is None or not any(option.name == "language" for option in command.params):
        return command

    def run_in_contest(contest: str | None, no_contest: bool, **flags: Any) -> object:
        path = _find(contest, no_contest)
        if path is None:
            return run(**flags, policy=NO_POLICY)
        source_of = click.get_current_context().get_parameter_source
        typed = {n: flags[n] for n in flags if source_of(n) is click.ParameterSource.COMMANDLINE}
        file = read_contest(path)
        values = _values_for(flags, typed, file)
        _announce(file, flags, values)
        try:
            return run(**flags | values, policy=file.policy)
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


def _find(contest: str | None, no_contest: bool) -> Path | None:
    if contest is not None:
        if no_contest:
            raise ScrabbleError("Give either --contest or --no-contest.")
        return Path(contest, NAME) if os.path.isdir(contest) else Path(contest)
    if no_contest:
        return None
    if os.path.lexists(NAME):
        return Path(NAME)
    if os.path.exists(f"{NAME}.txt"):  # as Notepad and some browsers save it
        note(f"Warning: {NAME}.txt is not read. Rename it to {NAME}.")
    return None


def _values_for(flags: Flags, typed: Flags, file: ContestFile) -> Flags:
    """What the file adds to the flags that were typed."""
    overridden = {*typed, *_replaced_with(typed, file.flags)}
    if "seat" in typed:  # a report's command gives all its rules, and needs only the word list
        overridden |= flags.keys() - word_lists.FLAGS
    values = _AS_IN_A_TOURNAMENT | file.flags
    values = {name: values[name] for name in values if name in flags and name not in overridden}
    for name in ("dictionary", "exclude"):
        source = values.get(name)
        if source and not (word_lists.language_named(source) or os.path.exists(source)):
            raise ScrabbleError(
                f"{file.path}: {name} is {source}, and there is no such file. Its path starts at "
                f"the folder of {file.path.name}, so keep the two together."
            )
    return values


def _replaced_with(typed: Flags, in_file: Flags) -> set[str]:
    """The file's keys that would undo or spoil a flag of another name."""
    replaced = set(_SET_BY_A_PRESET) if "preset" in typed else set()
    source, own = typed.get("dictionary"), in_file.get("dictionary")
    if source is None or (own and os.path.abspath(source) == os.path.abspath(own)):
        return replaced
    if is_database(source):  # its list is used as it is
        return replaced | set(word_lists.FLAGS)
    if word_lists.language_named(source):
        replaced.add("language")
    return replaced | {"column", "encoding"}  # they say how to read the file's own list


def _announce(file: ContestFile, flags: Flags, values: Flags) -> None:
    text = f"Using {file.path}"
    if unused := [key_for(name) for name in file.flags if name in flags and name not in values]:
        text += f", but the flags override its {', '.join(unused)}"
    text += "."
    if flags.get("isolation") == "thread" and values.get("isolation") == "process":
        text += " Players run in processes. For breakpoint(), add --isolation thread."
    note(text)
    if not file.flags and file.policy == NO_POLICY:
        note(f"Warning: {file.path} sets nothing. If it should, fetch it again.")


def _part_played(file: ContestFile, values: Flags, error: ScrabbleError) -> str:
    """An error speaks of flags, so say which of them the user never typed."""
    if isinstance(error, SettingsChanged):
        return (
            f" This run's settings come from {file.path}. If that has changed since, put the "
            "earlier one back. If the database was begun without it, add --no-contest."
        )
    words = set(re.findall(r"\w[\w-]*", str(error).replace("_", "-")))
    keys = [key_for(name) for name in values if name in file.flags and key_for(name) in words]
    return f" Here {file.path} sets {', '.join(keys)}." if keys else ""
