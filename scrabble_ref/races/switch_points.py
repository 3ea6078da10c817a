"""Rewriting the author's code so that the scheduler can switch threads in it.

    def work(self):                    def work(self):
        if self.job and ready():           __switch__(site)
            self.best = search()           if self.job and (__switch__(site) or ready()):
                                               __switch__(site)
                                               self.best = __switch__(site, search())

Each site is a constant, so the code carries all that a trace shows. Libraries are left as they
are, and so is the top level of a module.
"""

import ast
import linecache
import warnings
from collections.abc import Iterator
from functools import cache
from importlib.util import decode_source
from operator import attrgetter
from pathlib import PurePath
from types import CodeType
from typing import Any

SWITCH, COUNT, ENTER_LOOP, TURN_LOOP = "__switch__", "__count__", "__enter_loop__", "__turn_loop__"
"""The names of four built-in functions, which only the race finder's process has."""

_LONGEST_TEXT = 120
_DO_NOTHING = (ast.Pass, ast.Global, ast.Nonlocal, ast.Try, ast.FunctionDef, ast.AsyncFunctionDef)


@cache  # every schedule imports the player afresh
def compile_with_switch_points(source: bytes | str, path: str) -> CodeType:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(source, path)
        text = source if isinstance(source, str) else decode_source(source)
        tree = _Rewriter(PurePath(path).name, text.split("\n")).visit(tree)
        return compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True)


def with_switch_points(code: CodeType) -> CodeType:
    """For a function that has been compiled already. Without its source, it stays as it is."""
    try:
        source = "".join(linecache.getlines(code.co_filename))
        twins = _functions_in(compile_with_switch_points(source, code.co_filename))
    except SyntaxError:
        return code
    identity = attrgetter("co_qualname", "co_firstlineno", "co_freevars")
    return next((twin for twin in twins if identity(twin) == identity(code)), code)


def _functions_in(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _functions_in(constant)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, file: str, lines: list[str]) -> None:
        self._file = file
        self._lines = lines
        self._function = ""
        """The one whose body is being rewritten, if any."""

    def visit(self, node: Any) -> Any:
        outer = self._function
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)):
            self._function = getattr(node, "name", outer or "lambda")
        elif isinstance(node, ast.ClassDef):
            self._function = ""
        counters = _counters_in(node) if isinstance(node, ast.While) else ()
        self.generic_visit(node)
        if self._function:
            self._split(node, counters)
        self._function = outer
        if not outer or not isinstance(node, ast.stmt) or _does_nothing(node):
            return node
        name = ENTER_LOOP if isinstance(node, ast.While) else SWITCH  # a loop switches in its test
        return [ast.copy_location(ast.Expr(self._call(name, node)), node), node]

    def _split(self, node: ast.AST, counters: tuple[str, ...]) -> None:
        """Add the switch points that lie within a line."""
        match node:
            case ast.While(test=test):
                turn = self._call(TURN_LOOP, node, ast.Constant(counters))  # type: ignore[arg-type]
                node.test = ast.BoolOp(ast.Or(), [turn, test])
            case ast.For() | ast.comprehension() if _is_a_range(node.iter):
                node.iter = ast.Call(ast.Name(COUNT, ast.Load()), [node.iter], [])
            case ast.BoolOp(values=[first, *others]):
                node.values = [first, *map(self._before, others)]
            case ast.IfExp() | ast.Lambda():
                node.body = self._before(node.body)
            case ast.comprehension(iter=ast.Name() | ast.Attribute() | ast.Call(ast.Attribute())):
                # Another thread may change that collection. A range() is left to run at full speed.
                node.ifs.insert(0, self._call(SWITCH, node.iter, ast.Constant(True)))
            case (
                ast.AugAssign(target=ast.Attribute() | ast.Subscript())
                | ast.Assign(targets=[ast.Attribute() | ast.Subscript()], value=ast.Call())
            ):
                node.value = self._call(SWITCH, node, node.value)

    def _before(self, value: ast.expr) -> ast.expr:
        return ast.copy_location(ast.BoolOp(ast.Or(), [self._call(SWITCH, value), value]), value)

    def _call(self, name: str, place: ast.stmt | ast.expr, *arguments: ast.expr) -> ast.expr:
        text = self._lines[place.lineno - 1].strip()[:_LONGEST_TEXT]
        site: Any = (self._file, place.lineno, self._function, text)
        call = ast.Call(ast.Name(name, ast.Load()), [ast.Constant(site), *arguments], [])
        return ast.copy_location(call, place)


def _is_a_range(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "id", "") == "range"


def _does_nothing(statement: ast.stmt) -> bool:
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_docstring or isinstance(statement, _DO_NOTHING)


def _counters_in(loop: ast.While) -> tuple[str, ...]:
    """The names that a loop adds to and never reads."""
    added_to, read = set(), set()
    for node in ast.walk(loop):
        match node:
            case ast.AugAssign(target=ast.Name(id=name) | ast.Attribute(attr=name)):
                added_to.add(name)
            case ast.Name(id=name, ctx=ast.Load()) | ast.Attribute(attr=name, ctx=ast.Load()):
                read.add(name)
    return tuple(sorted(added_to - read))
