"""A database with bytes that are not UTF-8, in every place and for every command."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.classroom import IDLE, QUICK, hand_in, sql, tournament
from tests.commands import run

COLUMNS = {
    "settings": "name value",
    "word_list": "words",
    "entries": "name digest source uses_solver set_aside",
    "changes": "name old_digest after_game",
    "progress": "scheduled",
    "sampled_tables": "players",
    "games": "players number summary checksum void",
    "records": "events",
    "sqlite_sequence": "name seq",
    "sqlite_master": "type name tbl_name sql",
}
PLACES = [(table, column) for table, columns in COLUMNS.items() for column in columns.split()]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("played")
    entries = hand_in(folder / "class", ada=QUICK, bob=IDLE)
    tournament(entries, db=folder / "r.db").run()
    sql(folder / "r.db", "INSERT INTO changes VALUES ('cy', '', 0)")
    sql(folder / "r.db", """INSERT INTO sampled_tables VALUES ('["ada","bob"]')""")
    return folder


def damaged(played, tmp_path, table, column, kind="TEXT"):
    db = shutil.copy(played / "r.db", tmp_path)
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute("PRAGMA writable_schema = ON")
        value = f"CAST(coalesce({column}, '') || x'ff' AS {kind})"
        connection.execute(f"UPDATE {table} SET {column} = {value} WHERE rowid = 1")
    return db


@pytest.mark.parametrize("kind", ["TEXT", "BLOB"])
@pytest.mark.parametrize(("table", "column"), PLACES)
def test_every_command_works_or_says_that_it_is_damaged(played, tmp_path, table, column, kind):
    db = damaged(played, tmp_path, table, column, kind)
    rules = ["--bag", "A", "--start-tiles", "2", "--final-tiles", "4"]
    for command in (
        ["standings", db],
        ["standings", db, "--json"],
        ["verify", db, "--json"],
        ["replay", db, "1"],
        ["words", db],
        ["report", db, "-o", str(tmp_path / "r.html")],
        ["tournament", str(played / "class"), "--db", db, "--dictionary", db, *rules],
    ):
        done = run(*command, status=None)
        if done.returncode == 2 and "other settings" not in done.stderr:
            assert "is damaged" in done.stderr
        if command[0] == "verify" or table not in ("games", "records"):
            assert "scrabble-ref verify" not in done.stdout + done.stderr


@pytest.mark.parametrize("place", [place for place in PLACES if place[0] in ("games", "records")])
def test_verify_names_the_damaged_game_and_checks_the_rest(played, tmp_path, place):
    done = run("verify", damaged(played, tmp_path, *place), status=1)
    assert "Game 1 has been altered" in done.stdout
    assert "2 games checked, 1 problem." in done.stdout
