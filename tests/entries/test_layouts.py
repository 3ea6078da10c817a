"""Projects play as people lay them out: always in a process, but in `rehearse`."""

import io
import sys
import unicodedata
import zipfile
from textwrap import dedent

import pytest

from scrabble_ref import Referee, ScrabbleError
from scrabble_ref.entries.entry import entry_for
from scrabble_ref.entries.snapshot import take_snapshot
from scrabble_ref.testing import rehearse
from tests.classroom import tournament
from tests.entries.kit import CLASS, FUNCTION, IMPORTS, ONE_ROUND, WORDS, play
from tests.entries.projects import PASSER, PROJECTS, TESTS, zip_of
from tests.platforms import WINE, linux_only, posix_only


def lay_out(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def referee():
    with Referee(WORDS, rules=ONE_ROUND) as referee:
        yield referee


def assert_plays(referee, entry):
    result = referee.play([entry])
    assert (result.faults, result.winner) == ({}, entry.stem)


def assert_rehearses(entry):
    assert rehearse(entry, "AA", WORDS)[0].solved


@pytest.mark.parametrize("layout", PROJECTS)
def test_a_project_plays_in_a_process_and_in_a_rehearsal(referee, tmp_path, layout):
    assert_plays(referee, ada := lay_out(tmp_path / "ada", PROJECTS[layout]))
    assert_rehearses(ada)


def test_no_room_for_its_copy_is_not_the_entrys_fault(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "gone"))
    with pytest.raises(ScrabbleError, match="Cannot copy ada to the temporary folder"):
        assert_rehearses(lay_out(tmp_path / "ada", {"bot.py": CLASS}))


def test_a_policy_allows_a_file_of_its_own_that_it_has_loaded_by_hand(tmp_path):
    source = "import sys, importlib.util as u\nspec = u.spec_from_file_location('h', 'h.py')\n"
    source += "sys.modules['h'] = u.module_from_spec(spec)\nimport h\n"
    lay_out(tmp_path, {"ada/bot.py": source + CLASS, "ada/h.py": "", "bob.py": CLASS})
    assert tournament(tmp_path, allowed_packages=[], games=1).run().set_aside == []


def test_in_a_process_its_modules_are_plain_ones_and_hide_no_library(referee, tmp_path):
    source = dedent("""
        import importlib, pickle, shelve, sys
        import trie, yaml, soupsieve, bs4.css
        from . import trie as same
        from .queue import Racks
        class Path: pass
        assert (__name__, trie.__name__) == ("bot", "trie") and sys.modules["trie"] is trie is same
        assert b"scrabble" not in pickle.dumps(trie.Node)
        shelf = shelve.Shelf({b"a": b"ctrie\\nNode\\n.", b"b": b"c__main__\\nPath\\n."})
        assert shelf["a"] is trie.Node and shelf["b"] is Path
        assert yaml.MINE and soupsieve.MINE and importlib.import_module("yaml") is yaml
        assert bs4.css.soupsieve.SoupSieve
    """)
    files = {"bot.py": source + CLASS, "trie.py": "class Node: pass", **OWN_QUEUE}
    files |= dict.fromkeys(["yaml.py", "soupsieve.py"], "MINE = True")
    assert_plays(referee, lay_out(tmp_path / "ada", files))


def test_entries_with_modules_and_files_of_the_same_names_stay_apart(referee, tmp_path):
    source = IMPORTS + dedent("""
        import importlib, os, pickle, sys
        from pathlib import Path
        sys.path.insert(0, os.path.join(os.path.dirname(__file__), "lib"))

        @player
        def mine(turn):
            import deep
            node = pickle.loads(Path("t.pkl").read_bytes())
            assert isinstance(node, importlib.import_module("trie").Node)
            raise ValueError(node.name + deep.NAME + Path("name.txt").read_text())
    """)
    entries = [
        lay_out(
            tmp_path / name,
            {
                "player.py": source,
                "trie.py": f"class Node:\n    name = {name!r}",
                "lib/deep.py": f"NAME = {name!r}",
                "t.pkl": b"ctrie\nNode\n)\x81.",
                "name.txt": name,
            },
        )
        for name in "ab"
    ]
    faults = referee.play(entries).faults
    assert [faults[name].message.split()[1] for name in "ab"] == ["aaa", "bbb"]
    assert not {"trie", "deep"} & sys.modules.keys()


WRITER = IMPORTS + dedent("""
    import logging, os, shutil
    from pathlib import Path

    @player
    def mine(turn):
        here = Path(__file__).parent
        assert sorted(os.listdir()) == ["bot.log", "bot.py", "cache", "data", "same.txt"]
        assert (here / "bot.log").read_text() == "home" and os.listdir("data") == ["seed.txt"]
        assert Path("same.txt").read_text() == "1" and Path("cache/a/b.txt").read_text() == "b"
        logging.FileHandler("bot.log", "w").close()
        Path("new.tmp").write_text("2")
        os.replace("new.tmp", "data/new.txt")
        (here / "same.txt").write_text("2")
        assert Path("same.txt").read_text() == "2"
        shutil.rmtree("cache")
        Path("cache").touch()
        return Board().across(turn.tiles)
""")


def test_what_an_entry_writes_is_gone_by_the_next_game(referee, tmp_path, monkeypatch):
    files = {"bot.log": "home", "same.txt": "1", "data/seed.txt": "", "cache/a/b.txt": "b"}
    entry = lay_out(tmp_path / "ada", {"bot.py": WRITER, **files})
    monkeypatch.chdir(entry)
    before = contents(tmp_path)
    for _ in range(3):
        assert_plays(referee, entry)
    assert contents(tmp_path) == before


@pytest.mark.skipif(WINE, reason="Wine 8 lacks CopyFile2")
def test_copy2_copies_within_the_entrys_own_files(referee, here):
    source = "import shutil\nshutil.copy2('a.txt', 'b.txt')\nassert open('b.txt').read() == 'a'\n"
    entry = lay_out(here / "ada", {"bot.py": source + FUNCTION, "a.txt": "a"})
    before = contents(here)
    assert_plays(referee, entry)
    assert contents(here) == before


def test_what_an_import_writes_is_there_in_every_game(referee, here):
    source = (
        "import os\nos.chdir(os.path.dirname(__file__))\nos.mkdir('logs')\n"
        + FUNCTION.replace("    return", "    open('logs/game.txt', 'x').close()\n    return")
    )
    entry = lay_out(here / "ada", {"bot.py": source})
    for _ in range(2):
        assert_plays(referee, entry)
    assert set(contents(here)) == {entry, entry / "bot.py"} and here.samefile(".")


@pytest.mark.parametrize(("bot", "zipped"), [("bot.py", False), ("src/bot.py", True)])
def test_folders_with_no_file_of_the_entrys_are_there_in_every_game(referee, tmp_path, bot, zipped):
    writes = "".join(f"    open('{f}/run.log', 'x').close()\n" for f in ("logs", "out/a", "runs"))
    source = FUNCTION.replace("    return", writes + "    assert not os.listdir('b')\n    return")
    files = {bot: "import os\n" + source, "logs/.gitkeep": "", "runs/README.md": ""}
    data = zip_of(files | {"out/a/": "", "b/": ""})
    entry = lay_out(tmp_path, {"ada.zip": data}) / "ada.zip"
    if not zipped:
        zipfile.ZipFile(io.BytesIO(data)).extractall(entry := tmp_path / "ada")
    for _ in range(2):
        assert_plays(referee, entry)


def test_a_database_that_stays_open_is_put_back_too(referee, tmp_path):
    source = IMPORTS + dedent("""
        import sqlite3
        db = sqlite3.connect("seen.db", isolation_level=None, check_same_thread=False)
        db.execute("CREATE TABLE racks (tiles UNIQUE)")

        @player
        def mine(turn):
            db.execute("INSERT INTO racks VALUES (?)", [turn.tiles])
            return Board().across(turn.tiles)
    """)
    entry = lay_out(tmp_path / "ada", {"bot.py": source, "seen.db": ""})
    for _ in range(2):
        assert_plays(referee, entry)


OVERWRITES = FUNCTION.replace(
    "    return", "    import io\n    io.FileIO('notes.txt', 'w').close()\n    return"
)
WAYS_TO_PLAY = {
    "a zip": lambda: play("ada.zip").winner,
    "a rehearsal": lambda: rehearse("class/ada", "AA", WORDS)[0].solved,
    "a tournament in threads": lambda: tournament("class").run().fault_reports == [],
}


@pytest.mark.parametrize("way", WAYS_TO_PLAY)
def test_an_entry_writes_in_its_own_copy_and_never_over_a_file_of_the_users(here, way):
    files = {"class/ada/bot.py": OVERWRITES, "class/bob.py": OVERWRITES, "notes.txt": "mine"}
    before = contents(lay_out(here, {**files, "ada.zip": zip_of({"bot.py": OVERWRITES})}))
    assert WAYS_TO_PLAY[way]()
    assert contents(here) == before and here.samefile(".")


def test_a_lone_file_finds_its_data_in_a_tournament_in_threads(tmp_path):
    lay_out(tmp_path, {"ada.py": "open('w.txt').close()\n" + FUNCTION, "w.txt": ""})
    assert tournament([tmp_path / "ada.py", "greedy"]).run().set_aside == []


def test_a_breakpoint_in_a_folder_says_how_to_reach_the_debugger(here):
    lay_out(here, {"ada/bot.py": IMPORTS + "@player\ndef mine(turn):\n    breakpoint()"})
    assert "play FILE.py --isolation thread" in play("ada").faults["ada"].message


def test_in_a_rehearsal_a_debugger_is_given_the_authors_own_file(here):
    lay_out(here, {"ada/src/bot.py": IMPORTS + "@player\ndef mine(turn):\n    raise ValueError"})
    with pytest.raises(ValueError) as raised:
        rehearse("ada", "AA", WORDS)
    assert raised.traceback[-1].path == here / "ada/src/bot.py"


@pytest.mark.parametrize("zipped", [True, False], ids=["zip", "folder"])
def test_accented_names_from_a_mac_are_found_as_they_are_typed(tmp_path, zipped):
    stored = unicodedata.normalize("NFD", "donn\xe9es.txt")
    source = "open('donn\xe9es.txt').close()\n" + CLASS
    if zipped:  # put in afterwards, so that the zip does not say that the name is UTF-8
        blank = "x" * len(stored.encode())
        data = zip_of({"bot.py": source, blank: ""}).replace(blank.encode(), stored.encode())
        assert_rehearses(lay_out(tmp_path, {"ada.zip": data}) / "ada.zip")
    else:
        assert_rehearses(lay_out(tmp_path / "ada", {"bot.py": source, stored: ""}))


def test_a_lone_file_brings_a_module_that_it_imports_by_a_call(tmp_path):
    source = "import importlib\nimportlib.import_module('helper')\n" + CLASS
    entry = entry_for(lay_out(tmp_path, {"ada.py": source, "helper.py": ""}) / "ada.py")
    assert take_snapshot(entry).files.keys() == {"ada.py", "helper.py"}


def test_player_py_plays_with_a_warning(referee, tmp_path, caplog):
    assert_plays(referee, lay_out(tmp_path / tmp_path.name, {"player.py": CLASS, "a.py": PASSER}))
    assert "a.py, player.py. Of those that do, player.py plays." in caplog.text


def test_a_player_in_a_deeper_folder_is_not_passed_over_in_silence(tmp_path, caplog):
    files = {"demo.py": CLASS, "src/player.py": PASSER, **TESTS}
    assert_rehearses(lay_out(tmp_path / tmp_path.name, files))
    assert "demo.py, src/player.py. Of those that do, demo.py plays." in caplog.text


@pytest.mark.parametrize("name", ["player.toml.txt", "Player.toml"])
def test_a_manifest_under_another_name_is_not_passed_over_in_silence(tmp_path, caplog, name):
    assert_rehearses(lay_out(tmp_path / tmp_path.name, {"player.py": CLASS, name: ""}))
    assert f"{name} is not read. Rename it to player.toml." in caplog.text


OWN_QUEUE = {"queue.py": "class Racks: pass"}
CLASH = "The entry's queue.py has the name of the standard library's queue"
REFUSED = {
    f"AttributeError.*{CLASH}": {"a.py": "import queue\nqueue.Racks\n" + CLASS, **OWN_QUEUE},
    f"ImportError.*{CLASH}": {"a.py": "from queue import Racks\n" + CLASS, **OWN_QUEUE},
    f"no attribute 'add'.*{CLASH}": {
        "a.py": "import queue\nqueue.Queue().add\n" + CLASS,
        **OWN_QUEUE,
    },
    f"NameError.*{CLASH}": {"a.py": "from queue import *\nRacks\n" + CLASS, **OWN_QUEUE},
    "has Tree.py. In an import": {"a.py": "from kit import tree\n" + CLASS, "kit/Tree.py": ""},
    "has h.py.txt. Rename it to h.py": {"a.py": "import h\n" + CLASS, "h.py.txt": ""},
    "Rename player.toml.txt": {"a/x.py": CLASS, "b/y.py": CLASS, "player.toml.txt": ""},
    "entry's json has the name": {"a.py": "import json.kit\n" + CLASS, "json/kit.py": ""},
    "has Helper.py. In an import, capitals": {"a.py": "import helper\n" + CLASS, "Helper.py": ""},
    "has Trie.py. In an import": {"a.py": "import kit.trie\n" + CLASS, "kit/Trie.py": ""},
    "^As collect said": {"SET-ASIDE.txt": "As collect said.", "a.ipynb": "{}"},
    "lacks hidden files": {"a.py": "open('.cache')\n" + CLASS, ".cache": ""},
    "a.ipynb is not Python source. Hand in": {"a.ipynb": "{}", "helper.py": ""},
    "hw/a.rar is not a zip": {"hw/a.rar": ""},
    "several zips: a.zip, b.zip": {"a.zip": zip_of({}), "b.zip": zip_of({})},
    "a.zip cannot be unzipped": {"a.zip": "text"},
    'choose one in a player.toml at the top: player = "a/x.py"': {"a/x.py": CLASS, "b/y.py": CLASS},
    'player.toml beside it: player = "a.py:Mine"': {"a.py": CLASS, "b.py": FUNCTION},
    "'../a.py' names no Python file": {"player.toml": 'player = "../a.py"', "a.py": CLASS},
    "no player called Yours. It has Mine": {"player.toml": 'player = "a.py:Yours"', "a.py": CLASS},
    "a.py is saved as UTF-16.*Save it as UTF-8": {"a.py": CLASS.encode("utf-16")},
    "h.py is saved as UTF-16": {"a.py": "import h\n" + CLASS, "h.py": "x".encode("utf-16")},
    "ZeroDivisionError in bot.py": {
        "player.py": CLASS,
        "bot.py": "from player import Mine\nclass Bot(Mine):\n    1 / 0",
    },
    "SyntaxError in bot.py": {
        "player.py": CLASS,
        "bot.py": "from player import Mine\n" + PASSER + "(",
    },
    "'nowhere_'. Its requirements.txt is not installed.*organiser": {
        "src/a.py": "import nowhere_\n" + CLASS,
        "requirements.txt": "nowhere_",
    },
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_project_that_cannot_play_is_told_why(tmp_path, reason):
    with pytest.raises(ScrabbleError, match=reason):
        assert_rehearses(lay_out(tmp_path / "ada", REFUSED[reason]))


@pytest.mark.parametrize(
    "part", ["ImportError", "NameError", "Trie.py", "h.py is saved", "requirements"]
)
def test_it_is_told_the_same_in_a_process(referee, tmp_path, part):
    [reason] = [reason for reason in REFUSED if part in reason]
    with pytest.raises(ScrabbleError, match=reason):
        referee.play([lay_out(tmp_path / "ada", REFUSED[reason])])


@linux_only
@pytest.mark.parametrize("path", ["data\\w.txt", "Data/W.txt"])
def test_a_path_that_works_only_on_windows_is_told_so(tmp_path, path):
    entry = lay_out(tmp_path / "ada", {"a.py": f"open({path!r})\n" + CLASS, "data/w.txt": ""})
    with pytest.raises(ScrabbleError, match=r"The entry has data/w\.txt\. Here capitals matter"):
        assert_rehearses(entry)


@posix_only
@pytest.mark.parametrize("command", ["./run.sh", "sh run.sh"])
def test_a_script_with_windows_line_ends_is_told_so(tmp_path, command):
    files = {"player.toml": f'command = "{command}"', "run.sh": "#!/bin/sh\r\ntrue\r\n"}
    try:
        reason = play(lay_out(tmp_path / "ada", files)).faults["ada"].message
    except ScrabbleError as error:  # without a fork server, it does not even start
        reason = str(error)
    assert "run.sh has Windows line ends" in reason and "LF line ends" in reason
