"""A fault's command plays with the contest's words, however those were chosen."""

import json
import shlex

import pytest

from scrabble_ref import Dictionary
from scrabble_ref.contest import play_command
from scrabble_ref.contest.play_command import PlayCommands
from scrabble_ref.running.game_spec import Side
from scrabble_ref.store.database import open_store
from scrabble_ref.store.fixture import Fixture
from tests.classroom import IDLE, hand_in, sql, tournament
from tests.commands import run

pytestmark = pytest.mark.usefixtures("no_workers")

TELLS = """\
from scrabble_ref import player

@player
def mine(turn):
    raise KeyError(turn.dictionary.digest)
"""
FILES = {
    "banned.dat": "the\nhouse\n",
    "list.txt": "the\nhouse\nand\ncat\nemu\n",
    "table.csv": "one,two\nof,the\ndog,house\nox,and\nant,emu\n".encode("utf-16-le"),
}
GAME = Fixture(("ada", "bob"), 0)


def hold(folder, *flags, files=()):
    hand_in(hand_in(folder, FILES | dict(files)) / "class", ada=TELLS, bob=IDLE)
    usual = ["--db", "r.db", "--games", 1, "--isolation", "thread", "--final-tiles", 7]
    run("tournament", "class", *usual, *flags, cwd=folder)
    return folder / "r.db"


def commands_in(db):
    """The author's command, the organiser's, and the digest that both must play with."""
    with open_store(db) as store:
        commands = PlayCommands(store)
        solo = commands.solo_command("ada.py", GAME, 1, Side(0, 2, {}))
        return solo, commands.command(GAME), store.settings.dictionary


def fault_of(command, folder):
    words = [word.strip('"') for word in shlex.split(command.replace("\\", "/"))[1:]]
    return json.loads(run(*words, "--json", cwd=folder).stdout)["faults"]["ada"]["message"]


@pytest.mark.parametrize(
    ("flags", "toml", "handed_out"),
    [
        ("--common 50", "", []),
        ("", 'dictionary = "english"\nexclude = "banned.dat"\ncommon = 50', []),
        ("--dictionary list.txt --exclude banned.dat --language fr", "", ["list.txt"]),
        (
            "--dictionary table.csv --column two --encoding utf-16-le --common 3 --language fr",
            "",
            ["table.csv"],
        ),
    ],
)
def test_an_author_needs_no_file_but_a_list_that_was_handed_out(tmp_path, flags, toml, handed_out):
    db = hold(tmp_path / "contest", *flags.split(), files={"contest.toml": toml} if toml else {})
    solo, organisers, digest = commands_in(db)
    home = hand_in(tmp_path / "home", {name: FILES[name] for name in handed_out}, ada=TELLS)
    assert digest in fault_of(solo, home)
    assert digest in fault_of(organisers, tmp_path)
    assert "house" not in solo.lower()


CUT = ["--dictionary", "list.txt", "--exclude", "banned.dat", "--common", 2, "--language", "fr"]
CUT_BY_TOML = 'dictionary = "list.txt"\nexclude = "banned.dat"\ncommon = 2\nlanguage = "fr"'


@pytest.mark.parametrize("most", [1, 2], ids=["too many to name", "named"])
def test_a_list_is_not_cut_down_twice(tmp_path, monkeypatch, most):
    monkeypatch.setattr(play_command, "MOST_EXCLUDED", most)
    db = hold(tmp_path / "contest", *CUT)
    solo, _, digest = commands_in(db)
    assert (":" in solo) == (most == 2)
    printed = {"cut.txt": run("words", db, "--list").stdout}
    for name, files in [("printed", printed), ("toml", FILES | {"contest.toml": CUT_BY_TOML})]:
        assert digest in fault_of(solo, hand_in(tmp_path / name, files, ada=TELLS))


def test_a_contest_that_takes_its_words_from_another_knows_how_they_were_cut(tmp_path):
    first = hold(tmp_path / "first", *CUT)
    assert commands_in(hold(tmp_path / "second", "--dictionary", first))[0] == commands_in(first)[0]


def test_a_list_that_is_cut_down_from_python_is_cut_down_by_the_command(tmp_path):
    path = hand_in(tmp_path, FILES, ada=TELLS, bob=IDLE) / "list.txt"
    words = Dictionary.load(path, language="fr", exclude=["cat"], common=3)
    tournament(tmp_path, dictionary=words, db=tmp_path / "r.db", games=1).run()
    assert words.digest in fault_of(commands_in(tmp_path / "r.db")[0], tmp_path)


@pytest.mark.parametrize("is_old", [False, True])
def test_a_contest_resumes_with_the_same_words_from_elsewhere(tmp_path, is_old):
    db = hold(tmp_path, *CUT)
    if is_old:
        sql(db, "DELETE FROM settings WHERE name = 'provenance'")
    files = {"cut.txt": run("words", db, "--list").stdout}
    for flags in (CUT, ["--dictionary", "cut.txt", "--language", "fr"]):
        hold(tmp_path, *flags, files=files)


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        (["--dictionary-digest", "09f2:1,"], "Copy the whole command"),
        (["--dictionary-digest", "09f2", "--dictionary", "nowhere.txt"], "nowhere.txt"),
    ],
)
def test_a_mistyped_word_list_is_explained(tmp_path, flags, problem):
    assert problem in run("play", "greedy", *flags, status=2, cwd=tmp_path).stderr
