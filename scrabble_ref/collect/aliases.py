"""Names for entries, such as `merry-comet`, that a class can see on a projector.

Any adjective may meet any noun. So no adjective speaks of looks, size, colour, origin, speed or
wits, and no noun is an animal, a food, a part of the body or a common given name.
"""

import itertools
import secrets
from collections.abc import Container

from scrabble_ref.collect.names import holds_name

ADJECTIVES = """
    airy arctic bold brave breezy calm cheery coastal cosmic curious daring dreamy eager festive
    friendly gallant gentle gleaming glowing graceful hopeful jaunty jazzy jolly joyful kindly
    lively loyal lunar merry mighty nimble noble orbiting peaceful plucky polar radiant roaming
    rustic serene shining snowy soaring solar sparkling starry stellar sunlit tranquil upbeat
    valiant vivid wandering
""".split()  # noqa: SIM905
NOUNS = """
    acorn anchor atlas ballad banjo beacon bridge cabin campfire canoe canyon castle cello comet
    compass easel fjord galaxy garden gazebo geyser glacier glider gondola harp horizon island
    kayak lagoon lantern lighthouse mandolin meadow meteor mosaic mountain nebula oasis orchard
    pebble piano prism quasar quill riddle sailboat satellite sonnet summit sundial telescope
    ukulele waterfall windmill
""".split()  # noqa: SIM905


def new_alias(name: str, taken: Container[str]) -> str:
    """Drawn at random, so that it tells nothing of `name`. `taken` is in lower case."""
    for draw in itertools.count():
        words = secrets.choice(ADJECTIVES), secrets.choice(NOUNS)
        # Where so many draws fail, nearly all the pairs are taken, and a number is added.
        alias = "-".join(words) + f"-{draw // 50 + 1}" * (draw >= 50)
        if alias not in taken and (draw >= 500 or not holds_name(" ".join(words), name, "")):
            break
    return alias
