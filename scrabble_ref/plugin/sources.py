"""Reading an entry's Python files without running them."""

import ast
import threading
import warnings
from pathlib import Path

from scrabble_ref.errors import ScrabbleError

# Neither catch_warnings nor, in Python 3.11, ast.parse may run in two threads at once.
_parsing = threading.Lock()


def parse(path: Path, source: bytes | None = None) -> ast.Module:
    try:
        with _parsing, warnings.catch_warnings(action="ignore"):
            return ast.parse(path.read_bytes() if source is None else source, str(path))
    except SyntaxError as error:
        raise ScrabbleError(syntax_message(error, path)) from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise ScrabbleError(f"{path.name} is not Python source: {error}.") from None
    except OSError as error:
        raise ScrabbleError(f"{path.name}: {error.strerror}.") from None


def syntax_message(error: SyntaxError, path: Path) -> str:
    file = Path(error.filename or path).name
    return f"{type(error).__name__} in {file}, line {error.lineno or 1}: {error.msg}"


def player_files(folder: Path) -> list[Path]:
    """The files of `folder` that seem to define a player. Its scripts and tests never run."""
    trees: dict[Path, ast.Module] = {}
    problems = []
    for path in sorted(filter(_may_hold_a_player, folder.iterdir())):
        try:
            trees[path] = parse(path)
        except ScrabbleError as problem:
            if path.is_file() and b"scrabble_ref" in path.read_bytes():
                raise
            problems.append(problem)
    known = {"PlayScrabble", "player"}
    found: set[Path] = set()
    size = 0
    while size < len(known):  # a subclass of a subclass is found on a later pass
        size = len(known)
        for path, tree in trees.items():
            if names := _built_on(tree, known):
                found.add(path)
                known |= names
    if problems and not found:
        raise problems[0]
    return sorted(found)


def _may_hold_a_player(path: Path) -> bool:
    is_test = path.name.startswith("test_") or path.stem.endswith("_test")
    return path.suffix.lower() == ".py" and not is_test and not path.name.startswith(".")


def _built_on(tree: ast.Module, known: set[str]) -> set[str]:
    """The names that `tree` defines by subclassing, decorating with or calling a known name."""
    aliases = {a.asname for a in ast.walk(tree) if isinstance(a, ast.alias) and a.name in known}
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.ClassDef(name=name, bases=uses):
                pass
            case ast.FunctionDef(name=name, decorator_list=uses):
                pass
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call() as call):
                uses = [call] if _last_name(call) == "player" else []
            case _:
                continue
        if any(_last_name(use) in known | aliases for use in uses):
            names.add(name)
    return names


def _last_name(node: ast.expr) -> str:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=inner) | ast.Subscript(value=inner):
            return _last_name(inner)
    return ""
