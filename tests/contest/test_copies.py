import json
import re
from pathlib import Path

import pytest

from scrabble_ref.authors.starter import write_starter
from scrabble_ref.bundled import PACKAGE, STYLES, bundled
from scrabble_ref.contest.copies import MOST_BYTES, copies_in
from scrabble_ref.contest.intake import take_in
from scrabble_ref.entries.entry import bundled_players
from tests.classroom import IDLE, QUICK, hand_in, toy_flags
from tests.commands import ROOT, run
from tests.toys import Idle, Quick

SAME = "The same code, but for comments, layout and names: {}."
OURS = "The same as {}, but for comments, layout and names: {}."
ADA = '''\
"""Ada's player."""
import threading
from scrabble_ref import Board, PlayScrabble

class Ada(PlayScrabble):
    def start_competition(self, seat):
        self.tiles = seat.tiles
        self.lock = threading.Lock()
        seat.submit(self.lay(word=max(self.tiles, "AA")))

    def lay(self, word):
        return Board().across(word)
'''
BOB = """\
from scrabble_ref import PlayScrabble, Board
import threading as th
class Bob(PlayScrabble):  # all my own work
  def start_competition(me, s):
    '''Plays.'''
    me.rack = s.tiles; me.guard = th.Lock()
    s.submit(
        me.put(text=max(me.rack, 'AA')),
    )
  def put(this, text): return (Board().across(text))
"""
GREEDY = (bundled("players") / "greedy.py").read_text(encoding="utf-8")


@pytest.fixture
def copies(tmp_path):
    return lambda files=(), **sources: copies_in(take_in(hand_in(tmp_path, files, **sources)))


def test_each_group_of_copies_gets_one_line(copies):
    found = copies(ada=ADA, bob=BOB, cy=BOB.replace("\n", "\r\n"), di=QUICK, ed=QUICK, flo=IDLE)
    assert found == [SAME.format("ada, bob, cy"), SAME.format("di, ed")]


@pytest.mark.parametrize(
    "change", [("max", "min"), ("across", "down"), ('"AA"', '"AB"'), ("return", "yield")]
)
def test_code_that_does_something_else_is_no_copy(copies, change):
    assert copies(ada=ADA, bob=ADA.replace(*change)) == []


def test_files_may_be_renamed_and_tests_and_notes_do_not_count(copies):
    files = {
        "ada/player.py": QUICK + "import aids\naids.lay('aids.txt')\n",
        "ada/aids.py": "def lay(name):\n    return open(name)\n",
        "ada/tests/test_it.py": "assert 1",
        "bob/main.py": QUICK + "import tools\ntools.put('tools.txt')\n",
        "bob/tools.py": "def put(path): return open(path)",
        "bob/README.md": "Mine.",
        "cy/player.py": QUICK + "import aids\naids.lay('aids.txt')\n",
        "cy/aids.py": "def lay(name):\n    return None\n",
    }
    assert copies(files) == [SAME.format("ada, bob")]


@pytest.mark.parametrize("example", ["node/player.js", "java/Player.java"])
def test_other_languages_are_compared_by_their_tokens(copies, example):
    source = (ROOT / "examples" / example).read_text(encoding="utf-8")
    renamed = re.sub(r'(?<!")\bword\b(?!")', "w", re.sub(r"//.*", "", source))
    assert renamed != source
    sources = {
        "ada": source,
        "bob": "/* mine,\n isn't it */" + renamed.replace("\n", "\n\n\t"),
        "cy": source.replace("return", "return 1 +", 1) + ";",
    }
    files = {f"{who}/{who}{Path(example).suffix}": text for who, text in sources.items()}
    files |= {f"{who}/player.toml": f'command = "run {who}"' for who in sources}
    assert copies(files) == [SAME.format("ada, bob")]


def test_programs_without_source_are_compared_byte_for_byte(copies):
    programs = {"ada": b"\0one", "bob": b"\0one", "cy": b"\0two"}
    files = {f"{who}/bot": program for who, program in programs.items()}
    files |= {f"{who}/player.toml": 'command = "./bot"' for who in programs}
    assert copies(files) == [SAME.format("ada, bob")]


def test_untouched_starters_of_every_style_share_a_line(copies, tmp_path):
    for style in STYLES:
        write_starter(str(tmp_path / f"a_{style}"), style)
        write_starter(str(tmp_path / f"b_{style}" / "bot"), style)
    touched = (tmp_path / "a_class.py").read_text().replace("[:5]", "[:50]")
    names = ", ".join(f"{who}_{style}" for who in "ab" for style in sorted(STYLES))
    assert copies(touched=touched) == [OURS.format("the untouched starter", names)]


def test_a_bundled_player_is_known_when_renamed_or_added_to(copies):
    renamed = GREEDY.replace("greedy", "mine").replace("best_word", "pick")
    assert copies(ada=renamed, bob=GREEDY, cy=renamed + "\nprint('ready')\n") == [
        OURS.format("the bundled player greedy", "ada, bob"),
        "A copy of the bundled player greedy is part of: cy.",
    ]


def test_the_solvers_source_is_known_as_files_or_pasted_in(copies):
    solver = {
        path.name: path.read_text(encoding="utf-8").replace("scrabble_ref.solver.", "")
        for path in (PACKAGE / "solver").glob("*.py")
    }
    files = {f"ada/my_{name}": text for name, text in solver.items()} | {"ada/player.py": QUICK}
    importer = "from scrabble_ref.solver import Solver\n" + ADA
    assert copies(files, bob=solver["quick.py"] + IDLE, cy=importer) == [
        "A copy of the solver's source is part of: ada, bob."
    ]


def test_a_player_is_no_copy_of_itself(tmp_path):
    both = hand_in(tmp_path, both=ADA + BOB) / "both.py"
    players = [*bundled_players() * 2, both, both, f"{both}:Ada", f"{both}:Bob", Quick, Idle]
    assert copies_in(take_in([*players, "exec:one", "exec:two"])) == []


@pytest.mark.parametrize(
    "source",
    [
        "def broken(:\n",
        "x = " + "(" * 5000,
        "x = " + "1 + " * 900 + "1",
        "x = " + "1 + " * 20_000 + "1",
        "x = 0x" + "f" * 5000,
        "x = '\\ud800'",
        b"\xff\xfe\0\x01",
        "x = 1\n" * (MOST_BYTES // 5),
    ],
    ids=["syntax", "brackets", "deep", "too deep", "number", "surrogate", "binary", "large"],
)
def test_code_that_is_broken_or_extreme_is_still_compared(copies, source):
    assert copies(ada=source, bob=source, cy=QUICK, di="", ed="") == [SAME.format("ada, bob")]


def test_only_the_organiser_is_told(tmp_path):
    folder = hand_in(tmp_path / "class", ada=QUICK, bob=QUICK.replace("mine", "ours"))
    db, page = tmp_path / "class.db", tmp_path / "class.html"
    flags = ["--games", 2, "--workers", 1, "--isolation", "thread", *toy_flags(tmp_path)]
    done = run("tournament", folder, "--db", db, "--report", page, "--json", *flags)
    assert done.stderr.count("Warning: " + SAME.format("ada, bob")) == 1
    assert json.loads(done.stdout)["games"] == 2
    for public in (done.stdout.encode(), db.read_bytes(), page.read_bytes()):
        assert b"The same code" not in public
