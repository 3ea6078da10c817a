import os
import subprocess
import sys
from functools import cache

import pytest

from scrabble_ref.entries.fingerprint import fingerprint
from scrabble_ref.store.migrations import former_fingerprint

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
    return fingerprint(names[name])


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


OBJECTS = """
import collections, contextlib, dataclasses, enum, math, random, re, types, typing
from random import shuffle

import numpy

from scrabble_ref import Dictionary
from scrabble_ref.solver import Solver

class Level(enum.Enum):
    LOW = 11
    HIGH = 12
    TOP = "top"

class Pair(collections.namedtuple("Pair", "left right")):
    def size(self):
        return 13

@dataclasses.dataclass
class Config:
    depth: int
    order: object = lambda tiles: 14

class Doubled:
    def __init__(self, factor):
        self.factor = factor

    def __get__(self, instance, owner):
        return self.factor

class Slotted:
    __slots__ = ["value"]

    def __init__(self, value):
        self.value = value

    def get(self):
        return self.value

T = typing.TypeVar("T")

@dataclasses.dataclass
class Box(typing.Generic[T]):
    held: T

class Tuned(Solver):
    pass

class Dice(random.Random):
    pass

tuned, dice = Tuned(Dictionary(["AB", "BA", "A" * 32])), Dice()
tuned.effort, dice.sides, function.effort = 33, 34, 35

@contextlib.contextmanager
def timed():
    yield 15

helper = types.ModuleType("helper")
exec("def width(): return 16", vars(helper))
timed.limit = 17
USED = [
    set(Level), Pair(1, 2), Config(18), Slotted(19).get, numpy.array([20]), re.compile("21"),
    collections.defaultdict(lambda: 22), collections.deque([23]), bytearray(b"24"), 25j,
    Dictionary(["AA", "A" * 26]), helper, timed, math.floor, (27,), shuffle, random.Random(),
    collections.Counter(VOWELS), numpy.random.default_rng(), 2**99_999,
    tuned, dice, function, Box(1), {"fast": min, "slow": max},
]
for _ in range(99):
    USED = [Slotted(USED)]

class Whole(Class):
    twice = Doubled(28)
    deep = functools.partialmethod(Mixin.think, 29)

    @functools.cached_property
    def index(self):
        return USED and 30

    @property
    def depth(self):
        return self._depth

    @depth.setter
    def depth(self, value):
        self._depth = value + 31
"""


@cache
def unchanged():
    return fingerprint_in(SCRIPT + OBJECTS, "Whole")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *((str(number), f"{number}0") for number in range(11, 36)),
        ("math.floor", "math.ceil"),
        ("helper, timed", "math, timed"),
        ("(27,)", "[27]"),
        ('"fast": min, "slow": max', '"slow": max, "fast": min'),
        ("def size(self)", "def size(self, /)"),
    ],
)
def test_a_change_inside_any_object_or_descriptor_is_noticed(old, new):
    assert OBJECTS.count(old) == 1
    changed = SCRIPT + OBJECTS.replace(old, new)
    assert fingerprint_in(changed, "Whole") != unchanged()


def test_a_fingerprint_is_the_same_in_every_run_and_after_pickling():
    script = (
        f"{SCRIPT}{OBJECTS}\nfrom scrabble_ref.entries.pickling import fingerprint, pickled\n"
        "print(fingerprint(Whole), pickled(Whole).digest, fingerprint(Whole))"
    )
    command = [sys.executable, "-c", script]
    runs = [subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": n}) for n in "12"]
    assert len({digest for printed in runs for digest in printed.split()}) == 1


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="each Python has its own bytecode")
def test_the_fingerprint_that_earlier_databases_hold_can_still_be_worked_out():
    names = {"__name__": "notebook"}
    exec(SCRIPT, names)
    stored = ["3c9d08a714eec80e", "20d82667af53af90"]
    assert [former_fingerprint(names[name])[:16] for name in ("function", "Class")] == stored
