"""Letting a confined player use `multiprocessing`, and so `ProcessPoolExecutor`.

Their locks and queues are built on named semaphores, which are files in /dev/shm. All programs
share that folder, so a player that could use it could reach its rivals. Here a semaphore has no
name, and lies in memory that only the player and its forks share: the mapping of a file in its
scratch folder. That file stays open, and a set-up that leaves a file open is not forked, but
repeated for each game. So no game finds a lock that an earlier one left held.

Only a fork inherits the mapping, so `fork` stands in for every start method. Nearly all that is
written for `spawn`, as on Windows, then works unchanged.
"""

import ctypes
import os
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

_SEMAPHORE_BYTES = 64
"""Twice the `sem_t` of glibc and of musl."""
_kept: list[object] = []
"""Nothing tells when a fork is done with a semaphore, so its memory is never used again."""


class MultiprocessingFinder:
    """For `sys.meta_path`. Importing the package beforehand would slow every player's start."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name) if name == "multiprocessing" else None
        if spec and spec.origin and spec.submodule_search_locations:
            spec.loader = _Loader(name, spec.origin)
        return spec


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        heap, native = map(import_module, ("multiprocessing.heap", "_multiprocessing"))
        heap.Arena._dir_candidates = []  # in place of /dev/shm, it then uses TMPDIR
        vars(native)["SemLock"] = _unnamed(native.SemLock, heap.BufferWrapper)
        fork, contexts = module.get_context("fork"), module.context._concrete_contexts
        contexts |= dict.fromkeys(contexts, fork)
        module.context._default_context._default_context = fork
        # A pool with a process for each core of a large machine would pass the player's limits.
        os.cpu_count = lambda: len(os.sched_getaffinity(0))


def _unnamed(named: Any, shared_memory: Any) -> type:
    class SemLock(named):  # type: ignore[misc]
        def __new__(cls, kind: int, value: int, most: int, name: str, is_for_forks: bool) -> Any:
            if not is_for_forks:
                return named(kind, value, most, name, is_for_forks)  # and /dev/shm denies it
            memory = shared_memory(_SEMAPHORE_BYTES)
            address = ctypes.addressof(ctypes.c_char.from_buffer(memory.create_memoryview()))
            if ctypes.CDLL(None).sem_init(ctypes.c_void_p(address), 1, value):
                raise ValueError(f"a semaphore cannot start at {value}")
            semaphore = named._rebuild(address, kind, most, None)
            _kept.append((memory, semaphore))
            return semaphore

    return SemLock
