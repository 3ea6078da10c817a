"""A hand-in that passes a limit costs only its own student, with or without `collect`."""

import os
import random
import re
from pathlib import Path

import pytest

from scrabble_ref import decoding, sheets
from scrabble_ref.contest import contest_file, schedule
from scrabble_ref.contest.intake import take_in
from scrabble_ref.entries import limits
from scrabble_ref.isolation import protocol
from scrabble_ref.store import game_log
from scrabble_ref.words.reading import files as word_files
from tests.collect.kit import PLAYER, collect, moodle, save, taken_in, write, zipped
from tests.commands import ROOT, run
from tests.platforms import posix_only

DEEP = "a/" * 25_000
BAD = {
    "dotted keys": ({"player.toml": ".".join("a" * 20_000) + " = 1"}, "16 KB"),
    "fewer dotted keys": ({"player.toml": ".".join("a" * 2000) + " = 1"}, "500 dots"),
    "a deep file": ({DEEP + "x.txt": ""}, "64 deep"),
    "a deep folder": ({DEEP: ""}, "64 deep"),
    "a long name": ({"a" * 300: ""}, "too long a name"),
    "many folders": ({f"{n}/" + "a/" * 60 + "x": "" for n in range(200)}, "10,000 folders"),
    "much Python": ({"table.py": "1," * 500_001}, "words, signs"),
    "many lines": ({"table.py": "\n" * 1_000_001}, "line ends"),
    "a long string": ({"table.py": "#" * 21 * 2**20}, "20 MB"),
}
ADA = "Ada Ash_1_assignsubmission_file/"


@pytest.mark.parametrize("form", ["zip", "loose"])
@pytest.mark.parametrize("case", BAD)
def test_collect_sets_the_one_hand_in_aside(case, form):
    files, reason = {"player.py": PLAYER} | BAD[case][0], BAD[case][1]
    uploads = {"a.zip": zipped(files)} if form == "zip" else files
    done = collect({ADA + name: uploads[name] for name in uploads} | moodle({2: "Bo Birch"}))
    assert reason in done.stdout
    assert len(done.stdout) < 2000
    assert reason in taken_in()["1"].set_aside.message
    assert taken_in()["2"].set_aside is None


@pytest.mark.parametrize("case", BAD)
def test_a_contest_sets_the_one_entry_aside(case):
    write({"ada.zip": zipped({"player.py": PLAYER} | BAD[case][0]), "bo.py": PLAYER}, "class")
    found = take_in("class").entries
    assert BAD[case][1] in found["ada"].set_aside.message
    assert found["bo"].set_aside is None


@posix_only
def test_a_folder_that_is_deeper_than_pythons_stack_costs_only_its_student():
    write({ADA + "player.py": PLAYER} | moodle({2: "Bo Birch"}), "export")
    folders = [Path("export", ADA + "a/" * depth) for depth in range(1, 1200)]
    for folder in folders:
        folder.mkdir()
    try:
        collect("export")
        assert "64 deep" in taken_in()["1"].set_aside.message
        assert taken_in()["2"].set_aside is None
    finally:
        for folder in reversed(folders):
            folder.rmdir()


def test_a_path_that_escapes_a_students_folder_is_left_out():
    done = collect({ADA + "..\\..\\x.py": ""} | moodle({1: "Ada Ash", 2: "Bo Birch"}))
    assert "1 left out" in done.stdout
    assert sorted(os.listdir()) == ["entries", "export.zip", "roster.csv"]


@pytest.mark.parametrize(
    ("limit", "most", "upload", "reason"),
    [
        ("MOST_ZIP_MEMBERS", 5, {f".venv/{n}": "" for n in range(6)}, "may list 5"),
        ("LARGEST_ZIP", 50, {"a.txt": ""}, "a zip may take up"),
        (
            "MOST_FILES",
            9,
            {f"{n}.zip": zipped(dict.fromkeys("abcdefgh", "")) for n in "abcd"},
            "twice",
        ),
    ],
)
def test_what_a_zip_leaves_behind_is_limited_too(limit, most, upload, reason, monkeypatch):
    monkeypatch.setattr(limits, limit, most)
    assert reason in collect({ADA + "a.zip": zipped(upload)} | moodle({2: "Bo Birch"})).stdout


def test_a_zip_may_be_larger_than_an_entry_by_what_it_leaves_behind(monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 1000)
    venv = {"venv/pyvenv.cfg": "", "venv/lib.so": random.Random(1).randbytes(2000)}
    upload = {ADA + "a.zip": zipped({"player.py": PLAYER} | venv)}
    for download in (upload, write(upload, "export")):
        collect(download)
        assert taken_in()["1"].set_aside is None


def test_a_limit_is_named_though_its_words_are_the_authors_name():
    upload = zipped({"player.py": PLAYER, "a" * 300: ""})
    assert "too long a name" in collect({"Will Long_1_assignsubmission_file/a.zip": upload}).stdout


def test_a_contest_file_with_a_very_long_key_is_refused():
    Path("contest.toml").write_text(".".join("a" * 20_000) + " = 1")
    assert "500 dots" in run("play", "novice", status=2).stderr


@pytest.mark.parametrize("rows", ["\n" * 100_001, "," * 1001, " " * 11 * 2**20], ids=range(3))
def test_too_large_a_roster_is_refused(rows):
    save(f"entry,id,name\n{rows}")
    assert "too large" in collect(moodle({1: "Ada Ash"}), status=2).stderr


def test_the_manual_gives_the_limits_that_hold():
    page = (ROOT / "docs" / "reference" / "limits.md").read_text(encoding="utf-8")
    units = {"": 1, " KB": 2**10, " MB": 2**20, " GB": 2**30}
    found = re.findall(r"(\d[\d,]*)( [KMG]B)?", page)
    figures = {int(number.replace(",", "")) * units[unit] for number, unit in found}
    assert figures >= {
        *(value for name, value in vars(limits).items() if name.isupper() and type(value) is int),
        *(sheets.MOST_BYTES, sheets.MOST_ROWS, sheets.MOST_COLUMNS, decoding.MOST_DOTS),
        *(word_files.MOST_BYTES, word_files.MOST_LINES, game_log.MOST_BYTES),
        *(contest_file.MOST_BYTES, protocol.LONGEST_LINE, schedule.MOST_GAMES),
    }
