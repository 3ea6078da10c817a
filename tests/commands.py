"""Running the command as a user does."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
BAD_PLAYERS = ROOT / "tests" / "bad_players"
COMMAND = [sys.executable, "-m", "scrabble_ref"]


def run(*arguments, status=0, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=100, **options
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done
