"""Reading `contest.toml`, in which an organiser gives a contest's rules, words, limits and policy.

Its keys are the names of the flags that the commands share, and `TYPES` checks the values of both.
Its one section, `[points]`, says what each part of a mark is worth.
"""

import difflib
import logging
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import click

from scrabble_ref.contest import word_lists
from scrabble_ref.contest.terms import rules_from
from scrabble_ref.decoding import decode, parse_toml, read_file_past
from scrabble_ref.entries.entry import bundled_players, entry_for
from scrabble_ref.entries.policy import Policy
from scrabble_ref.errors import BadSetting, ScrabbleError
from scrabble_ref.game.presets import PRESETS
from scrabble_ref.running.mode import check_cores, memory_in_bytes
from scrabble_ref.store.database import Store
from scrabble_ref.store.database_file import is_database
from scrabble_ref.store.points import DEFAULT_POINTS, Points
from scrabble_ref.words.languages import LANGUAGES

NAME = "contest.toml"
VERSION = 1
MOST_BYTES = 2**16

TYPES: dict[str, click.ParamType[Any]] = {
    **dict.fromkeys(word_lists.KEYS, click.STRING),
    "language": click.Choice(list(LANGUAGES)),
    "common": click.IntRange(min=1),
    "preset": click.Choice(PRESETS),
    "blanks": click.BOOL,
    **dict.fromkeys(["start_tiles", "final_tiles", "tiles_per_go", "min_word_length"], click.INT),
    "bag": click.STRING,
    "deal": click.Choice(["shared", "mirrored"]),
    **dict.fromkeys(["round_timeout", "setup_time"], click.FLOAT),
    "isolation": click.Choice(["thread", "process"]),
    "clock": click.Choice(["wall", "cpu"]),
    "memory": click.STRING,
    "cores": click.IntRange(min=1),
}
_POLICY = [field.name for field in fields(Policy)]
_ENDINGS = (".py", ".zip", "")
_SET_BY_A_PRESET = {"start_tiles", "final_tiles", "tiles_per_go"}

_log = logging.getLogger("scrabble_ref")


def key_for(name: str) -> str:
    """`final-tiles` for `final_tiles`."""
    return name.replace("_", "-")


KEYS = ["version", *map(key_for, [*TYPES, *_POLICY]), "points"]
POINTS_KEYS = [key_for(field.name) for field in fields(Points)]


@dataclass(frozen=True)
class ContestFile:
    path: Path
    values: dict[str, Any]
    """Only those that the file gives, by keyword. Paths start at the current folder."""
    policy: Policy
    points: Points

    def rivals(self, given: Sequence[str] = ()) -> list[str]:
        """Those `given`, and any other with points that is bundled or lies beside the file."""
        found, named = list(given), {entry_for(rival).name for rival in given}
        for name in (name for name in self.points.against if name not in named):
            beside = (str(self.path.parent.absolute() / f"{name}{end}") for end in _ENDINGS)
            found += [name] if name in bundled_players() else [*filter(os.path.exists, beside)][:1]
        return found

    def replaced_by(self, given: dict[str, Any]) -> set[str]:
        """The keywords that `given` overrides, also those that would undo or spoil one of them."""
        replaced = {*given, *(_SET_BY_A_PRESET if "preset" in given else ())}
        if given.get("isolation") == "thread" or given.get("clock") == "wall":
            replaced.add("cores")  # so an author can debug, or play on a smaller machine
        source, own = given.get("dictionary"), self.values.get("dictionary")
        if source is None or (own and os.path.abspath(source) == os.path.abspath(own)):
            return replaced
        if is_database(source):  # its list is used as it is
            return replaced | set(word_lists.KEYS)
        if word_lists.language_named(source):
            replaced.add("language")
        return replaced | {"column", "encoding"}  # they say how to read the file's own list

    def require_word_list(self, name: str) -> None:
        source = self.values.get(name)
        if source and not (word_lists.language_named(source) or os.path.exists(source)):
            raise ScrabbleError(
                f"{self.path}: {name} is {source}, and there is no such file. Its path starts at "
                f"the folder of {self.path.name}, so keep the two together."
            )


def find_contest(given: str | None = None) -> Path | None:
    """The file that is `given`, or the one in that folder. By default, any in the current one."""
    if given is not None:
        return Path(given, NAME) if os.path.isdir(given) else Path(given)
    if os.path.lexists(NAME):
        return Path(NAME)
    if os.path.exists(f"{NAME}.txt"):  # as Notepad and some browsers save it
        _log.warning(f"{NAME}.txt is not read. Rename it to {NAME}.")
    return None


def read_contest(path: Path) -> ContestFile:
    try:
        table = _table_in(path)
        _check_version(table.pop("version", VERSION))
        points = points_from(table.pop("points")) if "points" in table else DEFAULT_POINTS
        for key, value in table.items():
            _check_key(key, value)
        given = {key.replace("-", "_"): value for key, value in table.items()}
        values = {n: _converted(n, given[n], path.parent) for n in given if n in TYPES}
        rules_from(
            values, values.get("language", "en")
        )  # flags get these checks once they are used
        memory_in_bytes(values.get("memory"))
        if "cores" in values:
            check_cores(values["cores"], values.get("isolation"), values.get("clock"))
        policy = Policy(**{name: given[name] for name in given if name in _POLICY})
        return ContestFile(path, values, policy, points)
    except BadSetting as error:
        raise ScrabbleError(f"{path}: {key_for(error.name)} {error.problem}") from None
    except ScrabbleError as error:
        raise ScrabbleError(f"{path}: {error}") from None


def other_points_here(store: Store) -> str | None:
    """The file may have been changed for this grading or for the next, and only its owner knows."""
    stored = store.grading_plan().points
    if (path := find_contest()) is None or (points := read_contest(path).points) == stored:
        return None
    return (
        f"{store.path} was graded with the points {stored}, but {path} now has {points}. To "
        "change the marks, run `grade` again with that --db, which replays no game."
    )


def warn_of_other_points(store: Store) -> None:
    with suppress(ScrabbleError):  # what is stored can be read whatever is wrong with the file
        if store.settings.kind == "grading" and (warning := other_points_here(store)):
            _log.warning(warning)


def _table_in(path: Path) -> dict[str, Any]:
    try:
        data = read_file_past(MOST_BYTES, path)
    except OSError as error:
        raise ScrabbleError(f"it cannot be read: {error.strerror}.") from None
    if len(data) > MOST_BYTES:
        raise ScrabbleError(f"it is over {MOST_BYTES // 2**10} KB, which no contest file needs.")
    text, _ = decode(data)
    try:
        return parse_toml(text)
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        line = "".join(text.splitlines()[int(place[1]) - 1 :][:1]).strip()[:80] if place else ""
        advice = 'Write one key a line, with text in straight quotes, as in: memory = "512MB"'
        if "\\" in line:
            advice = "Write paths with /, which works on Windows too."
        raise ScrabbleError(f"{error}{f': {line}' if line else ''}. {advice}") from None


def _check_version(version: object) -> None:
    if not re.fullmatch(r"[1-9]\d{0,8}", str(version)):
        raise ScrabbleError(f"version is that of the file's format. Write version = {VERSION}.")
    if int(str(version)) > VERSION:
        raise ScrabbleError(
            f"it is of version {version}, and this scrabble-ref reads up to version {VERSION}. "
            "Upgrade scrabble-ref."
        )


def _check_key(key: str, value: object) -> None:
    plain = key_for(key.lower()).strip("- ")
    if isinstance(value, dict):
        raise ScrabbleError(
            f"it has a section, [{key}], and the only one is [points]. Write every other key at "
            "the top, under no heading."
        )
    if plain in POINTS_KEYS:
        raise ScrabbleError(f"{key} belongs under the heading [points], at the end of the file.")
    if plain == "seed":
        raise ScrabbleError(
            "it must not hold a seed. Everyone reads this file, and whoever knows the seed can "
            "work out every deal beforehand. Remove the line, and give --seed yourself."
        )
    if key in KEYS:
        return
    # A key that holds the word is nearer than one that is spelt alike: `solver`, `packages`.
    near = [known for known in KEYS if plain in (known, *known.split("-"))]
    if near := near or difflib.get_close_matches(plain, KEYS, n=1, cutoff=0.65):
        raise ScrabbleError(f"there is no key {key}. Did you mean {' or '.join(near)}?")
    raise ScrabbleError(
        f"there is no key {key}. The keys are {', '.join(KEYS)}. "
        "Give any other flag on the command line."
    )


def points_from(given: object) -> Points:
    if not isinstance(given, Mapping):
        raise ScrabbleError("points is a heading. Write [points], and under it solved = 20.")
    table = {key_for(str(key)): value for key, value in given.items()}
    for key in table:
        if key in KEYS:
            raise ScrabbleError(f"{key} is under the heading [points]. Move it above that line.")
        if key not in POINTS_KEYS:
            raise ScrabbleError(f"[points] has no key {key}. It has {', '.join(POINTS_KEYS)}.")
    rivals = table.pop("against", {})
    if not isinstance(rivals, dict) or any(
        isinstance(worth, dict) or re.search(r"[./\\]|^$", name) for name, worth in rivals.items()
    ):
        raise ScrabbleError(
            "against needs a rival's name, with no folder or ending, as in against.greedy = 10."
        )
    own = {key.replace("-", "_"): _number(key, value) for key, value in table.items()}
    return Points(**own, against={n: _number(f"against.{n}", rivals[n]) for n in rivals})


def _number(key: str, value: object) -> float:
    try:
        return float(str(value))
    except ValueError:
        raise ScrabbleError(f"under [points], {key} takes a number, not {value!r}.") from None


def _converted(name: str, value: object, folder: Path) -> Any:
    """The value as its flag would give it, had it been typed there."""
    key = key_for(name)
    if isinstance(value, list) or not str(value).strip():
        raise ScrabbleError(f"{key} takes one value, not {value!r}.")
    if isinstance(value, bool) and TYPES[name] is not click.BOOL:
        raise ScrabbleError(
            f"{key} takes a value, not true or false. To do without, remove the line."
        )
    try:
        converted = TYPES[name].convert(str(value), None, None)
    except click.BadParameter as error:
        raise ScrabbleError(f"{key}: {error.message}") from None
    return _word_list(key, converted, folder) if key in ("dictionary", "exclude") else converted


def _word_list(key: str, written: str, folder: Path) -> str:
    """A list's name, such as `english`, or else its path from the current folder."""
    if not written.isprintable():  # TOML has read the \n of "lists\new.txt" as a new line
        raise ScrabbleError(
            f"{key} is {written!r}. Write paths with /, which works on Windows too."
        )
    path = folder / os.path.expanduser(written.replace("\\", "/"))
    if word_lists.language_named(written) and (written == "english" or not os.path.isfile(path)):
        return written
    return str(path)
