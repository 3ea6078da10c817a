"""Standard output and error that never raise, even when they are closed or full.

An exception from `print()` would end a command before it had saved its work. In a player's thread
it would count as that player's fault. So what cannot be written is dropped, and the error is kept
for the command to report at its end.
"""

import io
import os
import sys
from typing import Any


class Output(io.FileIO):
    """Drops all output from the first error on, so that what was written has no gaps."""

    error: OSError | None = None

    def write(self, data: Any, /) -> int:
        rest = content = memoryview(data).cast("B")
        while rest and self.error is None:
            try:
                rest = rest[os.write(self.fileno(), rest) :]
            except OSError as error:
                self.error = error
        return len(content)


def guard_standard_streams() -> Output | None:
    """Call this before any file is opened. Returns standard output, unless it is a terminal."""
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            # It was closed. The next file to be opened would get its number, and what is printed.
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
            os.set_inheritable(descriptor, True)
            mode = "w" if descriptor else "r"
            setattr(sys, name, os.fdopen(descriptor, mode, encoding="utf-8", closefd=False))
    _guard("stderr", 2)
    return _guard("stdout", 1)


def _guard(name: str, descriptor: int) -> Output | None:
    stream = getattr(sys, name)
    if not isinstance(stream, io.TextIOWrapper):
        return None
    stream.reconfigure(errors="backslashreplace")  # a name may not fit the encoding
    # A Windows console needs Python's own stream, and a caller may have put in one of its own.
    if stream.isatty() or stream is not getattr(sys, f"__{name}__"):
        return None
    output = Output(descriptor, "w", closefd=False)
    guarded = io.TextIOWrapper(
        output,
        stream.encoding,
        stream.errors,
        line_buffering=stream.line_buffering,
        write_through=stream.write_through,
    )
    setattr(sys, name, guarded)
    return output
