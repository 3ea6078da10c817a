"""Whether an entry imports the bundled solver, which the standings then say."""

import ast
from pathlib import Path

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.plugin.parcel import Parcel
from scrabble_ref.plugin.sources import parse

SOLVER = "scrabble_ref.solver"


def uses_solver(parcel: Parcel) -> bool:
    if parcel.entry.pickled is not None:
        return SOLVER.encode() in parcel.entry.pickled.data
    sources = [file.content for name, file in parcel.files.items() if name.lower().endswith(".py")]
    return any(_imports_solver(source) for source in sources if b"solver" in source)


def _imports_solver(source: bytes) -> bool:
    try:
        tree = parse(Path(), source)
    except ScrabbleError:
        return False
    names = []
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=aliases):
                names += [alias.name for alias in aliases]
            case ast.ImportFrom(module=module, names=aliases):
                names += [f"{module}.{alias.name}" for alias in aliases]
            case ast.Call(args=[ast.Constant(value=str(name)), *_]):  # import_module("...")
                names.append(name)
    return any(f"{name}.".startswith(f"{SOLVER}.") for name in names)
