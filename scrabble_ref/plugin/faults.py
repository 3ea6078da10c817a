"""Telling an author what its player raised, and where."""

import re
import traceback
from collections.abc import Callable
from pathlib import Path

from scrabble_ref.bundled import PACKAGE, bundled
from scrabble_ref.game.events import Fault

LONGEST_MESSAGE = 500
LONGEST_TRACEBACK = 8000

_STANDARD_LIBRARY = Path(traceback.__file__).parent
_PRIVATE_PACKAGE = re.compile(r"_scrabble_entry_\d+\.?")


class PlayerFailed(Exception):
    """Carries a fault up to the thread that reports it."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.message)
        self.fault = fault


def slow_setup(stage: str, limit: float) -> Fault:
    return Fault("timeout", f"set-up did not finish within {limit:g} s: it was still in {stage}")


def fault_from(error: BaseException) -> Fault:
    """Never raises, whatever the exception's own methods do: that would end a rival's game."""
    if isinstance(error, SystemExit):
        kind, message = "exit", f"called sys.exit({_text(lambda: repr(error.code))})"
    elif isinstance(error, MemoryError):
        kind, message = "memory", "MemoryError: ran out of memory"
    else:
        kind, message = "exception", summary(error)
    message = message[:LONGEST_MESSAGE]
    if place := place_of(error):
        message += f" ({place})"
    return Fault(kind, message, _text(lambda: _traceback(error))[-LONGEST_TRACEBACK:])


def summary(error: BaseException) -> str:
    """`KeyError: 'Q'`, even when the exception cannot be printed."""
    detail = _text(lambda: str(error))
    return f"{type(error).__name__}: {detail}" if detail else type(error).__name__


def place_of(error: BaseException) -> str | None:
    """`ada.py, line 3`: the author's last line, not the line of a library that it called."""
    calls = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    calls = [(file, line) for file, line in calls if not (_is_ours(file) or _is_standard(file))]
    own = [(file, line) for file, line in calls if not (_is_installed(file) or file[:1] == "<")]
    if not calls:
        return None
    file, line = (own or calls)[-1]
    return f"{Path(file).name}, line {line}"


def _traceback(error: BaseException) -> str:
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not _is_ours(frame.filename)]
    return "".join(report.format())


def _text(describe: Callable[[], str]) -> str:
    try:
        return _PRIVATE_PACKAGE.sub("", describe())
    except (Exception, SystemExit):
        return ""


def _is_standard(filename: str) -> bool:
    inside = Path(filename).is_relative_to(_STANDARD_LIBRARY) and not _is_installed(filename)
    return inside or filename.startswith("<frozen ")


def _is_installed(filename: str) -> bool:
    path = Path(filename)
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return installed and not path.is_relative_to(bundled("players"))


def _is_ours(filename: str) -> bool:
    path = Path(filename)
    if filename.startswith("<frozen importlib") or path.parent.name == "importlib":
        return True
    return path.is_relative_to(PACKAGE) and not path.is_relative_to(bundled("players"))
