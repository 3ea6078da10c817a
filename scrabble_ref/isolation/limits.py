"""How much a player may use."""

import re

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.events import Fault

MB = 2**20
DEFAULT_MEMORY = 1024 * MB
LEAST_MEMORY = 32 * MB
MOST_PROCESSES = 64

TOO_MANY_PROCESSES = Fault("processes", f"ran more than {MOST_PROCESSES} processes at once")


def memory_in_bytes(memory: int | str | None) -> int:
    """From bytes or text such as `512MB`. A bare number too small to be bytes means MB."""
    if memory is None:
        return DEFAULT_MEMORY
    found = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) *(?:([KMG])I?)?(B?)", str(memory).strip().upper())
    if found is None:
        raise ScrabbleError(f"memory must be a size such as 512MB or 2GB, not {memory!r}.")
    number = float(found[1])
    unit = found[2] or ("M" if number < MB and not found[3] else "")
    size = int(number * {"": 1, "K": 2**10, "M": MB, "G": 2**30}[unit])
    if size < LEAST_MEMORY:
        raise ScrabbleError(f"memory must be at least 32MB for Python to start, not {memory!r}.")
    return min(size, 2**60)


def out_of_memory(limit: int, traceback: str = "") -> Fault:
    return Fault("memory", f"passed the memory limit of {limit // MB:,} MB", traceback)
