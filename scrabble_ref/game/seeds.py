"""Everything random in a game comes from its seed, through here."""

import hashlib
import random
import re
import secrets
from collections.abc import Iterable
from typing import TypeVar

from scrabble_ref.errors import ScrabbleError

T = TypeVar("T")


def seed_or_new(seed: int | str | None) -> int:
    """A new seed has 128 bits, because a player could guess a small one from its rack."""
    return secrets.randbits(128) if seed is None else seed_from(seed)


def seed_from(value: object) -> int:
    """In JSON a seed is a string of digits, as JavaScript and jq would round so large a number."""
    if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,4000}", value):
        return int(value)
    if isinstance(value, bool) or not isinstance(value, int):
        raise ScrabbleError(f"seed must be a whole number, not {value!r}.")
    return value


def derive(seed: int, *purpose: str | int) -> int:
    """A seed for one purpose. It is a hash, so it tells nothing of the seed that it came from."""
    text = "/".join(map(str, (seed, *purpose)))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:16], "big")


def seed_random_module(seat_seed: int | None = None) -> None:
    """Make `random.choice` and the like repeat: for a player's set-up, and then for its game.

    One set-up may serve many games, so its numbers are always the same. A game's come from the seed
    that the player is given anyway, so they tell it nothing new.
    """
    random.seed(0 if seat_seed is None else derive(seat_seed, "random module"))


def shuffled(items: Iterable[T], seed: int, *purpose: str | int) -> list[T]:
    # Stored games are audited against this order. Python promises to keep the output of
    # random() from version to version, but not that of shuffle().
    source = random.Random(derive(seed, *purpose))
    return sorted(items, key=lambda _: source.random())
