"""The one place that decides how rich talks to the terminal."""

import sys

from rich.console import Console


def console_for(*, stderr: bool = False) -> Console:
    """Markup is off, so that a name like `[red]` stays text. Piped lines are never wrapped."""
    stream = sys.stderr if stderr else sys.stdout
    return Console(
        file=stream,
        width=None if stream.isatty() else 500,
        markup=False,
        emoji=False,
        highlight=False,
    )
