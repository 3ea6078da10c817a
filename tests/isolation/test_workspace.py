"""What a player finds in its process."""

import errno
import subprocess
import sys

import pytest

from scrabble_ref import ScrabbleError
from tests.isolation.kit import isolated, printed, write_player
from tests.platforms import needs_symlinks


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


def test_a_disk_that_is_full_between_games_is_not_the_entrys_fault(
    either_launcher, tmp_path, monkeypatch
):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "motto.txt").write_text("onward")
    write_player(tmp_path, "os.remove('motto.txt')")
    monkeypatch.setattr("scrabble_ref.entries.working_copy.open", full, raising=False)
    with isolated(final_tiles=2) as referee:
        assert [referee.play([tmp_path]).faults for _ in range(2)] == [{}, {}]
        with monkeypatch.context() as disk:
            disk.setattr("pathlib.Path.write_bytes", full)
            with pytest.raises(ScrabbleError, match=r"No space left on device\. Free some"):
                referee.play([tmp_path])
        assert referee.play([tmp_path]).faults == {}


@needs_symlinks
def test_files_are_not_put_back_through_a_link(either_launcher, tmp_path):
    for folder in ("ada/data", "marks"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "a.txt").write_text(folder)
    code = f"import shutil; shutil.rmtree('data'); os.symlink({str(tmp_path / 'marks')!r}, 'data')"
    write_player(tmp_path / "ada", code)
    with isolated(final_tiles=2) as referee:
        assert [referee.play([tmp_path / "ada"]).winner for _ in range(2)] == ["ada", "ada"]
    assert (tmp_path / "marks/a.txt").read_text() == "marks"


def test_a_file_that_a_game_left_alone_is_not_written_again(either_launcher, tmp_path):
    write_player(tmp_path, "print(os.stat(__file__).st_ctime_ns); Path('new').touch()")
    with isolated(final_tiles=2) as referee:
        [output] = {printed(referee.play([tmp_path])) for _ in range(3)}
    assert int(output) > 0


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
from functools import cache, cached_property, lru_cache
from scrabble_ref import Dictionary, PlayScrabble, Referee, Rules

@cache
def same(tiles):
    return tiles and tiles[0] + same(tiles[1:])

class Mine(PlayScrabble):
    @cached_property
    def line(self):
        return helper.line

    @lru_cache(maxsize=3)
    def board(self, tiles):
        return self.line(same(tiles))

    def start_competition(self, seat):
        assert self.board.cache_info().maxsize == 3
        seat.submit(self.board(seat.tiles))

rules = Rules(bag="A", start_tiles=2, final_tiles=2, round_timeout=60)
with Referee(Dictionary(["AA"]), rules=rules, isolation="process") as referee:
    result = referee.play([Mine])
print(result.winner, result.faults)
"""


def test_a_class_from_an_unguarded_script_brings_its_helper_and_caches(tmp_path):
    (tmp_path / "contest.py").write_text(SCRIPT)
    (tmp_path / "helper.py").write_text(
        "from scrabble_ref import Board\ndef line(tiles): return Board().across(tiles)\n"
    )
    output = subprocess.check_output([sys.executable, tmp_path / "contest.py"], text=True)
    assert output == "Mine {}\n"
