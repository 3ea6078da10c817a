"""From the bag to each player's draws."""

import math
from typing import NamedTuple

from scrabble_ref.game.rules import Rules, rack_sizes
from scrabble_ref.game.seeds import shuffled
from scrabble_ref.words.languages import language_for


class Draw(NamedTuple):
    """The tiles turned over at the start of a round, and the whole rack with them."""

    round: int
    added: str
    tiles: str


def bag_for(rules: Rules, language: str) -> str:
    return rules.bag or language_for(language).bag


def deal(rules: Rules, language: str, seats: int, seed: int) -> list[str]:
    """Every tile that each seat will get, in the order in which it turns them over."""
    mirrored = rules.deal == "mirrored"
    bag, size, racks = bag_for(rules, language), rules.final_tiles, 1 if mirrored else seats
    tiles = "".join(shuffled(bag * math.ceil(racks * size / len(bag)), seed, "bag"))
    dealt = [tiles[rack * size : (rack + 1) * size] for rack in range(racks)]
    return dealt * seats if mirrored else dealt


def draws(tiles: str, rules: Rules) -> list[Draw]:
    """Cut one seat's tiles into its draws, as far as they reach."""
    sizes = [size for size in rack_sizes(rules) if size <= len(tiles)]
    return [
        Draw(number, tiles[before:size], tiles[:size])
        for number, (before, size) in enumerate(zip([0, *sizes], sizes, strict=False), start=1)
    ]
