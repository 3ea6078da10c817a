"""Reading `contest.toml`, in which an organiser gives a contest's rules, words, limits and policy.

Its keys are the shared flags' names, and each value is checked by its flag. So a new shared flag is
a new key, with no more to do. `contest.py` applies the values to a command.
"""

import difflib
import os
import re
import tomllib
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import click

from scrabble_ref.cli import options, word_lists
from scrabble_ref.cli.options import Flags
from scrabble_ref.decoding import decode, read_file_past
from scrabble_ref.entries.policy import Policy
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.presets import variant
from scrabble_ref.running.referee import memory_in_bytes
from scrabble_ref.tournament.tournament import TOURNAMENT_RULES

VERSION = 1
MOST_BYTES = 2**16


def key_for(name: str) -> str:
    """`final-tiles` for `final_tiles`."""
    return name.replace("_", "-")


@click.command()
@word_lists.dictionary_options
@options.rule_options(TOURNAMENT_RULES)
@options.mode_options("process")
def _with_all_shared_flags() -> None:
    """Never run. It gathers the flags, each with the type that checks its value."""


_FLAGS = {key_for(str(flag.name)): flag for flag in _with_all_shared_flags.params}
_POLICY = {key_for(field.name): field.name for field in fields(Policy)}
KEYS = ["version", *_FLAGS, *_POLICY]


@dataclass(frozen=True)
class ContestFile:
    path: Path
    flags: Flags
    """Only those that the file gives. Paths start at the current folder, as a flag's do."""
    policy: Policy


def read_contest(path: Path) -> ContestFile:
    try:
        table = _table_in(path)
        _check_version(table.pop("version", VERSION))
        for key, value in table.items():
            _check_key(key, value)
        flags = {
            str(_FLAGS[key].name): _converted(key, value, path.parent)
            for key, value in table.items()
            if key in _FLAGS
        }
        _check_as_a_whole(flags)
        policy = Policy(**{name: table[key] for key, name in _POLICY.items() if key in table})
    except _BadFile as error:
        raise ScrabbleError(f"{path}: {error}") from None
    except ScrabbleError as error:  # these name a setting as Python does
        message = re.sub(r"\w+", lambda word: _as_key(word[0]), str(error))
        raise ScrabbleError(f"{path}: {message}") from None
    return ContestFile(path, flags, policy)


class _BadFile(Exception):
    """What is wrong, without the file's name."""


def _as_key(word: str) -> str:
    return key_for(word) if key_for(word) in KEYS else word


def _table_in(path: Path) -> dict[str, Any]:
    try:
        data = read_file_past(MOST_BYTES, path)
    except OSError as error:
        raise _BadFile(f"it cannot be read: {error.strerror}.") from None
    if len(data) > MOST_BYTES:
        raise _BadFile(f"it is over {MOST_BYTES // 2**10} KB, which no contest file needs.")
    # No-break spaces come with text that is pasted from a web page.
    lines = decode(data)[0].replace("\N{NO-BREAK SPACE}", " ").splitlines()
    try:
        return tomllib.loads("\n".join([*lines, ""]))
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        line = "".join(lines[int(place[1]) - 1 :][:1]).strip()[:80] if place else ""
        advice = 'Write one key a line, with text in straight quotes, as in: memory = "512MB"'
        if "\\" in line:
            advice = "Write paths with /, which works on Windows too."
        raise _BadFile(f"{error}{f': {line}' if line else ''}. {advice}") from None


def _check_version(version: object) -> None:
    if not re.fullmatch(r"[1-9]\d{0,8}", str(version)):
        raise _BadFile(f"version is that of the file's format. Write version = {VERSION}.")
    if int(str(version)) > VERSION:
        raise _BadFile(
            f"it is of version {version}, and this scrabble-ref reads up to version {VERSION}. "
            "Upgrade scrabble-ref."
        )


def _check_key(key: str, value: object) -> None:
    plain = key_for(key.lower()).strip("- ")
    if isinstance(value, dict):
        raise _BadFile(f"it has a section, [{key}]. Write every key at the top, under no heading.")
    if plain == "seed":
        raise _BadFile(
            "it must not hold a seed. Everyone reads this file, and whoever knows the seed can "
            "work out every deal beforehand. Remove the line, and give --seed yourself."
        )
    if key in KEYS:
        return
    # A key that holds the word is nearer than one that is spelt alike: `solver`, `packages`.
    near = [known for known in KEYS if plain in (known, *known.split("-"))]
    if near := near or difflib.get_close_matches(plain, KEYS, n=1, cutoff=0.65):
        raise _BadFile(f"there is no key {key}. Did you mean {' or '.join(near)}?")
    raise _BadFile(
        f"there is no key {key}. The keys are {', '.join(KEYS)}. "
        "Give any other flag on the command line."
    )


def _converted(key: str, value: object, folder: Path) -> object:
    """The value as its flag would give it, had it been typed there."""
    flag = _FLAGS[key]
    if isinstance(value, list) or not str(value).strip():
        raise _BadFile(f"{key} takes one value, not {value!r}.")
    if isinstance(value, bool) and flag.type.name != "boolean":
        raise _BadFile(f"{key} takes a value, not true or false. To do without, remove the line.")
    try:
        converted = flag.type.convert(str(value), None, None)
    except click.BadParameter as error:
        raise _BadFile(f"{key}: {error.message}") from None
    return _word_list(key, converted, folder) if key in ("dictionary", "exclude") else converted


def _word_list(key: str, written: str, folder: Path) -> str:
    """A list's name, such as `english`, or else its path from the current folder."""
    if not written.isprintable():  # TOML has read the \n of "lists\new.txt" as a new line
        raise _BadFile(f"{key} is {written!r}. Write paths with /, which works on Windows too.")
    path = folder / os.path.expanduser(written.replace("\\", "/"))
    if word_lists.language_named(written) and (written == "english" or not os.path.isfile(path)):
        return written
    return str(path)


def _check_as_a_whole(flags: Flags) -> None:
    """The checks that flags get only once they are used."""
    given = dict.fromkeys(flag.name for flag in _FLAGS.values()) | flags
    variant(TOURNAMENT_RULES, flags.get("language", "en"), 2, **options.variant_from(given))
    memory_in_bytes(flags.get("memory"))
