"""A player that cannot be loaded gets a message with its file and line."""

import pytest

from scrabble_ref import PlayScrabble, Referee, ScrabbleError
from scrabble_ref.testing import rehearse
from tests.entries.kit import CLASS, FUNCTION, IMPORTS, ONE_ROUND, WORDS, play, write


def refusal(spec):
    with pytest.raises(ScrabbleError) as caught:
        # A folder would play in a process, which is slow to start.
        rehearse(spec, "AA", WORDS) if spec in ("ada", ".") else play(spec)
    assert "_scrabble_entry" not in str(caught.value)
    return str(caught.value)


BROKEN = {
    "x = 1\ndef f(:\n": "SyntaxError in ada.py, line 2: ",
    "if 1:\npass\n": "IndentationError in ada.py, line 2: ",
    "\n\nimport nowhere_": "ModuleNotFoundError in ada.py, line 3: No module named 'nowhere_'",
    "\nfrom math import nothing": "ImportError in ada.py, line 2: cannot import name 'nothing'",
    "def f():\n    1 / 0\nf()": "ZeroDivisionError in ada.py, line 2: division by zero",
    "import json\njson.loads('')": "JSONDecodeError in ada.py, line 2: ",
    "\n\neval('1 +')": "SyntaxError in ada.py, line 3: ",
    "import sys\nsys.exit()": "SystemExit in ada.py, line 2: it exits while being imported",
    IMPORTS + "Board.parse('1')": "ScrabbleError in ada.py, line 2: Row 0",
    IMPORTS + "@player\nclass A: pass": "ScrabbleError in ada.py, line 2: @player marks a function",
    IMPORTS + "player(setup={})": "ScrabbleError in ada.py, line 2: setup must be a function",
    IMPORTS: "ada.py: no player found. Define one subclass of PlayScrabble",
    "": "ada.py: no player found.",
    IMPORTS + "class A(PlayScrabble): pass": "ada.py: A (ada.py, line 2) must define start_compet",
}


@pytest.mark.parametrize("source", BROKEN)
def test_a_broken_file_is_explained(here, source):
    assert refusal(write(here / "ada.py", source)).startswith(BROKEN[source])


def test_an_error_without_a_message_ends_at_its_line(here):
    assert refusal(write(here / "ada.py", "assert 0")) == "AssertionError in ada.py, line 1"


@pytest.mark.parametrize("content", [b"\0\1\2", b"x = '\xff'"])
@pytest.mark.parametrize("spec", ["ada.py", "."])
def test_a_file_that_is_not_text_is_named(here, spec, content):
    (here / "ada.py").write_bytes(content)
    assert "ada.py" in refusal(spec)


@pytest.mark.parametrize("spec", ["ada", "ada/player.py"])
@pytest.mark.parametrize(
    ("helper", "message"),
    [
        ("\ndef f(:", "SyntaxError in helper.py, line 2: "),
        ("\nimport nowhere_", "ModuleNotFoundError in helper.py, line 2: "),
        ("", "ImportError in player.py, line 1: cannot import name 'f' from 'helper'"),
    ],
)
def test_a_broken_helper_is_explained(here, spec, helper, message):
    write(here / "ada/helper.py", helper)
    write(here / "ada/player.py", "from helper import f\n", CLASS)
    assert refusal(spec).startswith(message)


def test_a_process_explains_it_in_the_same_words(here):
    write(here / "ada/helper.py", "\ndef f(:")
    write(here / "ada/player.py", "from helper import f\n", CLASS)
    assert refusal(here / "ada") == refusal("ada")


def test_a_library_installed_below_the_player_is_not_blamed(here, monkeypatch):
    library = write(here / ".venv/site-packages/club.py", "def f():\n    raise KeyError(1)\n")
    monkeypatch.syspath_prepend(library.parent)
    write(here / "ada.py", "import club\n\nclub.f()\n")
    assert refusal("ada.py") == "KeyError in ada.py, line 3: 1"


def test_several_players_are_listed_with_their_lines(here):
    assert refusal(write(here / "ada.py", CLASS, FUNCTION)) == (
        "ada.py has several players: Mine (ada.py, line 2), mine (ada.py, line 6). "
        "Keep one, or choose one as ada.py:Mine."
    )


def test_several_players_are_listed_by_the_names_that_choose_them(here):
    write(here / "ada.py", IMPORTS, "a = player(lambda turn: None)\nb = player(lambda turn: None)")
    assert refusal("ada.py").endswith("b (ada.py, line 3). Keep one, or choose one as ada.py:a.")


def test_a_name_that_the_file_lacks_gets_the_names_that_it_has(here):
    write(here / "ada.py", CLASS)
    assert refusal("ada.py:Yours") == "ada.py has no player called Yours. It has Mine."


def test_a_folder_must_hold_one_player(here):
    (here / "ada").mkdir()
    assert refusal("ada").startswith("ada: no player found.")
    write(here / "ada/one.py", CLASS, "def f(:")
    assert refusal("ada").startswith("SyntaxError in one.py, line 5: ")
    write(here / "ada/one.py", CLASS)
    write(here / "ada/two.py", CLASS)
    assert "Mine (one.py, line 2), Mine (two.py, line 2)" in refusal("ada")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("\ndef f(:", "SyntaxError in ada.py, line 2: "),
        ("\nimport nowhere_", "ModuleNotFoundError in ada.py, line 2: "),
        ("", "club.ada: no player found."),
    ],
)
def test_a_broken_module_is_explained(here, source, message):
    write(here / "club/ada.py", source)
    assert refusal("club.ada").startswith(message)


@pytest.mark.parametrize("spec", ["gredy", "ada.py", "ada.py:Mine", "bots/ada", "club.ada:Mine"])
def test_a_missing_player_is_named(here, spec):
    expected = f"{spec.partition(':')[0]}: no such file, folder or module. The bundled players are"
    assert refusal(spec).startswith(expected)


def test_what_is_not_a_player_is_refused(here):
    class Mine(PlayScrabble):
        def start_competition(self, seat):
            pass

    assert "not an instance" in refusal(Mine())
    assert "@player" in refusal(lambda turn: None)
    assert "must define start_competition" in refusal(PlayScrabble)
    assert "Give a .py file, a folder or a zip" in refusal(write(here / "ada.txt"))
    with Referee(WORDS) as referee, pytest.raises(ScrabbleError, match=r"Write \['greedy'\]"):
        referee.play("greedy")


def test_a_mended_file_loads_on_the_same_referee(here):
    with Referee(WORDS, rules=ONE_ROUND) as referee:
        with pytest.raises(ScrabbleError):
            referee.play([write(here / "ada.py", "import helper\n")])
        write(here / "helper.py")
        assert referee.play([write(here / "ada.py", "import helper\n", CLASS)]).winner == "ada"
