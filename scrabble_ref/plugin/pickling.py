"""Sending a class or function to another process without running its script again."""

import sys
import threading
from pathlib import Path
from types import ModuleType

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.plugin.entry import Pickled
from scrabble_ref.plugin.fingerprint import fingerprint
from scrabble_ref.plugin.gather import is_library
from scrabble_ref.plugin.turn import Player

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
            return Pickled(cloudpickle.dumps(player), fingerprint(player))
        except Exception as error:
            raise ScrabbleError(
                f"{player.__name__} cannot be sent to a process of its own: {error}. "
                "Put it in a file and give the file's name, or use isolation='thread'."
            ) from None
        finally:
            for module in local:
                cloudpickle.unregister_pickle_by_value(module)


def source_file(player: Player) -> Path | None:
    """The author's file that defines `player`, if it has one."""
    module = sys.modules.get(player.__module__)
    if module is None or not _is_local(player.__module__, module):
        return None
    return Path(str(module.__file__)) if Path(str(module.__file__)).is_file() else None


def _is_local(name: str, module: object) -> bool:
    top = name.partition(".")[0]
    if type(module) is not ModuleType or top in sys.stdlib_module_names or top == "scrabble_ref":
        return False
    file = vars(module).get("__file__")
    if module.__name__ != name or not isinstance(file, str) or not file.endswith(".py"):
        return False
    return "site-packages" not in file and not is_library(Path(file))
