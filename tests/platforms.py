"""What a test needs of the machine. A test without one of these marks must pass everywhere."""

import ctypes
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from scrabble_ref.isolation import capacity, host

WINDOWS = sys.platform == "win32"
WINE = WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version")
PROCESS_CLOCK = "cpu" if host.is_contest_platform() else "wall"
"""The clock that players in processes get by default."""


def _links_work():
    """Windows refuses them to most users, and Wine pretends to make them."""
    with tempfile.TemporaryDirectory() as folder:
        link = Path(folder, "link")
        try:
            link.symlink_to("target")
        except OSError:
            return False
        return link.is_symlink()


linux_only = pytest.mark.skipif(
    not host.is_contest_platform(), reason="needs Linux's fork, /proc and CPU clocks"
)
posix_only = pytest.mark.skipif(
    os.name != "posix", reason="needs POSIX signals, permissions, limits, file names or sh"
)
needs_thread_clock = pytest.mark.skipif(
    not host.thread_time_is_fine(), reason="a thread's CPU clock is too coarse here"
)
needs_dask_clock = pytest.mark.skipif(
    WINE, reason="Dask waits for ever for Windows' coarse clock, and Wine's is fine"
)
IS_UNCONFINED = host.why_files_are_exposed() is not None
needs_confinement = pytest.mark.skipif(IS_UNCONFINED, reason="needs Landlock and seccomp")
needs_two_cores = pytest.mark.skipif(
    host.why_cores_cannot_be_kept() is not None or capacity.cores() < 2,
    reason="needs two cores, and Linux's seccomp to keep a player to them",
)
needs_symlinks = pytest.mark.skipif(not _links_work(), reason="cannot make symbolic links")

OWN_TERMINAL = (
    {"creationflags": subprocess.CREATE_NO_WINDOW} if WINDOWS else {"start_new_session": True}
)
"""Arguments for the `Popen` of a command that `press_ctrl_c` is to reach."""

# Windows sends Ctrl-C to all of the sender's console, so a process joins that console to send it.
_SEND_CTRL_C = """
import ctypes, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1]))
assert kernel.SetConsoleCtrlHandler(None, True)
assert kernel.GenerateConsoleCtrlEvent(0, 0)
"""


def press_ctrl_c(command):
    """As a terminal does: to the command, and to each child that has not left the terminal."""
    if WINDOWS:
        subprocess.run([sys.executable, "-c", _SEND_CTRL_C, str(command.pid)], check=True)
    else:
        os.killpg(command.pid, signal.SIGINT)
