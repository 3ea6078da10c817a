"""Importing an entry, and finding the one player in it."""

import importlib
import inspect
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from scrabble_ref.core.faults import LONGEST_MESSAGE, fault_from, place_of, summary
from scrabble_ref.core.function_player import FunctionPlayer, Player
from scrabble_ref.core.player import PlayScrabble
from scrabble_ref.entries import advice
from scrabble_ref.entries.entry import PREFERRED, Entry, not_found
from scrabble_ref.entries.modules import Modules, PlainModules
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.events import Fault

HOW_TO_DEFINE = "Define one subclass of PlayScrabble, or mark a function with @player."

_RUNS_LATER = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR | inspect.CO_GENERATOR


class LoadError(ScrabbleError):
    """An entry has no player that can be imported. `error` is as in a `Fault`."""

    def __init__(self, message: str, traceback: str = "", error: str = "") -> None:
        super().__init__(message)
        self.fault = Fault("import", message, traceback, error)


def load_alone(entry: Entry) -> Player:
    """As `load_player`, in a process that holds no other entry."""
    return load_player(entry, PlainModules(entry))


def load_player(entry: Entry, own: Modules) -> Player:
    """Run the entry's top-level code, and return its player."""
    if entry.player is not None:
        return require_complete(entry.player, entry.name)
    if entry.pickled is not None:
        with _explaining(Path(entry.name)):
            return require_complete(pickle.loads(entry.pickled.data), entry.name)
    if entry.path is not None:
        label, is_own = entry.path.name, own.owns
        modules = _import_files(entry, entry.path, own)
    else:
        label = str(entry.module)
        modules, is_own = [_import_module(label)], lambda name: f"{name}.".startswith(f"{label}.")
    if entry.attribute:
        return require_complete(_named(modules, entry.attribute, label), label)
    return require_complete(_the_only(modules, is_own, entry, label), label)


def _import_files(entry: Entry, path: Path, own: Modules) -> list[ModuleType]:
    with _explaining(path):
        if entry.layout is None:
            return [own.load(path)]
        modules = []
        for name in entry.layout.files:
            try:
                modules.append(own.load(path / entry.layout.folder / name))
            except (Exception, SystemExit):
                if name not in entry.layout.spare:
                    raise
        return modules


def _import_module(name: str) -> ModuleType:
    importlib.invalidate_caches()  # the module may be newer than Python's listing of its folder
    with _explaining(Path(name)):
        try:
            return importlib.import_module(name)
        except ModuleNotFoundError as error:
            if f"{name}.".startswith(f"{error.name}."):
                raise LoadError(not_found(name)) from None
            raise


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    """Turn whatever an import raises into a message with the author's file and line."""
    try:
        yield
    except MemoryError:
        raise  # a fault, as it is at any other time
    except (Exception, SystemExit) as error:
        fault = fault_from(error)
        is_ours = isinstance(error, ScrabbleError) and not place_of(error)  # no line to show
        traceback = "" if is_ours else fault.traceback
        raise LoadError(_explained(error, path), traceback, fault.error) from None


def _explained(error: BaseException, path: Path) -> str:
    kind, place = type(error).__name__, place_of(error)
    # A SyntaxError from eval() names no file, so the line that called it says more.
    if isinstance(error, SyntaxError) and (not place or os.path.isfile(error.filename or "")):
        file = Path(error.filename or path).name
        return f"{kind} in {file}, line {error.lineno or 1}: {error.msg}"
    if not place:
        return str(error) if isinstance(error, ScrabbleError) else f"{path.name}: {summary(error)}"
    detail = summary(error)[len(kind) :][:LONGEST_MESSAGE]
    if isinstance(error, SystemExit):
        detail = ": it exits while being imported. Put that under `if __name__ == '__main__':`."
    return ". ".join(filter(None, [f"{kind} in {place}{detail}", advice.advice_for(error)]))


def _players_in(modules: list[ModuleType]) -> dict[str, Player]:
    return {
        name: value
        for module in modules
        for name, value in vars(module).items()
        if isinstance(value, FunctionPlayer)
        or (isinstance(value, type) and PlayScrabble in value.__mro__[1:])
    }


def _named(modules: list[ModuleType], name: str, label: str) -> Player:
    players = _players_in(modules)
    if name not in players:
        hint = f"It has {', '.join(players)}." if players else HOW_TO_DEFINE
        raise LoadError(f"{label} has no player called {name}. {hint}")
    return players[name]


def _the_only(
    modules: list[ModuleType], is_own: Callable[[str], bool], entry: Entry, label: str
) -> Player:
    """Prefer players that the files define to imported ones, and subclasses to their bases."""
    seen: dict[Player, str] = {}
    for module in modules:
        for name, found in _players_in([module]).items():
            seen.setdefault(found, name)
    defined = {module.__name__ for module in modules}
    players = [p for p in seen if p.__module__ in defined]
    players = players or [p for p in seen if is_own(p.__module__)] or list(seen)
    players = [p for p in players if not inspect.isabstract(p)] or players
    bases = {base for p in players if isinstance(p, type) for base in p.__mro__[1:]}
    players = [p for p in players if p not in bases]
    preferred = [m for m in modules if Path(vars(m).get("__file__") or "").name == PREFERRED]
    if len(players) > 1:
        players = [p for p in players if p.__module__ in (m.__name__ for m in preferred)] or players
    if not players:
        raise LoadError(f"{label}: no player found. {HOW_TO_DEFINE}")
    if len(players) > 1:
        listed = ", ".join(seen[p] + _located(p) for p in players)
        raise LoadError(
            f"{label} has several players: {listed}. Keep one, or choose one "
            + _how_to_choose(players[0], seen[players[0]], entry, label)
        )
    return players[0]


def _how_to_choose(player: Player, name: str, entry: Entry, label: str) -> str:
    file = getattr(sys.modules.get(player.__module__), "__file__", None)
    if entry.layout is None and entry.unpacked_in and file:  # only an organiser could name it
        return f'in a folder, with a player.toml beside it: player = "{label}:{name}"'
    if entry.layout is None or file is None:
        return f"as {label}:{name}."
    return f'in a player.toml beside it: player = "{Path(file).name}:{name}"'


def require_complete(player: Player, label: str) -> Player:
    """Refuse a player that could never hand in a board."""
    cause = advice.why_it_cannot_play(player) if _is_unusual(player) else None
    if isinstance(player, type) and inspect.isabstract(player):
        missing = ", ".join(sorted(player.__abstractmethods__))
        message = f"{label}: {player.__name__}{_located(player)} must define {missing}."
        raise LoadError(f"{message} {cause}" if cause else message)
    if cause:
        raise LoadError(f"{label}: {player.__name__}{_located(player)} cannot play. {cause}")
    return player


def warning_about(player: Player) -> str | None:
    """Which of a player's optional methods would never run. It may well play without them."""
    cause = advice.why_parts_never_run(player) if _is_unusual(player) else None
    return cause and f"{player.__name__}{_located(player)}: {cause}"


def _is_unusual(player: Player) -> bool:
    """Whether it has a coroutine, a generator or another spelling of a method that we call."""
    owners = player.__mro__ if isinstance(player, type) else [player]
    return any(
        advice.METHODS.get(name.replace("_", "").lower(), name) != name
        or (inspect.isfunction(value) and value.__code__.co_flags & _RUNS_LATER)
        for owner in owners
        if owner not in PlayScrabble.__mro__
        for name, value in vars(owner).items()
        if name[:1] != "_"
    )


def _located(player: Player) -> str:
    """` (ada.py, line 3)`, or nothing if the source cannot be found."""
    source = player.function if isinstance(player, FunctionPlayer) else player
    try:
        file, line = inspect.getfile(source), inspect.getsourcelines(source)[1]
    except (OSError, TypeError):
        return ""
    return f" ({Path(file).name}, line {line})"
