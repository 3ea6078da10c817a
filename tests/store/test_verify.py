import json
import shutil
import zlib

import pytest

from scrabble_ref.store.database import open_store
from scrabble_ref.store.verify import findings
from tests.classroom import IDLE, QUICK, hand_in, sql, tournament

COLUMNS = "players, number, cohort, replays, summary, checksum"


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Games 1 and 2 are struck out; ada wins games 3 to 6 against the changed bob."""
    folder = hand_in(tmp_path_factory.mktemp("class"), ada=QUICK, bob=QUICK)
    tournament(folder, db=folder / "r.db").run()
    tournament(hand_in(folder, bob=IDLE), db=folder / "r.db", games=4, replay_changed=True).run()
    return folder / "r.db"


@pytest.fixture
def db(played, tmp_path):
    return shutil.copy(played, tmp_path)


def problems(db):
    with open_store(db) as store:
        return dict(findings(store))


def test_honest_games_raise_no_alarm(db):
    assert problems(db) == {}


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (
            "UPDATE games SET summary = json_set(summary, '$.winner', 'bob')",
            "winner in its summary",
        ),
        ("UPDATE games SET summary = '[]'", "cannot be read"),
        ("UPDATE games SET players = 'x'", "cannot be read"),
        ("UPDATE games SET number = 7", "have the seed"),
        ("""UPDATE games SET players = '["ada","cy"]'""", "have the players"),
        ("UPDATE games SET checksum = ''", "checksum"),
        ("UPDATE games SET void = 1", "struck out"),
        ("DELETE FROM games", "deleted"),
    ],
)
def test_an_altered_row_is_named(db, change, problem):
    sql(db, f"{change} WHERE id = 4")
    [(game, found)] = problems(db).items()
    assert game == 4 and problem in found


@pytest.mark.parametrize(
    ("kind", "values", "problem"),
    [
        ("start", {"seed": 1}, "have the seed"),
        ("start", {"clock": "cpu"}, "have the clock"),
        ("deal", {"racks": ["AB", "AA"]}, "racks"),
        ("go", {"board": [[0, 0, "A"], [1, 1, "A"]]}, "illegal board"),
        ("end", {"winner": "bob"}, "winner 'bob'"),
        ("end", {"kind": "other"}, "stops before the end"),
        ("setup", {"took": 99}, "checksum"),
    ],
)
def test_an_altered_event_is_named(db, kind, values, problem):
    events = json.loads(sql(db, "SELECT events FROM records WHERE game = 4")[0][0])
    next(event for event in events if event["kind"] == kind).update(values)
    sql(db, "UPDATE records SET events = ? WHERE game = 4", json.dumps(events))
    [(game, found)] = problems(db).items()
    assert game == 4 and problem in found


def test_the_last_games_cannot_be_dropped(db):
    sql(db, "DELETE FROM games WHERE id > 4")
    assert problems(db) == {5: "it has been deleted, as have all up to game 6"}


def test_a_game_cannot_be_counted_twice(db):
    sql(db, "DROP INDEX played_once")
    sql(db, f"INSERT INTO games ({COLUMNS}) SELECT {COLUMNS} FROM games WHERE id = 4")
    sql(db, "INSERT INTO records SELECT 7, events FROM records WHERE game = 4")
    assert problems(db) == {7: "it is counted twice"}


def test_a_game_that_was_struck_out_cannot_be_put_back(db):
    sql(db, "UPDATE games SET void = 1 WHERE id = 3")
    sql(db, "UPDATE games SET void = 0 WHERE id = 1")
    assert "still counts" in problems(db)[1]


def test_an_entry_cannot_be_dropped(db):
    sql(db, "DELETE FROM entries WHERE name = 'bob'")
    assert list(problems(db)) == [3, 4, 5, 6]


@pytest.mark.parametrize("words", [zlib.compress(b"AA"), b"torn"])
def test_an_altered_word_list_is_named(db, words):
    sql(db, "UPDATE word_list SET words = ?", words)
    assert "word list" in problems(db)[None]


def test_games_stored_during_the_check_are_not_called_deleted(db, monkeypatch):
    with open_store(db) as store:
        rows = list(store.rows(void_too=True))

        def then_one_more(void_too):
            yield from rows
            sql(db, "INSERT INTO games (players, number, summary, checksum) VALUES (0, 0, 0, 0)")

        monkeypatch.setattr(store, "rows", then_one_more)
        assert list(findings(store)) == []
