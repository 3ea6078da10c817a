"""What users may rely on. A line of public_surface.txt may never disappear or change."""

import dataclasses
import inspect
import json
import re
from pathlib import Path

import click
import pytest

import scrabble_ref
from scrabble_ref import Event, PlayScrabble, Referee, solver, testing
from scrabble_ref.cli import commands
from scrabble_ref.contest import contest_file
from scrabble_ref.entries.entry import bundled_players
from tests.commands import ROOT, run
from tests.toys import RULES, WORDS

RECORDED = (Path(__file__).parent / "public_surface.txt").read_text(encoding="utf-8").splitlines()
FORMATS = Path(__file__).parent / "formats"
MADE_BY_THE_REFEREE = {"Draw", "Event", "Fault", "Finding", "GameResult", "Round", "Seat", "Turn"}
MADE_BY_THE_REFEREE |= {"Results", "Verdict"}
FOR_OUR_OWN_USE = ("Referee.run", "Referee.try_set_up", "Referee builds")


def parameters(name, function):
    """One line each, so that a new keyword adds a line and changes none."""
    yield name
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.name != "self" and parameter.kind is not parameter.VAR_KEYWORD:
            where = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else f"place {place}"
            default = parameter.default
            plain = isinstance(default, (str, int, float, tuple, type(None)))
            shown = (
                "required" if default is parameter.empty else repr(default) if plain else "optional"
            )
            yield f"{name} {parameter.name}: {where}, {shown}"


def members(name, kind):
    fields = (
        [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    )
    for member in {*vars(kind), *fields}:
        if not member.startswith("_"):
            value = getattr(kind, member, None)
            is_method = inspect.isfunction(value) or inspect.ismethod(value)
            yield from parameters(f"{name}.{member}", value) if is_method else [f"{name}.{member}"]


def python_names():
    for module in (scrabble_ref, solver, testing):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            is_error = isinstance(value, type) and issubclass(value, BaseException)
            yield from (
                [path] if is_error or name in MADE_BY_THE_REFEREE else parameters(path, value)
            )
            yield from members(path, value) if isinstance(value, type) else ()
    seats = []

    class Keeper(PlayScrabble):
        def start_competition(self, seat):
            seats.append(seat)

    Referee(WORDS, rules=RULES).play([Keeper])
    yield from (f"scrabble_ref.Seat.{name}" for name in vars(seats[0]) if name[0] != "_")
    yield from members("seat.queue", type(seats[0].queue))
    kinds = Event.__subclasses__()
    for kind in kinds:
        kinds += kind.__subclasses__()
        if hasattr(kind, "kind"):
            yield from (f"event {kind.kind}.{field.name}" for field in dataclasses.fields(kind))
    yield from (f"bundled player {name}" for name in bundled_players())


def flags():
    for name, command in commands.commands.items():
        yield f"command {name}"
        for option in command.params:
            if isinstance(option, click.Option):
                yield from (
                    f"command {name} {flag}" for flag in option.opts + option.secondary_opts
                )
                choices = getattr(option.type, "choices", ())
                yield from (f"command {name} {option.opts[0]} {choice}" for choice in choices)


def keys(path, value):
    if isinstance(value, list):
        for item in value:
            yield from keys(path, item)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path} {key}"
            yield from () if key in ("events", "faults", "illegal") else keys(f"{path} {key}", item)


def json_keys(folder):
    words, database = folder / "words.txt", FORMATS / "tournament-1.db"
    words.write_text("aa\nb\n")
    toy = ["--dictionary", words, "--bag", "A", "--start-tiles", 2, "--final-tiles", 2]
    for command in (
        ["replay", FORMATS / "game-1.jsonl"],
        ["standings", database],
        ["standings", FORMATS / "tournament-7.db"],
        ["verify", database],
        ["check", "greedy", "--profile", "--games", 1, *toy],
        ["races", "greedy"],
        ["compare", "greedy", "novice", "--games", 1, "--isolation", "thread", *toy],
        ["solve", "aa", "--dictionary", words],
        ["words", words, "--list"],
    ):
        yield from keys(f"json {command[0]}", json.loads(run(*command, "--json").stdout))
    roster = FORMATS / "collected-1" / "roster.csv"
    grades = run("standings", FORMATS / "grading-2.db", "--roster", roster, "--json")
    yield from keys("json grade", json.loads(grades.stdout))


@pytest.fixture(scope="module")
def surface(tmp_path_factory):
    points = (f"points {key}" for key in contest_file.POINTS_KEYS)
    contest = (f"contest.toml {key}" for key in (*contest_file.KEYS, *points))
    return {*python_names(), *flags(), *contest, *json_keys(tmp_path_factory.mktemp("surface"))}


def test_nothing_public_has_disappeared(surface):
    assert sorted(set(RECORDED) - surface) == []


def test_nothing_has_become_public_by_accident(surface):
    new = surface - set(RECORDED)
    assert sorted(line for line in new if not any(own in line for own in FOR_OUR_OWN_USE)) == []


def test_the_reference_names_all_that_is_public():
    names = ("reference/api", "reference/commands", "reference/rules", "how-to/word-lists")
    pages = [ROOT / "docs" / f"{name}.md" for name in names]
    known = set(re.findall(r"[\w-]+", " ".join(page.read_text(encoding="utf-8") for page in pages)))
    known |= {word.removeprefix("--") for word in known}  # a shared flag is a key of contest.toml
    names = {re.findall(r"[\w-]+", line.partition(":")[0])[-1] for line in RECORDED}
    assert sorted(names - known) == []
