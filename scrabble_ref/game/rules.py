"""The settings of a game. Impossible ones are refused here, once."""

import sys
import unicodedata
from dataclasses import dataclass
from typing import Literal

from scrabble_ref.errors import BadSetting
from scrabble_ref.words.index import BLANK

MOST_TILES = 1000


@dataclass(frozen=True, kw_only=True)
class Rules:
    """`bag=None` means the tile set of the dictionary's language, without blanks."""

    start_tiles: int = 7
    final_tiles: int = 15
    tiles_per_go: int = 1
    min_word_length: int = 2
    bag: str | None = None
    deal: Literal["shared", "mirrored"] = "shared"
    round_timeout: float = 5.0
    setup_time: float = 10.0

    def __post_init__(self) -> None:
        self._whole("min_word_length", 2, "a word has two letters or more")
        self._whole("start_tiles", self.min_word_length, "a board holds a word", "min_word_length")
        self._whole(
            "final_tiles",
            self.start_tiles,
            "a rack never shrinks below the start tiles",
            "start_tiles",
        )
        self._whole("tiles_per_go", 1, "every go deals a tile")
        if self.deal not in ("shared", "mirrored"):
            raise BadSetting("deal", f"must be 'shared' or 'mirrored', not {self.deal!r}.")
        self._seconds("setup_time")
        self._seconds("round_timeout")
        if self.round_timeout == 0:
            raise BadSetting("round_timeout", "must be more than 0 seconds.")
        if self.bag is not None:
            object.__setattr__(self, "bag", _tiles_of(self.bag))

    def _whole(self, name: str, least: int, why: str, *related: str) -> None:
        value = getattr(self, name)
        if isinstance(value, bool) or not isinstance(value, int):
            raise BadSetting(name, f"must be a whole number, not {value!r}.")
        if value < least:
            raise BadSetting(name, f"must be at least {least}, not {value}: {why}.", *related)
        if value > MOST_TILES:
            raise BadSetting(name, f"must be at most {MOST_TILES}, not {value}.")

    def _seconds(self, name: str) -> None:
        value = getattr(self, name)
        number = isinstance(value, (int, float)) and not isinstance(value, bool)
        if not (number and 0 <= value <= sys.float_info.max):
            raise BadSetting(name, f"must be a finite number of seconds, 0 or more, not {value!r}.")


def rack_sizes(rules: Rules) -> list[int]:
    """How many tiles a player holds in each round. The last draw may be a short one."""
    return [*range(rules.start_tiles, rules.final_tiles, rules.tiles_per_go), rules.final_tiles]


def _tiles_of(bag: object) -> str:
    if not isinstance(bag, str) or not bag:
        raise BadSetting("bag", f"must be a string of tiles, such as 'AABEE?', not {bag!r}.")
    tiles = unicodedata.normalize("NFC", bag.upper())
    for tile in tiles:
        if tile != BLANK and not tile.isalpha():
            raise BadSetting("bag", f"holds {tile!r}. A tile is a letter, or {BLANK} for a blank.")
    return tiles
