"""Finding entries that are the same but for comments, layout and names. None of their code runs.

Code is reduced to its *shape*, which is its syntax without any names or strings, and to those names
and strings in order. A dictionary groups the entries by shape, so the work grows in step with the
class. Within a group, two entries are copies if they differ only in names that each made up itself:
`rack` for `tiles` is a renaming, and `min` for `max` is not.

What is found is for the organiser alone. It must stay out of the standings and the database, from
which the reports are made.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath

from scrabble_ref.bundled import PACKAGE, STYLES, bundled, starter_template
from scrabble_ref.contest.intake import Intake
from scrabble_ref.decoding import decode
from scrabble_ref.entries.files import real_files
from scrabble_ref.entries.imports import parse

Shape = tuple[object, ...]

MOST_BYTES = 2**20
"""An entry with more code than this is compared byte for byte, as parsing it would be slow."""

_SLASH_COMMENTS = {".c", ".cc", ".cjs", ".cpp", ".cs", ".go", ".h", ".hpp", ".java", ".js", ".kt"}
_SLASH_COMMENTS |= {".mjs", ".rs", ".scala", ".swift", ".ts", ".zig"}
_HASH_COMMENTS = {".jl", ".pl", ".py", ".r", ".rb"}
_NOT_THE_PLAYER = re.compile(r"(^|/)(tests?/|node_modules/|target/|test_|conftest\.)|_test\.\w+$")
_TOKEN = r"""
    | (?P<string> "(?:\\.|[^"\\\n])*+"? | '(?:\\.|[^'\\\n]){0,200}+' )
    | (?P<keyword> (?:if|else|for|while|return|break|continue|true|false)\b )
    | (?P<name> [^\W\d]\w* )
    | (?P<other> \w+ | \S )
"""


@dataclass
class _Code:
    shapes: list[Shape] = field(default_factory=list)
    """One for each top-level statement of Python, or for a whole file of another kind."""
    names: list[str] = field(default_factory=list)
    own: set[str] = field(default_factory=set)
    """The names that its author was free to choose."""

    def owns(self, name: str) -> bool:
        """A string such as "./trie.js" goes by the name of the file."""
        return re.split("[./]", name.lstrip("./"))[0] in self.own

    def is_renaming_of(self, other: "_Code") -> bool:
        return self.shapes == other.shapes and all(
            mine == theirs or (self.owns(mine) and other.owns(theirs))
            for mine, theirs in zip(self.names, other.names, strict=True)
        )


def copies_in(intake: Intake) -> list[str]:
    """One sentence for each group of copies."""
    codes = dict(_handed_in(intake))
    same_as: dict[str, list[str]] = defaultdict(list)
    holders: dict[str, list[str]] = defaultdict(list)
    for name, code in list(codes.items()):
        if original := next((what for what, ours in _players() if code.is_renaming_of(ours)), None):
            same_as[original].append(name)
            del codes[name]
            continue
        shapes = set(code.shapes)
        for original in dict.fromkeys(what for what, parts in _borrowable() if parts <= shapes):
            holders[original].append(name)
    same = "but for comments, layout and names"
    return [
        *(f"The same as {what}, {same}: {', '.join(who)}." for what, who in same_as.items()),
        *(f"A copy of {what} is part of: {', '.join(who)}." for what, who in holders.items()),
        *(f"The same code, {same}: {', '.join(who)}." for who in _groups(codes) if len(who) > 1),
    ]


def _handed_in(intake: Intake) -> Iterator[tuple[str, _Code]]:
    """Not the bundled players, objects from a script, or a file that is entered a second time."""
    seen = set()
    for name, snapshot in intake.snapshots.items():
        given = intake.given[name]
        if (given.path or given.module) not in seen and not (given.is_bundled or snapshot.pickled):
            seen.add(given.path or given.module)
            files = real_files(snapshot.files)
            code = _code_of({path: file.content for path, file in files.items()})
            if code.shapes:
                yield name, code


def _groups(codes: Mapping[str, _Code]) -> list[list[str]]:
    by_shape: dict[tuple[Shape, ...], list[list[str]]] = defaultdict(list)
    for name, code in codes.items():
        groups = by_shape[tuple(code.shapes)]
        if group := next((g for g in groups if code.is_renaming_of(codes[g[0]])), None):
            group.append(name)
        else:
            groups.append([name])
    return [group for groups in by_shape.values() for group in groups]


@cache
def _players() -> list[tuple[str, _Code]]:
    """The players that we hand out."""
    sources = [(f"the bundled player {path.stem}", path.read_bytes()) for path in _player_files()]
    names = {"file": "mine.py", "function": "mine", "Class": "Mine"}
    sources += [("the untouched starter", starter_template(s, **names).encode()) for s in STYLES]
    return [(what, _code_of({"mine.py": source})) for what, source in sources]


@cache
def _borrowable() -> list[tuple[str, set[Shape]]]:
    """The functions and classes of each of our files that would be a head start."""
    files = {path: f"the bundled player {path.stem}" for path in _player_files()}
    files |= dict.fromkeys((PACKAGE / "solver").glob("*.py"), "the solver's source")
    found = []
    for path, what in files.items():
        shapes = _file_code(path.name, path.read_bytes()).shapes
        if parts := {shape for shape in shapes if shape[0] in (ast.FunctionDef, ast.ClassDef)}:
            found.append((what, parts))
    return found


def _player_files() -> list[Path]:
    return sorted(bundled("players").glob("*.py"))


def _code_of(files: Mapping[str, bytes]) -> _Code:
    """The code of a whole entry. Tests and data do not count, unless it has no source."""
    sources = {
        path: content
        for path, content in files.items()
        if PurePosixPath(path).suffix.lower() in _SLASH_COMMENTS | _HASH_COMMENTS
        and not (len(files) > 1 and _NOT_THE_PLAYER.search(path))
    }
    if not sources or sum(map(len, sources.values())) > MOST_BYTES:
        return _Code([(content,) for content in sorted((sources or files).values())])
    whole = _Code(own={part for path in files for part in re.split("[./]", path) if part})
    codes = [_file_code(path, content) for path, content in sources.items()]
    for code in sorted(codes, key=lambda code: hash(tuple(code.shapes))):  # whatever their names
        whole.shapes += code.shapes
        whole.names += code.names
        whole.own |= code.own
    return whole


def _file_code(path: str, content: bytes) -> _Code:
    suffix = PurePosixPath(path).suffix.lower()
    if suffix == ".py" and (tree := parse(content)):  # a broken file still has tokens
        return _python_code(tree)
    comment = r"\#[^\n]*" if suffix in _HASH_COMMENTS else r"//[^\n]* | /\*.*?(?:\*/|\Z)"
    return _token_code(decode(content)[0], comment)


def _token_code(text: str, comment: str) -> _Code:
    """Without a parser, any name may be the author's own, so only strings are kept to compare."""
    shape, strings = [], []
    for token in re.finditer(comment + _TOKEN, text, re.VERBOSE | re.DOTALL):
        if token.lastgroup in ("keyword", "other"):
            shape.append(token[0])
        elif token.lastgroup:
            shape.append(f"<{token.lastgroup}>")
        if token.lastgroup == "string":
            strings.append(token[0][1:-1])
    return _Code([tuple(shape)] if shape else [], strings)


def _python_code(tree: ast.Module) -> _Code:
    code = _Code()
    aliases = {a.asname: a.name for a in ast.walk(tree) if isinstance(a, ast.alias) and a.asname}
    for statement in filter(_matters, tree.body):
        shape: list[object] = []
        # A stack, because a long chain such as 1 + 1 + ... is too deep for recursion.
        stack: list[tuple[ast.AST, object]] = [(tree, statement)]
        while stack:
            parent, item = stack.pop()
            if isinstance(item, ast.AST):
                shape.append(type(item))
                stack += [(item, value) for key, value in ast.iter_fields(item) if key != "kind"]
            elif isinstance(item, list):
                kept = list(filter(_matters, item))
                shape.append(len(kept))
                stack += [(parent, value) for value in kept]
            elif isinstance(item, str):
                shape.append(str)
                code.names.append(aliases.get(item, item) if isinstance(parent, ast.Name) else item)
                if _defines(parent):
                    code.own.add(item)
            else:
                shape.append(item)
        code.shapes.append(tuple(shape))
    return code


def _matters(node: object) -> bool:
    """Docstrings do nothing, and imports change when files are renamed or pasted together."""
    match node:
        case ast.Import() | ast.ImportFrom() | ast.Pass() | ast.Expr(value=ast.Constant()):
            return False
    return True


def _defines(node: ast.AST) -> bool:
    """Whether the name in this node is given to something here, rather than just used."""
    if isinstance(node, (ast.Name, ast.Attribute)):
        return isinstance(node.ctx, ast.Store)
    return not isinstance(node, (ast.Constant, ast.keyword))
