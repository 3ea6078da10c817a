import subprocess
import sys
from collections import Counter, defaultdict

import pytest

from scrabble_ref import ScrabbleError
from tests.classroom import FAULTY, IDLE, QUICK, games_of, hand_in, tournament
from tests.commands import run
from tests.reports import page_of

SCRIPT = """
from scrabble_ref import Board, Dictionary, PlayScrabble, Tournament, player

print("started")

@player
def quick(turn):
    return Board().across(turn.tiles)

class Idle(PlayScrabble):
    def start_competition(self, seat):
        pass

words = Dictionary(["AA", "AAA"])
result = Tournament([quick, Idle], words, games=2, bag="A", start_tiles=2, final_tiles=3).run()
print([(row.name, row.wins) for row in result.standings])
"""


def field(folder, count):
    return hand_in(folder, **{f"p{n}": QUICK for n in range(count)})


def test_a_script_needs_no_main_guard(tmp_path):
    hand_in(tmp_path, script=SCRIPT)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True)
    assert done.stdout.decode().splitlines() == ["started", "[('quick', 2), ('Idle', 0)]"]
    assert [path.name for path in tmp_path.iterdir()] == ["script.py"]


@pytest.mark.usefixtures("no_workers")
def test_standings_count_wins_faults_and_games_without_a_winner(tmp_path):
    marked = f"{QUICK}\ndef unused():\n    import scrabble_ref.solver\n"
    result = tournament(hand_in(tmp_path, ada=marked, bob=IDLE, cy=FAULTY)).run()
    rows = {r.name: (r.rank, r.wins, r.no_winner, r.faults) for r in result.standings}
    assert rows == {"ada": (1, 4, 0, 0), "bob": (2, 0, 2, 0), "cy": (2, 0, 2, 4)}
    assert [r.uses_solver for r in result.standings] == [True, False, False]
    assert [r.median_time is None for r in result.standings] == [False, True, True]
    assert not any("out of time" in warning for warning in result.warnings)


@pytest.mark.usefixtures("no_workers")
def test_an_entry_with_no_decided_game_has_no_rank(tmp_path):
    db = tmp_path / "r.db"
    tournament(hand_in(tmp_path / "first", ada=QUICK, bob=IDLE), db=db).run()
    result = tournament(hand_in(tmp_path / "second", al=IDLE, cy=IDLE), db=db).run()
    rows = [(row.name, row.rank, row.rating is None) for row in result.standings]
    assert rows == [("ada", 1, False), ("bob", 2, False), ("al", None, True), ("cy", None, True)]
    assert not result.standings[1].tied_with_next
    assert "No rank (no game had a winner): al, cy." in result.warnings
    assert "- has no rank, as it has been in no game with a winner" in run("standings", db).stdout
    assert "\n,al,,,,2,0,2," in run("standings", db, "--csv").stdout
    assert page_of(db).count("No rank: no game had a winner") == 2


@pytest.mark.usefixtures("no_workers")
def test_standings_warn_when_many_rounds_ran_out_of_time(tmp_path):
    dawdler = IDLE.replace("return None", "while True: turn.checkpoint()")
    result = tournament(hand_in(tmp_path, ada=dawdler, bob=IDLE), round_timeout=0.01).run()
    assert any("of the rounds ran out of time" in warning for warning in result.warnings)


def test_a_table_plays_each_of_its_shared_deals_from_every_seat(tmp_path):
    results = []
    standings = tournament(field(tmp_path, 4), table=3, games=6, workers=2).run(results.append)
    assert set(games_of(standings).values()) == {18}
    seats = defaultdict(list)
    for result in results:
        seats[result.seed, frozenset(result.players)] += enumerate(result.players)
    assert len({seed for seed, _ in seats}) == 8
    assert [len(set(taken)) for taken in seats.values()] == [9] * 8


def test_deals_do_not_depend_on_workers_or_order(tmp_path):
    def deals(players, workers):
        results = []
        tournament(players, seed=5, workers=workers, deal="mirrored").run(results.append)
        return Counter((result.players, result.seed) for result in results)

    paths = sorted(field(tmp_path, 3).iterdir())
    assert deals(paths, 1) == deals(paths[::-1], 2)


@pytest.mark.usefixtures("no_workers")
def test_a_sample_gives_each_entry_its_opponents_and_fits_in_a_late_one(tmp_path):
    entries, db = field(tmp_path / "class", 6), tmp_path / "r.db"
    assert set(games_of(tournament(entries, opponents=2, db=db).run()).values()) == {4}
    results = []
    tournament(hand_in(entries, late=QUICK), opponents=2, db=db).run(results.append)
    assert ["late" in result.players for result in results] == [True] * 4


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"games": 0}, "games must be a whole number, 1 or more"),
        ({"games": None}, "games must be"),
        ({"table": 1}, "table must be"),
        ({"opponents": 1}, "opponents must be"),
        ({"workers": "2"}, "workers must be"),
        ({"seed": "x"}, "seed must be"),
        ({"dictionary": "english"}, "needs a Dictionary"),
        ({"players": 3}, "players must be a list"),
        ({"players": ["nowhere"]}, "no such file"),
    ],
)
def test_bad_arguments_are_named(keywords, message):
    with pytest.raises(ScrabbleError, match=message):
        tournament(**{"players": ["greedy", "novice"]} | keywords)
