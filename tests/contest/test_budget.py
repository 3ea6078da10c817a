import itertools
import time
from functools import partial

import pytest

from scrabble_ref import ScrabbleError
from scrabble_ref.contest import tournament as tournament_module
from scrabble_ref.contest.budget import Budget
from scrabble_ref.contest.forecast import Forecast
from scrabble_ref.contest.standings import standings_of
from scrabble_ref.store.database import open_store
from scrabble_ref.store.verify import findings
from tests.classroom import IDLE, QUICK, counted, games_of, hand_in, tournament, toy_flags
from tests.commands import run

pytestmark = pytest.mark.usefixtures("no_workers")


def budgeted(players, budget, **changes):
    return tournament(players, budget=budget, games=20, **changes)


@pytest.mark.parametrize(
    ("text", "budget"),
    [
        ("20m", Budget(seconds=1200)),
        (" 20 Minutes", Budget(seconds=1200)),
        ("1h30m", Budget(seconds=5400)),
        ("1.5h", Budget(seconds=5400)),
        ("90s", Budget(seconds=90)),
        ("3000games", Budget(games=3000)),
        ("3,000 games", Budget(games=3000)),
    ],
)
def test_a_budget_is_read_as_people_write_it(text, budget):
    assert Budget.parse(text) == budget


@pytest.mark.parametrize(
    "text", ["", "20", 20, "-5m", "20ms", "1,5h", "1.5games", "20m 30games", "0m", "0games", "infh"]
)
def test_any_other_budget_is_refused(text):
    with pytest.raises(ScrabbleError, match=f"--budget must be .*, not {text!r}"):
        budgeted(["greedy", "novice"], text)


@pytest.mark.parametrize(
    ("keywords", "said"),
    [
        ({"games": 5}, "Leave out --games"),
        ({"opponents": 2}, "Leave out --opponents"),
        ({"table": 3}, "Leave out --table"),
        ({"budget": "2000001games"}, "at most 2,000,000 games"),
    ],
)
def test_flags_that_conflict_are_refused(keywords, said):
    with pytest.raises(ScrabbleError, match=said):
        tournament(["greedy", "novice"], **{"budget": "1m", "games": 20} | keywords)


def test_the_command_refuses_even_the_default_number_of_games(tmp_path):
    done = run("tournament", "--budget", "1m", "--games", 20, status=2, cwd=tmp_path)
    assert "Leave out --games" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_stored_games_count_and_a_late_entry_catches_up(tmp_path, caplog):
    folder, db = hand_in(tmp_path / "class", ada=QUICK, bob=QUICK), tmp_path / "results.db"

    def interrupt(result):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        budgeted(folder, "8games", db=db).run(interrupt)
    with open_store(db) as store:
        assert "7 of its games are still to be played" in standings_of(store).warnings[0]
    result = budgeted(folder, "8games", db=db).run()
    assert (result.games, result.stopped) == (8, "budget")
    assert not any("not finished" in warning for warning in result.warnings)

    hand_in(folder, cy=QUICK)
    before = counted(db)
    result = budgeted(folder, "8games", db=db).run()
    assert "there are 8 already" in caplog.text
    assert "No rank (no games yet): cy." in result.warnings
    assert games_of(budgeted(folder, "14games", db=db).run())["cy"] == 6
    assert set(before) < set(counted(db))
    with open_store(db) as store:
        assert list(findings(store)) == []


def test_no_game_is_stored_after_the_time_is_up(tmp_path, monkeypatch):
    games, monotonic = [], time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: monotonic() + 3600 * (len(games) >= 3))
    folder = hand_in(tmp_path, ada=QUICK, bob=QUICK)
    result = budgeted(folder, "1h").run(games.append)
    assert (result.games, result.stopped) == (3, "budget")


def test_the_command_says_that_the_order_is_settled_and_who_never_finishes(tmp_path):
    folder = hand_in(tmp_path / "class", ada=QUICK, bob=IDLE, cy=IDLE)
    db, report = tmp_path / "results.db", tmp_path / "report.html"
    flags = ["--db", db, "--report", report, "--isolation", "thread", *toy_flags(tmp_path)]
    done = run("tournament", folder, "--budget", "1h", *flags)
    assert "more games would not change the order" in done.stdout
    assert "Never finished a board, and passed, left or had a fault: bob, cy." in done.stderr
    assert len(counted(db)) < 150
    assert report.exists()


def test_an_entry_that_is_only_outrun_is_not_said_never_to_finish(tmp_path):
    result = tournament(hand_in(tmp_path, ada=QUICK, bob=IDLE)).run()
    assert result.stopped is None
    assert not any("Never finished" in warning for warning in result.warnings)


def test_a_time_that_the_set_up_uses_up_is_explained(tmp_path, caplog):
    result = budgeted(hand_in(tmp_path, ada=QUICK, bob=QUICK), "0.001s").run()
    assert (result.games, result.stopped) == (0, "budget")
    assert "ran out before any game had ended" in caplog.text


@pytest.mark.parametrize("limit", [{"games": 4}, {"games": 20, "budget": "12games"}])
def test_a_long_run_names_those_that_never_finish_once_and_before_its_end(
    tmp_path, caplog, monkeypatch, limit
):
    monkeypatch.setattr("scrabble_ref.contest.run.SAVE_INTERVAL", -1)
    seconds = (2**n for n in itertools.count(5))  # each game doubles the run's age
    monkeypatch.setattr(tournament_module, "Forecast", partial(Forecast, now=seconds.__next__))
    slow = IDLE.replace("return None", "while True: turn.checkpoint()")
    contest = tournament(hand_in(tmp_path, ada=slow, bob=slow), round_timeout=0.01, **limit)
    warned = []
    standings = contest.run(lambda _: warned.append(caplog.text.count("time: ada, bob.")))
    assert "within the round's time (0.01 s): ada, bob." in " ".join(standings.warnings)
    assert warned[:4] == [0, 1, 1, 1]
