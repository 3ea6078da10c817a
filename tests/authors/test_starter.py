"""The starters, and the tutorial that improves one. Win rates are in benchmarks/starter.py."""

import ast
import random

import pytest

from scrabble_ref import Dictionary, Rules
from scrabble_ref.authors.starter import write_starter
from scrabble_ref.bundled import STYLES
from scrabble_ref.game.tiles import bag_for
from scrabble_ref.testing import rehearse
from tests.commands import ROOT
from tests.test_docs import examples

RACKS = ["".join(random.Random(seed).sample(bag_for(Rules(), "en"), 15)) for seed in range(40)]


@pytest.fixture(scope="module")
def words():
    return Dictionary.load("english")


@pytest.fixture
def improved(tmp_path):
    blocks = examples(ROOT / "docs" / "tutorials" / "first-player.md")
    [code] = [code for language, code in blocks if language == "python"]
    (tmp_path / "ada2.py").write_text(code, encoding="utf-8")
    return tmp_path / "ada2.py"


def share_of_last_racks_solved(player, words):
    rounds = [rehearse(player, rack, words, rules=Rules(start_tiles=15))[0] for rack in RACKS]
    assert all(verdict for played in rounds for verdict in played.verdicts)
    return sum(played.solved for played in rounds) / len(rounds)


@pytest.mark.parametrize("style", STYLES)
def test_a_starter_solves_some_last_racks_and_leaves_most(tmp_path, words, style):
    starter, _ = write_starter(str(tmp_path / "ada"), style)
    assert 0 < share_of_last_racks_solved(starter, words) <= 0.25


def test_the_tutorials_player_solves_nearly_every_last_rack(improved, words):
    assert share_of_last_racks_solved(improved, words) >= 0.85


def test_the_tutorials_player_is_the_starter_with_one_function_changed(tmp_path, improved):
    starter, _ = write_starter(str(tmp_path / "ada"), "function")
    old, new = (ast.parse(path.read_bytes()).body[1:] for path in (starter, improved))
    changed = [b.name for a, b in zip(old, new, strict=True) if ast.dump(a) != ast.dump(b)]
    assert changed == ["attempts"]
