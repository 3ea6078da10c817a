"""What a player finds in its process."""

import subprocess
import sys

from tests.isolation.kit import isolated, printed, write_player


def test_the_environment_is_clean_and_the_scratch_folder_emptied(
    either_launcher, tmp_path, monkeypatch
):
    monkeypatch.setenv("ORGANISERS_OWN", "1")
    ada = write_player(
        tmp_path,
        """
        assert "ORGANISERS_OWN" not in os.environ
        assert Path.cwd() == Path.home() == Path(os.environ["TMPDIR"])
        os.mkdir(turn.tiles)
        """,
    )
    with isolated() as referee:
        for _ in range(2):
            result = referee.play([ada])
            assert (result.winner, result.faults) == ("ada", {})


def test_a_player_that_removes_its_scratch_folder_gets_another(tmp_path, monkeypatch):
    monkeypatch.delattr("os.fork", raising=False)
    ada = write_player(tmp_path, "import shutil; shutil.rmtree(Path.home(), ignore_errors=True)")
    with isolated() as referee:
        assert [referee.play([ada]).winner for _ in range(2)] == ["ada", "ada"]


def test_a_module_path_player_brings_its_package(either_launcher, tmp_path, monkeypatch):
    package = tmp_path / "club_bots"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "motto.py").write_text("MOTTO = 'onward'\n")
    write_player(package, "print(MOTTO)", set_up="from .motto import MOTTO")
    monkeypatch.syspath_prepend(tmp_path)
    with isolated() as referee:
        result = referee.play(["club_bots.ada:ada"])
    assert result.winner == "ada" and "onward" in printed(result)


SCRIPT = """
import helper
from scrabble_ref import Dictionary, PlayScrabble, Referee, Rules

class Mine(PlayScrabble):
    def start_competition(self, seat):
        seat.submit(helper.line(seat.tiles))

rules = Rules(bag="A", start_tiles=2, final_tiles=2, round_timeout=60)
with Referee(Dictionary(["AA"]), rules=rules, isolation="process") as referee:
    result = referee.play([Mine])
print(result.winner, result.faults)
"""


def test_a_class_from_an_unguarded_script_brings_its_helper(tmp_path):
    (tmp_path / "contest.py").write_text(SCRIPT)
    (tmp_path / "helper.py").write_text(
        "from scrabble_ref import Board\ndef line(tiles): return Board().across(tiles)\n"
    )
    output = subprocess.check_output([sys.executable, tmp_path / "contest.py"], text=True)
    assert output == "Mine {}\n"
