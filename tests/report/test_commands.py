"""The commands in a report, run as they are printed."""

import json
import shlex
import shutil
from html import unescape

import pytest

from scrabble_ref import Board, Dictionary, Referee, Rules
from scrabble_ref.entries.entry import entry_for
from scrabble_ref.game import events as e
from scrabble_ref.running.game_spec import GameSpec, side_of
from scrabble_ref.store.database import open_store
from tests.classroom import QUICK, hand_in, tournament
from tests.commands import run
from tests.reports import page_of, player_in

RULES = Rules(bag="ABCDEFGH", start_tiles=2, final_tiles=4, round_timeout=1000)

# It passes in round 1, and is outrun in round 2, where alone it would think for 1,000 seconds.
LATE_CRASH = """\
import random
from scrabble_ref import player

@player
def mine(turn):
    while len(turn.tiles) == 3:
        turn.checkpoint()
    if len(turn.tiles) == 4:
        raise KeyError(turn.tiles, turn.random.random(), random.random())
"""
# It calls go in round 2, and in the last round it waits for its rival's fault.
RIVAL = QUICK.replace("(turn.tiles)", "(turn.tiles) if len(turn.tiles) == 3 else None")
BAD_SET_UP = """\
from scrabble_ref import player

def prepare(dictionary):
    print("indexed 3 /4/5")
    {}["no such key"]

@player(setup=prepare)
def mine(turn):
    pass
"""


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    """Two entries are called sam.py, and sam#2 has a fault in each seat."""
    folder = tmp_path_factory.mktemp("organiser")
    words = [a + b + c for a in RULES.bag for b in RULES.bag for c in RULES.bag]
    (folder / "list.txt").write_text("\n".join(words))
    entries = [
        hand_in(folder / "monday", sam=RIVAL, setup=BAD_SET_UP),
        hand_in(folder / "friday", sam=LATE_CRASH, imports="def f():\n    1 / 0\n\nf()\n"),
    ]
    db = folder / "class.db"
    dictionary = Dictionary(words, language="fr")  # English would be compared with the bundled list
    tournament(entries, dictionary=dictionary, rules=RULES, db=db, isolation="process").run()
    return db


@pytest.fixture(scope="module")
def faults(db):
    return player_in(page_of(db), "sam#2")["faults"]


@pytest.fixture
def home(db, tmp_path):
    shutil.copy(db.parent / "friday" / "sam.py", tmp_path)
    return tmp_path


def paste(command, folder, **options):
    return run(*shlex.split(command)[1:], "--json", cwd=folder, **options)


def fault_in(db, game):
    with open_store(db) as store:
        return vars(store.result(store.row(game)).faults["sam#2"])


def test_an_author_repeats_a_fault_with_their_entry_and_the_word_list(db, faults, home):
    shutil.copy(db.parent / "list.txt", home / "my copy.txt")
    (home / "a diary.txt").write_text("dear\ndiary\n")
    played = json.loads(paste(faults[0]["command"], home).stdout)
    assert played["faults"] == {"sam": fault_in(db, faults[0]["game"])}


def test_a_contest_file_gives_the_command_its_words_but_none_of_its_rules(db, faults, home):
    shutil.copy(db.parent / "list.txt", home / "list.dat")
    (home / "contest.toml").write_text('dictionary = "list.dat"\nblanks = true\ntiles-per-go = 2')
    played = json.loads(paste(faults[1]["command"], home).stdout)
    assert played["faults"] == {"sam": fault_in(db, faults[1]["game"])}


def test_another_word_list_is_never_used(faults, home):
    (home / "list.txt").write_text("abc\nabd\n")
    assert "list of that game was not found" in paste(faults[0]["command"], home, status=2).stderr


def test_the_organiser_runs_the_right_entries_under_their_own_names(db, faults):
    played = json.loads(paste(faults[1]["rerun"], db.parent).stdout)
    assert played["faults"] == {"sam#2": fault_in(db, faults[1]["game"])}


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("setup", ['File "setup.py", line 5, in prepare', "indexed 3 /4/5"]),
        ("imports", ['File "imports.py", line 4, in <module>', "    1 / 0"]),
    ],
)
def test_an_entry_that_failed_in_set_up_has_its_traceback_and_output(db, name, lines):
    private, others = unescape(page_of(db, name)), unescape(page_of(db) + page_of(db, "sam"))
    for line in lines:
        assert line in private and line not in others


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        (["--seat", "3/2"], "such as 1/2, not '3/2'"),
        (["--seat", "1/2", "novice"], "name exactly one"),
        (["--outrun", "1:0.5"], "needs --seat"),
        (["--seat", "1/2", "--outrun", "1:0.5,2:soon"], "not '2:soon'"),
    ],
)
def test_a_mistyped_command_is_explained(flags, problem):
    assert problem in run("play", "greedy", *flags, status=2).stderr


def go(time, player, number):
    return e.Go(time, player, number, Board(), 0.5)


FAULT = e.Fault("exception", "")


@pytest.mark.parametrize(
    ("middle", "cut_short"),
    [
        ([go(1, "ada", 1), go(2, "ada", 2), e.Faulted(2.5, "bob", FAULT), go(3, "ada", 3)], [1, 2]),
        ([go(1, "ada", 1), e.Faulted(1.0005, "bob", FAULT), go(2, "ada", 2)], []),
        ([go(1, "bob", 1), e.Passed(1.5, "bob", 2), go(2, "ada", 2), go(3, "ada", 3)], [3]),
        ([go(1, "ada", 1), e.Late(1.0005, "bob", 1, Board(), 0.5), go(2, "ada", 2)], [2]),
        ([go(1, "ada", 1), go(2, "ada", 2), e.Faulted(2, "bob", FAULT)], [1, 2]),
    ],
    ids=["in play", "before it saw the go", "go and pass", "late", "in stop_playing"],
)
def test_which_rounds_are_cut_short(middle, cut_short):
    deals = [e.Dealt(0, event.round, ("", "")) for event in middle if isinstance(event, e.Go)]
    game = [e.Started(0, ("ada", "bob"), 1, RULES, "cpu"), *deals, *middle, e.Ended(9, "ada")]
    assert side_of(game, "bob") == (1, 2, dict.fromkeys(cut_short, 0.501))


def test_a_side_is_played_again_in_threads_on_the_wall_clock(db, faults, home):
    with open_store(db) as store:
        game, words = store.result(store.row(faults[0]["game"])), store.dictionary
    side = side_of(game.events, "sam#2")
    spec = GameSpec([entry_for(home / "sam.py")], game.seed, side=side, seeds_random_module=True)
    with Referee(words, rules=RULES) as referee:
        again = referee.run(spec)
    assert again.faults["sam"].message == game.faults["sam#2"].message


def test_a_file_that_cannot_be_imported_shows_its_own_line_and_none_of_ours(tmp_path):
    files = {"helped/player.py": f"import helper\n{QUICK}", "helped/helper.py": "\ndef f(:\n"}
    broken = {"single": "\n\nif 1\n", "wide": QUICK.encode("utf-16")}
    two = QUICK + QUICK.replace("mine", "other")
    folder = hand_in(tmp_path / "entries", files, a=QUICK, b=QUICK, two=two, **broken)
    words = Dictionary(["AA", "AAA", "AAAA"], language="fr")
    tournament(folder, dictionary=words, db=tmp_path / "class.db").run()
    expected = {
        "single": 'File "single.py", line 3\n    if 1\n',
        "helped": 'File "helper.py", line 2\n    def f(:\n',
        "wide": "Save it as UTF-8.</pre>",
        "two": 'with a player.toml beside it: player = "two.py:mine"',
    }
    for name, text in expected.items():
        page = unescape(page_of(tmp_path / "class.db", name))
        assert text in page and "ScrabbleError" not in page
    assert (
        "    if 1\n" in run("check", folder / "single.py", "--isolation", "thread", status=1).stdout
    )
