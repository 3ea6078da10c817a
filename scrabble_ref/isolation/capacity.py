"""How many cores, how much memory and how many threads there are to use.

In a container the system reports the whole machine's. The container's own share is set by Linux's
control groups (cgroups): folders of small files, in one of two layouts. A group is bound by its
own limits and by those of every group above it.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from scrabble_ref.isolation import host
from scrabble_ref.isolation.linux import procfs

MEMBERSHIP = Path("/proc/self/cgroup")
GROUPS = Path("/sys/fs/cgroup")
CORES = Path("/sys/devices/system/cpu")

# The limit, the use, and the part of that use which is cache that the kernel can drop.
_MEMORY_FILES = [
    ("memory.max", "memory.current", "inactive_file"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
]


class Memory(NamedTuple):
    total: int
    available: int


def games_at_once(memory_per_game: int, cores_per_game: int = 1) -> int:
    """As many as can each have its cores, and the memory that its players are allowed."""
    return max(1, min(cores() // cores_per_game, memory().total // memory_per_game))


def core_groups(size: int) -> list[list[int]]:
    """The allowed cores, divided among games. Any that are left over go unused.

    Two hyperthreads of one physical core do far less than two cores. So the first of each physical
    core are shared out before the second, and a game has no such pair if that can be helped.

    The first group is where the system has put this thread, which is as a rule where there is room.
    """
    allowed = host.allowed_cores()
    physical = [_text(CORES / f"cpu{n}/topology/thread_siblings_list") or n for n in allowed]
    ranks = [physical[:place].count(each) for place, each in enumerate(physical)]
    order = [core for _, core in sorted(zip(ranks, allowed, strict=True))]
    groups = [order[start : start + size] for start in range(0, len(order) - size + 1, size)]
    here = procfs.core_of("thread-self")
    return sorted(groups, key=lambda group: here not in group)


def cores() -> int:
    """Whole cores: past its quota a container is paused, and its players with it."""
    counts = [len(host.allowed_cores())]
    for group in _groups("cpu"):
        words = _words(group / "cpu.max") or [
            *_words(group / "cpu.cfs_quota_us"),
            *_words(group / "cpu.cfs_period_us"),
        ]
        if len(words) == 2 and words[0].isdigit():  # no quota is written "max" or "-1"
            counts.append(int(words[0]) // int(words[1]))
    return max(1, min(counts))


def memory() -> Memory:
    import psutil

    machine = psutil.virtual_memory()
    total, available = machine.total, machine.available
    for group in _groups("memory"):
        for limit_file, use_file, cache in _MEMORY_FILES:
            words = _words(group / limit_file) + _words(group / use_file)
            if len(words) == 2 and words[0].isdigit():
                limit, used = map(int, words)
                stat = _words(group / "memory.stat")
                droppable = int(stat[stat.index(cache) + 1]) if cache in stat else 0
                total, available = min(total, limit), min(available, limit - used + droppable)
    return Memory(total, available)


def most_tasks() -> int | None:
    """The container's limit on threads and processes together. No limit is written "max"."""
    limits = [word for group in _groups("pids") for word in _words(group / "pids.max")]
    return min(map(int, filter(str.isdigit, limits)), default=None)


def _groups(controller: str) -> Iterator[Path]:
    """This process's group and those above it. In a container, only the topmost may exist."""
    for line in _text(MEMBERSHIP).splitlines():
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):  # version 2 names none
            top, group = GROUPS / controller if controllers else GROUPS, Path(name.lstrip("/"))
            yield from (top / folder for folder in (group, *group.parents))


def _words(file: Path) -> list[str]:
    return _text(file).split()


def _text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8", errors="surrogateescape")
    except OSError:
        return ""
