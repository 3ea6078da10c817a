"""The faults of a player: it overran a time limit, or it raised an exception.

An exception becomes a message that tells the author what was raised, and on which of their lines.
"""

import builtins
import re
import site
import sys
import sysconfig
import traceback
from collections.abc import Callable
from enum import Enum, auto
from functools import cache
from pathlib import Path

from scrabble_ref.game.events import Fault

SETUP_GRACE = 30.0
"""Seconds past `setup_time` after which set-up is a fault."""
UNWIND_GRACE = 0.1
"""Seconds for `GameOver` to unwind a player, before `stop_playing` is called from outside."""
STOP_GRACE = 0.25
"""Seconds that a player has to stop, once `stop_playing` is called."""
SLOW_TO_STOP = Fault(
    "timeout", f"stop_playing did not return within {STOP_GRACE} s", cause="slow_stop"
)

LONGEST_MESSAGE = 500
LONGEST_TRACEBACK = 8000

_PACKAGE = Path(__file__).resolve().parents[1]
_SITE_NAMES = {"site-packages", "dist-packages"}
_ENTRY_PACKAGE = re.compile(r"_scrabble_entry_\d+\.?")
"""The name under which a player's files are imported, which would only puzzle its author."""


class PlayerFailed(Exception):
    """Carries a fault up to the code that reports it."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.message)
        self.fault = fault


def slow_setup(stage: str, limit: float) -> Fault:
    message = f"set-up did not finish within {limit:g} s: it was still in {stage}"
    return Fault("timeout", message, cause="slow_setup")


def fault_from(error: BaseException) -> Fault:
    """Never raises, whatever the exception's own methods do: that would end a rival's game."""
    if isinstance(error, SystemExit):
        kind, message = "exit", f"called sys.exit({_text(lambda: repr(error.code))})"
    elif isinstance(error, MemoryError):
        kind, message = "memory", "MemoryError: ran out of memory"
    else:
        kind, message = "exception", summary(error)
    message = message[:LONGEST_MESSAGE]
    if place := _text(lambda: place_of(error) or ""):
        message += f" ({place})"
    details = _text(lambda: _traceback(error))[-LONGEST_TRACEBACK:]
    return Fault(kind, message, details, built_in(type(error).__name__))


def built_in(name: object) -> str:
    """The name if it is that of one of Python's own errors, or else nothing.

    Unlike a message, such a name holds no text of the player's choosing, so anyone may see it.
    """
    return str(name) if str(name).endswith("Error") and hasattr(builtins, str(name)) else ""


def summary(error: BaseException) -> str:
    """`KeyError: 'Q'`, even when the exception cannot be printed."""
    detail = _text(lambda: str(error))
    return f"{type(error).__name__}: {detail}" if detail else type(error).__name__


def place_of(error: BaseException) -> str | None:
    """`ada.py, line 3`: the author's last line, not the line of a library that it called."""
    calls = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    calls = [call for call in calls if origin_of(call[0]) in (Origin.AUTHOR, Origin.LIBRARY)]
    own = [call for call in calls if origin_of(call[0]) is Origin.AUTHOR and call[0][:1] != "<"]
    if not calls:
        return None
    file, line = (own or calls)[-1]
    return f"{Path(file).name}, line {line}"


def _traceback(error: BaseException) -> str:
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [f for f in report.stack if origin_of(f.filename) is not Origin.REFEREE]
    return "".join(report.format())


def _text(describe: Callable[[], str]) -> str:
    try:
        return _ENTRY_PACKAGE.sub("", describe())
    except (Exception, SystemExit):
        return ""


class Origin(Enum):
    """Whose code a file holds."""

    AUTHOR = auto()
    LIBRARY = auto()
    PYTHON = auto()
    REFEREE = auto()


@cache
def origin_of(file: str) -> Origin:
    """`file` is a path, or a name such as `<frozen os>` for code that has no file."""
    if file.startswith("<frozen "):  # a standard module that is built into the interpreter
        return Origin.REFEREE if "importlib" in file else Origin.PYTHON
    if file.startswith("<"):  # typed at a prompt, or given to exec
        return Origin.AUTHOR
    path = Path(file).resolve()
    if path.is_relative_to(_PACKAGE):  # a wheel has the bundled players inside the package
        return Origin.AUTHOR if path.is_relative_to(_PACKAGE / "players") else Origin.REFEREE
    if _SITE_NAMES & {*Path(file).parts} or any(map(path.is_relative_to, site_folders())):
        return Origin.LIBRARY
    if path.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve()):
        # importlib is in a traceback only because the referee imports the player with it.
        return Origin.REFEREE if path.parent.name == "importlib" else Origin.PYTHON
    return Origin.AUTHOR


@cache
def site_folders() -> list[Path]:
    """Where this Python's libraries are installed."""
    named = [folder for folder in sys.path if Path(folder).name in _SITE_NAMES]
    return [Path(folder).resolve() for folder in dict.fromkeys(named + site.getsitepackages())]
