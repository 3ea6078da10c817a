"""Importing an entry and finding the one player in it."""

import importlib
import inspect
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.plugin.entry import Entry, not_found
from scrabble_ref.plugin.faults import LONGEST_MESSAGE, place_of, summary
from scrabble_ref.plugin.namespace import Namespace
from scrabble_ref.plugin.player import PlayScrabble
from scrabble_ref.plugin.sources import player_files, syntax_message
from scrabble_ref.plugin.turn import FunctionPlayer, Player

HOW_TO_DEFINE = "Define one subclass of PlayScrabble, or mark a function with @player."


class LoadError(ScrabbleError):
    """An entry has no player that can be imported."""


def namespace_for(entry: Entry) -> Namespace:
    if entry.path is not None and entry.path.is_dir():
        return Namespace(entry.path)
    if entry.path is None:
        return Namespace(None)
    return Namespace(None if entry.alone else entry.path.parent)


def load_player(entry: Entry, namespace: Namespace) -> Player:
    """Run the entry's top-level code, and return its player."""
    if entry.player is not None:
        return _complete(entry.player, entry.name)
    if entry.pickled is not None:
        with _explaining(Path(entry.name)):
            return _complete(pickle.loads(entry.pickled.data), entry.name)
    if entry.path is not None:
        label, is_own = entry.path.name, namespace.owns
        modules = _import_files(entry.path, namespace)
    else:
        label = str(entry.module)
        modules, is_own = [_import_module(label)], lambda name: f"{name}.".startswith(f"{label}.")
    if entry.attribute:
        return _complete(_named(modules, entry.attribute, label), label)
    return _complete(_the_only(modules, is_own, label), label)


def _import_files(path: Path, namespace: Namespace) -> list[ModuleType]:
    with _explaining(path):
        files = player_files(path) if path.is_dir() else [path]
        return [namespace.load(file) for file in files]


def _import_module(name: str) -> ModuleType:
    # A console script, unlike `python -m`, does not search the current folder by itself.
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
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
        raise LoadError(_explained(error, path)) from None


def _explained(error: BaseException, path: Path) -> str:
    place = place_of(error)
    # A SyntaxError from eval() names no file, so the line that called it says more.
    if isinstance(error, SyntaxError) and (not place or os.path.isfile(error.filename or "")):
        return syntax_message(error, path)
    if not place:
        return str(error) if isinstance(error, ScrabbleError) else f"{path.name}: {summary(error)}"
    kind, colon, detail = summary(error).partition(": ")
    if isinstance(error, SystemExit):
        colon = ": "
        detail = "it exits while being imported. Put that under `if __name__ == '__main__':`."
    return f"{kind} in {place}{colon}{detail[:LONGEST_MESSAGE]}"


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
        advice = f"It has {', '.join(players)}." if players else HOW_TO_DEFINE
        raise LoadError(f"{label} has no player called {name}. {advice}")
    return players[name]


def _the_only(modules: list[ModuleType], is_own: Callable[[str], bool], label: str) -> Player:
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
    if not players:
        raise LoadError(f"{label}: no player found. {HOW_TO_DEFINE}")
    if len(players) > 1:
        listed = ", ".join(seen[p] + _located(p) for p in players)
        raise LoadError(
            f"{label} has several players: {listed}. "
            f"Keep one, or choose one as {label}:{seen[players[0]]}."
        )
    return players[0]


def _complete(player: Player, label: str) -> Player:
    if isinstance(player, type) and inspect.isabstract(player):
        missing = ", ".join(sorted(player.__abstractmethods__))
        raise LoadError(f"{label}: {player.__name__}{_located(player)} must define {missing}.")
    return player


def _located(player: Player) -> str:
    """` (ada.py, line 3)`, or nothing if the source cannot be found."""
    source = player.function if isinstance(player, FunctionPlayer) else player
    try:
        file, line = inspect.getfile(source), inspect.getsourcelines(source)[1]
    except (OSError, TypeError):
        return ""
    return f" ({Path(file).name}, line {line})"
