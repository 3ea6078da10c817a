"""Entries that are imported into the caller's process leave it as it was found."""

import builtins
import gc
import importlib
import io
import os
import pickle
import sys
import tempfile
import threading

import pytest

from scrabble_ref import Referee, ScrabbleError
from scrabble_ref.core.competitor_thread import CompetitorThread
from scrabble_ref.core.referee_thread import RefereeThread
from scrabble_ref.testing import rehearse
from tests.entries.kit import CLASS, FUNCTION, ONE_ROUND, WORDS, write

LAZY = FUNCTION.replace("    return", "    from club import late\n    return")


def functions():
    modules = (builtins, importlib, io, os, os.path, pickle)
    return [(n, id(v)) for module in modules for n, v in vars(module).items() if callable(v)]


def state():
    lists = [(id(items), list(items)) for items in (sys.meta_path, sys.path_hooks, sys.path)]
    entries = [name for name in sys.modules if name.startswith("_scrabble_entry")]
    return lists, entries, functions(), os.getcwd(), os.listdir(tempfile.gettempdir())


@pytest.fixture
def found(here, monkeypatch):
    write(here / "ada/helper.py")
    write(here / "ada/bot.py", "import helper, importlib, pickle\n", CLASS)
    write(here / "club/bob.py", LAZY)
    write(here / "club/late.py")
    (here / "temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(here / "temp"))
    gc.disable()  # or a referee that another test has left open could be closed in this one
    yield state()
    gc.enable()


def playing(*players):
    referee = Referee(WORDS, rules=ONE_ROUND)
    assert referee.play(players).faults == {}
    return referee


def test_closing_a_referee_leaves_nothing_behind(found, here):
    before = functions(), set(here.glob("ada/**/*"))
    with playing("ada/bot.py", "club.bob"):
        assert functions() == before[0]
    assert state() == found and set(here.glob("ada/**/*")) == before[1]


def test_nor_does_a_rehearsal_of_a_folder_that_adds_to_the_path(found, here):
    write(here / "ada/helper.py", "import os, sys\nsys.path.insert(0, os.getcwd())")
    assert rehearse("ada", "AA", WORDS)[0].solved
    assert state() == found


def test_nor_does_an_entry_that_fails_to_load(found, here):
    with Referee(WORDS) as referee:
        with pytest.raises(ScrabbleError):
            referee.play([write(here / "broken.py", "1 / 0")])
        assert state() == found


@pytest.mark.parametrize("first", [0, 1])
def test_two_referees_may_be_closed_in_either_order(found, here, first):
    referees = [playing("ada/bot.py", "club.bob") for _ in range(2)]
    referees.pop(first).close()
    write(here / "ada/cy.py", FUNCTION.replace("    return", "    import helper\n    return"))
    assert os.getcwd() in sys.path and referees[0].play(["ada/cy.py"]).winner == "cy"
    referees.pop().close()
    assert state() == found


def test_a_referee_that_nobody_closes_tidies_up_when_it_is_collected(found):
    gc.collect()
    before, threads = state(), set(threading.enumerate())
    playing("ada/bot.py", "club.bob")
    for thread in set(threading.enumerate()) - threads:
        if isinstance(thread, (CompetitorThread, RefereeThread)):
            thread.join()
    gc.collect()
    assert state() == before


def test_a_finder_that_the_caller_adds_meanwhile_stays(found):
    finder = importlib.machinery.PathFinder()
    with playing("ada/bot.py"):
        sys.meta_path.append(finder)
    sys.meta_path.remove(finder)
    assert state() == found


def test_an_import_in_another_thread_misses_no_finder_when_a_referee_closes(found):
    with playing("ada/bot.py"):
        expected, finders = list(sys.meta_path), iter(sys.meta_path)
        first = next(finders)
    assert [first, *finders] == expected
