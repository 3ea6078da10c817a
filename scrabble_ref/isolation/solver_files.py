"""Keeping the solver's code from an entry whose contest forbids it.

Landlock has only rules that allow, and a rule for a folder covers all that is below it. So a
folder above the solver is granted as its other children, one by one. It may still be listed, as
imports need that, and a file's name gives nothing away.
"""

import glob
import os
from collections.abc import Iterable
from pathlib import Path

from scrabble_ref.bundled import PACKAGE, bundled
from scrabble_ref.entries.entry import Entry

_SITE_FOLDERS = {
    **dict.fromkeys(["lib", "lib64"], "python*/*-packages"),
    "versions": "*/lib/python*/*-packages",  # pyenv's
    "installs": "python/*/lib/python*/*-packages",  # asdf's and mise's
}
"""Where packages are installed below a readable folder of each name."""


def are_withheld_from(entry: Entry) -> bool:
    """A player that was passed as an object is the organiser's own."""
    return bool(entry.policy and entry.policy.forbid_solver) and entry.pickled is None


def withhold(readable: Iterable[str]) -> tuple[list[str], list[str]]:
    """What may be read of `readable`, and the folders that may now only be listed."""
    paths = list(dict.fromkeys(Path(os.path.realpath(path)) for path in readable))
    hidden = _solver_files(paths)
    above = {folder for path in hidden for folder in path.parents}
    granted, split = [], []
    for path in paths:  # what is appended below is visited in its turn
        if path in above:
            if str(path) not in split:
                split.append(str(path))
                paths += _children(path)
        elif hidden.isdisjoint([path, *path.parents]):
            granted.append(str(path))
    return granted, split


def _solver_files(readable: list[Path]) -> set[Path]:
    """In this installation, and in those of the other Pythons that a player may run."""
    copies = [
        package
        for folder in filter(os.path.isdir, readable)
        for package in _matches(folder, f"{_SITE_FOLDERS.get(folder.name, '.')}/scrabble_ref")
    ]
    found = [package / "solver" for package in [PACKAGE, *copies]]
    for players in [bundled("players"), *(package / "players" for package in copies)]:
        found += [players / "champion.py", players / "__pycache__"]
    return {Path(os.path.realpath(path)) for path in found}


def _children(folder: Path) -> list[Path]:
    """Without links: a rule for a link would grant its target, which the folder's rule did not."""
    return [child for child in _matches(folder, "*") if not os.path.islink(child)]


def _matches(folder: Path, pattern: str) -> list[Path]:
    """Unlike `Path.glob`, this passes over every folder that it may not enter."""
    return [folder / name for name in glob.glob(pattern, root_dir=folder, include_hidden=True)]
