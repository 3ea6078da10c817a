"""The script that starts a player's interpreter: `python boot.py supervisor|player SETTINGS`.

A `player` plays one game. A `supervisor` forks, and its child goes on to be the fork server.
The package is imported by its path, because a confined process may not list the folder above it.
"""

import importlib.util
import json
import site
import sys
from pathlib import Path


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
    assert spec.loader is not None
    spec.loader.exec_module(sys.modules[spec.name])
    if settings.get("moves_by_copying"):
        from scrabble_ref.isolation.child.moves import fall_back_on_copying

        fall_back_on_copying()
    name = "fork_server" if role == "supervisor" else "player_main"
    importlib.import_module(f"scrabble_ref.isolation.child.{name}").main(settings)


if __name__ == "__main__":
    main()
