"""Naming the rule or the limit behind a failure, where the player saw only a bare error.

The error may come from any program that the player ran, so its text is the only sign.
"""

import re
import sys
from contextlib import suppress

from scrabble_ref.bundled import bundled
from scrabble_ref.entries.entry import Entry
from scrabble_ref.entries.policy import NO_SOLVER
from scrabble_ref.isolation import capacity, host, solver_files
from scrabble_ref.isolation.limits import MOST_THREADS, STACK_SPACE

_THE_SOLVER = re.compile(
    r"scrabble_ref[./](solver|players[./]champion)\b|'scrabble_ref' has no attribute 'solver'|"
    + re.escape(str(bundled("players") / "champion.py"))
)
# As Python, Java, Rust, C++, and programs that name the C function put it.
NO_THREAD = re.compile(
    r"can't start new thread|unable to create (new )?native thread|failed to spawn thread"
    r"|system_error.\s+what\(\):\s+Resource temporarily unavailable|(pthread|uv_thread)_create\b.*"
    r"(fail|Resource temporarily unavailable)"
)
_AMPLE_TASKS = 20 * MOST_THREADS
"""A machine that allows this many threads and processes is unlikely to have run out of them."""


def with_cause(message: str, evidence: str, entry: Entry) -> str:
    """`evidence` is any traceback, and the last that the player printed."""
    text, cause = f"{message}\n{evidence}", None
    if NO_THREAD.search(text):
        cause = _thread_limits()
    elif solver_files.are_withheld_from(entry) and _THE_SOLVER.search(text):
        cause = NO_SOLVER
    if cause is None or cause.removesuffix(".") in message:
        return message
    return f"{message.removesuffix('.')}. {cause}"


def _thread_limits() -> str:
    if sys.platform != "linux" or not host.is_contest_platform():
        return "It reached the system's limit on threads."
    import resource

    limits = [f"a player has {STACK_SPACE // 2**30} GB for stacks, or {MOST_THREADS} threads"]
    shared = {"`ulimit -u`": resource.getrlimit(resource.RLIMIT_NPROC)[0]}
    for group in (capacity.GROUPS, capacity.GROUPS / "pids"):  # the two layouts
        with suppress(OSError, ValueError):  # no limit is written "max"
            shared["the container's pids.max"] = int((group / "pids.max").read_bytes())
    for name, most in shared.items():
        if 0 <= most < _AMPLE_TASKS:
            limits.append(f"{name} allows {most:,} threads and processes in all")
    return f"It reached a limit on threads: {', and '.join(limits)}."
