import os
import subprocess
import sys

import pytest

from scrabble_ref.entries.pickling import fingerprint, pickled

SCRIPT = """
import functools
from scrabble_ref import PlayScrabble, player

HARD = {"Q": 10, "Z": 9}
VOWELS = {"A", "E", "I", "O", "U"}
LOOP = []
LOOP.append(LOOP)
pick = max

@functools.cache
def cost(tile):
    return pick(HARD.get(tile, 2), tile in VOWELS)

class Grid:
    @staticmethod
    def size():
        return 3

    @property
    def middle(self):
        return 4

def search(tiles, depth):
    return LOOP and Grid() and [cost(tile) for tile in tiles] and build(tiles[5:])

build = functools.partial(search, depth=6)

@player
def function(turn):
    return build(turn.tiles)

class Mixin:
    def think(self, tiles):
        return build(tiles)

class Class(PlayScrabble, Mixin):
    def start_competition(self, seat):
        seat.submit(self.think(seat.tiles))
"""


def fingerprint_in(script, name):
    names = {"__name__": "notebook"}
    exec(script, names)
    return fingerprint(names[name])[0]


@pytest.mark.parametrize("name", ["function", "Class"])
@pytest.mark.parametrize("part", [": 10", '"U', ", 2", "return 3", "return 4", "[5", "=6"])
def test_a_change_to_anything_that_a_player_uses_changes_its_fingerprint(name, part):
    changed = SCRIPT.replace(part, part + "0")
    assert fingerprint_in(changed, name) != fingerprint_in(SCRIPT, name)


def test_so_does_another_library_function_under_the_same_name():
    changed = SCRIPT.replace("pick = max", "pick = min")
    assert fingerprint_in(changed, "function") != fingerprint_in(SCRIPT, "function")


@pytest.mark.parametrize("name", ["function", "Class"])
def test_the_rest_of_its_script_does_not(name):
    changed = "# A comment moves every line.\n" + SCRIPT + "tiles = 'RETAINS'"
    assert fingerprint_in(changed, name) == fingerprint_in(SCRIPT, name)


def test_a_fingerprint_is_the_same_in_every_run():
    script = (
        f"{SCRIPT}\nfrom scrabble_ref.entries.pickling import fingerprint\n"
        "print(fingerprint(function)[0], fingerprint(Class)[0])"
    )
    command = [sys.executable, "-c", script]
    runs = [subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": n}) for n in "12"]
    assert runs[0] == runs[1]


SETTINGS = """
import dataclasses, math

@dataclasses.dataclass
class Config:
    depth: int | None
    words: list[str] = dataclasses.field(default_factory=list)

CONFIG = Config(1)

class Careful(Class):
    def think(self, tiles):
        return math.floor(Config(1).depth)

class Configured(Class):
    def think(self, tiles):
        return CONFIG.depth
"""


@pytest.mark.parametrize(
    ("name", "unchecked"), [("function", ()), ("Careful", ()), ("Configured", ("Config",))]
)
def test_objects_that_it_cannot_look_into_are_named(name, unchecked):
    names = {"__name__": "__main__"}
    exec(SCRIPT.replace("@functools.cache", "") + SETTINGS, names)
    assert pickled(names[name]).unchecked == unchecked
