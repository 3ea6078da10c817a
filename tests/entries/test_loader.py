"""Every way to name a player."""

import pytest

from scrabble_ref import Board, PlayScrabble, player
from scrabble_ref.entries.entry import bundled_players
from scrabble_ref.testing import rehearse
from tests.entries.kit import CLASS, FUNCTION, IMPORTS, WORDS, play, write

PASSER = "@player\ndef passer(turn):\n    return None\n"


class Spell(PlayScrabble):
    def start_competition(self, seat):
        seat.submit(Board().across(seat.tiles))


@player
def spell(turn):
    return Board().across(turn.tiles)


def rehearses(spec):
    return rehearse(spec, "AA", WORDS)[0].solved


def test_a_class_or_function_is_named_after_itself():
    assert (play(Spell).winner, play(spell).winner) == ("Spell", "spell")


def test_equal_names_are_numbered():
    assert play(spell, Spell, spell, spell).players == ("spell", "Spell", "spell#2", "spell#3")


def test_a_bundled_player_is_found_by_name_from_any_folder(here):
    (here / "greedy").mkdir()
    assert bundled_players() == ["champion", "greedy", "incremental", "novice"]
    assert play("greedy").winner == "greedy"


@pytest.mark.parametrize("source", [CLASS, FUNCTION], ids=["class", "function"])
def test_a_file_is_named_by_a_string_or_a_path(here, source):
    path = write(here / "bots/ada.py", source)
    assert play("bots/ada.py").winner == play(path).winner == "ada"


@pytest.mark.parametrize("name", ["my bot-2.0", "random", "__init__", "zoë"])
def test_a_file_may_have_any_name(here, name):
    assert play(write(here / f"{name}.py", "import random\nrandom.Random\n", CLASS)).winner == name


@pytest.mark.parametrize("name", ["random", "__main__"])
def test_so_it_may_in_a_process(here, name):
    write(
        here / f"ada/{name}.py",
        "import random\nrandom.Random, 1 / (__name__ != '__main__')\n",
        CLASS,
    )
    assert play("ada").winner == "ada"


def test_one_of_several_players_is_chosen_by_name(here):
    write(here / "ada.py", CLASS, PASSER)
    assert play("ada.py:passer", "ada.py:Mine").winner == "ada#2"


def test_a_module_is_found_from_the_current_folder(here):
    write(here / "club/__init__.py", "from club.ada import Mine\n")
    write(here / "club/ada.py", CLASS)
    assert play("club.ada:Mine").winner == "Mine"
    assert play("club.ada").winner == "ada"


def test_a_folder_is_named_after_itself_and_runs_no_script_or_test(here):
    write(here / "ada/bot.py", FUNCTION)
    write(here / "ada/train.py", "raise RuntimeError('ran')\n")
    write(here / "ada/test_bot.py", CLASS, "raise RuntimeError('ran')\n")
    write(here / "ada/notes.py", "not Python at all\n")
    assert play("ada/").winner == "ada" and rehearses("ada") and rehearses("ada:mine")


@pytest.mark.parametrize("spec", ["ada", "ada/bot.py"])
def test_a_subclass_is_preferred_to_its_base(here, spec):
    write(here / "ada/base.py", CLASS.replace("seat.tiles", "self.word"))
    write(here / "ada/bot.py", "from base import Mine as Base\nclass Bot(Base):\n    word = 'AA'\n")
    assert rehearses(spec)


def test_a_files_own_player_is_preferred_to_an_imported_one(here):
    write(here / "sparring.py", IMPORTS, PASSER)
    assert play(write(here / "ada.py", "from sparring import passer\n", CLASS)).winner == "ada"


@pytest.mark.parametrize(
    "source",
    [
        CLASS + "Alias = Mine\n",
        CLASS + "class Unfinished(PlayScrabble):\n    pass\n",
        CLASS + "if __name__ == '__main__':\n    raise SystemExit\n",
        IMPORTS + "from functools import partial\n"
        "mine = player(partial(lambda word, turn: Board().across(word), 'AA'))\n",
        "from __future__ import annotations\nfrom dataclasses import dataclass\n"
        "@dataclass\nclass Note:\n    text: str\n" + CLASS,
        "\N{BYTE ORDER MARK}" + CLASS,
    ],
    ids=["alias", "abstract class", "main guard", "partial", "dataclass", "byte order mark"],
)
def test_ordinary_python_around_a_player_is_no_obstacle(here, source):
    assert play(write(here / "ada/bot.py", source)).winner == "bot"
    assert rehearses("ada")
