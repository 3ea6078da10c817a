"""Naming the rule or the limit behind a failure, where the player saw only a bare error.

The error may come from any program that the player ran, so its text is the only sign.
"""

import re
import sys

from scrabble_ref.bundled import bundled
from scrabble_ref.entries.entry import Entry
from scrabble_ref.entries.policy import NO_SOLVER
from scrabble_ref.isolation import access, capacity, host
from scrabble_ref.isolation.linux.sandbox import MOST_THREADS, STACK_SPACE

# One of its files, or Python's word that it is missing. An import is answered with the rule itself.
_THE_SOLVER = re.compile(
    r"scrabble_ref/(solver|players/champion)\b|'scrabble_ref' has no attribute 'solver'"
    r"|(KeyError:|No module named) 'scrabble_ref\.(solver|players\.champion)\b|"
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
    text = f"{message}\n{evidence}"
    if NO_THREAD.search(text):
        cause = _thread_limits()
    elif access.is_solver_withheld(entry) and _THE_SOLVER.search(text):
        cause = NO_SOLVER
    else:
        return message
    return f"{message.rstrip('.')}. {cause}"  # an exception's text may end in a full stop or not


def _thread_limits() -> str:
    if sys.platform != "linux" or not host.is_contest_platform():
        return "It reached the system's limit on threads."
    import resource

    limits = [f"a player has {STACK_SPACE // 2**30} GB for stacks, or {MOST_THREADS} threads"]
    shared = {
        "`ulimit -u`": resource.getrlimit(resource.RLIMIT_NPROC)[0],
        "the container's pids.max": capacity.most_tasks(),
    }
    for name, most in shared.items():
        if most is not None and 0 <= most < _AMPLE_TASKS:
            limits.append(f"{name} allows {most:,} threads and processes in all")
    return f"It reached a limit on threads: {', and '.join(limits)}."
