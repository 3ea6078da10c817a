"""Every game starts from a clean player, whatever its set-up or its last game did."""

import psutil
import pytest

from tests.isolation.kit import is_alive, isolated, linux_only, printed, until, write_player

pytestmark = linux_only

UNFORKABLE = {
    "thread": (
        "worker = threading.Thread(target=time.sleep, args=[100], daemon=True); worker.start()",
        "assert worker.is_alive()",
    ),
    "scratch file": ("Path('index').write_text('x')", "assert Path('index').read_text() == 'x'"),
    "child": ("child = subprocess.Popen(['sleep', '100'])", "assert child.poll() is None"),
    "open file": ("source = open(__file__, 'rb')", "assert len(turn.tiles) > 2 or source.read()"),
}


@pytest.mark.parametrize("made", UNFORKABLE)
def test_what_a_fork_would_lose_is_there_in_every_game(made, tmp_path):
    set_up, play = UNFORKABLE[made]
    ada = write_player(tmp_path, play, set_up)
    with isolated() as referee:
        for _ in range(2):
            result = referee.play([ada])
            assert (result.winner, result.faults) == ("ada", {})


def test_plain_set_up_runs_once(tmp_path):
    ada = write_player(tmp_path, "print(token)", set_up="token = os.urandom(8).hex()")
    with isolated() as referee:
        assert printed(referee.play([ada])) == printed(referee.play([ada])) != ""


def test_a_player_that_kills_its_template_gets_another(tmp_path):
    ada = write_player(tmp_path, "os.kill(os.getppid(), signal.SIGKILL); time.sleep(100)")
    bob = write_player(tmp_path, "if len(turn.tiles) < 4: return None", name="bob")
    with isolated() as referee:
        for _ in range(2):
            result = referee.play([ada, bob])
            assert result.winner == "bob"
            assert "SIGKILL" in result.faults["ada"].message


def test_a_template_that_dies_between_games_is_not_the_players_fault(tmp_path):
    ada = write_player(tmp_path, "print(os.getppid())")
    with isolated() as referee:
        template = psutil.Process(int(printed(referee.play([ada])).split()[0]))
        template.kill()
        until(lambda: not is_alive(template))
        result = referee.play([ada])
    assert (result.winner, result.faults) == ("ada", {})
