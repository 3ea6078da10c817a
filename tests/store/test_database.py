import subprocess
import sys
from contextlib import ExitStack, suppress

import pytest

from scrabble_ref import ScrabbleError
from scrabble_ref.contest.standings import standings_of
from scrabble_ref.store.database import open_store
from tests.classroom import QUICK, hand_in, sql, tournament
from tests.platforms import WINDOWS

# With so small a cache, half of the transaction is on disk when the process dies.
DIES_WRITING = """
import os, sqlite3, sys
connection = sqlite3.connect(sys.argv[1], isolation_level=None)
connection.execute("PRAGMA cache_size = 1")
connection.execute("BEGIN")
connection.execute("CREATE TABLE half AS SELECT zeroblob(1000000)")
os._exit(9)
"""


@pytest.fixture(scope="module")
def entries(tmp_path_factory):
    return hand_in(tmp_path_factory.mktemp("class"), ada=QUICK, bob=QUICK)


@pytest.fixture(scope="module")
def content(entries):
    tournament(entries, db=entries / "r.db").run()
    return (entries / "r.db").read_bytes()


@pytest.fixture
def db(tmp_path, content):
    name = "r 100%.db" if WINDOWS else "r 100%?.db"
    return hand_in(tmp_path, {name: content}) / name


def read(db):
    with open_store(db) as store:
        return standings_of(store)


def refused(entries, db, message):
    before = db.read_bytes()
    with pytest.raises(ScrabbleError, match=message):
        read(db)
    with pytest.raises(ScrabbleError, match=message):
        tournament(entries, db=db).run()
    assert db.read_bytes() == before
    assert list(db.parent.iterdir()) == [db]


@pytest.mark.parametrize("text", ["\n", "name,mark\n" * 100], ids=["one byte", "csv"])
def test_a_file_that_is_no_database_is_left_alone(entries, db, text):
    db.write_text(text)
    refused(entries, db, "not a scrabble-ref tournament database")


def test_another_programs_database_is_left_alone(entries, tmp_path):
    sql(tmp_path / "marks.db", "CREATE TABLE marks (name)")
    refused(entries, tmp_path / "marks.db", "not a scrabble-ref tournament database")


def test_a_newer_format_is_refused(entries, db):
    sql(db, "PRAGMA user_version = 99")
    refused(entries, db, "format 99.*Upgrade")


def test_a_truncated_file_is_called_damaged(entries, db, content):
    db.write_bytes(content[: len(content) // 2])
    refused(entries, db, "is damaged")


@pytest.mark.parametrize(
    "damage",
    [
        "DROP TABLE entries",
        "DELETE FROM progress",
        "DELETE FROM settings WHERE name = 'seed'",
        "UPDATE settings SET value = '\"two\"' WHERE name = 'table'",
        "UPDATE games SET players = '7' WHERE id = 1",
        "UPDATE games SET summary = '{'",
        "UPDATE games SET summary = json_set(summary, '$.winner', 'nobody')",
        "UPDATE games SET summary = json_set(summary, '$.rounds', 0, '$.timeouts', 1)",
        'UPDATE games SET summary = replace(summary, \'"ada":[\', \'"x":[1e3],"ada":[\')',
    ],
)
def test_standings_blame_a_damaged_file(db, damage):
    sql(db, damage)
    with pytest.raises(ScrabbleError, match="is damaged"):
        read(db)


def test_a_wrong_path_is_explained(entries, tmp_path):
    with pytest.raises(ScrabbleError, match="does not exist"):
        read(tmp_path / "r.db")
    with pytest.raises(ScrabbleError, match="is a folder"):
        read(tmp_path)
    with pytest.raises(ScrabbleError, match="missing does not exist"):
        tournament(entries, db=tmp_path / "missing" / "r.db").run()


def test_any_path_names_the_database_and_nothing_is_left_beside_it(entries, tmp_path):
    """On Windows, this prefix has the form of a network share's, and needs no server."""
    prefix = "\\\\?\\" if WINDOWS else "/"
    folder = tmp_path / "zoë #1 100%25 &mode=ro"
    folder.mkdir()
    db = f"{prefix}{folder / 'r.db'}"
    games = tournament(entries, db=db).run().games
    with open_store(db) as store:
        assert standings_of(store).games == games > 0
    assert [path.name for path in folder.iterdir()] == ["r.db"]


def test_an_empty_file_starts_a_tournament(entries, db):
    db.write_bytes(b"")
    assert tournament(entries, db=db).run().games == 2


@pytest.mark.parametrize("first_write", [True, False])
def test_a_write_that_a_kill_cut_short_is_rolled_back(entries, db, first_write):
    if first_write:
        db.unlink()
    assert subprocess.run([sys.executable, "-c", DIES_WRITING, db]).returncode == 9
    assert db.stat().st_size > 500_000
    assert tournament(entries, db=db).run().games == 2
    assert list(db.parent.iterdir()) == [db]


def test_a_second_writer_is_refused_but_a_reader_is_not(entries, db):
    with open_store(db, writing=True):
        for _ in range(2):  # the first refusal must not have freed the lock
            with pytest.raises(ScrabbleError, match="another tournament is writing"):
                tournament(entries, db=db).run()
        assert read(db).games == 2


def test_a_writer_that_locks_a_deleted_lock_file_does_not_write_beside_the_next(db, monkeypatch):
    fcntl = pytest.importorskip("fcntl")
    flock, writers = fcntl.flock, []

    def after_a_has_left(descriptor, operation):
        """B has opened the lock file, and is about to lock it."""
        monkeypatch.undo()
        a.close()
        writers.remove("A")
        flock(descriptor, operation)

    with ExitStack() as a, ExitStack() as others:
        a.enter_context(open_store(db, writing=True))
        writers.append("A")
        monkeypatch.setattr(fcntl, "flock", after_a_has_left)
        for name in "BC":
            with suppress(ScrabbleError):
                others.enter_context(open_store(db, writing=True))
                writers.append(name)
        assert writers in (["B"], ["C"])
    assert list(db.parent.iterdir()) == [db]


def test_a_refused_writer_leaves_a_new_database_to_its_owner(entries, tmp_path):
    db = tmp_path / "r.db"
    with open_store(db, writing=True):
        with pytest.raises(ScrabbleError, match="another tournament is writing"):
            tournament(entries, db=db).run()
        assert db.exists()
    assert list(tmp_path.iterdir()) == []  # no tournament began


def test_a_lock_file_that_cannot_be_opened_is_explained(entries, db):
    db.with_name(f"{db.name}-lock").mkdir()
    with pytest.raises(ScrabbleError, match=r"Cannot use .*Check the permissions"):
        tournament(entries, db=db).run()


def test_a_game_that_is_stored_twice_counts_once(db):
    with open_store(db, writing=True) as store:
        store.add([store.record(store.row(1))])
    assert read(db).games == 2
