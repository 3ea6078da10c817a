"""The Node, Java and C examples, played in every form that an entry can take."""

import shlex
import shutil
import tomllib

import pytest

from scrabble_ref import Dictionary, Referee, Rules, player
from tests.commands import ROOT
from tests.conftest import MODES

EXAMPLES = ROOT / "examples"
ENGLISH = Dictionary.load("english")
# Any rack from this bag is easy, so that a win does not hang on a player's luck.
EASY = Rules(bag="AAAEEEIORRSSTTN?", final_tiles=10, round_timeout=30, setup_time=60)


@pytest.fixture(params=["node", "java", "c"])
def example(request):
    program = "gcc" if request.param == "c" else request.param
    if shutil.which(program) is None:
        pytest.skip(f"{program} is not installed")
    return EXAMPLES / request.param


def boards_of(result, name):
    return [e for e in result.events if e.kind in ("go", "late") and e.player == name]


def play(players, mode):
    with Referee(ENGLISH, rules=EASY, **MODES[mode]) as referee:
        result = referee.play(players, seed=1)
    assert not result.faults
    assert not [e for e in result.events if e.kind in ("illegal", "output")]
    return result


def test_a_folder_wins_under_the_cpu_clock(example):
    result = play([example], "cpu")
    assert result.winner == example.name
    assert any(letter.islower() for letter in boards_of(result, example.name)[-1].board.values())


def test_a_zip_wins_under_the_wall_clock(example, tmp_path):
    archive = shutil.make_archive(tmp_path / "ada", "zip", EXAMPLES, example.name)
    assert play([archive], "wall").winner == "ada"


@pytest.mark.parametrize("example", ["node", "java"], indirect=True)
def test_a_command_wins_beside_a_player_in_a_thread(example, monkeypatch):
    @player
    def passes(turn):
        return None

    monkeypatch.chdir(EXAMPLES)
    *words, script = shlex.split(tomllib.loads((example / "player.toml").read_text())["command"])
    result = play([passes, "exec:" + shlex.join([*words, f"{example.name}/{script}"])], "threads")
    assert result.winner.lower() == "player"
