"""Whether an entry breaks the contest's `Policy`, as far as its source shows. None of it runs.

Only the files that play are read: the player's own, and all that it imports, step by step. So an
entry's tests and scripts may import what they like. Where it is unclear which file an import
means, the entry gets the benefit of the doubt, as every import is checked again when it happens.
"""

from collections.abc import Container, Iterable, Iterator
from pathlib import PurePosixPath

from scrabble_ref.entries.files import TOP, python_in
from scrabble_ref.entries.imports import Import, may_be_own, scan
from scrabble_ref.entries.policy import SOLVER, Policy
from scrabble_ref.entries.snapshot import Snapshot


def breach_of(policy: Policy, snapshot: Snapshot) -> str | None:
    """The reason to set the entry aside, if there is one."""
    if policy.forbid_other_languages and (snapshot.command or snapshot.build):
        return (
            "This contest forbids other languages, and so any command that builds or starts an "
            "entry. Hand in a player in plain Python."
        )
    for file, found in _imports_from_outside(snapshot):
        if objection := policy.objection_to(found.name):
            return f"{objection}. The import is in {file}, line {found.line}."
    return None


def uses_solver(snapshot: Snapshot) -> bool:
    """Whether any of an entry's files imports the bundled solver, which the standings then say."""
    if snapshot.pickled is not None:
        return SOLVER.encode() in snapshot.pickled.data
    sources = [scan(code) for code in python_in(snapshot.files).values() if b"solver" in code]
    names = (found.name for source in sources for found in source.imports if not found.level)
    return any(f"{name}.".startswith(f"{SOLVER}.") for name in names)


def _imports_from_outside(snapshot: Snapshot) -> Iterator[tuple[PurePosixPath, Import]]:
    code = {PurePosixPath(name): content for name, content in python_in(snapshot.files).items()}
    # Any file or folder counts, as the entry may add any folder to `sys.path`.
    own = {name for path in code for name in path.with_suffix("").parts if may_be_own(name)}
    folders = [PurePosixPath(folder.as_posix()) for folder in snapshot.import_folders] or [TOP]
    if layout := snapshot.layout:
        names = [name for name in snapshot.command or layout.files if name not in layout.spare]
        files = [layout.folder / name for name in names + ["__init__.py"] * bool(layout.package)]
    elif snapshot.module is not None:
        files = _files_of(snapshot.module, folders, code)
    else:
        files = [PurePosixPath(snapshot.path.name)] if snapshot.path else []
    for file in files:  # the list grows as imports are followed
        for found in (found for found in scan(code.get(file, b"")).imports if found.runs):
            if found.level or found.top in own:
                places = file.parents[found.level - 1 : found.level] if found.level else folders
                files += [path for path in _files_of(found.name, places, code) if path not in files]
            else:
                yield file, found


def _files_of(
    module: str, folders: Iterable[PurePosixPath], known: Container[PurePosixPath]
) -> list[PurePosixPath]:
    """The files that `import module` runs, from the first of the folders that has any."""
    parts = module.split(".")
    for folder in folders:
        steps = [folder.joinpath(*parts[: n + 1]) for n in range(len(parts))]
        paths = [PurePosixPath(f"{step}{end}") for step in steps for end in ("/__init__.py", ".py")]
        if found := [path for path in paths if path in known]:
            return found
    return []
