"""What an entry's Python files import, name and define. None of them runs here."""

import ast
import sys
import threading
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.machinery import PathFinder
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from scrabble_ref.entries.limits import MOST_FILES

_IMPORTERS = {"import_module", "__import__"}
_TAKE_A_MODULE = {*_IMPORTERS, "files", "read_text", "read_binary", "get_data"}
"""Functions of importlib, importlib.resources and pkgutil whose first argument names a module."""

# Neither catch_warnings nor, in Python 3.11, ast.parse may run in two threads at once.
_parsing = threading.Lock()


class Import(NamedTuple):
    """`from ..a import b` has the module `a`, the member `b` and the level 2."""

    line: int
    runs: bool
    """False under a main guard or TYPE_CHECKING, and for a call that only reads a resource."""
    module: str
    member: str = ""
    level: int = 0
    by_call: bool = False

    @property
    def name(self) -> str:
        """With the member, as that may be a module too."""
        return f"{self.module}.{self.member}".strip(".")

    @property
    def top(self) -> str:
        return self.name.partition(".")[0]


@dataclass
class Source:
    """A file that cannot be parsed has none of these things. The loader will say what is wrong."""

    is_parsed: bool
    imports: list[Import] = field(default_factory=list)
    strings: list[str] = field(default_factory=list)
    docstrings: list[str] = field(default_factory=list)
    definitions: list[tuple[str, set[str]]] = field(default_factory=list)
    """Each name that it defines, with the names that it subclasses, or is decorated with."""
    names_its_package: bool = False


def parse(content: bytes) -> ast.Module | None:
    try:
        with _parsing, warnings.catch_warnings(action="ignore"):
            return ast.parse(content)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


@lru_cache(maxsize=MOST_FILES)  # reading one entry asks about each of its files several times
def scan(content: bytes) -> Source:
    tree = parse(content)
    source, aliases = Source(tree is not None), dict[str, str]()
    for node, runs in _walk(tree):
        match node:
            case ast.Import(names=names):
                source.imports += [Import(node.lineno, runs, alias.name) for alias in names]
            case ast.ImportFrom(module=module, names=names, level=level):
                for alias in names:
                    source.imports += [Import(node.lineno, runs, module or "", alias.name, level)]
            case ast.Call(args=[ast.Constant(value=str(name)), *_]):
                function = _last_name(node)
                if function in _TAKE_A_MODULE and all(map(str.isidentifier, name.split("."))):
                    runs = runs and function in _IMPORTERS
                    source.imports.append(Import(node.lineno, runs, name, by_call=True))
            case ast.Expr(value=ast.Constant(value=str(text))):
                source.docstrings.append(text)
            case ast.Constant(value=str(text)):
                source.strings.append(text)
            case ast.alias(name=real, asname=str(other)):
                aliases[other] = real
            case ast.ClassDef(bases=uses) | ast.FunctionDef(decorator_list=uses) if uses:
                source.definitions.append((node.name, set(map(_last_name, uses))))
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call() as call):
                if _last_name(call) == "player":
                    source.definitions.append((name, {"player"}))
            case ast.Name(id="__package__"):
                source.names_its_package = True
    for _, used in source.definitions:
        used |= {aliases[name] for name in used if name in aliases}
    return source


def _walk(tree: ast.AST | None) -> Iterator[tuple[ast.AST, bool]]:
    """Each node in order, and whether it can run in play. A docstring is not looked into."""
    stack = [(tree, True)] if tree else []
    while stack:
        node, runs = stack.pop()
        yield node, runs
        dead: set[ast.AST] = set()
        match node:
            case ast.Expr(value=ast.Constant()):
                continue
            case ast.If(test=test, body=body) if _is_never_true(test):
                dead = set(body)
        stack += [(n, runs and n not in dead) for n in reversed([*ast.iter_child_nodes(node)])]


def _is_never_true(test: ast.expr) -> bool:
    match test:
        case ast.Name(id="TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING"):
            return True
        case ast.Compare(ast.Name(id="__name__"), [ast.Eq()], [ast.Constant(value="__main__")]):
            return True
    return False


def _last_name(node: ast.expr) -> str:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=inner) | ast.Subscript(value=inner):
            return _last_name(inner)
    return ""


def is_test(path: str) -> bool:
    stem = PurePosixPath(path).stem
    return stem.startswith("test_") or stem.endswith("_test")


def may_be_own(name: str) -> bool:
    """Whether `import name` can mean an entry's file. The standard library always wins."""
    return bool(name) and name not in sys.stdlib_module_names and name != "scrabble_ref"


def is_neighbour(name: str, folder: Path) -> bool:
    """Whether `import name` means a module in `folder`."""
    if not may_be_own(name):
        return False
    if (folder / f"{name}.py").is_file() or (folder / name / "__init__.py").is_file():
        return True
    # As in Python itself, a folder with no __init__.py gives way to an installed package.
    return (folder / name).is_dir() and not getattr(PathFinder.find_spec(name), "origin", None)
