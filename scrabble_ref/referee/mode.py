"""Where players run, and which clock judges them."""

from typing import NamedTuple

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.isolation import machine
from scrabble_ref.isolation.limits import memory_in_bytes


class Mode(NamedTuple):
    isolation: str
    clock: str
    memory: int


def mode_for(isolation: str, clock: str | None, memory: int | str | None) -> Mode:
    """What the caller asked for, with the defaults filled in, as far as this machine can do it."""
    if isolation not in ("thread", "process"):
        raise ScrabbleError(f"isolation must be 'thread' or 'process', not {isolation!r}.")
    if clock not in ("wall", "cpu", None):
        raise ScrabbleError(f"clock must be 'wall' or 'cpu', not {clock!r}.")
    if isolation == "thread" and clock == "cpu":
        raise ScrabbleError(
            "The cpu clock cannot time threads, which take turns in one interpreter. "
            "Set isolation to process, or the clock to wall."
        )
    if isolation == "thread" or not machine.is_contest_platform():
        clock = "wall"
    return Mode(isolation, clock or "cpu", memory_in_bytes(memory))
