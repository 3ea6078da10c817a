"""Telling whether a class or function from a script is still the player that played before.

Its pickle will not do for that, as it differs from run to run. So this hashes what the pickle
carries: the player's code, and all the functions, classes and objects that the code names. Left out
is what may differ while the player is the same: line numbers, the order of sets and of dicts that
hold no code, and the state of random generators. Stored tournaments depend on the value.
"""

import dis
import hashlib
import inspect
import random
import sys
from collections import OrderedDict
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from enum import Enum
from functools import WRAPPER_ASSIGNMENTS
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeGuard, TypeVar

from scrabble_ref.core.faults import Origin, origin_of
from scrabble_ref.core.function_player import FunctionPlayer, Player
from scrabble_ref.entries.policy import SOLVER
from scrabble_ref.words.dictionary import Dictionary

LOCATION = ("__module__", "__firstlineno__")
"""Attributes of a class that say only where it is defined. Moving a player does not change it."""
_INCIDENTAL = (*LOCATION, "__doc__", "__slotnames__")
"""A dataclass's docstring may hold an address, and pickling an instance adds the slots' names."""


def fingerprint(player: Player) -> str:
    return hash_by_parts(player, _parts_of, lambda thing: type(thing) in (str, int, float, bool))


def is_authors(definition: type | FunctionType) -> bool:
    name = str(definition.__module__)
    if name == "__main__":  # under a profiler or a debugger, its file is that tool's
        return True
    return is_authors_module(name, getattr(sys.modules.get(name), "__file__", None))


def is_authors_module(name: str, file: str | None) -> bool:
    # Built-in modules have no file to go by. Any other without one was made at run time.
    top = name.partition(".")[0]
    if top in sys.stdlib_module_names or top == "scrabble_ref":
        return False
    return not file or origin_of(str(file)) is Origin.AUTHOR


def hash_by_parts(
    root: object, parts_of: Callable[[Any], list[object]], is_plain: Callable[[object], bool]
) -> str:
    """Hash each thing by its parts. With a stack, as a trie may be too deep for recursion."""
    known: dict[int, tuple[str, object]] = {}  # holding a thing keeps its id from being used again
    result: list[str] = []
    stack: list[tuple[object, Iterator[object], list[str]]] = [(None, iter([root]), result)]
    while not result:
        thing, parts, hashes = stack[-1]
        for part in parts:
            if is_plain(part):
                hashes.append(hex(part) if _is_too_long_to_print(part) else repr(part))
            elif id(part) in known:
                hashes.append(known[id(part)][0])
            else:
                known[id(part)] = ("itself", part)  # for code or data that names itself
                stack.append((part, iter(parts_of(part)), []))
                break
        else:
            if isinstance(thing, (set, frozenset, dict)):  # their order may differ between runs
                hashes.sort()
            known[id(thing)] = (hashlib.sha256(repr(hashes).encode()).hexdigest(), thing)
            stack.pop()
            stack[-1][2].append(known[id(thing)][0])
    return result[0]


def _is_too_long_to_print(value: object) -> TypeGuard[int]:
    """Python refuses to write over 4,300 decimal digits, and a bit set may have more."""
    return isinstance(value, int) and value.bit_length() > 14_000


def _parts_of(thing: Any) -> list[object]:
    kind = type(thing)
    if kind is dict and any(map(callable, [*thing, *thing.values()])):
        return [list(thing.items())]  # they may be strategies to try in turn, so their order counts
    if kind in (list, tuple, dict):
        return [kind.__name__, *(thing.items() if kind is dict else thing)]
    if kind in (set, frozenset):
        # A class may hold its own instances, as an Enum does. It is hashed before them, or the
        # result would depend on which of them the set happens to give first.
        return [kind.__name__, *sorted(set(map(type, thing)), key=repr), *thing]
    if kind is bytes:  # it may be the whole of a large array
        return [kind.__name__, hashlib.sha256(thing).hexdigest()]
    if thing is None:
        return []
    if kind.__module__.startswith("numpy.random"):
        return [kind]
    solver = getattr(sys.modules.get(SOLVER), "Solver", None)  # a later layer, so not imported
    if solver and solver in kind.__mro__:
        derived = solver.__init__.__code__.co_names  # what it sets is worked out from the words
        return [kind, getattr(thing, "_words", None), _attributes(thing, without=derived)]
    match thing:
        case random.Random():
            return [kind, _attributes(thing, without=["gauss_next"])]
        case FunctionPlayer():
            return [_attributes(thing, without=WRAPPER_ASSIGNMENTS)]
        case Dictionary():
            return [kind, thing.digest, thing.language]
        case TypeVar():  # cloudpickle would give it a random id
            return [kind, thing.__name__]
        case Enum():
            return [kind, thing._name_, thing._value_, vars(thing)]
        case CodeType():
            counts = (thing.co_argcount, thing.co_posonlyargcount, thing.co_kwonlyargcount)
            signature = [counts, thing.co_varnames[: counts[0] + counts[2]], thing.co_flags]
            body = [thing.co_code, thing.co_names, thing.co_consts]
            return [*body, thing.co_exceptiontable, signature]
        case ModuleType() if is_authors_module(thing.__name__, vars(thing).get("__file__")):
            return [_attributes(thing, without=[name for name in vars(thing) if name[:2] == "__"])]
        case ModuleType():
            return [thing.__name__]
        case type() if is_authors(thing):
            return [kind, thing.__bases__, _attributes(thing, without=_INCIDENTAL)]
        # From Python 3.14, it works out a class's annotations, and holds even its line number.
        case FunctionType(__name__="__annotate__"):
            return [thing.__code__]
        # A function that a library has made at run time may hold the author's code or settings.
        case FunctionType() if is_authors(thing) or "<locals>" in thing.__qualname__:
            return [*parts_of_function(thing), vars(thing)]
        case type() | FunctionType():
            return [thing.__module__, thing.__qualname__]
    # Looked up first: that gives some objects a `__dict__`, which changes how they are pickled.
    wrapped = inspect.getattr_static(thing, "__wrapped__", None)
    return [kind, wrapped, _reduced(thing)]


def _attributes(thing: object, without: Container[str]) -> list[tuple[str, object]]:
    """By name, as moving a method changes nothing."""
    return [(name, vars(thing)[name]) for name in sorted(vars(thing)) if name not in without]


def _reduced(thing: Any) -> list[object]:
    """How pickle would make the object again. What it cannot take apart, it does not carry."""
    import cloudpickle

    reduce = cloudpickle.Pickler.dispatch_table.get(type(thing))
    try:
        recipe = reduce(thing) if reduce else thing.__reduce_ex__(4)
    except Exception:
        return []
    if isinstance(recipe, str):  # it is found by this name
        return [getattr(thing, "__module__", None), recipe]
    make, arguments, state, items, pairs = (*recipe, None, None, None)[:5]
    keyed = list if isinstance(thing, OrderedDict) else dict
    return [make, arguments, state, list(items or ()), keyed(pairs or ())]


def parts_of_function(function: FunctionType) -> list[object]:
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
