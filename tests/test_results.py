"""A script holds a contest, and reads it back with `scrabble_ref.load`."""

import json

import pytest

from scrabble_ref import GameResult, ScrabbleError, load
from tests.classroom import IDLE, QUICK, grading, hand_in, tournament
from tests.commands import run
from tests.reports import data_in

pytestmark = pytest.mark.usefixtures("no_workers")


@pytest.fixture
def folder(tmp_path):
    return hand_in(tmp_path / "class", ada=QUICK, bob=IDLE, cy=f"{IDLE}# cy")


def test_a_stored_tournament_is_read_back(folder, tmp_path):
    db = tmp_path / "r.db"
    standings = tournament(folder, db=db).run()
    before, stored = db.read_bytes(), load(db)
    assert (stored.kind, stored.standings, stored.verify()) == ("tournament", standings, [])
    assert standings.records() == json.loads(run("standings", db, "--json").stdout)["standings"]
    assert (len(standings), standings[0].name) == (3, "ada")
    games = stored.games()
    assert next(games) == stored.game(1) and isinstance(stored.game(1), GameResult)
    assert [game.number for game in games] == list(range(2, standings.games + 1))
    assert [game.winner for game in stored.games("ada")] == ["ada"] * 4
    assert list(stored.games(knockout=True)) == [] and "AAAA" in stored.dictionary
    stored.write_report(tmp_path / "bob.html", player="bob")
    assert data_in((tmp_path / "bob.html").read_text(encoding="utf-8"))["private"]
    assert db.read_bytes() == before
    with pytest.raises(ScrabbleError, match="no player named eve"):
        next(stored.games("eve"))


def test_a_grading_takes_the_keys_of_a_contest_file_and_gives_flat_records(folder, tmp_path):
    db, rival = tmp_path / "g.db", hand_in(tmp_path / "rivals", idle=IDLE) / "idle.py"
    points = {"solved": 6, "speed": 1, "speed_target": 50, "against": {"idle": 3}}
    grades = grading(folder, db=db, games=2, against=rival, points=points).run()
    assert "against" in points and load(db).standings == grades
    assert grades.to_dict() == json.loads(run("standings", db, "--json").stdout)
    records = grades.records()
    assert [(r["name"], r["mark"]) for r in records] == [("ada", 10), ("bob", 0), ("cy", 0)]
    assert ",".join(records[0]) in run("standings", db, "--csv").stdout
    assert all(isinstance(v, (str, float, int, type(None))) for r in records for v in r.values())


@pytest.mark.parametrize(
    "keywords", [{"points": 3}, {"points": {"solve": 1}}, {"concurrency": {"ada": "no"}}]
)
def test_a_grading_refuses_keywords_that_mean_nothing(folder, keywords):
    with pytest.raises(ScrabbleError, match=next(iter(keywords))):
        grading(folder, **keywords)


@pytest.mark.parametrize("db", [None, "absent.db", __file__])
def test_only_a_database_is_loaded(db):
    with pytest.raises(ScrabbleError, match="database"):
        load(db)
