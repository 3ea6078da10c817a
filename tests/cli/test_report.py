import pytest

from tests.classroom import IDLE, QUICK, hand_in, toy_flags
from tests.commands import run
from tests.reports import GAMES, data_in, player_in, store_games

pytestmark = pytest.mark.usefixtures("no_workers")

CRASHES = """\
from scrabble_ref import player

@player
def mine(turn):
    print("my-output", __file__)
    raise KeyError("my-message")
"""


@pytest.fixture
def db(tmp_path):
    return store_games(tmp_path / "class.db", GAMES)


def test_a_tournament_writes_the_public_report_and_an_author_gets_a_private_one(tmp_path):
    entries = hand_in(tmp_path / "class", ada=QUICK, bob=CRASHES, cy=IDLE)
    db, file = tmp_path / "class.db", tmp_path / "report.html"
    run("tournament", entries, "--games", 1, "--db", db, "--report", file, *toy_flags(tmp_path))
    public = file.read_text(encoding="utf-8")
    assert run("report", db, "-o", file, "--player", "bob").stdout == ""
    private = file.read_text(encoding="utf-8")
    assert len(data_in(public)["games"]) == 3
    assert player_in(public, "cy")["missed"]
    for words in ("my-output", "my-message", "most recent call last"):
        assert words in private and words not in public
    assert str(tmp_path) not in public + private


def test_an_unknown_player_gets_a_hint_and_no_file(db, tmp_path):
    done = run("report", db, "-o", tmp_path / "out.html", "--player", "bobb", status=2)
    assert "no player named bobb. Did you mean bob?" in done.stderr
    assert not (tmp_path / "out.html").exists()


def test_a_report_never_overwrites_a_database(db, tmp_path):
    other = store_games(tmp_path / "other.db", [])
    for target in (db, other):
        before = target.read_bytes()
        assert "is a database" in run("report", db, "-o", target, status=2).stderr
        assert target.read_bytes() == before


def test_a_report_replaces_only_a_web_page(db, tmp_path):
    (roster := tmp_path / "roster.csv").write_text("entry,id,name")
    assert "is not a web page" in run("report", db, "-o", roster, status=2).stderr
    assert roster.read_text() == "entry,id,name"
    for author in ("ada", "bob"):
        run("report", db, "-o", tmp_path / "page", "--player", author)
    assert "report for bob" in (tmp_path / "page").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("file", "problem"),
    [("./new.db", "is a database"), ("absent/r.html", "cannot be written"), (".", "cannot be")],
)
def test_a_bad_report_file_is_refused_before_any_game(tmp_path, file, problem):
    done = run("tournament", "--db", "new.db", "--report", file, status=2, cwd=tmp_path)
    assert problem in done.stderr
    assert list(tmp_path.iterdir()) == []
