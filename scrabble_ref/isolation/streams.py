"""Keeping a player's `input()` and `print()` away from the pipes that its process speaks on."""

import os


def end_input() -> None:
    """From now on, `input()` sees the end of the file."""
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)


def take_standard_streams() -> tuple[int, int]:
    """Move standard input and output to new descriptors. `print()` then goes to standard error."""
    taken = os.dup(0), os.dup(1)
    end_input()
    os.dup2(2, 1)
    return taken
