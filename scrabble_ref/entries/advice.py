"""What to write instead, for the mistakes that authors often make in a player.

Many authors know this design in Java, and call its methods by their names there. Python's own
message says only that a name is missing. The advice is chosen by the exception's type, its
attributes and the module that raised it, and is added to that message.

A method that is misspelt, `async` or a generator raises nothing: it just never runs. The loader
asks about those before the game.
"""

import inspect
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from scrabble_ref.core.faults import fault_from
from scrabble_ref.core.function_player import FunctionPlayer, Player, Turn
from scrabble_ref.core.player import PlayScrabble, Seat, TileQueue
from scrabble_ref.entries.imports import scan
from scrabble_ref.entries.modules import OWNER, Modules, is_an_entrys_process
from scrabble_ref.game.events import Fault

_SIGNATURES = {
    "start_competition": "start_competition(self, seat)",
    "set_dictionary": "set_dictionary(self, dictionary)",
    "stop_playing": "stop_playing(self)",
}
"""The methods that the referee calls."""
METHODS = {name.replace("_", ""): name for name in _SIGNATURES}
"""The same, by their names in lower case with no underscores."""

# The keys are names as `_plain` gives them, so each covers getQueue, get_queue and GetQueue.
_ON_THE_SEAT = {
    **dict.fromkeys(["getqueue", "queue", "take"], "Write seat.queue.get() to take a tile."),
    **dict.fromkeys(["submitsolution", "submit"], "Write seat.submit(board) to hand in a board."),
    **dict.fromkeys(["getletters", "gettiles"], "The letters are the string seat.tiles."),
    "getdictionary": "The word list is seat.dictionary.",
}
_ON_THE_QUEUE = {
    "take": "Write seat.queue.get(), which waits for the next draw.",
    **dict.fromkeys(
        ["poll", "getnowait"], "Write seat.queue.get(timeout=0), which may raise queue.Empty."
    ),
    **dict.fromkeys(
        ["isempty", "peek", "size", "qsize"], "Write seat.queue.empty() to look for a new tile."
    ),
}
_ON_A_TURN = {
    **dict.fromkeys(["submitsolution", "submit"], "A function player returns its board."),
    **dict.fromkeys(["getqueue", "queue"], "Call turn.checkpoint() to notice a new tile."),
    **dict.fromkeys(["getletters", "gettiles", "letters"], "The letters are turn.tiles."),
}
_OF_LETTERS = {"letters", "rack", "size", "length", "get", "add", "toarray", "charat"}
_BASE_CLASS = "A player subclasses PlayScrabble: from scrabble_ref import PlayScrabble."
_WHAT_WORKS = "The pools, Queue, Pipe, Lock, Event, Value and Array of multiprocessing do work."
_NO_SHARED_MEMORY = f"A confined player cannot use /dev/shm, as shared_memory does. {_WHAT_WORKS}"
_NO_MANAGER = f"A confined player cannot open the socket that a Manager needs. {_WHAT_WORKS}"
_ALWAYS_FORKS = "A confined player's pools always fork, so leave out max_tasks_per_child."
_POOL_IN_A_THREAD = (
    "A new process may be unable to import a player that runs in a thread. Add --isolation process "
    "to your own command. For a contest that plays in threads, use a pool of threads."
)
_NO_DEBUGGER = (
    "A process has no debugger, so hand in no breakpoint. To reach one, name the player's .py "
    "file, from the folder that holds it: scrabble-ref play FILE.py --isolation thread"
)


def advised_fault(error: BaseException) -> Fault:
    """The fault for a player's exception, with any advice after its message."""
    fault = fault_from(error)
    advice = advice_for(error)
    return replace(fault, message=f"{fault.message}. {advice}") if advice else fault


@contextmanager
def advice_as_note() -> Iterator[None]:
    """For an exception that reaches the author itself: its traceback will end with any advice."""
    try:
        yield
    except Exception as error:
        if advice := advice_for(error):
            error.add_note(advice)
        raise


def advice_for(error: BaseException) -> str | None:
    """Never raises, though it looks at a player's objects: that would end a rival's game."""
    try:
        match error:
            case AttributeError(obj=ModuleType(__name__=module)):
                return _for_hidden_module(module, _owner_of(error))
            case AttributeError(name=str(name), obj=owner):
                return _for_attribute(owner, name) or _for_hidden_import(error)
            case NameError(name="IPlayScrabble"):
                return _BASE_CLASS
            case NameError(name=str(name)) if _plain(name) in ("getqueue", "submitsolution"):
                return _ON_THE_SEAT[_plain(name)]
            case ImportError(name="scrabble_ref") if "IPlayScrabble" in _names_used(error):
                return _BASE_CLASS
            case ModuleNotFoundError():
                return _for_missing_module(error.name or "", _owner_of(error))
            case ImportError(name=str(module)):
                owner = _owner_of(error)
                members = (_for_misspelt(f"{module}.{name}", owner) for name in _names_used(error))
                return _for_hidden_module(module, owner) or next(filter(None, members), None)
            case NameError() | TypeError():
                return _for_hidden_import(error)
            case FileNotFoundError(filename=str(name)):
                return _for_missing_file(name, _owner_of(error))
            case PermissionError() if _modules_in(error)[-1] == "multiprocessing.shared_memory":
                return _NO_SHARED_MEMORY
            # If a Manager's server has started and died, its client sees only the end of a pipe.
            case EOFError() | PermissionError() if "multiprocessing.managers" in _modules_in(error):
                return _NO_MANAGER if is_an_entrys_process() else None
            case ValueError() if "max_tasks_per_child is incompatible" in str(error):
                return _ALWAYS_FORKS if is_an_entrys_process() else None
            case _ if type(error).__name__ == "BrokenProcessPool" and not is_an_entrys_process():
                return _POOL_IN_A_THREAD
            case _ if _modules_in(error)[-1] in ("bdb", "pdb") and is_an_entrys_process():
                return _NO_DEBUGGER
    except (Exception, SystemExit):
        pass
    return None


def why_it_cannot_play(player: Player) -> str | None:
    if isinstance(player, FunctionPlayer):
        return _why_body_never_runs(player.function, f"{player.__name__}(turn)")
    if inspect.isabstract(player):
        return _why_never_run(player, "start_competition")
    # It may have inherited a start_competition that plays, whatever else it has misspelt.
    method = inspect.getattr_static(player, "start_competition")
    return _why_body_never_runs(method, _SIGNATURES["start_competition"])


def why_parts_never_run(player: Player) -> str | None:
    if isinstance(player, FunctionPlayer):
        # A set-up function that is a generator may be meant: `turn.prepared` can be iterated.
        if not inspect.iscoroutinefunction(player.setup):
            return None
        name = getattr(player.setup, "__name__", "setup")
        return _why_body_never_runs(player.setup, f"{name}(dictionary)")
    return " ".join(filter(None, (_why_never_run(player, name) for name in _SIGNATURES))) or None


def _for_attribute(owner: object, name: str) -> str | None:
    plain = _plain(name)
    match owner:
        case TileQueue():
            return _ON_THE_QUEUE.get(plain)
        case Turn():
            return _ON_A_TURN.get(plain)
        case Seat() if plain in _OF_LETTERS or hasattr("", name) or hasattr([], name):
            return "The seat is not the letters. They are the string seat.tiles."
        case Seat():
            return _ON_THE_SEAT.get(plain)
        case PlayScrabble() | super() if METHODS.get(plain, name) != name:
            return f"Here it is spelt {METHODS[plain]}."
        case PlayScrabble() | super() if plain in _ON_THE_SEAT:
            return f"{_ON_THE_SEAT[plain]} The seat is the argument of start_competition."
        case PlayScrabble():
            # What it lacks is likely to be what its set-up would have made.
            return _why_never_run(type(owner), "set_dictionary")
    return None


def _owner_of(error: BaseException) -> Modules | None:
    """The entry in whose code it was raised."""
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    return next((frame.f_builtins[OWNER] for frame in frames if OWNER in frame.f_builtins), None)


def _for_missing_file(name: str, owner: Modules | None) -> str | None:
    """Why a path that works on its author's machine does not work in the entry's copy."""
    if not owner or not owner.entry.unpacked_in:
        return None
    root, path = owner.entry.unpacked_in.resolve(), Path(name.replace("\\", "/")).resolve()
    if not path.is_relative_to(root) or (path.exists() and "\\" not in name):
        return None
    for found in root.rglob("*"):
        if str(found).lower() == str(path).lower():
            return (
                f"The entry has {found.relative_to(root).as_posix()}. "
                "Here capitals matter, and paths are written with /."
            )
    if any(part.startswith(".") for part in path.relative_to(root).parts):
        return "An entry's copy lacks hidden files. Give it a name that does not start with a dot."
    return None


def _for_hidden_module(name: str, owner: Modules | None) -> str | None:
    """Run as a script, the author's file would have won over the standard library's."""
    top = name.partition(".")[0]
    if not owner or top not in sys.stdlib_module_names:
        return None
    for file in owner.files_named_like(top):
        if file in (top, f"{top}.py"):
            return (
                f"The entry's {file} has the name of the standard library's {top}, which is "
                f"imported in its place. Rename {file}."
            )
    return None


def _for_hidden_import(error: BaseException) -> str | None:
    """As when `Queue` is not the author's own, and so lacks a method."""
    frames = [f for f, _ in traceback.walk_tb(error.__traceback__) if OWNER in f.f_builtins]
    imports = scan(Path(frames[-1].f_code.co_filename).read_bytes()).imports if frames else []
    clashes = (_for_hidden_module(i.top, _owner_of(error)) for i in imports if not i.level)
    return next(filter(None, clashes), None)


def _for_misspelt(name: str, owner: Modules | None) -> str | None:
    meant = name.rpartition(".")[2]
    for file in owner.files_named_like(name) if owner else []:
        if file.lower().endswith(".txt"):
            return f"The entry has {file}. Rename it to {meant}.py."
        if file not in (meant, f"{meant}.py"):
            return f"The entry has {file}. In an import, capitals matter."
    return None


def _for_missing_module(name: str, owner: Modules | None) -> str | None:
    if not owner:
        return None
    if advice := _for_hidden_module(name, owner) or _for_misspelt(name, owner):
        return advice
    root = owner.entry.unpacked_in
    if not root or owner.owns(name) or not any(root.rglob("requirements.txt")):
        return None
    return (
        "Its requirements.txt is not installed: the referee installs nothing. Do without those "
        "packages, or ask the organiser to install them."
    )


def _why_never_run(player: type, method: str) -> str | None:
    """Why what `player` has written for one of `_SIGNATURES` would not run, and what to write."""
    for base in player.__mro__:
        if base is PlayScrabble:
            continue  # its methods do nothing, and a mixin may come after it
        if method in vars(base):
            return _why_body_never_runs(vars(base)[method], _SIGNATURES[method])
        for name, value in vars(base).items():
            if callable(value) and name[0] != "_" and METHODS.get(_plain(name)) == method:
                letters = " The letters are seat.tiles." if method == "start_competition" else ""
                return f"The referee never calls {name}. Write def {_SIGNATURES[method]}.{letters}"
    return None


def _why_body_never_runs(function: object, signature: str) -> str | None:
    """Calling a coroutine function or a generator function runs none of its body."""
    name = signature.partition("(")[0]
    if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
        return (
            f"{name} is `async def`, and the referee does not await it, so it never runs. "
            f"Write a plain def {signature} that calls asyncio.run() on your coroutine."
        )
    if inspect.isgeneratorfunction(function):
        instead = {
            "start_competition": "Write seat.submit(board) in place of yield.",
            **dict.fromkeys(["set_dictionary", "stop_playing"], "Take the yield out."),
        }.get(name, "Write return in place of yield.")
        return f"{name} has a `yield`, which makes it a generator, so it never runs. {instead}"
    return None


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _modules_in(error: BaseException) -> list[object]:
    """Those that it passed through. The last one raised it."""
    return [frame.f_globals.get("__name__") for frame, _ in traceback.walk_tb(error.__traceback__)]


def _names_used(error: BaseException) -> tuple[str, ...]:
    """An ImportError has no attribute for the missing name, but the code that failed lists it."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return frame.f_code.co_names
