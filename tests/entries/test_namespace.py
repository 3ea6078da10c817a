"""Entries keep their own modules."""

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


STATEMENTS = {
    "import helper": "helper.NAME",
    "import helper as h": "h.NAME",
    "from helper import NAME": "NAME",
    "from . import helper": "helper.NAME",
    "from .helper import NAME": "NAME",
    "import relay": "relay.name()",
    "import tools.deep": "tools.deep.NAME",
    "import tools.deep as deep": "deep.NAME",
    "from tools import deep": "deep.NAME",
    "from tools.up import helper": "helper.NAME",
    "from bare.deep import NAME": "NAME",
}


@pytest.mark.parametrize("lazy", [False, True], ids=["at the top", "inside a function"])
def test_each_entry_gets_its_own_helper(here, lazy):
    lines = "; ".join(f"{line}; seen.append({value})" for line, value in STATEMENTS.items())
    top, inside = ("", lines) if lazy else (lines + "\n", "")
    for name in ("ada", "bob", "cy"):
        source = TELL.format(lazy=inside, value="''.join(set(seen))")
        write(here / name / f"{name}.py", "seen = []\n", top, source)
        write(here / name / "helper.py", f"NAME = {name!r}\n")
        write(here / name / "relay.py", "def name():\n    import helper\n    return helper.NAME\n")
        write(here / name / "tools/__init__.py")
        write(here / name / "tools/deep.py", "from helper import NAME\n")
        write(here / name / "tools/up.py", "from .. import helper\n")
        write(here / name / "bare/deep.py", "from helper import NAME\n")
    assert told(play("ada", "bob/bob.py", "cy/cy.py")) == {"ada": "ada", "bob": "bob", "cy": "cy"}


def test_an_entry_does_not_see_a_rivals_helper(here):
    write(here / "ada/helper.py")
    write(here / "bob/bob.py", TELL.format(lazy="import helper", value=1))
    write(here / "ada/ada.py", "import helper\n", TELL.format(lazy="", value=1))
    fault = play("ada/ada.py", "bob/bob.py").faults["bob"]
    assert "No module named 'helper' (bob.py, line 4)" in fault.message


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
