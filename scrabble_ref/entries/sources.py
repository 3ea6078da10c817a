"""Reading an entry's Python files without running them."""

import ast
import codecs
import threading
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from scrabble_ref.errors import ScrabbleError

PREFERRED = "player.py"
"""Of several files with a player, the one that plays."""

_TAKE_A_MODULE = {"import_module", "__import__", "files", "read_text", "read_binary", "get_data"}
"""Functions of importlib, importlib.resources and pkgutil whose first argument names a module."""

# Neither catch_warnings nor, in Python 3.11, ast.parse may run in two threads at once.
_parsing = threading.Lock()


def parse(path: Path, source: bytes | None = None) -> ast.Module:
    try:
        source = path.read_bytes() if source is None else source
        refuse_utf_16(path, source)
        with _parsing, warnings.catch_warnings(action="ignore"):
            return ast.parse(source, str(path))
    except SyntaxError as error:
        raise ScrabbleError(syntax_message(error, path)) from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise ScrabbleError(f"{path.name} is not Python source: {error}.") from None
    except OSError as error:
        raise ScrabbleError(f"{path.name}: {error.strerror}.") from None


def refuse_utf_16(path: Path, source: bytes) -> None:
    """PowerShell's `>` and Notepad's "Unicode" write it. Python would speak of null bytes."""
    if source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ScrabbleError(
            f"{path.name} is saved as UTF-16, which Python cannot read. Save it as UTF-8."
        )


def syntax_message(error: SyntaxError, path: Path) -> str:
    file = Path(error.filename or path).name
    return f"{type(error).__name__} in {file}, line {error.lineno or 1}: {error.msg}"


class Players(NamedTuple):
    files: list[str]
    """Those that seem to define a player, or that cannot be parsed and may."""
    without_bases: list[str]
    """The same, but for those whose players other files build on."""
    unparsed: list[str]


def find_players(sources: Mapping[str, bytes]) -> Players:
    """Only these files are imported, so that an entry's scripts and tests never run."""
    definitions, unparsed = {}, []
    for name in sorted(filter(may_hold_a_player, sources)):
        try:
            definitions[name] = list(_definitions(parse(Path(name), sources[name])))
        except ScrabbleError:
            unparsed.append(name)
    known = {"PlayScrabble", "player"}
    found: dict[str, set[str]] = {}
    size = 0
    while size < len(known):  # a subclass of a subclass is found on a later pass
        size = len(known)
        for file, defined in definitions.items():
            if names := {name for name, uses in defined if uses & known}:
                found[file] = names
                known |= names
    # Without its null bytes, a file in UTF-16 can be searched too.
    broken = [name for name in unparsed if b"scrabble_ref" in sources[name].replace(b"\0", b"")]

    def is_base(file: str) -> bool:
        others = [uses for other in found if other != file for _, uses in definitions[other]]
        return bool((found[file] - {"player"}) & set().union(*others))

    leaves = [file for file in found if not is_base(file)] or list(found)
    return Players(sorted([*found, *broken]), sorted(leaves + broken), unparsed)


def may_hold_a_player(name: str) -> bool:
    path = PurePosixPath(name)
    return path.suffix.lower() == ".py" and not is_test(name) and not path.name.startswith(".")


def is_test(path: str) -> bool:
    stem = PurePosixPath(path).stem
    return stem.startswith("test_") or stem.endswith("_test")


def _definitions(tree: ast.Module) -> Iterator[tuple[str, set[str]]]:
    """Each name that `tree` defines, with the names that it subclasses, or is decorated with."""
    nodes = list(ast.walk(tree))
    aliases = [(node.asname, node.name) for node in nodes if isinstance(node, ast.alias)]
    for node in nodes:
        match node:
            case ast.ClassDef(name=name, bases=uses):
                pass
            case ast.FunctionDef(name=name, decorator_list=uses):
                pass
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call() as call):
                uses = [call] if _last_name(call) == "player" else []
            case _:
                continue
        if used := set(map(_last_name, uses)):
            yield name, used | {real for alias, real in aliases if alias in used}


def imports(tree: ast.Module, *, members: bool = False) -> Iterator[str]:
    """The modules that `tree` imports by their full names.

    With `members`, `from a import b` gives `a.b` and not `a`, as `b` may be a module too.
    """
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=aliases):
                yield from (alias.name for alias in aliases)
            case ast.ImportFrom(module=str(name), level=0, names=aliases):
                yield from [f"{name}.{alias.name}" for alias in aliases] if members else [name]
            case ast.Call() if module := module_named_by(node):
                yield module


def module_named_by(call: ast.Call) -> str | None:
    match call.args:
        case [ast.Constant(value=str(name)), *_] if _last_name(call) in _TAKE_A_MODULE:
            return name if all(map(str.isidentifier, name.split("."))) else None
    return None


def needs_package(tree: ast.Module, package: str, neighbours: set[str]) -> bool:
    """Whether `tree` reaches for more of its package than the modules beside it."""
    for node in ast.walk(tree):
        match node:
            case ast.Name(id="__package__") | ast.ImportFrom(level=2 | 3 | 4):
                return True
            case ast.ImportFrom(module=None, names=aliases):
                if any(alias.name not in neighbours for alias in aliases):
                    return True
    # In `bot/bot.py`, a plain `import bot` may mean either, and the file is nearer.
    return any(
        name.startswith(f"{package}.") or (name == package and package not in neighbours)
        for name in imports(tree)
    )


def _last_name(node: ast.expr) -> str:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=inner) | ast.Subscript(value=inner):
            return _last_name(inner)
    return ""
