"""Keeping each entry's modules apart from those of all other entries, in threads.

Two entries may each have a `helper.py`. So an entry's `import helper` means the `helper` of its
private package. `proxies` does the same for the functions that take a module's name.

The process is the caller's. Once its last Namespace is closed, `sys.meta_path` is as it was found.
"""

import os
import sys
import threading
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from scrabble_ref.core.faults import Origin, origin_of
from scrabble_ref.entries.entry import Entry
from scrabble_ref.entries.imports import is_neighbour, may_be_own
from scrabble_ref.entries.modules import Modules

_lock = threading.RLock()  # the garbage collector may close a Namespace while it is held


class Namespace(Modules):
    def __init__(self, entry: Entry, original: Entry) -> None:
        """`original` is the entry that `entry` is a copy of, or else the same one."""
        super().__init__(entry)
        self._original = original
        self._is_own: dict[str, bool] = {}
        # A console script, unlike `python -m`, does not search the current folder by itself.
        self._current_folder = os.getcwd() if entry.module else None
        with _lock:
            sys.path += filter(None, [self._current_folder])
            _FINDER.add(self.package, self)

    def close(self) -> None:
        with _lock:
            _FINDER.remove(self.package)
            # By identity, as the caller or another Namespace may have added that folder too.
            others = [folder for folder in list(sys.path) if folder is not self._current_folder]
            sys.path[:] = [folder for folder in others if not self._holds(folder)]
        for name in filter(self.owns, list(sys.modules)):
            sys.modules.pop(name, None)
        for folder in filter(self._holds, list(sys.path_importer_cache)):
            sys.path_importer_cache.pop(folder, None)

    def owns(self, name: str) -> bool:
        return name.partition(".")[0] == self.package

    def shown_path(self, path: str) -> str:
        """The author's own file, where breakpoints are set, for a file of the copy."""
        layout, folder = self.entry.layout, self._original.path
        if not (layout and folder and folder.is_absolute() and self._holds(path)):
            return path
        own = folder.parent / layout.wrapping / os.path.relpath(path, self.entry.unpacked_in)
        return str(own) if folder.is_dir() and os.path.isfile(own) else path

    def _is_private(self, top: str) -> bool:
        is_own = self._is_own.get(top)
        if is_own is None:
            is_own = self._has(top)
            if is_own or top in sys.modules:  # else the entry may yet add its folder to sys.path
                self._is_own[top] = is_own
        return is_own

    def _has(self, name: str) -> bool:
        if not self._folders or not may_be_own(name):
            return False
        if is_neighbour(name, Path(self._folders[0])):
            return True
        # Folders of its own that it has put on sys.path, which all entries in threads share.
        added = [os.path.normpath(Path(self.entry.start_folder or "", f)) for f in sys.path if f]
        for folder in [*self._folders[1:], *filter(self._holds, added)]:
            if is_neighbour(name, Path(folder)) and not _is_library(name):
                if folder not in self._folders:
                    self._folders.append(folder)
                return True
        return False


def _is_library(name: str) -> bool:
    spec = PathFinder.find_spec(name)
    return bool(spec and spec.origin and origin_of(spec.origin) is Origin.LIBRARY)


class _Finder:
    """Heads `sys.meta_path` while any Namespace is open, and asks the one that owns a module.

    Another thread may be going through that list, and would skip a finder if an earlier one were
    taken out. So this one is in a copy, which stands in for the caller's list.
    """

    def __init__(self) -> None:
        self._namespaces: dict[str, Namespace] = {}
        self._callers_list = self._found = sys.meta_path

    def add(self, package: str, namespace: Namespace) -> None:
        self._namespaces[package] = namespace
        if self not in sys.meta_path:
            self._found = list(sys.meta_path)
            self._callers_list, sys.meta_path = sys.meta_path, [self, *sys.meta_path]

    def remove(self, package: str) -> None:
        del self._namespaces[package]
        if not self._namespaces and self in sys.meta_path:
            others = [finder for finder in sys.meta_path if finder is not self]
            if others != self._found:  # the caller has changed the copy
                self._callers_list[:] = others
            sys.meta_path = self._callers_list

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if not (namespace := self._namespaces.get(name.partition(".")[0])):
            return None
        PathFinder.invalidate_caches()  # the folder may have changed since it was last listed
        return namespace.find_spec(name, path)


_FINDER = _Finder()
