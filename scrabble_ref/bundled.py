"""Where the bundled players and dictionaries are."""

from pathlib import Path
from typing import Literal

PACKAGE = Path(__file__).resolve().parent


def bundled(folder: Literal["players", "dictionaries"]) -> Path:
    """A wheel holds these folders inside the package; a checkout has them beside it."""
    inside = PACKAGE / folder
    return inside if inside.is_dir() else PACKAGE.parent / folder
