"""The common variants of the game."""

from collections import Counter
from dataclasses import replace
from typing import Any

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.rules import MOST_TILES, Rules
from scrabble_ref.game.tiles import bag_for
from scrabble_ref.words.index import BLANK
from scrabble_ref.words.languages import language_for, tile_set

PRESETS = ("classic", "take-two", "marathon")
BLANKS = 2
LARGE_BAG = 144


def variant(
    base: Rules, language: str, table: int, preset: str | None, blanks: bool, **changes: Any
) -> Rules:
    """`base`, changed by the preset, and then by each single rule that is given."""
    if preset is not None and preset not in PRESETS:
        raise ScrabbleError(f"preset must be one of {', '.join(PRESETS)}, not {preset!r}.")
    bag = replace(base, bag=changes.pop("bag", base.bag)).bag
    if preset == "marathon":
        bag = bag or _large_bag(language)
    if blanks and BLANK not in (bag or ""):
        bag = bag_for(Rules(bag=bag), language) + BLANK * BLANKS
    if preset == "marathon":
        changes = _marathon(len(bag or ""), table, changes.get("final_tiles")) | changes
    elif preset is not None:
        per_go = 2 if preset == "take-two" else 1
        changes = {"start_tiles": 7, "final_tiles": 15, "tiles_per_go": per_go} | changes
    return replace(base, bag=bag, **changes)


def _marathon(bag: int, table: int, final: object) -> dict[str, int]:
    """The players share out the whole bag. They start with 21 tiles, or fewer in a short game."""
    share = min(bag // max(1, table), MOST_TILES)
    if not isinstance(final, int) and share < 2:
        raise ScrabbleError(
            f"A bag of {bag} tiles is too small for a marathon of {table} players.",
            settings=("bag", "preset"),
        )
    last = final if isinstance(final, int) else share
    start = 21 if last > 21 else max(2, last * 2 // 3)
    return {"start_tiles": start, "final_tiles": share, "tiles_per_go": 1}


def _large_bag(language: str) -> str:
    """The 144-tile set is English, so another language's own set is scaled up to that size."""
    if language == "en":
        return tile_set("big-144")
    bag = language_for(language).bag
    counts = Counter(bag)
    # Sainte-Laguë apportionment keeps the letters in proportion: the nth copy of a letter
    # ranks at (n - 1/2) / its count, and the lowest ranks fill the bag.
    due = sorted(
        ((n + 0.5) / count, tile) for tile, count in counts.items() for n in range(2 * count)
    )
    return "".join(sorted(tile for _, tile in due[:LARGE_BAG]))
