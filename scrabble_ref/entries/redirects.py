"""Making the standard library act for the entry that calls it.

Entries in threads share one `sys.modules` and one current folder. `pickle` looks a class's module
up in the first, and `open("data.txt")` starts from the second, so neither would find an entry's
own. While an entry is loaded, such functions are wrapped. A wrapper looks up the call stack for
an entry's code, and translates the name for that entry. For any other caller it does nothing.

`MODULES` is used in a process too, as an entry's modules have their private names there as well.
"""

import _pickle
import builtins
import importlib
import importlib.util
import io
import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, update_wrapper
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any, Protocol

OWNER = "__scrabble_namespace__"
"""The name by which an entry's own builtins hold its Namespace."""


class Owner(Protocol):
    directory: Path | None
    """The entry's current folder, where that is not the process's."""

    def real_name(self, name: str) -> str: ...
    def check_import(self, name: str) -> None: ...
    def modules(self) -> list[ModuleType]: ...


def _caller() -> Owner | None:
    frame: FrameType | None = sys._getframe()
    while frame is not None and OWNER not in frame.f_builtins:
        frame = frame.f_back
    return frame.f_builtins[OWNER] if frame else None


class _Wrapper:
    """Stands in for a function. It is no function itself, which in a class would be a method."""

    def __init__(self, module: ModuleType, name: str, call: Callable[..., Any]) -> None:
        self._original, self._call = getattr(module, name), call
        self._place = (module.__name__, name)
        update_wrapper(self, self._original)

    def __call__(self, /, *arguments: Any, **options: Any) -> Any:
        return self._call(self._original, *arguments, **options)

    def __eq__(self, other: object) -> bool:  # for `os.stat in os.supports_dir_fd`
        return other is self or other is self._original

    def __hash__(self) -> int:
        return hash(self._original)

    def __reduce__(self) -> tuple[Any, ...]:
        return _look_up, self._place


def _look_up(module: str, name: str) -> object:
    return getattr(importlib.import_module(module), name)


class _Patches:
    """Replacements that stay in place until the last entry that needs them is closed."""

    def __init__(self, make: Callable[[], list[tuple[ModuleType, str, object]]]) -> None:
        self._make = make
        self._users = 0
        self._originals: list[tuple[ModuleType, str, object]] = []
        self._lock = threading.Lock()

    @contextmanager
    def installed(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._originals = self._swap(self._make())
            self._users += 1
        yield
        with self._lock:
            self._users -= 1
            if not self._users:
                self._swap(self._originals)

    @staticmethod
    def _swap(new: list[tuple[ModuleType, str, object]]) -> list[tuple[ModuleType, str, object]]:
        old = [(module, name, getattr(module, name)) for module, name, _ in new]
        for module, name, replacement in new:
            setattr(module, name, replacement)
        return old


def _wrapped(
    module: ModuleType, names: str, call: Callable[..., Any]
) -> list[tuple[ModuleType, str, object]]:
    return [(module, name, _Wrapper(module, name, call)) for name in names.split()]


def _by_real_name(function: Callable[..., Any], name: str, package: str | None = None) -> Any:
    if owner := _caller():
        name, package = owner.real_name(name), package and owner.real_name(package)
    return function(name, package)


def _import_module(function: Callable[..., Any], name: str, package: str | None = None) -> Any:
    # Only the wrapper's direct caller counts: an allowed library may import whatever it needs.
    if owner := sys._getframe(2).f_builtins.get(OWNER):
        owner.check_import(importlib.util.resolve_name(name, package))
    return _by_real_name(function, name, package)


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str, /) -> Any:
        if owner := _caller():
            if module == "__main__":  # its author made the pickle by running one of the files
                homes = [m.__name__ for m in owner.modules() if name.partition(".")[0] in vars(m)]
                module = next(iter(homes), module)
            module = owner.real_name(module)
        return super().find_class(module, name)


def _load(function: Callable[..., Any], file: Any, **options: Any) -> Any:
    return _Unpickler(file, **options).load() if _caller() else function(file, **options)


def _loads(function: Callable[..., Any], data: Any, **options: Any) -> Any:
    if _caller():
        return _Unpickler(io.BytesIO(data), **options).load()
    return function(data, **options)


def _module_patches() -> list[tuple[ModuleType, str, object]]:
    """`importlib.resources` and `pkgutil.get_data` are built on the first two."""
    return [
        *_wrapped(importlib, "import_module", _import_module),
        *_wrapped(importlib.util, "find_spec", _by_real_name),
        *_wrapped(pickle, "load", _load),
        *_wrapped(pickle, "loads", _loads),
        *_wrapped(_pickle, "load", _load),  # often imported as cPickle
        *_wrapped(_pickle, "loads", _loads),
        (pickle, "Unpickler", _Unpickler),
    ]


_getcwd, _lstat = os.getcwd, os.lstat


def _located(path: Any) -> Any:
    """A relative path leads into the entry's copy, unless it names what only the user has."""
    if not isinstance(path, (str, bytes, os.PathLike)):
        return path
    if isinstance(text := os.fspath(path), bytes):  # as `shelve` gives them
        return os.fsencode(_located(os.fsdecode(text)))
    if not text or os.path.isabs(text) or not (owner := _caller()) or not owner.directory:
        return path
    own, users = os.path.join(owner.directory, text), os.path.join(_getcwd(), text)
    return users if not _exists(own) and _exists(users) and not _shadowed(owner, text) else own


def _shadowed(owner: Owner, path: str) -> bool:
    """Whether the path starts with a folder that the entry has too."""
    first = os.path.normpath(path).partition(os.sep)[0]
    return first != os.pardir and _exists(os.path.join(owner.directory or "", first))


def _exists(path: str) -> bool:
    try:
        _lstat(path)
    except (OSError, ValueError):
        return False
    return True


def _with_paths(count: int, function: Callable[..., Any], /, *given: Any, **options: Any) -> Any:
    """Call a function whose first `count` arguments are paths."""
    if all(value is None for name, value in options.items() if name.endswith("dir_fd")):
        given = (*map(_located, given[:count]), *given[count:])
        for name in options.keys() & {"file", "path", "src", "dst"}:
            options[name] = _located(options[name])
    return function(*given, **options)


def _list(function: Callable[..., Any], path: Any = None) -> Any:
    return function(_located(os.curdir if path is None else path))


def _connect(function: Callable[..., Any], database: Any, *more: Any, **options: Any) -> Any:
    is_special = str(database).startswith((":memory:", "file:"))
    return function(database if is_special else _located(database), *more, **options)


def _current_folder(function: Callable[[], str]) -> str:
    owner = _caller()
    return str(owner.directory) if owner and owner.directory else function()


def _change_folder(function: Callable[[Any], None], path: Any) -> None:
    owner = _caller()
    if owner and owner.directory and isinstance(path, (str, os.PathLike)) and os.path.isdir(path):
        owner.directory = Path(os.path.abspath(path))
    else:
        function(_located(path))


_OWN_NAME_FOR_OPEN = {"bz2": "_builtin_open", "tarfile": "bltn_open"}
"""These modules keep the `open` that they found when they were imported."""


def _path_patches() -> list[tuple[ModuleType, str, object]]:
    """`pathlib`, `logging`, `shutil` and most libraries are built on these."""
    import sqlite3

    one, two = partial(_with_paths, 1), partial(_with_paths, 2)
    early = [(sys.modules[m], name) for m, name in _OWN_NAME_FOR_OPEN.items() if m in sys.modules]
    # `shutil.copy2` calls what the system has of these, and on Windows `CopyFile2`.
    metadata = [
        name for name in ["listxattr", "getxattr", "setxattr", "chflags"] if hasattr(os, name)
    ]
    windows: Any = sys.modules.get("_winapi")
    return [
        *((module, name, _Wrapper(module, name, one)) for module, name in early),
        *_wrapped(os, " ".join(metadata), one),
        *(_wrapped(windows, "CopyFile2", two) if hasattr(windows, "CopyFile2") else []),
        *_wrapped(builtins, "open", one),
        *_wrapped(io, "open", one),
        *_wrapped(os, "open stat lstat access chmod utime truncate mkdir rmdir remove unlink", one),
        *_wrapped(os, "rename replace", two),
        *_wrapped(os, "listdir scandir", _list),
        *_wrapped(os, "getcwd", _current_folder),
        *_wrapped(os, "chdir", _change_folder),
        *_wrapped(os.path, "abspath realpath exists lexists isfile isdir", one),
        *_wrapped(sqlite3, "connect", _connect),
    ]


MODULES = _Patches(_module_patches)
PATHS = _Patches(_path_patches)
