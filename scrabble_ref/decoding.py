"""Bytes to text, for the files that people save: word lists, game logs and `player.toml`."""

import logging
import tomllib
from pathlib import Path
from typing import IO, Any

MOST_DOTS = 500
"""On a line of TOML. The memory that a key such as `a.b.c` takes grows with its square."""

# UnicodeDammit takes empty text for a failure, and warns that it replaced characters. It never
# has to replace any here, because every byte is valid Latin-1.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def read_past(limit: int, stream: IO[bytes]) -> bytes:
    """All of it, or more than `limit` bytes. Windows would reserve all that one read asks for."""
    data = bytearray()
    while len(data) <= limit and (chunk := stream.read(2**20)):
        data += chunk
    return bytes(data)


def read_file_past(limit: int, path: Path) -> bytes:
    with path.open("rb") as stream:
        return read_past(limit, stream)


def decode(data: bytes, likely: str = "utf-8") -> tuple[str, str]:
    """The text and its encoding. A byte order mark decides, or else the first that fits."""
    from bs4 import UnicodeDammit  # slow to import, and most runs read no such file

    decoded = UnicodeDammit(data, user_encodings=[likely, "windows-1252", "latin-1"])
    return decoded.unicode_markup or "", str(decoded.original_encoding)


def parse_toml(text: str) -> dict[str, Any]:
    """Raises ValueError or RecursionError."""
    # No-break spaces come with text that is pasted from a web page.
    lines = text.replace("\N{NO-BREAK SPACE}", " ").splitlines()
    for number, line in enumerate(lines, 1):
        if line.count(".") > MOST_DOTS:
            raise ValueError(f"A line may hold {MOST_DOTS} dots (at line {number})")
    return tomllib.loads("\n".join([*lines, ""]))
