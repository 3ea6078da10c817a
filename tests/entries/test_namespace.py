"""Entries keep their own modules."""

import os
import pickle
import sys

import pytest

from tests.entries.kit import CLASS, IMPORTS, play, write

TELL = IMPORTS + "@player\ndef mine(turn):\n    {lazy}\n    raise ValueError({value})\n"
"""A player that reports a value through its fault."""


def told(result):
    return {name: fault.message.split()[1] for name, fault in result.faults.items()}


def test_two_entries_may_both_be_called_player_py(here):
    for name in ("ada", "bob"):
        write(here / name / "player.py", TELL.format(lazy="", value=repr(name)))
    assert told(play("ada/player.py", "bob/player.py")) == {"player": "ada", "player#2": "bob"}


@pytest.mark.parametrize("lazy", [False, True], ids=["at the top", "inside a function"])
@pytest.mark.parametrize(
    ("statement", "value"),
    [
        ("import helper", "helper.NAME"),
        ("import helper as h", "h.NAME"),
        ("from helper import NAME", "NAME"),
        ("from . import helper", "helper.NAME"),
        ("import relay", "relay.name()"),
        ("import tools.deep", "tools.deep.NAME"),
        ("import tools.deep as deep", "deep.NAME"),
        ("from tools import deep", "deep.NAME"),
        ("from bare.deep import NAME", "NAME"),
    ],
)
def test_each_entry_gets_its_own_helper(here, statement, value, lazy):
    top, inside = ("", statement) if lazy else (statement + "\n", "")
    for name in ("ada", "bob"):
        write(here / name / "player.py", top, TELL.format(lazy=inside, value=value))
        write(here / name / "helper.py", f"NAME = {name!r}\n")
        write(here / name / "relay.py", "def name():\n    import helper\n    return helper.NAME\n")
        write(here / name / "tools/__init__.py")
        write(here / name / "tools/deep.py", "from helper import NAME\n")
        write(here / name / "bare/deep.py", "from helper import NAME\n")
    assert told(play("ada", "bob/player.py")) == {"ada": "ada", "player": "bob"}


def test_an_entry_does_not_see_a_rivals_helper(here):
    write(here / "ada/helper.py")
    write(here / "bob/player.py", TELL.format(lazy="import helper", value=1))
    write(here / "ada/player.py", "import helper\n", TELL.format(lazy="", value=1))
    assert (
        "No module named 'helper' (player.py, line 4)" in play("ada", "bob").faults["bob"].message
    )


def test_one_file_in_two_seats_shares_no_globals(here):
    path = write(here / "ada.py", "seen = []\n", TELL.format(lazy="seen.append(1)", value="seen"))
    assert told(play(path, path)) == {"ada": "[1]", "ada#2": "[1]"}


def test_a_helper_may_import_the_player_back(here):
    write(here / "helper.py", "import ada\n")
    source = TELL.format(lazy="", value="helper.ada.mine is mine")
    assert told(play(write(here / "ada.py", "import helper\n", source))) == {"ada": "True"}


def test_a_data_folder_does_not_hide_an_installed_package(here):
    (here / "click").mkdir()
    assert play(write(here / "ada.py", "from click import echo\n", CLASS)).winner == "ada"


def test_an_edited_helper_is_read_afresh_by_a_new_referee(here):
    write(here / "ada.py", TELL.format(lazy="import helper", value="helper.N"))
    for number in "12":
        write(here / "helper.py", f"N = {number}\n")
        assert told(play("ada.py")) == {"ada": number}


def test_loading_leaves_nothing_behind(here):
    write(here / "ada/helper.py")
    write(here / "ada/player.py", "import helper\n", CLASS)
    path, files = list(sys.path), set(here.rglob("*"))
    assert play("ada").winner == "ada"
    assert (sys.path, set(here.rglob("*"))) == (path, files)
    origins = [str(vars(module).get("__file__")) for module in list(sys.modules.values()) if module]
    assert not [origin for origin in origins if origin.startswith(str(here))]


def test_the_standard_library_is_left_as_it_was(here):
    write(here / "ada/player.py", CLASS)
    before = (open, os.stat, pickle.loads)
    assert play("ada", "ada").winner is not None
    assert list(map(id, before)) == list(map(id, (open, os.stat, pickle.loads)))
