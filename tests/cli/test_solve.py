import json

import pytest

from tests.commands import run


@pytest.fixture
def words(tmp_path):
    (tmp_path / "words.txt").write_text("cat\ncow\n")
    return ["--dictionary", tmp_path / "words.txt"]


@pytest.mark.parametrize("typed", [["t", "A", "c"], ["c, a, t"], ["['C', 'A', 'T']"]])
def test_tiles_are_taken_as_people_type_them(words, typed):
    assert run("solve", *typed, *words).stdout == "CAT\n"


def test_it_says_when_there_is_no_board(words):
    assert run("solve", "catt", *words).stdout == "There is no board for CATT.\n"
    answer = json.loads(run("solve", "cat", "--min-word-length", 4, "--json", *words).stdout)
    assert answer == {"tiles": "CAT", "board": None, "words": []}


def test_a_blank_is_shown_in_lower_case(words):
    assert json.loads(run("solve", "c?t", "--json", *words).stdout)["board"] == "CaT"


def test_a_digit_is_no_tile(words):
    assert "'4' is not a tile" in run("solve", "c4t", *words, status=2).stderr
