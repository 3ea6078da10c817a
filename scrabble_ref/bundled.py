"""Where the bundled players, starters and dictionaries are."""

from pathlib import Path
from string import Template
from typing import Literal

PACKAGE = Path(__file__).resolve().parent
STYLES = ("function", "class", "manager")


def bundled(folder: Literal["players", "dictionaries"]) -> Path:
    """A wheel holds these folders inside the package; a checkout has them beside it."""
    inside = PACKAGE / folder
    return inside if inside.is_dir() else PACKAGE.parent / folder


def starter_template(name: str, /, **values: str) -> str:
    """A file of `authors/starters`. A `$part` that is given no value is the file of that name."""
    template = Template((PACKAGE / "authors" / "starters" / f"{name}.txt").read_text("utf-8"))
    parts = set(template.get_identifiers()) - values.keys()
    return template.substitute(values, **{part: starter_template(part).rstrip() for part in parts})
