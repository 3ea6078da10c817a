"""Small pieces of plain text that the terminal's views and the report share."""

import math
import unicodedata
from collections.abc import Iterable


def printable(text: str, *, keep: str = "") -> str:
    """Show control codes as text, so that no name or output can drive the terminal."""
    if text.isprintable():  # nearly all text, and much quicker to find out
        return text
    return "".join(
        character
        if character in keep or unicodedata.category(character)[0] != "C"
        else character.encode("unicode_escape").decode("ascii")
        for character in text
    )


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.1f} s"
    return f"{seconds * 1000:.{0 if seconds >= 0.1 else 2 if seconds >= 0.001 else 3}f} ms"


def percent(share: float) -> str:
    """Rounded down to a tenth, so that a near miss never reads as 100%."""
    return f"{math.floor(round(share * 1000, 6)) / 10:.1f}%"


def number(points: float | None) -> str:
    """To two decimals, with none that is not needed."""
    return "?" if points is None else f"{points:.2f}".rstrip("0").rstrip(".")


def some_of(names: Iterable[str], most: int = 10) -> str:
    listed = list(names)
    more = len(listed) - most
    return ", ".join(listed[:most]) + f" and {more:,} more" * (more > 0)


def count(things: int, thing: str) -> str:
    return f"{things:,} {thing}{'' if things == 1 else 's'}"
