"""Landlock. Every file, process and listener here is the test's own."""

import socket
import subprocess

import pytest

from scrabble_ref.isolation import host
from tests.isolation.kit import isolated, linux_only, printed, write_player

pytestmark = linux_only


def needs_landlock(version):
    if host.landlock_support().version < version:
        pytest.skip(f"this kernel lacks version {version} of Landlock")


def assert_denied(folder, *attempts):
    set_up = f"""
        def try_all():
            for attempt in {attempts!r}:
                try:
                    eval(attempt)
                    print("allowed", attempt)
                except PermissionError:
                    print("denied")
        try_all()
        """
    with isolated(final_tiles=2) as referee:
        result = referee.play([write_player(folder, "try_all()", set_up)])
    assert printed(result).splitlines() == ["denied"] * 2 * len(attempts)


def test_a_player_cannot_read_a_rival_or_the_results_or_write_outside(tmp_path, temp):
    needs_landlock(1)
    rival, results = write_player(tmp_path, name="bob"), tmp_path / "results.db"
    results.write_text("standings")
    assert_denied(
        tmp_path,
        f"open({rival!r})",
        f"open({str(results)!r})",
        f"open({str(results)!r}, 'a')",
        f"os.remove({str(results)!r})",
        f"open({str(tmp_path / 'new')!r}, 'w')",
        f"os.listdir({str(temp)!r})",
        "open(Path(__file__).parents[2] / 'settings.json', 'a')",
    )


def test_a_player_cannot_signal_another_process(tmp_path):
    needs_landlock(6)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        assert_denied(tmp_path, f"os.kill({other.pid}, signal.SIGTERM)")
        assert other.poll() is None


def test_a_player_cannot_open_a_tcp_connection(tmp_path):
    needs_landlock(4)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert_denied(tmp_path, f"socket.socket().connect({listener.getsockname()!r})")
