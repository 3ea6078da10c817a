"""What goes into an entry: its files, no real name, and a reason if nothing can play."""

import json
import os
from pathlib import Path

import pytest

from scrabble_ref.entries.entry import entry_for
from scrabble_ref.entries.limits import MOST_FILES
from scrabble_ref.entries.snapshot import take_snapshot
from scrabble_ref.testing import rehearse
from tests.collect.kit import (
    NEWER,
    PLAYER,
    ada,
    aliases,
    collect,
    entries,
    save,
    taken_in,
    write,
    zipped,
)
from tests.commands import run
from tests.entries.kit import WORDS
from tests.entries.projects import PROJECTS
from tests.platforms import posix_only

READS = PLAYER + "open('words-5.txt'), open('data.zip')\n"
UUID = "3f2b8c1e-7a4d-4e9b-b1c6-52d0e8a97123"
MANY = {f"{n}.txt": "" for n in range(MOST_FILES // 2 + 1)}


@pytest.mark.parametrize(
    ("handed_in", "expected"),
    [
        ({"a.zip": zipped({"a/b/player.py": PLAYER}), "w.txt": ""}, ["player.py", "w.txt"]),
        ({"a.zip": zipped({"b.zip": zipped({"player.py": PLAYER})})}, ["player.py"]),
        ({"a.zip": zipped({"src/p.py": PLAYER, "data/w.txt": ""})}, ["data/w.txt", "src/p.py"]),
        ({"a.zip": zipped({"b/__init__.py": "from . import N\n" + PLAYER})}, ["b/__init__.py"]),
        ({"player.py": PLAYER, "a": "", "b.zip": zipped({"a/b": ""})}, ["a", "b.zip", "player.py"]),
        ({"a.zip": zipped({"a/src/p.py": "from src import h\n" + PLAYER})}, ["src/p.py"]),
        ({"a.zip": zipped({"p/p.py": PLAYER, "p/h.py": "import p\n"})}, ["h.py", "p.py"]),
        ({"player.py": PLAYER, "a.zip": zipped({"data/w.txt": ""})}, ["data/w.txt", "player.py"]),
        (
            {"old.zip": zipped({"a.py": PLAYER}), "b.zip": zipped({"b.py": NEWER})},
            ["b.py", "old.zip"],
        ),
        (
            {"p.py": PLAYER, "h.zip": zipped({"h.py": ""}), "Makefile": "rm *.zip"},
            ["Makefile", "h.py", "p.py"],
        ),
        ({"player.py": PLAYER, "notes.zip": "damaged"}, ["notes.zip", "player.py"]),
        (
            {"player.py": READS, "words-5.txt": "", "data-1.zip": zipped({"x": ""})},
            ["data.zip", "player.py", "words-5.txt"],
        ),
        ({"player.py": PLAYER, "w-1.txt": "", "w-2.txt": ""}, ["player.py", "w-1.txt", "w-2.txt"]),
        ({"player.py": PLAYER + "f'w-{5}.txt'", "w-5.txt": ""}, ["player.py", "w-5.txt"]),
        ({f"player-{UUID}.py": PLAYER, f"w-1-{UUID}.txt": ""}, ["player.py", "w-1.txt"]),
        ({"player-7.py": PLAYER, "w-1.txt.gz": ""}, ["player.py", "w.txt.gz"]),
        (
            {"player.py": PLAYER, "..": "", "C:x": "", "aux.txt": ""},
            ["C_x", "_aux.txt", "player.py"],
        ),
    ],
)
def test_files_are_regrouped_as_their_author_had_them(handed_in, expected):
    collect(ada(handed_in))
    assert sorted(entries()["1001"]) == expected


@pytest.mark.parametrize("as_zip", [True, False], ids=["zip", "files"])
def test_whatever_plays_as_it_was_handed_in_is_the_same_entry_once_collected(as_zip):
    download, digests = {}, {}
    for id, files in enumerate(PROJECTS.values()):
        Path("ada.zip").write_bytes(zipped(files))
        digests[str(id)] = take_snapshot(entry_for("ada.zip")).digest
        uploads = {"ada.zip": zipped(files)} if as_zip else {f"ada/{n}": files[n] for n in files}
        download |= {f"Xu_{id}_assignsubmission_file/{n}": uploads[n] for n in uploads}
    collect(download)
    changed = [list(PROJECTS)[int(id)] for id, e in taken_in().items() if e.digest != digests[id]]
    # An uploaded zip is unpacked among the other uploads.
    assert changed == ([] if as_zip else ["a zip beside that of a report", "a zip in a folder"])


@posix_only
def test_a_name_that_windows_refuses_stays_if_the_code_uses_it():
    collect(ada({"player.py": "import aux\n" + PLAYER, "aux.py": "", "con.py": ""}))
    assert sorted(entries()["1001"]) == ["_con.py", "aux.py", "player.py"]


def test_a_zip_that_stays_closed_is_pointed_out():
    assert "left closed" in collect(ada({"player.py": PLAYER, "notes.zip": "damaged"})).stderr


def test_a_name_in_a_zip_from_a_mac_is_hidden_too():
    stored = "Zoe\N{COMBINING DIAERESIS}".encode()  # the zip does not say that it is UTF-8
    data = zipped({"xxxxx.py": PLAYER}).replace(b"xxxxx", stored)
    collect({"Zo\xeb Ash_7_assignsubmission_file/a.zip": data})
    assert list(entries()["7"]) == ["student.py"]


def test_the_later_of_two_uploads_of_a_file_stays():
    collect(ada({"player-3.py": PLAYER, "player.py": NEWER}))
    assert entries()["1001"] == {"player.py": NEWER}


@pytest.mark.parametrize(
    ("handed_in", "cause"),
    [
        ({"ashgroveada_1001_text.html": "see github"}, "No file was handed in"),
        (ada({"Ada Ashgrove.ipynb": "{}"}), "notebook"),
        (ada({"ashgrove.rar": "", "report.pdf": ""}), "only .pdf, .rar files"),
        (ada({"player.js": ""}), "player.toml"),
        (ada({"player.js": "", "player.toml.txt": ""}), "Rename player.toml.txt"),
        (ada({"ashgrove.zip": "damaged"}), "cannot be unzipped"),
        (ada({"a.zip": zipped({"../../player.py": PLAYER})}), "would escape"),
        (ada({"a.zip": zipped({"../Ada Ashgrove/player.py": PLAYER})}), "cannot be unpacked"),
        (ada({"a": "", "b.zip": zipped({"a/b.txt": ""})}), "a file and a folder"),
        (ada({"a.zip": zipped(MANY), "b.zip": zipped({f"b{n}": "" for n in MANY})}), "too large"),
    ],
)
def test_nothing_playable_is_set_aside_with_its_reason(handed_in, cause):
    assert cause in collect(handed_in | {"birchbo_1002_60000_player.py": PLAYER}).stdout
    assert cause in taken_in()["1001"].set_aside.message
    assert "ashgrove" not in taken_in()["1001"].set_aside.message.lower()
    assert taken_in()["1002"].set_aside is None
    assert sorted(os.listdir()) == ["entries", "export.zip", "roster.csv"]


def test_an_entry_plays_once_the_teacher_puts_a_player_in_it():
    collect(ada({"player.ipynb": "{}"}))
    write({"player.py": PLAYER}, Path("entries", aliases()["1001"]))
    assert taken_in()["1001"].set_aside is None


@pytest.mark.parametrize(
    "name", ["ada_ashgrove", "AdaAshgrove", "aashgrove", "hw1-Ada", "Ada.Ashgrove", "1001", "Adá"]
)
@pytest.mark.parametrize(
    "who", ["ashgroveada_1001_50001_", "Ada Ashgrove_1001_assignsubmission_file/"]
)
def test_a_file_named_after_its_author_is_renamed(who, name):
    files = {f"{name}.py": f'"""{name}.py"""\n{PLAYER}', f"test_{name}.py": "import ada_ashgrove"}
    files = {f"{name}/{path}": text for path, text in (files | {f"{name}/a.txt": ""}).items()}
    assert collect({f"{who}{name}.zip": zipped(files)}).stderr == ""
    assert sorted(entries()["1001"]) == ["student.py", "student/a.txt", "test_student.py"]


@pytest.mark.parametrize(
    "files",
    [
        {"player.py": f"import ada_helpers\n{PLAYER}", "ada_helpers.py": ""},
        {"player.toml": 'command = "java Ashgrove.java"', "Ashgrove.java": ""},
        {"player.py": PLAYER.replace("def play", "def ada_ashgrove")},
        {"player.py": PLAYER + "open(f'ashgrove_{2}.txt')", "ashgrove_2.txt": ""},
        {"player.py": PLAYER + "open('ada ashgrove')", "ada ashgrove": ""},
        {"player.py": PLAYER + "open('a.txt')", "a.txt": "ashgrove.dat", "ashgrove.dat": ""},
        {"player.py": PLAYER + "import test_a", "test_a.py": "import ada", "ada.py": ""},
        {"player.py": PLAYER, "trie.pkl": "\0\x03ada\0", "ada.py": ""},
        {"player.py": PLAYER + "open('/Users/ada/words.txt')"},
        {"player.py": PLAYER, "player.toml": 'player = "ashgrove.py"'},
    ],
)
def test_a_name_that_the_code_needs_stays_with_a_warning(files):
    assert "author's name" in collect(ada(files)).stderr
    assert entries()["1001"] == files


def test_a_player_that_a_manifest_in_utf_16_names_keeps_its_name():
    collect(ada({"ashgrove.py": PLAYER, "player.toml": 'player = "ashgrove.py"'.encode("utf-16")}))
    assert taken_in()["1001"].set_aside is None


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("Łukasz Wałęsa", "walesa"),
        ("Jörg Müller", "mueller"),
        ("Søren Sæther", "saether"),
        ("王 小明", "王小明作业"),
        ("Иван Петров", "petrov"),
        ("Ann Lee", "alee"),
        ("Ivy Fox", "IVYFOXHW1"),
    ],
)
def test_a_name_is_hidden_however_it_is_typed(name, file):
    files = {f"{file}.py": PLAYER, "hw.iml": f"{file}.py"}
    collect({f"{name}_7_assignsubmission_file/{path}": files[path] for path in files})
    assert sorted(entries()["7"]) == ["hw.iml", "student.py"]


def test_a_name_that_only_the_roster_has_is_hidden_too():
    save("entry,id,name\n,octo,Ada Ashgrove\n")
    collect({"w-submissions/w-octo/ashgrove.py": PLAYER})
    assert list(entries()["octo"]) == ["student.py"]


def test_real_names_name_the_entries_and_leave_files_alone():
    names = {1: "Sam Lee", 2: "Sam Lee", 3: "=Con?"}
    collect(
        {f"{n}_{id}_assignsubmission_file/lee.py": PLAYER for id, n in names.items()},
        "--real-names",
    )
    assert aliases() == {"1": "Sam Lee", "2": "Sam Lee 2", "3": "Con_"}
    assert list(entries()["1"]) == ["lee.py"]


def test_no_real_name_reaches_a_tournaments_output_database_or_report():
    faulty = PLAYER.replace("return None", "1 / 0")
    said = collect(
        ada({"Ashgrove.zip": zipped({"Ada Ashgrove/ashgrove_player.py": faulty})})
        | {"birchbo_1002_60000_birch.py": PLAYER, "cedarcy_1003_60001_cedar.ipynb": "{}"}
    ).stdout
    Path("words.txt").write_text("aa\n")
    toy = ["--dictionary", "words.txt", "--bag", "AAAA", "--start-tiles", 2, "--final-tiles", 2]
    stored = ["--db", "t.db", "--report", "t.html", "--json", "--games", 1, "--workers", 1]
    done = run("tournament", "entries", *toy, *stored)
    result = json.loads(done.stdout)
    assert "student.py" in result["fault_reports"][0]["message"]
    assert [(row["name"], row["reason"][:10]) for row in result["set_aside"]] == [
        (aliases()["1003"], "A notebook")
    ]
    names = ("ashgrove", "birchbo", "birch.py", "cedarcy", "cedar.ipynb")
    for text in (said, done.stdout, *(Path(f).read_text("latin-1") for f in ("t.db", "t.html"))):
        assert not any(name in text.lower() for name in names)


@pytest.mark.parametrize("bot", ["player.py", "src/player.py"])
@pytest.mark.parametrize("form", ["inner zip", "zip", "folder"])
def test_an_empty_folder_is_kept_and_changes_no_digest(form, bot):
    def digest(files):
        download = {f"Ada Ash_7_assignsubmission_file/hw/{name}": files[name] for name in files}
        if form == "inner zip":
            download = {"Ada Ash_7_assignsubmission_file/hw.zip": zipped(files)}
        collect(write(download, "download") if form == "folder" else download)
        return taken_in()["7"].digest

    files = {bot: "open('logs/a/run.log', 'w').close()\n" + PLAYER}
    assert digest(files) == digest(files | {"logs/a/.gitkeep": ""})
    assert rehearse(Path("entries", aliases()["7"]), "AA", WORDS)


def test_an_empty_folder_gives_way_to_a_file_of_the_next_hand_in():
    collect(ada({"a.zip": zipped({"player.py": PLAYER, "logs/": ""})}))
    collect(ada({"a.zip": zipped({"player.py": PLAYER, "logs": "text"})}))
    assert entries()["1001"] == {"player.py": PLAYER, "logs": "text"}


def test_a_file_that_only_imports_the_players_class_is_no_second_player():
    helper = "from scrabble_ref import PlayScrabble\n"
    collect(ada({"helper.py": helper, "a.zip": zipped({"player.py": PLAYER})}))
    assert sorted(entries()["1001"]) == ["helper.py", "player.py"]
