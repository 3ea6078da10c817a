"""Running the command as a user does."""

import subprocess
import sys
from pathlib import Path

from tests.platforms import IS_UNCONFINED

ROOT = Path(__file__).parent.parent
BAD_PLAYERS = ROOT / "tests" / "bad_players"
COMMAND = [sys.executable, "-m", "scrabble_ref"]


def trusting(arguments):
    """The arguments as they must be given on this machine, where a folder may need a flag."""
    is_refused = IS_UNCONFINED and arguments and arguments[0] in ("grade", "tournament")
    return [*map(str, arguments), *(["--unconfined"] if is_refused else [])]


def run(*arguments, status=0, **options):
    done = subprocess.run(
        [*COMMAND, *trusting(arguments)], capture_output=True, text=True, timeout=100, **options
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done
