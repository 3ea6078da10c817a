"""The script that starts a player's interpreter: `python boot.py supervisor|player SETTINGS`.

A `player` plays one game. A `supervisor` forks, and its child goes on to be the fork server.
The package is imported by its path, because a confined process may not list the folder above it.
"""

import faulthandler
import importlib.util
import json
import site
import sys
from pathlib import Path
from typing import Any


def main() -> None:
    role, settings_file = sys.argv[1:]
    del sys.argv[1:]
    settings = json.loads(Path(settings_file).read_text(encoding="utf-8"))
    for folder in settings["libraries"]:
        if folder not in sys.path:
            site.addsitedir(folder)
    package = Path(__file__).parents[2]
    spec = importlib.util.spec_from_file_location("scrabble_ref", package / "__init__.py")
    assert spec is not None
    # An empty package for now: the supervisor is forked before anything large has been imported.
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if role == "supervisor":
        from scrabble_ref.isolation.child.supervisor import start_fork_server

        settings["handover"] = start_fork_server(settings)
    if role == "player" or not settings["command"]:  # a cold server runs no player itself
        assert spec.loader is not None
        spec.loader.exec_module(sys.modules[spec.name])
        _prepare_python(settings)
    player = settings["program"] or "scrabble_ref.isolation.child.player_main"
    name = "scrabble_ref.isolation.child.fork_server" if role == "supervisor" else player
    importlib.import_module(name).main(settings)


def _prepare_python(settings: dict[str, Any]) -> None:
    if sys.platform == "linux" and "whereabouts" in settings:  # which only a confined process has
        from scrabble_ref.isolation.child.semaphores import MultiprocessingFinder

        faulthandler.register(settings["whereabouts"], all_threads=False, chain=True)
        sys.meta_path.insert(0, MultiprocessingFinder())
    if settings["forbid_solver"]:
        from scrabble_ref.isolation.child.solver_guard import SolverGuard

        sys.meta_path.insert(0, SolverGuard())
    if settings.get("moves_by_copying"):
        from scrabble_ref.isolation.child.moves import fall_back_on_copying

        fall_back_on_copying()


if __name__ == "__main__":
    main()
