"""Workers and warm processes keep to the cores and the memory that there are."""

from types import SimpleNamespace

import psutil
import pytest

from scrabble_ref.isolation import capacity
from tests.isolation.kit import isolated, linux_only, printed, write_player

GB = 2**30
VERSION_2 = "0::/class/job"
VERSION_1 = "4:memory:/docker/1f\n2:cpu,cpuacct:/docker/1f\n0::/"


@pytest.fixture
def container(tmp_path, monkeypatch):
    """On a machine of 16 cores and 64 GB."""
    monkeypatch.setattr("scrabble_ref.isolation.host.allowed_cores", lambda: list(range(16)))
    machine = SimpleNamespace(total=64 * GB, available=60 * GB)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: machine)
    monkeypatch.setattr(capacity, "MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(capacity, "GROUPS", tmp_path)

    def describe(membership, files):
        for name, text in {"membership": membership, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    return describe


@pytest.mark.parametrize(
    ("membership", "files", "games"),
    [
        (VERSION_2, {"cpu.max": "max 100000", "memory.max": "max", "memory.current": 1}, 16),
        (VERSION_2, {"class/job/cpu.max": "250000 100000"}, 2),
        (VERSION_2, {"class/job/cpu.max": "max 100000", "class/cpu.max": "50000 100000"}, 1),
        (VERSION_2, {"class/memory.max": 7 * GB, "class/memory.current": GB}, 3),
        (VERSION_2, {"memory.max": GB, "memory.current": 1}, 1),
        (VERSION_1, {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, 16),
        (VERSION_1, {"cpu/cpu.cfs_quota_us": 400000, "cpu/cpu.cfs_period_us": 100000}, 4),
        (VERSION_1, {"memory/memory.limit_in_bytes": 4 * GB, "memory/memory.usage_in_bytes": 1}, 2),
    ],
)
def test_games_at_once_keep_to_a_containers_limits(membership, files, games, container):
    container(membership, files)
    assert capacity.games_at_once(2 * GB) == games


def test_cache_that_can_be_dropped_counts_as_available(container):
    stat = f"anon {GB}\ninactive_file {2 * GB}"
    container(VERSION_2, {"memory.max": 4 * GB, "memory.current": 3 * GB, "memory.stat": stat})
    assert capacity.memory() == (4 * GB, 3 * GB)


@pytest.mark.parametrize(
    ("membership", "files", "most"),
    [
        (VERSION_2, {"pids.max": "max"}, None),
        (VERSION_2, {"class/job/pids.max": "max", "class/pids.max": 70, "pids.max": 900}, 70),
        (f"3:pids:/docker/1f\n{VERSION_1}", {"pids/pids.max": 200}, 200),
    ],
)
def test_a_containers_limit_on_threads_is_found(membership, files, most, container):
    container(membership, files)
    assert capacity.most_tasks() == most


@linux_only
@pytest.mark.parametrize(("used", "set_up_again"), [(1 * GB, False), (3 * GB, True)])
def test_idle_entries_stay_warm_only_while_memory_allows(used, set_up_again, container, tmp_path):
    container(VERSION_2, {"memory.max": 4 * GB, "memory.current": used})
    ada, bob, cat = (
        write_player(tmp_path, set_up=f"print('set up {name}')", name=name)
        for name in ("ada", "bob", "cat")
    )
    with isolated() as referee:
        referee.play([ada, bob])
        assert printed(referee.play([ada, cat])) == "set up cat\n"
        assert ("set up bob" in printed(referee.play([ada, bob]))) == set_up_again


def test_no_two_games_share_a_core_and_no_game_has_two_hyperthreads_of_one(tmp_path, monkeypatch):
    for core in range(7):
        (folder := tmp_path / f"cpu{core}" / "topology").mkdir(parents=True)
        (folder / "thread_siblings_list").write_text(f"{core // 2 * 2}-{core // 2 * 2 + 1}\n")
    monkeypatch.setattr(capacity, "CORES", tmp_path)
    monkeypatch.setattr(capacity.host, "allowed_cores", lambda: list(range(7)))
    monkeypatch.setattr(capacity.procfs, "core_of", lambda task: 6)
    assert capacity.core_groups(2) == [[4, 6], [0, 2], [1, 3]]
