"""Keeping each entry's modules apart from those of all other entries.

Two entries may each have a `helper.py`. So each entry becomes a package with a private name, a
`Namespace`. Its modules get an `__import__` of their own, which turns `import helper` into the
`helper` of that package. This also holds for an import inside a function, in any thread, in the
middle of a game. `proxies` does the same for the functions that take a module's name.
"""

import builtins
import importlib.util
import itertools
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from scrabble_ref.core.faults import Origin, origin_of
from scrabble_ref.entries.entry import Entry
from scrabble_ref.entries.proxies import PROXIED, proxy_of
from scrabble_ref.entries.sources import refuse_utf_16

OWNER = "__scrabble_namespace__"
"""The name by which an entry's own builtins hold its Namespace."""

_numbers = itertools.count(1)


class Namespace:
    """The modules of one entry.

    In a thread, `original` is the entry that `entry` is a copy of. Debuggers and tracebacks are
    then given the paths of the author's own files. With none, the entry has this process to itself.
    """

    def __init__(self, entry: Entry, original: Entry | None = None) -> None:
        self._package = f"_scrabble_entry_{next(_numbers)}"
        self._entry, self._original = entry, original
        self._folders = [str(folder) for folder in import_folders(entry)]
        self._is_own: dict[str, bool] = {}
        self.root = entry.unpacked_in
        self.has_own_process = original is None
        if self.has_own_process:  # for a pickle that a library such as numpy reads
            vars(sys.modules["__main__"])["__getattr__"] = self.find
        self.builtins = {**vars(builtins), "__import__": self._import, OWNER: self}
        root = ModuleSpec(self._package, None, is_package=True)
        root.submodule_search_locations = self._folders
        sys.modules[self._package] = importlib.util.module_from_spec(root)
        _FINDER.namespaces[self._package] = self
        if _FINDER not in sys.meta_path:
            sys.meta_path.insert(0, _FINDER)

    def load(self, path: Path) -> ModuleType:
        """Import one file, whatever its name."""
        layout, parent = self._entry.layout, self._package
        if layout and layout.package:
            parent = ".".join([parent, *layout.folder.relative_to(layout.package.parent).parts])
            importlib.import_module(parent)
            if path.stem == "__init__":
                return sys.modules[parent]
        name = f"{parent}.{path.stem.replace('.', '_')}"
        if name not in sys.modules:
            loader = _Loader(name, str(path), self)
            module = importlib.util.module_from_spec(ModuleSpec(name, loader, origin=str(path)))
            module.__file__ = str(path)
            sys.modules[name] = module
            try:
                loader.exec_module(module)
            except BaseException:
                sys.modules.pop(name, None)
                raise
        return sys.modules[name]

    def owns(self, name: str) -> bool:
        return name.partition(".")[0] == self._package

    def find(self, name: str) -> object:
        """The class or function of this name, in whichever of the entry's modules has it."""
        for module_name, module in list(sys.modules.items()):
            if self.owns(module_name) and not name.startswith("__"):
                with suppress(AttributeError):
                    return attrgetter(name)(module)
        raise AttributeError(f"none of the entry's files defines {name!r}")

    def publish(self, module: ModuleType) -> None:
        """In a process, let libraries find the module by its plain name too."""
        name = module.__name__.partition(".")[2]
        top = name.partition(".")[0]
        if self.has_own_process and may_be_own(top) and not _is_library(top):
            sys.modules.setdefault(name, module)

    def files_named_like(self, module: str) -> list[str]:
        """The entry's files and folders that have this module's name, capitals aside."""
        *packages, name = module.removeprefix(f"{self._package}.").split(".")
        found = (p for folder in self._folders for p in Path(folder, *packages).glob("*"))
        return [
            path.name for path in found if path.name.lower().removesuffix(".py") == name.lower()
        ]

    def real_name(self, name: str) -> str:
        """What the module that the entry calls `name` is called in `sys.modules`."""
        top = name.partition(".")[0]
        is_own = self._is_own.get(top)
        if is_own is None:
            is_own = self._has(top)
            if is_own or top in sys.modules:  # else the entry may yet add its folder to sys.path
                self._is_own[top] = is_own
        return f"{self._package}.{name}" if is_own else name

    def check_import(self, name: str) -> None:
        """Raise if the entry's own code may not import this module."""
        policy = self._entry.policy
        if policy and not self.owns(self.real_name(name)) and (why := policy.objection_to(name)):
            raise ImportError(why.removesuffix("."))

    def shown_path(self, path: str) -> str:
        """The author's own file, where breakpoints are set, for a file of the copy."""
        layout, original = self._entry.layout, self._original
        if not (layout and original and original.path and self._holds(path) and self.root):
            return path
        own = original.path.parent / layout.wrapping / os.path.relpath(path, self.root)
        is_from_folder = original.path.is_absolute() and original.path.is_dir()
        return str(own) if is_from_folder and os.path.isfile(own) else path

    def close(self) -> None:
        _FINDER.namespaces.pop(self._package, None)
        for name in filter(self.owns, list(sys.modules)):
            sys.modules.pop(name, None)
        for folder in list(filter(self._holds, sys.path)):
            sys.path.remove(folder)

    def _holds(self, path: object) -> bool:
        return bool(self.root) and f"{path}{os.sep}".startswith(f"{self.root}{os.sep}")

    def _has(self, name: str) -> bool:
        if not self._folders or not may_be_own(name):
            return False
        if is_neighbour(name, Path(self._folders[0])):
            return True
        # Folders of its own that it has put on sys.path, which all entries in threads share.
        added = [os.path.normpath(Path(self._entry.start_folder or "", f)) for f in sys.path if f]
        for folder in [*self._folders[1:], *filter(self._holds, added)]:
            if is_neighbour(name, Path(folder)) and not _is_library(name):
                if folder not in self._folders:
                    self._folders.append(folder)
                return True
        return False

    def _import(
        self,
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        # When a library's C code imports what it needs, Python asks the calling entry's
        # `__import__`, and gives it that module's globals twice, with an empty `fromlist`.
        from_c = globals is not None and globals is locals and fromlist in ([], ())
        if self._entry.policy and not (level or from_c):
            for module_name in (name, *(f"{name}.{part}" for part in fromlist or ())):
                self.check_import(module_name)
        if level or (real := self.real_name(name)) == name:
            module = builtins.__import__(name, globals, locals, fromlist, level)
            is_proxied = not level and getattr(module, "__name__", "") in PROXIED
            return proxy_of(module, self) if is_proxied else module
        module = builtins.__import__(real, globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{self._package}.{name.partition('.')[0]}"]


def is_an_entrys_process() -> bool:
    return any(namespace.has_own_process for namespace in list(_FINDER.namespaces.values()))


def import_folders(entry: Entry) -> list[Path]:
    """Where the entry's own modules are looked for: beside the player, and in the project."""
    if entry.path is None or (entry.alone and entry.layout is None):
        return []
    if entry.layout is None:
        return [entry.path.parent]
    folder, package = entry.layout.folder, entry.layout.package
    folders = [*([package.parent] if package else []), folder, *folder.parents, Path("src")]
    return list(dict.fromkeys(entry.path / folder for folder in folders))


def may_be_own(name: str) -> bool:
    return bool(name) and name not in sys.stdlib_module_names and name != "scrabble_ref"


def is_neighbour(name: str, folder: Path) -> bool:
    """Whether `import name` means a module in `folder`. The standard library always wins."""
    if not may_be_own(name):
        return False
    if (folder / f"{name}.py").is_file() or (folder / name / "__init__.py").is_file():
        return True
    # As in Python itself, a folder with no __init__.py gives way to an installed package.
    installed = PathFinder.find_spec(name) if (folder / name).is_dir() else None
    return (folder / name).is_dir() and (installed is None or installed.origin is None)


def _is_library(name: str) -> bool:
    spec = PathFinder.find_spec(name)
    return bool(spec and spec.origin and origin_of(spec.origin) is Origin.LIBRARY)


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, namespace: Namespace) -> None:
        super().__init__(name, path)
        self._namespace = namespace

    def exec_module(self, module: ModuleType) -> None:
        source = self.get_data(self.path)
        refuse_utf_16(Path(self.path), source)
        # Compiling every time leaves no __pycache__ among an organiser's entries.
        code = compile(source, self._namespace.shown_path(self.path), "exec", dont_inherit=True)
        vars(module)["__builtins__"] = self._namespace.builtins
        exec(code, vars(module))
        self._namespace.publish(module)


class _Finder:
    """Gives every module inside an entry's package that entry's loader."""

    def __init__(self) -> None:
        self.namespaces: dict[str, Namespace] = {}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        namespace = self.namespaces.get(name.partition(".")[0])
        if namespace is None:
            return None
        PathFinder.invalidate_caches()  # the folder may have changed since it was last listed
        spec = PathFinder.find_spec(name, path, target)
        if spec is not None and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path, namespace)
        return spec


_FINDER = _Finder()
