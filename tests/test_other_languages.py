"""The Node, Java and C examples, and every form that such an entry can take."""

import re
import shutil

import pytest

from scrabble_ref import Dictionary, Referee, Rules, player
from tests.commands import ROOT

EXAMPLES = ROOT / "examples"
# Any rack from this bag is easy, so that a win does not hang on a player's luck.
EASY = Rules(bag="AAAEEEIORRSSTTN?", final_tiles=10, round_timeout=30, setup_time=60)


@pytest.fixture(scope="module")
def words():
    """The English words that the bag can spell, with its one blank."""
    english = (ROOT / "dictionaries" / "english.txt").read_text("utf-8")
    return Dictionary(re.findall(r"^[aeiorstn]*[a-z][aeiorstn]+$", english, re.MULTILINE))


@pytest.fixture(params=["node", "java", "c"])
def example(request):
    program = "gcc" if request.param == "c" else request.param
    if shutil.which(program) is None:
        pytest.skip(f"{program} is not installed")
    return EXAMPLES / request.param


def boards_of(result, name):
    return [e for e in result.events if e.kind in ("go", "late") and e.player == name]


def play(players, words, **mode):
    with Referee(words, rules=EASY, **mode) as referee:
        result = referee.play(players, seed=1)
    assert not result.faults
    assert not [e for e in result.events if e.kind in ("illegal", "output")]
    return result


def test_a_folder_wins_under_the_cpu_clock(example, words):
    result = play([example], words, isolation="process")
    assert result.winner == example.name
    assert any(letter.islower() for letter in boards_of(result, example.name)[-1].board.values())


@pytest.mark.parametrize("example", ["c"], indirect=True)
def test_a_zip_wins_under_the_wall_clock(example, words, tmp_path):
    archive = shutil.make_archive(tmp_path / "ada", "zip", EXAMPLES, example.name)
    assert play([archive], words, isolation="process", clock="wall").winner == "ada"


@pytest.mark.parametrize("example", ["node"], indirect=True)
def test_a_command_wins_beside_a_player_in_a_thread(example, words, monkeypatch):
    @player
    def passes(turn):
        return None

    monkeypatch.chdir(EXAMPLES)
    result = play([passes, "exec:node node/player.js"], words, isolation="thread")
    assert result.winner.lower() == "player"
