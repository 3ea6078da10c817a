"""Every game starts from a clean player, whatever its set-up or its last game did."""

import os
import subprocess
import sys
from pathlib import Path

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


def test_a_player_that_kills_its_fork_server_gets_another(tmp_path):
    ada = write_player(tmp_path, "os.kill(os.getppid(), signal.SIGKILL); time.sleep(100)")
    bob = write_player(tmp_path, "if len(turn.tiles) < 4: return None", name="bob")
    with isolated() as referee:
        for _ in range(2):
            result = referee.play([ada, bob])
            assert result.winner == "bob"
            assert "SIGKILL" in result.faults["ada"].message


def test_a_fork_server_that_dies_between_games_is_not_the_players_fault(tmp_path):
    ada = write_player(tmp_path, "print(os.getppid())")
    with isolated() as referee:
        server = psutil.Process(int(printed(referee.play([ada])).split()[0]))
        server.kill()
        until(lambda: not is_alive(server))
        result = referee.play([ada])
    assert (result.winner, result.faults) == ("ada", {})


def test_a_program_that_ends_before_the_referee_looks_is_given_its_own_fault(monkeypatch):
    from scrabble_ref.isolation.linux.fork_server import ForkServer

    expect = ForkServer.expect

    def late(server, kind, *timeout, **options):
        number = expect(server, kind, *timeout, **options)
        if kind == "forked":
            program = psutil.Process(number)
            until(lambda: not is_alive(program))
        return number

    monkeypatch.setattr(ForkServer, "expect", late)
    with isolated() as referee:
        [fault] = referee.play(["exec:sh -c 'exit 7'"]).faults.values()
    assert fault.message == "exited with status 7"


@pytest.mark.parametrize("set_up", ["pass", UNFORKABLE["thread"][0]], ids=["forked", "cold"])
def test_all_at_a_table_play_on_the_same_single_core(set_up, tmp_path):
    play = "if len(turn.tiles) == 2: os.write(1, b'%r\\n' % sorted(os.sched_getaffinity(0)))"
    table = [write_player(tmp_path, play, set_up, name) for name in ("ada", "bob")]
    with isolated() as referee:
        seen = {line for _ in range(2) for line in printed(referee.play(table)).splitlines()}
    assert seen in [{f"[{core}]"} for core in os.sched_getaffinity(0)]


def test_eight_can_play_with_the_fewest_open_files_allowed(tmp_path):
    table = [write_player(tmp_path, name=f"player{number}") for number in range(8)]
    script = (
        "import resource, sys; from tests.isolation.kit import isolated\n"
        "resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))\n"
        "with isolated() as referee:\n"
        "    print([referee.play(sys.argv[1:]).faults for _ in range(2)])"
    )
    root = Path(__file__).parents[2]
    ran = subprocess.run([sys.executable, "-c", script, *table], cwd=root, capture_output=True)
    assert ran.stdout == b"[{}, {}]\n", ran.stderr
