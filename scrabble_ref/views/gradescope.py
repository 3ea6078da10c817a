"""What `check` found, as the `results.json` that Gradescope's autograder reads.

All text is marked as plain, as it holds what the player printed, and Gradescope can show HTML.
"""

import io
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from rich.console import Console

from scrabble_ref.authors.check import Assessment
from scrabble_ref.contest.marks import Part
from scrabble_ref.decoding import read_file_past
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.formatting import printable
from scrabble_ref.game.rules import Rules
from scrabble_ref.isolation import host
from scrabble_ref.saving import save
from scrabble_ref.views.terminal import console_for

_UNFINISHED = (
    "The autograder did not finish: it ran out of time, or it is set up wrongly. Run "
    "`scrabble-ref check` on your entry. If that shows nothing wrong, tell your teacher."
)


def reserve_results(path: Path) -> None:
    """Write a score of 0 at once, so that there is a file even if Gradescope kills the run."""
    if os.path.isfile(path) and not _may_hold_results(path):
        raise ScrabbleError(
            f"--gradescope names the file to write, and would overwrite {path}. "
            "Name another, such as results.json."
        )
    _write_failure(path, _UNFINISHED)


def _may_hold_results(path: Path) -> bool:
    with suppress(OSError):
        start = read_file_past(100, path)
        return path.name == "results.json" or not start or start.startswith(b'{\n "score": ')
    return False


@contextmanager
def explaining_failure(path: Path | None) -> Iterator[None]:
    try:
        yield
    except ScrabbleError as error:
        if path:
            _write_failure(path, f"Your entry could not be checked. {error}")
        raise


def _write_failure(path: Path, reason: str) -> None:
    _write(path, {"score": 0, "output": printable(reason, keep="\n"), "tests": []})


def write_results(
    path: Path, found: Assessment, rules: Rules, show: Callable[[Console], None]
) -> None:
    """`show` prints all that `check` says of the entry."""
    shown = io.StringIO()
    show(console_for(shown))
    mark, text = found.mark, shown.getvalue()
    if undecided := [part.name for part in mark.open_parts]:
        text = (
            f"This score is not final. Your teacher must decide: {', '.join(undecided)}.\n\n{text}"
        )
    is_confined = host.why_files_are_exposed() is None
    _write(
        path,
        {
            "score": mark.so_far,
            "output": text,
            "tests": list(map(_test, mark.parts)),
            "leaderboard": [
                {"name": "Mark", "value": mark.so_far},
                {"name": "Milliseconds a rack", "value": _mean_time(found, rules), "order": "asc"},
            ],
            "extra_data": {"undecided": undecided, "can_confine": is_confined},
        },
    )


def _test(part: Part) -> dict[str, Any]:
    test = {"name": part.title, "max_score": part.out_of, "output": printable(part.feedback)}
    if part.points is None:
        return test | {"name": f"{part.title}: for your teacher to decide"}
    return test | {"score": part.points}


def _mean_time(found: Assessment, rules: Rules) -> float:
    """An unsolved rack counts as a whole round, so that it never pays to skip the hard ones."""
    times = [
        attempt.time if attempt.solved and attempt.time is not None else rules.round_timeout
        for attempt in found.attempts
        if attempt.solvable
    ]
    return round(1000 * (sum(times) / len(times) if times else rules.round_timeout), 3)


def _write(path: Path, results: dict[str, Any]) -> None:
    formats = dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text")
    save(path, json.dumps(results | formats, indent=1).encode())
