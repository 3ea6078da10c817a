"""What an entry gets when it imports `importlib`, `pkgutil` or `pickle`.

These look a module up by its name, and an entry's modules may have private names: see `modules`.
So the entry is given proxies, in which those few functions translate the name first. The real
modules are left as they are, for the referee's caller and for libraries.
"""

import importlib.util
import io
import pickle
from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import Any, Protocol

_TAKE_A_MODULE = {
    "importlib": ["import_module"],
    "importlib.util": ["find_spec"],
    "importlib.resources": [
        "files",
        "path",
        "open_binary",
        "open_text",
        "read_binary",
        "read_text",
    ],
    "pkgutil": ["get_data"],
}
_PICKLES = ("pickle", "_pickle")  # the second is often imported as cPickle
PROXIED = {*_TAKE_A_MODULE, *_PICKLES}


class Names(Protocol):
    def real_name(self, name: str) -> str: ...
    def check_import(self, name: str) -> None: ...
    def find(self, name: str) -> object: ...


def proxy_of(module: ModuleType, names: Names) -> ModuleType:
    @cache
    def attribute(name: str) -> object:
        value = getattr(module, name)
        if isinstance(value, ModuleType) and value.__name__ in PROXIED:
            return proxy_of(value, names)
        if name == "import_module":
            return _import_module(names)
        is_by_name = name in _TAKE_A_MODULE.get(module.__name__, ())
        return _by_real_name(value, names) if is_by_name else value

    proxy = ModuleType(module.__name__)
    vars(proxy).update(_unpickling(names) if module.__name__ in _PICKLES else {})
    vars(proxy)["__getattr__"] = attribute
    return proxy


def _import_module(names: Names) -> Callable[..., ModuleType]:
    def import_module(name: str, package: str | None = None) -> ModuleType:
        name = importlib.util.resolve_name(name, package)
        names.check_import(name)
        return importlib.import_module(names.real_name(name))

    return import_module


def _by_real_name(function: Callable[..., Any], names: Names) -> Callable[..., Any]:
    # `files()` with no argument means its caller's package, and looks past any `wrapper` for it.
    def wrapper(*arguments: Any, **options: Any) -> Any:
        if arguments and isinstance(arguments[0], str):
            arguments = (names.real_name(arguments[0]), *arguments[1:])
        return function(*arguments, **options)

    return wrapper


def _unpickling(names: Names) -> dict[str, object]:
    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str, /) -> Any:
            if module == "__main__":  # its author made the pickle by running one of the files
                return names.find(name)
            return super().find_class(names.real_name(module), name)

    def load(file: Any, **options: Any) -> Any:
        return Unpickler(file, **options).load()

    def loads(data: bytes, /, **options: Any) -> Any:
        return load(io.BytesIO(data), **options)

    return {"Unpickler": Unpickler, "load": load, "loads": loads}
