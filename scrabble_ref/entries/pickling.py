"""Taking a player that is given as a class or function to another process, without its script."""

import io
import marshal
import sys
import threading
from collections.abc import Callable
from functools import cached_property, lru_cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from scrabble_ref.core.function_player import Player
from scrabble_ref.entries.entry import Pickled
from scrabble_ref.entries.fingerprint import (
    fingerprint,
    is_authors,
    is_authors_module,
)
from scrabble_ref.errors import ScrabbleError

Rewrite = Callable[[CodeType], CodeType]

_CACHED: Any = type(lru_cache(print))

# cloudpickle has one registry for the process. Without the lock, one thread could unregister the
# modules while another was still pickling them.
_registry_lock = threading.Lock()


def pickled(player: Player, rewrite: Rewrite | None = None) -> Pickled:
    """With `rewrite`, each of the author's functions travels with the code that it returns."""
    import cloudpickle

    with _registry_lock:
        # The other process can import only libraries, so all other code must travel whole.
        already = cloudpickle.list_registry_pickle_by_value()
        local = [m for n, m in list(sys.modules.items()) if n not in already and _is_local(n, m)]
        for module in local:
            cloudpickle.register_pickle_by_value(module)
        try:
            return Pickled(_dumps(player, rewrite), fingerprint(player))
        except Exception as error:
            raise ScrabbleError(
                f"{player.__name__} cannot be sent to a process of its own: {error}. "
                "Put it in a file and give the file's name, or use isolation='thread'."
            ) from None
        finally:
            for module in local:
                cloudpickle.unregister_pickle_by_value(module)


def _dumps(player: Player, rewrite: Rewrite | None) -> bytes:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, thing: Any) -> Any:
            """The author's caches are made again, empty.

            A cached function would be pickled by its name, which the other process cannot import.
            """
            if isinstance(thing, _CACHED) and is_authors(thing):
                return _cached, (thing.__wrapped__, thing.cache_parameters())
            if type(thing) is cached_property:  # in Python 3.11 it holds a lock
                return cached_property, (thing.func,), {"attrname": thing.attrname}
            if rewrite and type(thing) is CodeType:
                return marshal.loads, (marshal.dumps(rewrite(thing)),)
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
    return isinstance(file, str) and file.endswith(".py") and is_authors_module(name, file)
