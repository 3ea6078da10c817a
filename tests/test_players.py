"""The contract that every file in players/ keeps."""

import ast
import subprocess
import sys
from dataclasses import replace
from functools import cache
from itertools import islice, product
from pathlib import Path
from string import ascii_lowercase

import pytest
import wordfreq

import scrabble_ref
from scrabble_ref import Dictionary, Referee, Rules, solver

ROOT = Path(__file__).parent.parent
PLAYERS = sorted((ROOT / "players").glob("*.py"))

# No round may end on the clock, so that a slow machine plays the same games as a quick one.
PATIENT = Rules(round_timeout=30, setup_time=60)
EASY_BAG = "AAAEEEEIIOODLNNRRSSTT"

# Each variant is a list of words (None for everyday English), its language and its rules.
VARIANTS = {
    "standard": (None, "en", {}),
    "blanks": (None, "en", {"bag": EASY_BAG + "QZ????"}),
    "only blanks": (None, "en", {"bag": "?"}),
    "three letters or more": (None, "en", {"min_word_length": 3, "bag": EASY_BAG}),
    "five letters or more": (None, "en", {"min_word_length": 5, "bag": EASY_BAG + "??"}),
    "three tiles a go": (None, "en", {"tiles_per_go": 3}),
    "large racks": (None, "en", {"start_tiles": 21, "final_tiles": 72, "tiles_per_go": 17}),
    "tiny dictionary": ("a at tat", "en", {"bag": "ATT", "start_tiles": 2, "final_tiles": 6}),
    "german": ("bär säbel es er", "de", {"bag": "BÄ?", "start_tiles": 3, "final_tiles": 3}),
    "spanish": ("año niño no", "es", {"bag": "AO?", "start_tiles": 3, "final_tiles": 3}),
}

HOPELESS = {
    "no word": (None, "en", {"bag": "Q", "final_tiles": 8}),
    "a large rack": (None, "en", {"bag": "QQQQQQQQQVAT", "start_tiles": 72, "final_tiles": 72}),
    "unknown letters": ("cat", "en", {"bag": "ÄÑ", "final_tiles": 8}),
    "words too short": ("at", "en", {"bag": "AT?", "min_word_length": 3, "final_tiles": 8}),
}

every_player = pytest.mark.parametrize("path", PLAYERS, ids=lambda path: path.stem)


@cache
def dictionary_of(words, language):
    if words is None:  # a player sets up far more quickly than with the whole list
        english = Dictionary.load("english")
        everyday = filter(english.__contains__, wordfreq.iter_wordlist("en", wordlist="small"))
        return Dictionary([*islice(everyday, 4000), *(word for word in english if len(word) == 2)])
    return Dictionary(words.split(), language=language)


def games_alone(path, variant, seeds):
    words, language, rules = variant
    with Referee(dictionary_of(words, language), rules=replace(PATIENT, **rules)) as referee:
        for seed in seeds:
            yield referee.play([path], seed=seed)


def boards_of(game):
    return [event.board for event in game.events if event.kind == "go"]


def assert_well_behaved(game):
    assert game.faults == {}
    assert [event for event in game.events if event.kind in ("illegal", "abandoned")] == []
    assert all(event.reason == "passed" for event in game.events if event.kind == "stall")


@every_player
@pytest.mark.parametrize("variant", VARIANTS)
def test_a_player_builds_legal_boards_in_every_variant(path, variant):
    boards = []
    for game in games_alone(path, VARIANTS[variant], range(30)):
        assert_well_behaved(game)
        boards += boards_of(game)
        if len(boards) >= 3:
            break
    assert len(boards) >= 3


@every_player
@pytest.mark.parametrize("variant", HOPELESS)
def test_a_player_passes_on_a_hopeless_rack(path, variant):
    [game] = games_alone(path, HOPELESS[variant], [1])
    assert_well_behaved(game)
    assert boards_of(game) == []


@every_player
def test_a_player_alone_plays_the_same_boards_from_the_same_seed(path):
    first, second = map(boards_of, games_alone(path, VARIANTS["standard"], [1, 1]))
    assert first
    assert first == second


@every_player
def test_a_player_imports_only_public_names(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            assert not any(name.name.startswith("scrabble_ref") for name in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("scrabble_ref"):
            public = {module.__name__: module.__all__ for module in (scrabble_ref, solver)}
            assert {name.name for name in node.names} <= set(public[node.module])


def test_players_stay_legal_when_rivals_interrupt_them():
    with Referee(Dictionary.load("english"), rules=PATIENT) as referee:
        for seed in range(3):
            game = referee.play(PLAYERS, seed=seed)
            assert game.faults == {}
            assert "illegal" not in {event.kind for event in game.events}
            assert boards_of(game)


def test_the_example_tournament_prints_standings(tmp_path):
    # A file takes the place of the bundled list. With any two letters a word, games are short.
    pairs = map("".join, product(ascii_lowercase, repeat=2))
    (tmp_path / "english-clean").write_text("\n".join(pairs))
    command = [sys.executable, ROOT / "examples" / "tournament.py"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    rows = [line.split() for line in output.stdout.splitlines()]
    assert sorted(row[0] for row in rows) == ["greedy", "incremental", "novice"]
    assert {row[-1] for row in rows} == {"20"}
