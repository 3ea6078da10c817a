"""A process and all that it starts, on machines without Linux's /proc and subreapers.

Windows keeps track of them itself, in a job object. Elsewhere they have to be looked for.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import psutil

if sys.platform == "win32":
    from ctypes import wintypes

    CREATION_FLAGS = subprocess.CREATE_NEW_PROCESS_GROUP | 0x4  # CREATE_SUSPENDED
    """Deaf to Ctrl-C, and suspended so that it starts no child before it is in its job."""

    _PROCESS_ID_LIST = 3
    _EXTENDED_LIMITS = 9
    _NO_CRASH_DIALOG = 0x400
    _KILL_ON_CLOSE = 0x2000
    _SET_QUOTA_AND_TERMINATE = 0x101

    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE

    class _Limits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are set."""

        _fields_ = (
            ("times", ctypes.c_int64 * 2),
            ("flags", wintypes.DWORD),
            ("working_set", ctypes.c_size_t * 2),
            ("processes", wintypes.DWORD),
            ("affinity", ctypes.c_size_t),
            ("priorities", wintypes.DWORD * 2),
            ("io", ctypes.c_uint64 * 6),
            ("memory", ctypes.c_size_t * 4),
        )

    class _ProcessIds(ctypes.Structure):
        """JOBOBJECT_BASIC_PROCESS_ID_LIST, with room for far more than a player may run."""

        _fields_ = (
            ("assigned", wintypes.DWORD),
            ("listed", wintypes.DWORD),
            ("ids", ctypes.c_size_t * 1024),
        )

    def _checked(result: int | None) -> int:
        if not result:
            raise ctypes.WinError(ctypes.get_last_error())
        return result

    class ProcessTree:
        """Windows closes the job when the referee ends, however it ends, and so kills them all."""

        def __init__(self, pid: int) -> None:
            self._job = wintypes.HANDLE(_checked(_kernel.CreateJobObjectW(None, None)))
            root = wintypes.HANDLE(_kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid))
            try:
                limits = _Limits(flags=_KILL_ON_CLOSE | _NO_CRASH_DIALOG)
                buffer = ctypes.byref(limits), ctypes.sizeof(limits)
                _checked(_kernel.SetInformationJobObject(self._job, _EXTENDED_LIMITS, *buffer))
                _checked(_kernel.AssignProcessToJobObject(self._job, root))
                psutil.Process(pid).resume()
            except BaseException:
                _kernel.CloseHandle(self._job)
                raise
            finally:
                _kernel.CloseHandle(root)

        def members(self) -> list[psutil.Process]:
            found, members = _ProcessIds(), []
            buffer = ctypes.byref(found), ctypes.sizeof(found)
            # A list that is too long counts as an error, but is filled as far as it goes.
            _kernel.QueryInformationJobObject(self._job, _PROCESS_ID_LIST, *buffer, None)
            for pid in found.ids[: found.listed]:
                with suppress(psutil.Error):
                    members.append(psutil.Process(pid))
            return members

        def kill(self) -> None:
            members = self.members()
            _kernel.TerminateJobObject(self._job, 1)
            _kernel.CloseHandle(self._job)
            self._job = wintypes.HANDLE()  # Windows may give the old number to another job
            # Until they have gone, their files and their working folder cannot be removed.
            with suppress(psutil.Error):
                psutil.wait_procs(members, timeout=2)

else:
    CREATION_FLAGS = 0

    class ProcessTree:
        """The first process must lead a session of its own."""

        def __init__(self, pid: int) -> None:
            self._group = pid
            self._known = [psutil.Process(pid)]
            self._lock = threading.Lock()

        def members(self) -> list[psutil.Process]:
            """Slow, as it reads the parent of every process on the machine.

            Descendants are remembered, so that those that are orphaned later are still known.
            """
            with self._lock:
                found: list[psutil.Process] = []
                for process in self._known:  # parents come first, so only orphans cost a search
                    if process not in found and process.is_running():
                        found.append(process)
                        with suppress(psutil.Error):
                            found += process.children(recursive=True)
                self._known = list(dict.fromkeys(found))
                return self._known

        def kill(self) -> None:
            for process in self.members():
                with suppress(psutil.Error):
                    process.kill()
            with suppress(OSError):
                os.killpg(self._group, signal.SIGKILL)  # orphans that were never seen
