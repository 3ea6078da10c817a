"""Importing an entry's files so that no two entries' modules mix.

Each entry becomes a package with a private name. Its modules get an `__import__` of their
own, which turns `import helper` into the `helper` of that package. Nothing global changes,
so this also holds for an import inside a function, in any thread, in the middle of a game.
"""

import builtins
import importlib
import importlib.util
import itertools
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

_numbers = itertools.count(1)


class Namespace:
    """The modules of one entry. With `folder=None` it has no neighbours to import."""

    def __init__(self, folder: Path | None) -> None:
        self._package = f"_scrabble_entry_{next(_numbers)}"
        self._folder = folder
        self._is_own: dict[str, bool] = {}
        self.builtins = {**vars(builtins), "__import__": self._import}
        root = ModuleSpec(self._package, None, is_package=True)
        root.submodule_search_locations = [str(folder)] if folder else []
        sys.modules[self._package] = importlib.util.module_from_spec(root)
        _FINDER.namespaces[self._package] = self
        if _FINDER not in sys.meta_path:
            sys.meta_path.insert(0, _FINDER)

    def load(self, path: Path) -> ModuleType:
        """Import one file, whatever its name."""
        name = f"{self._package}.{path.stem.replace('.', '_')}"
        if name not in sys.modules:
            loader = _Loader(name, str(path), self)
            module = importlib.util.module_from_spec(ModuleSpec(name, loader, origin=str(path)))
            module.__file__ = str(path)
            sys.modules[name] = module
            loader.exec_module(module)
        return sys.modules[name]

    def owns(self, name: str) -> bool:
        return name.partition(".")[0] == self._package

    def close(self) -> None:
        _FINDER.namespaces.pop(self._package, None)
        for name in filter(self.owns, list(sys.modules)):
            sys.modules.pop(name, None)

    def _import(
        self,
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        top = name.partition(".")[0]
        if top not in self._is_own:
            self._is_own[top] = self._folder is not None and is_neighbour(top, self._folder)
        if level or not self._is_own[top]:
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{self._package}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{self._package}.{top}"]


def is_neighbour(name: str, folder: Path) -> bool:
    """Whether `import name` means a module in `folder`. The standard library always wins."""
    if not name or name in sys.stdlib_module_names or name == "scrabble_ref":
        return False
    if (folder / f"{name}.py").is_file() or (folder / name / "__init__.py").is_file():
        return True
    # As in Python itself, a folder with no __init__.py gives way to an installed package.
    installed = PathFinder.find_spec(name) if (folder / name).is_dir() else None
    return (folder / name).is_dir() and (installed is None or installed.origin is None)


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, namespace: Namespace) -> None:
        super().__init__(name, path)
        self._namespace = namespace

    def exec_module(self, module: ModuleType) -> None:
        # Compiling afresh leaves no __pycache__ among an organiser's entries.
        code = compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)
        vars(module)["__builtins__"] = self._namespace.builtins
        exec(code, vars(module))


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
