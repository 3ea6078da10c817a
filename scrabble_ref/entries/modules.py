"""Running an entry's own modules, and holding what they import to the contest's policy.

Each of them gets builtins with an `__import__` of the entry's own, so an import is seen even inside
a function, in any thread, in the middle of a game. Libraries keep Python's own, and so they may
import what they need.

In a process, which holds one entry, its folders are simply on `sys.path`. The entry also has a
package with a private name, for a file that cannot have its plain name, such as a player called
`random.py`. In threads all its modules are in that package: see `namespace`.
"""

import builtins
import codecs
import importlib.util
import itertools
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from operator import attrgetter
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from scrabble_ref.entries.entry import Entry
from scrabble_ref.entries.imports import is_neighbour, may_be_own
from scrabble_ref.entries.proxies import PROXIED, proxy_of
from scrabble_ref.errors import ScrabbleError

OWNER = "__scrabble_modules__"
"""The name by which an entry's own builtins hold its Modules."""

_numbers = itertools.count(1)


class Modules(ABC):
    _proxied: Collection[str] = PROXIED

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.builtins = {**vars(builtins), "__import__": self._import, OWNER: self}
        self._folders = [str(folder) for folder in entry.import_folders]
        self.package = f"_scrabble_entry_{next(_numbers)}"
        spec = ModuleSpec(self.package, None, is_package=True)
        spec.submodule_search_locations = self._folders
        sys.modules[self.package] = importlib.util.module_from_spec(spec)

    @abstractmethod
    def owns(self, name: str) -> bool:
        """Whether the module of this name in `sys.modules` is, or would be, the entry's."""

    @abstractmethod
    def _is_private(self, top: str) -> bool:
        """Whether the entry's `import top` means a module in its private package."""

    def real_name(self, name: str) -> str:
        """What the module that the entry calls `name` is called in `sys.modules`."""
        return f"{self.package}.{name}" if self._is_private(name.partition(".")[0]) else name

    def shown_path(self, path: str) -> str:
        """What tracebacks and debuggers are to call one of its files."""
        return path

    def load(self, path: Path) -> ModuleType:
        """Import one file, whatever its name."""
        layout, parts = self.entry.layout, [path.stem.replace(".", "_")]
        if layout and layout.package:
            parts[:0] = layout.folder.relative_to(layout.package.parent).parts
            package = importlib.import_module(self._own_name(".".join(parts[:-1])))
            if path.stem == "__init__":
                return package
        name = self._own_name(".".join(parts))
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

    def find(self, name: str) -> object:
        """The class or function of this name, in whichever of the entry's modules has it."""
        for module_name, module in list(sys.modules.items()):
            if not name.startswith("__") and self.owns(module_name):
                with suppress(AttributeError):
                    return attrgetter(name)(module)
        raise AttributeError(f"none of the entry's files defines {name!r}")

    def files_named_like(self, module: str) -> list[str]:
        """The entry's files and folders that have this module's name, capitals aside."""
        *packages, name = self._parts_of(module)
        found = (p.name for folder in self._folders for p in Path(folder, *packages).glob("*"))
        names = {name.lower() + suffix for suffix in ("", ".py", ".py.txt")}
        return [file for file in found if file.lower() in names]

    def check_import(self, name: str) -> None:
        """Raise if the entry's own code may not import this module."""
        objection = self.entry.policy and self.entry.policy.objection_to(name)
        if objection and not self.owns(self.real_name(name)):
            raise ImportError(objection)

    def find_spec(self, name: str, path: Sequence[str] | None = None) -> ModuleSpec | None:
        """As Python would find one of its modules, but with the entry's own loader."""
        spec = PathFinder.find_spec(name, path)
        if spec is not None and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path, self)
        return spec

    def _own_name(self, name: str) -> str:
        return name if self.owns(name) else f"{self.package}.{name}"

    def _parts_of(self, module: str) -> list[str]:
        return [part for part in module.split(".") if part not in ("", self.package)]

    def _holds(self, path: object) -> bool:
        root = self.entry.unpacked_in
        return bool(root) and f"{path}{os.sep}".startswith(f"{root}{os.sep}")

    def _import(
        self,
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        if level:
            return self._import_relative(name, globals or {}, fromlist or (), level)
        # When a library's C code imports what it needs, Python asks the calling entry's
        # `__import__`, and gives it that module's globals twice, with an empty `fromlist`.
        from_c = globals is not None and globals is locals and fromlist in ([], ())
        if self.entry.policy and not from_c:
            for module_name in (name, *(f"{name}.{part}" for part in fromlist or ())):
                self.check_import(module_name)
        real = self.real_name(name)
        module = builtins.__import__(real, globals, locals, fromlist)
        if real != name:
            return module if fromlist else sys.modules[self.real_name(name.partition(".")[0])]
        is_proxied = getattr(module, "__name__", "") in self._proxied
        return proxy_of(module, self) if is_proxied else module

    def _import_relative(
        self, name: str, globals: Mapping[str, object], fromlist: Sequence[str], level: int
    ) -> object:
        """The player's folder need be no package, but `from . import helper` works there too."""
        if level != len(self._parts_of(str(globals.get("__package__") or ""))) + 1:
            return builtins.__import__(name, globals, None, fromlist, level)
        if name:
            return builtins.__import__(self._own_name(name), fromlist=fromlist)
        parts = [part for part in fromlist if part != "*"]
        found = {part: importlib.import_module(self._own_name(part)) for part in parts}
        return SimpleNamespace(**found)


class PlainModules(Modules):
    """Those of an entry that has this process to itself. Nothing here is ever undone."""

    def __init__(self, entry: Entry) -> None:
        super().__init__(entry)
        self._own = {self.package}
        beside = [path for folder in entry.import_folders[:1] for path in folder.iterdir()]
        self._like_libraries = {p.stem for p in beside if _is_named_like_a_library(p)}
        """For the entry these win, and other libraries still get the installed ones."""
        self._proxied = PROXIED if self._like_libraries else ["importlib"] if entry.policy else []
        sys.path += self._folders or [str(entry.unpacked_in)]
        sys.meta_path.insert(0, self)
        # A pickle that its author made by running one of the files looks for its classes there.
        sys.modules["__main__"] = ModuleType("__main__")
        vars(sys.modules["__main__"])["__getattr__"] = self.find

    def owns(self, name: str) -> bool:
        top = name.partition(".")[0]
        if top in self._own or top not in sys.modules:
            return top in self._own or self.find_spec(top) is not None
        # It may have loaded a file of its own by hand.
        return may_be_own(top) and self._holds(getattr(sys.modules[top], "__file__", None))

    def _is_private(self, top: str) -> bool:
        return top in self._like_libraries

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if top in self._own:
            return super().find_spec(name, path)
        if self._folders and name == top and may_be_own(top) and (spec := super().find_spec(top)):
            places = [spec.origin] if spec.origin else spec.submodule_search_locations or []
            if all(self._holds(os.path.abspath(place)) for place in places):
                self._own.add(top)
                return spec
        return None


def is_an_entrys_process() -> bool:
    return any(isinstance(finder, PlainModules) for finder in sys.meta_path)


def _is_named_like_a_library(path: Path) -> bool:
    name = path.name.removesuffix(".py")
    if not (name.isidentifier() and is_neighbour(name, path.parent)):
        return False
    return name in sys.modules or importlib.util.find_spec(name) is not None


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, modules: Modules) -> None:
        super().__init__(name, path)
        self._modules = modules

    def exec_module(self, module: ModuleType) -> None:
        source, file = self.get_data(self.path), os.path.basename(self.path)
        # PowerShell's `>` and Notepad's "Unicode" write UTF-16. Python would not name the file.
        if source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise ScrabbleError(
                f"{file} is saved as UTF-16, which Python cannot read. Save it as UTF-8."
            )
        if b"\0" in source:
            raise ScrabbleError(f"{file} is not Python source: it holds null bytes.")
        # Compiling every time leaves no __pycache__ among an organiser's entries.
        code = self.source_to_code(source, self._modules.shown_path(self.path))
        module.__package__ = module.__package__ or self._modules.package  # for relative imports
        vars(module)["__builtins__"] = self._modules.builtins
        exec(code, vars(module))
