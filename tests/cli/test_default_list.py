"""With no flag, the commands play without slurs and obscenities."""

import json

import pytest

from scrabble_ref import Dictionary
from scrabble_ref.contest.play_command import PlayCommands
from scrabble_ref.store.database import open_store
from scrabble_ref.store.fixture import Fixture
from tests.classroom import IDLE, hand_in, sql
from tests.commands import run


def test_the_default_list_is_the_clean_one():
    digest = json.loads(run("words", "--json").stdout)["digest"]
    assert digest == Dictionary.load("english-clean").digest


@pytest.mark.parametrize(("command", "cut"), [("tournament", []), ("grade", ["--common", 30000])])
def test_a_database_that_was_begun_with_english_resumes_with_no_flag(tmp_path, command, cut):
    players = hand_in(tmp_path / "class", ada=IDLE, bob=IDLE)
    arguments = [command, players, "--db", (db := tmp_path / "r.db"), "--isolation", "thread", *cut]
    arguments += ["--workers", 1, "--start-tiles", 2, "--final-tiles", 2]
    run(*arguments, "--games", 1, "--dictionary", "english")
    [[begun]] = sql(db, "SELECT count(*) FROM games")
    assert json.loads(run(*arguments, "--games", 2, "--json").stdout)["games"] == 2 * begun
    assert "another one" in run(*arguments, "--dictionary", "english-clean", status=2).stderr
    if not cut:
        with open_store(db) as store:
            assert "--dictionary english" in PlayCommands(store).command(Fixture(("ada", "bob"), 0))
