"""What the machine cannot enforce is said, once."""

import pytest

from scrabble_ref.isolation import machine
from tests.isolation.kit import isolated, linux_only, write_player


@pytest.fixture(autouse=True)
def nothing_said_yet():
    machine.say_once.cache_clear()


def test_the_fallback_is_announced_once_and_uses_the_wall_clock(tmp_path, monkeypatch, caplog):
    monkeypatch.delattr("os.fork", raising=False)
    for _ in range(2):
        with isolated() as referee:
            assert referee.play([write_player(tmp_path)]).events[0].clock == "wall"
    [warning] = caplog.messages
    assert "fresh processes" in warning


@linux_only
def test_an_old_kernel_is_told_just_what_it_lacks(monkeypatch):
    monkeypatch.setattr(machine, "landlock_version", lambda: 4)
    assert "signalling" in machine.shortcomings() and "TCP" not in machine.shortcomings()
    monkeypatch.setattr(machine, "landlock_version", lambda: 6)
    assert machine.shortcomings() is None
