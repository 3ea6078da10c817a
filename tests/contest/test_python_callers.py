"""A script can do what the commands do, and gets the same answers."""

import json
from pathlib import Path

import pytest

from scrabble_ref import ScrabbleError, Tournament
from scrabble_ref.authors.check import assessments
from scrabble_ref.authors.compare import Comparison
from scrabble_ref.contest.contest_file import read_contest
from scrabble_ref.contest.replay import rerun_of, stored_game
from scrabble_ref.contest.terms import given_for, terms_from
from scrabble_ref.contest.word_lists import WordList
from scrabble_ref.store.database import open_store
from tests.classroom import IDLE, QUICK, hand_in, tournament
from tests.commands import ROOT, run

pytestmark = pytest.mark.usefixtures("no_workers")

CONTEST = """\
dictionary = "words.txt"
exclude = "banned.txt"
bag = "A"
start-tiles = 2
final-tiles = 4
round-timeout = 60
isolation = "thread"
memory = "512MB"
forbid-solver = true
"""


@pytest.fixture
def terms(tmp_path, monkeypatch):
    """Those of the contest.toml in the current folder. A row of three is no word."""
    files = {"contest.toml": CONTEST, "words.txt": "aa\naaa\naaaa\n", "banned.txt": "aaa\n"}
    solves = f"import scrabble_ref.solver\n{QUICK}"
    monkeypatch.chdir(hand_in(tmp_path, files, ada=QUICK, bob=IDLE, cy=solves))
    file = read_contest(Path("contest.toml"))
    dictionary = WordList(**given_for(WordList, file.values)).load()
    return terms_from(file.values | {"policy": file.policy}, dictionary)


def answer(*command, **options):
    return json.loads(run(*command, "--json", **options).stdout)


def test_a_contest_file_means_the_same_tournament_to_a_script_and_to_the_command(terms):
    players = ["ada.py", "bob.py", "cy.py"]
    ours = Tournament(players, **terms.keywords() | {"seed": 1}, games=2, db="script.db").run()
    theirs = answer("tournament", *players, "--seed", 1, "--games", 2, "--db", "command.db")
    with open_store("script.db") as script, open_store("command.db") as command:
        assert script.settings == command.settings
        assert list(script.dictionary) == ["AA", "AAAA"]
    assert [entry.name for entry in ours.set_aside] == ["cy"]
    assert ours.to_dict()["set_aside"] == theirs["set_aside"]


def test_a_script_checks_players(terms):
    ada, bob, cy = assessments(["ada.py", "bob.py", "cy.py"], terms, games=1, min_solved=0.5)
    assert [attempt.solved for attempt in ada.attempts] == [True, False, True]
    assert "forbids the solver" in cy.set_aside.message
    flags = ["--games", 1, "--min-solved", 0.5]
    reports = answer("check", "ada.py", "bob.py", "cy.py", *flags, status=1)["players"]
    assert [ada.ok, bob.ok, cy.ok] == [report["ok"] for report in reports] == [True, False, False]


def test_a_script_compares_two_players(terms):
    comparison = Comparison("bob.py", "ada.py", terms, workers=1)
    comparison.run(games=2)
    assert (comparison.games, comparison.new.wins, comparison.win_rate) == (2, 2, 1)
    assert {attempt.rack for attempt in comparison.old.missed(comparison.new)} == {"AA", "AAAA"}


def test_a_script_gets_a_stored_game_back_and_has_it_played_anew(terms):
    Tournament(["ada.py", "bob.py"], **terms.keywords(), games=1, db="r.db").run()
    stored = stored_game("r.db", 1)
    assert json.loads(json.dumps(stored.to_dict())) == answer("replay", "r.db", 1)
    referee, spec = rerun_of("r.db", 1)
    with referee:
        again = referee.run(spec)
    assert (again.events[0], again.winner) == (stored.events[0], "ada")


def test_a_script_is_told_to_collect_a_course_sites_download_first(tmp_path):
    with pytest.raises(ScrabbleError, match=r"is a download from Moodle.*scrabble-ref collect"):
        tournament(ROOT / "examples" / "course" / "download1", db=tmp_path / "r.db").run()
    assert list(tmp_path.iterdir()) == []
