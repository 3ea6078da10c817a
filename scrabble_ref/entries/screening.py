"""Whether an entry breaks the contest's `Policy`, as far as its source shows. None of it runs.

Only the files that play are read: the player's own, and all that it imports, step by step. So an
entry's tests and scripts may import what they like. Where it is unclear which file an import
means, the entry gets the benefit of the doubt, as its `Namespace` checks every import again.
"""

import ast
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from scrabble_ref.entries.namespace import import_folders, may_be_own
from scrabble_ref.entries.policy import Policy
from scrabble_ref.entries.snapshot import Snapshot
from scrabble_ref.entries.sources import PREFERRED, find_players, module_named_by, parse
from scrabble_ref.errors import ScrabbleError


def breach_of(policy: Policy, snapshot: Snapshot) -> str | None:
    """The reason to set the entry aside, if there is one."""
    if policy.forbid_other_languages and (snapshot.command or snapshot.build):
        return (
            "This contest forbids other languages, and so any command that builds or starts an "
            "entry. Hand in a player in plain Python."
        )
    if not policy.forbid_solver and policy.allowed_packages is None:
        return None
    sources = _Sources(snapshot)
    files = sources.first_files()
    for file in files:  # the list grows as imports are followed
        for line, module, level in sources.imports_in(file):
            found = sources.files_of(module, file.parents[level - 1 : level] if level else None)
            files += [path for path in found if path not in files]
            if not (level or sources.has(module)) and (objection := policy.objection_to(module)):
                return f"{objection} The import is in {file}, line {line}."
    return None


class _Sources:
    """An entry's Python files, by their paths in its snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._files = {
            PurePosixPath(name): file.content
            for name, file in snapshot.files.items()
            if name.lower().endswith(".py")
        }
        self._names = {name for path in self._files for name in path.with_suffix("").parts}
        folders = [PurePosixPath(folder.as_posix()) for folder in import_folders(snapshot)]
        self._folders = tuple(folders or [PurePosixPath()])

    def first_files(self) -> list[PurePosixPath]:
        """Those that are run to load the player."""
        snapshot, layout = self._snapshot, self._snapshot.layout
        if layout is None:
            if snapshot.module is not None:
                return self.files_of(snapshot.module)
            return [] if snapshot.path is None else [PurePosixPath(snapshot.path.name)]
        beside = {p.name: source for p, source in self._files.items() if p.parent == layout.folder}
        names = list(snapshot.command or ([layout.file] if layout.file else []))
        if not names:
            names = find_players(beside).files
            if PREFERRED in names and not snapshot.attribute:  # the others are left-overs
                names = [PREFERRED]
        if layout.package:
            names.append("__init__.py")
        return [layout.folder / name for name in names if layout.folder / name in self._files]

    def has(self, module: str) -> bool:
        """Whether any file or folder has that name. The entry may add any folder to `sys.path`."""
        top = module.partition(".")[0]
        return may_be_own(top) and top in self._names

    def files_of(
        self, module: str, folders: Sequence[PurePosixPath] | None = None
    ) -> list[PurePosixPath]:
        """The files that `import module` runs, from the first of the folders that has any."""
        if folders is None:
            folders = self._folders if self.has(module) else ()
        parts = module.split(".")
        for folder in folders:
            steps = [folder.joinpath(*parts[: n + 1]) for n in range(len(parts))]
            paths = [PurePosixPath(f"{s}{end}") for s in steps for end in ("/__init__.py", ".py")]
            if found := [path for path in paths if path in self._files]:
                return found
        return []

    def imports_in(self, file: PurePosixPath) -> Iterator[tuple[int, str, int]]:
        """Each import's line, module, and number of leading dots."""
        try:
            unread: list[ast.AST] = [parse(Path(), self._files.get(file, b""))]
        except ScrabbleError:
            return  # the loader will say what is wrong
        while unread:
            node = unread.pop()
            children = list(ast.iter_child_nodes(node))
            match node:
                case ast.If(test=test) if _is_never_true(test):
                    children = list(node.orelse)
                case ast.Import(names=aliases):
                    yield from ((node.lineno, alias.name, 0) for alias in aliases)
                case ast.ImportFrom(module=parent, names=aliases, level=level):
                    prefix = f"{parent}." if parent else ""
                    yield from ((node.lineno, prefix + alias.name, level) for alias in aliases)
                case ast.Call() if _is_an_import(node) and (module := module_named_by(node)):
                    yield node.lineno, module, 0
            unread += reversed(children)


def _is_never_true(test: ast.expr) -> bool:
    match test:
        case ast.Name(id="TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING"):
            return True
        case ast.Compare(ast.Name(id="__name__"), [ast.Eq()], [ast.Constant(value="__main__")]):
            return True
    return False


def _is_an_import(call: ast.Call) -> bool:
    match call.func:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name in ("import_module", "__import__")
    return False
