"""The design stays in plain sight."""

import ast
import graphlib
import sys
import threading
from pathlib import Path

import scrabble_ref
from scrabble_ref import Referee
from tests.toys import RULES, WORDS, Idle, Quick

PACKAGE = Path(scrabble_ref.__file__).parent


def test_a_game_in_threads_runs_code_in_few_files():
    files = set()

    def note(frame, event, argument):
        files.add(frame.f_code.co_filename)

    threading.setprofile(note)
    sys.setprofile(note)
    try:
        with Referee(WORDS, rules=RULES) as referee:
            referee.play([Quick, Idle])
    finally:
        sys.setprofile(None)
        threading.setprofile(None)
    ours = [Path(file) for file in files if Path(file).is_relative_to(PACKAGE)]
    packages = [file.relative_to(PACKAGE).parts[0] for file in ours]
    packages = [name for name in packages if name not in ("game", "words")]
    assert set(packages) == {"core", "running", "entries", "player_threads.py", "patches.py"}
    assert len(packages) <= 15


def test_no_files_import_each_other_in_a_circle():
    """Also inside functions and under TYPE_CHECKING. `prepare` raises if there is a circle."""
    files = {
        ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts): file
        for file in PACKAGE.rglob("*.py")
    }
    files = {name.removesuffix(".__init__"): file for name, file in files.items()}
    imports = {name: set(imported_by(file, files)) for name, file in files.items()}
    assert "scrabble_ref.core.submitter" in imports["scrabble_ref.core.competitor_thread"]
    graphlib.TopologicalSorter(imports).prepare()


def imported_by(file, modules):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                yield name if name in modules else node.module
