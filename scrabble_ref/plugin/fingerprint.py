"""Telling whether a player that is an object, not a file, is still the one that played before.

A pickle will not do, as it differs from run to run. This hashes the player's code, and the
author's own functions, classes and plain data that the code names.
"""

import dis
import hashlib
import inspect
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType

from scrabble_ref.plugin.gather import is_library
from scrabble_ref.plugin.turn import FunctionPlayer, Player

_WHEREABOUTS = ("__module__", "__firstlineno__")


def fingerprint(player: Player) -> str:
    if isinstance(player, FunctionPlayer):
        return _Hasher().hash([player.function, player.setup])
    return _Hasher().hash(player)


class _Hasher:
    def __init__(self) -> None:
        self._known: dict[int, tuple[str, object]] = {}
        """By id. Holding the object keeps its id from being used again."""

    def hash(self, thing: object) -> str:
        if isinstance(thing, (str, bytes, int, float)):
            return repr(thing)
        if id(thing) not in self._known:
            self._known[id(thing)] = ("itself", thing)  # for code or data that names itself
            parts = [self.hash(part) for part in _parts_of(thing)]
            if isinstance(thing, (set, frozenset, dict)):  # their order may differ between runs
                parts.sort()
            self._known[id(thing)] = (hashlib.sha256(repr(parts).encode()).hexdigest(), thing)
        return self._known[id(thing)][0]


def _parts_of(thing: object) -> list[object]:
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
        case type() if _is_authors(thing.__module__):
            members = [item for item in vars(thing).items() if item[0] not in _WHEREABOUTS]
            return [thing.__bases__, *members]
        case FunctionType() if _is_authors(thing.__module__):
            return _parts_of_function(thing)
        case type() | FunctionType() | BuiltinFunctionType():  # a library's
            return [thing.__qualname__, getattr(thing, "__wrapped__", "")]
    return [inspect.getattr_static(thing, "__wrapped__", "")]  # as under functools.cache


def _parts_of_function(function: FunctionType) -> list[object]:
    parts: list[object] = [function.__code__, function.__defaults__, function.__kwdefaults__]
    for cell in function.__closure__ or ():  # players made by one factory differ only in these
        with suppress(ValueError):  # not yet assigned
            parts.append(cell.cell_contents)
    codes = [function.__code__]
    for code in codes:  # the list grows
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    steps = [step for code in codes for step in dis.get_instructions(code)]
    names = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    return parts + [function.__globals__.get(name) for name in sorted(names)]


def _is_authors(module: str | None) -> bool:
    if module == "__main__":  # under a profiler or a debugger, its file is that tool's
        return True
    top = str(module).partition(".")[0]
    if top in sys.stdlib_module_names or top == "scrabble_ref":
        return False
    file = getattr(sys.modules.get(str(module)), "__file__", None)
    return not (file and is_library(Path(file)))
