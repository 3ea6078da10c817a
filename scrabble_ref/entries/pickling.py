"""A player that is given as a class or function, not as a file: its pickle and its fingerprint.

The pickle takes the player to another process without running its script again. The fingerprint
tells whether it is still the player that played before. A pickle will not do for that, as it
differs from run to run. So the fingerprint hashes the player's code, and the author's own
functions, classes and plain data that the code names. Stored tournaments depend on its value.
It cannot look inside other objects, so their types are noted, for a warning.
"""

import dis
import hashlib
import inspect
import io
import sys
import threading
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType, GenericAlias, ModuleType, UnionType
from typing import Any

from scrabble_ref.core.faults import Origin, origin_of
from scrabble_ref.core.function_player import FunctionPlayer, Player
from scrabble_ref.entries.entry import Pickled
from scrabble_ref.errors import ScrabbleError

_LOCATION = ("__module__", "__firstlineno__")
"""Attributes of a class that say only where it is defined. Moving a player does not change it."""

_MACHINERY = ("_abc", "_thread", "dataclasses", "logging", "threading", "typing")
"""Modules whose objects say nothing about how a player plays."""

_CACHED: Any = type(lru_cache(print))

# cloudpickle has one registry for the process. Without the lock, one thread could unregister the
# modules while another was still pickling them.
_registry_lock = threading.Lock()


def pickled(player: Player) -> Pickled:
    import cloudpickle

    with _registry_lock:
        # The other process can import only libraries, so all other code must travel whole.
        already = cloudpickle.list_registry_pickle_by_value()
        local = [m for n, m in list(sys.modules.items()) if n not in already and _is_local(n, m)]
        for module in local:
            cloudpickle.register_pickle_by_value(module)
        try:
            return Pickled(_dumps(player), *fingerprint(player))
        except Exception as error:
            raise ScrabbleError(
                f"{player.__name__} cannot be sent to a process of its own: {error}. "
                "Put it in a file and give the file's name, or use isolation='thread'."
            ) from None
        finally:
            for module in local:
                cloudpickle.unregister_pickle_by_value(module)


def _dumps(player: Player) -> bytes:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, thing: Any) -> Any:
            """The author's caches are made again, empty.

            A cached function would be pickled by its name, which the other process cannot import.
            """
            if isinstance(thing, _CACHED) and _is_authors(thing):
                return _cached, (thing.__wrapped__, thing.cache_parameters())
            if type(thing) is cached_property:  # in Python 3.11 it holds a lock
                return cached_property, (thing.func,), {"attrname": thing.attrname}
            return super().reducer_override(thing)

    stream = io.BytesIO()
    Pickler(stream).dump(player)
    return stream.getvalue()


def _cached(function: FunctionType, parameters: dict[str, Any]) -> object:
    return lru_cache(**parameters)(function)


def source_file(player: Player) -> Path | None:
    """The author's file that defines `player`, if it has one."""
    module = sys.modules.get(player.__module__)
    if module is None or not _is_local(player.__module__, module):
        return None
    return Path(str(module.__file__)) if Path(str(module.__file__)).is_file() else None


def _is_local(name: str, module: object) -> bool:
    """Whether an item of `sys.modules` is an ordinary module, made from a file of the author's."""
    if type(module) is not ModuleType or module.__name__ != name:
        return False
    file = vars(module).get("__file__")
    return isinstance(file, str) and file.endswith(".py") and _is_authors_module(name, file)


def _is_authors(definition: type | FunctionType) -> bool:
    name = str(definition.__module__)
    if name == "__main__":  # under a profiler or a debugger, its file is that tool's
        return True
    return _is_authors_module(name, getattr(sys.modules.get(name), "__file__", None))


def _is_authors_module(name: str, file: str | None) -> bool:
    # Built-in modules have no file to go by. Any other without one was made at run time.
    top = name.partition(".")[0]
    if top in sys.stdlib_module_names or top == "scrabble_ref":
        return False
    return not file or origin_of(str(file)) is Origin.AUTHOR


def fingerprint(player: Player) -> tuple[str, tuple[str, ...]]:
    """The hash, and the types of the objects that it could not look into."""
    hasher = _Hasher()
    root = [player.function, player.setup] if isinstance(player, FunctionPlayer) else player
    digest = hasher.hash(root)
    return digest, tuple(sorted(hasher.unchecked))


class _Hasher:
    def __init__(self) -> None:
        self._known: dict[int, tuple[str, object]] = {}
        """By id. Holding the object keeps its id from being used again."""
        self.unchecked: set[str] = set()

    def hash(self, thing: object) -> str:
        if isinstance(thing, (str, bytes, int, float)):
            return repr(thing)
        if id(thing) not in self._known:
            self._known[id(thing)] = ("itself", thing)  # for code or data that names itself
            if (contents := _parts_of(thing)) is None:
                contents = [inspect.getattr_static(thing, "__wrapped__", "")]  # as functools.cache
                if isinstance(contents[0], str) and _may_hold_settings(thing):
                    self.unchecked.add(type(thing).__name__)
            parts = [self.hash(part) for part in contents]
            if isinstance(thing, (set, frozenset, dict)):  # their order may differ between runs
                parts.sort()
            self._known[id(thing)] = (hashlib.sha256(repr(parts).encode()).hexdigest(), thing)
        return self._known[id(thing)][0]


def _may_hold_settings(thing: object) -> bool:
    return not (
        thing is None
        or thing is Ellipsis
        or isinstance(thing, (ModuleType, GenericAlias, UnionType))
        or (hasattr(type(thing), "__get__") and not inspect.ismethod(thing))  # a class's own slots
        or type(thing).__module__ in _MACHINERY
    )


def _parts_of(thing: object) -> list[object] | None:
    """None for an object that cannot be looked into."""
    match thing:
        case dict():
            return list(thing.items())
        case list() | tuple() | set() | frozenset():
            return list(thing)
        case slice():
            return [thing.start, thing.stop, thing.step]
        case CodeType():
            return [thing.co_code, thing.co_names, thing.co_consts]
        case property():
            return [thing.fget]
        case staticmethod() | classmethod():
            return [thing.__func__]
        case partial():
            return [thing.func, thing.args, thing.keywords]
        case type() if _is_authors(thing):
            members = [item for item in vars(thing).items() if item[0] not in _LOCATION]
            return [thing.__bases__, *members]
        case FunctionType() if _is_authors(thing):
            return _parts_of_function(thing)
        case type() | FunctionType() | BuiltinFunctionType():  # a library's
            return [thing.__qualname__, getattr(thing, "__wrapped__", "")]
    return None


def _parts_of_function(function: FunctionType) -> list[object]:
    parts: list[object] = [function.__code__, function.__defaults__, function.__kwdefaults__]
    for cell in function.__closure__ or ():  # players made by one factory differ only in these
        with suppress(ValueError):  # not yet assigned
            parts.append(cell.cell_contents)
    codes = [function.__code__]
    for code in codes:  # nested code appended below is searched in its turn
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    steps = [step for code in codes for step in dis.get_instructions(code)]
    names = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    return parts + [function.__globals__.get(name) for name in sorted(names)]
