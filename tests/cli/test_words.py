import json

import pytest

from scrabble_ref import Dictionary, Referee, Rules, ScrabbleError
from scrabble_ref.contest.word_lists import WordList
from scrabble_ref.entries.entry import bundled_players
from scrabble_ref.game.presets import PRESETS, variant
from scrabble_ref.words.reading import reader
from tests.commands import run

SHORT_GAME = ["--start-tiles", 2, "--final-tiles", 2, "--round-timeout", 0.1]


@pytest.fixture
def messy(tmp_path):
    path = tmp_path / "messy.txt"
    path.write_text("Ada\nAda's\nat\ncat\ncat's\ndog\nx-ray\n")
    return path


def test_words_says_how_a_list_was_read_and_what_was_dropped(messy):
    shown = run("words", messy).stdout
    assert "UTF-8, one word a line" in shown
    assert "Kept 3 words" in shown
    assert "Dropped 2, possessive or contraction: Ada's, cat's" in shown


def test_json_has_the_counts_and_the_digest(messy):
    about = json.loads(run("words", messy, "--json").stdout)
    assert (about["kept"], about["digest"]) == (3, Dictionary(["at", "cat", "dog"]).digest)
    assert {"reason": "hyphenated", "count": 1, "examples": ["x-ray"]} in about["dropped"]


def test_exclude_removes_words_in_any_case(messy, tmp_path):
    (tmp_path / "out").write_text("Cat\n")
    assert run("words", messy, "--list", "--exclude", tmp_path / "out").stdout == "AT\nDOG\n"


def test_an_empty_list_gets_its_refusal_and_nothing_else(tmp_path):
    (tmp_path / "empty").write_text("", encoding="utf-8-sig")
    [line] = run("words", tmp_path / "empty", status=2).stderr.splitlines()
    assert "no playable words" in line


def test_a_refusal_is_bad_input(tmp_path):
    assert "cannot be read" in run("words", tmp_path / "missing", status=2).stderr


@pytest.mark.parametrize("command", [["play"], ["tournament", "--games", 2, "--workers", 1]])
def test_a_game_warns_of_a_list_that_lost_much_and_does_not_fit(command, messy, tmp_path):
    done = run(*command, "greedy", "novice", "--dictionary", messy, *SHORT_GAME, cwd=tmp_path)
    assert "29% of" in done.stderr
    assert "do not fit the bag" in done.stderr


def test_the_bundled_list_draws_no_warning():
    assert "Warning" not in run("play", "greedy", *SHORT_GAME).stderr


def test_another_language_uses_the_systems_list_or_names_its_package(monkeypatch, tmp_path):
    monkeypatch.setattr(reader, "SYSTEM_LISTS", tmp_path)
    with pytest.raises(ScrabbleError, match="Debian package wngerman"):
        WordList(language="de").load()
    (tmp_path / "ngerman").write_text("Bär\ngroß\n", encoding="utf-8")
    assert list(WordList(language="de").load()) == ["BÄR", "GROSS"]


@pytest.fixture(scope="module")
def small():
    """Few words, so that players set up quickly, and a board for every rack."""
    return Dictionary("A" * length for length in range(2, 25))


@pytest.mark.parametrize("blanks", [False, True])
@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("name", bundled_players())
def test_every_bundled_player_plays_every_preset(small, name, preset, blanks):
    # One player draws the whole of this bag in a marathon, and most of it otherwise.
    bag = "A" * (22 if preset == "marathon" else 14)
    rules = variant(Rules(), "en", 1, preset, blanks, bag=bag)
    with Referee(small, rules=rules) as referee:
        result = referee.play([name], seed=1)
    assert result.faults == {}
    if (name, preset) != ("novice", "marathon"):  # it may well give up on so large a rack
        assert result.winner == name
