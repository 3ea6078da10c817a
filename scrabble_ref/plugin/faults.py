"""Telling an author what its player raised, and where."""

import traceback
from pathlib import Path

from scrabble_ref.bundled import PACKAGE, bundled
from scrabble_ref.game.events import Fault

LONGEST_MESSAGE = 500
LONGEST_TRACEBACK = 8000


def fault_from(error: BaseException) -> Fault:
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not _is_ours(frame.filename)]
    text = "".join(report.format())[-LONGEST_TRACEBACK:]
    if isinstance(error, SystemExit):
        kind, message = "exit", f"called sys.exit({error.code!r})"
    elif isinstance(error, MemoryError):
        kind, message = "memory", "MemoryError: ran out of memory"
    else:
        kind, message = "exception", summary(error)
    message = message[:LONGEST_MESSAGE]
    if report.stack:
        message += f" ({Path(report.stack[-1].filename).name}, line {report.stack[-1].lineno})"
    return Fault(kind, message, text)


def summary(error: BaseException) -> str:
    """`KeyError: 'Q'`, even when the exception cannot be printed."""
    try:
        detail = str(error)
    except Exception:
        detail = ""
    return f"{type(error).__name__}: {detail}" if detail else type(error).__name__


def _is_ours(filename: str) -> bool:
    path = Path(filename)
    if filename.startswith("<frozen importlib") or path.parent.name == "importlib":
        return True
    return path.is_relative_to(PACKAGE) and not path.is_relative_to(bundled("players"))
