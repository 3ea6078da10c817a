"""The knockout that ends a tournament."""

import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scrabble_ref
from scrabble_ref import ScrabbleError
from scrabble_ref.contest.knockout import outcome_of
from scrabble_ref.store.bracket import REPLAYS, KnockoutPlan, MatchGame, matches_of
from tests.classroom import IDLE, QUICK, hand_in, sql, tournament, toy_flags
from tests.commands import run
from tests.reports import page_of

pytestmark = pytest.mark.usefixtures("no_workers")


def plan_for(size, best_of=3):
    return KnockoutPlan([f"p{n:02}" for n in range(size)], [1] * size, best_of, (0, 0))


def played_out(plan, choose):
    games = {}
    while open_matches := [m for m in matches_of(plan, games) if m.winner is None]:
        for match in open_matches:
            games[match.table, len(match.games)] = MatchGame(len(games), choose(match))
    return matches_of(plan, games)


@settings(max_examples=40, derandomize=True)
@given(st.integers(2, 40), st.sampled_from([1, 3, 7]), st.integers(0, 99))
def test_everyone_but_the_winner_loses_one_match(size, best_of, seed):
    plan, chance = plan_for(size, best_of), random.Random(seed)
    matches = played_out(plan, lambda match: chance.choice([*match.players, None]))
    losers = [name for match in matches for name in match.players if name != match.winner]
    assert sorted([*losers, matches[-1].winner]) == plan.seeds
    first_round = {seed for match in matches if match.round == 1 for seed in match.seeds}
    assert first_round == set(range(2**plan.rounds - size + 1, size + 1))
    for match in matches:
        assert (max(match.wins) == best_of // 2 + 1) == (match.decided_by == "wins")


def test_the_best_seeds_meet_last():
    matches = played_out(plan_for(8), lambda match: match.players[0])
    pairs = [[1, 8], [4, 5], [2, 7], [3, 6], [1, 4], [2, 3], [1, 2]]
    assert [match.seeds for match in matches] == pairs


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        ("1---0---1", "p01 beats p00 2–1."),
        ("----", "p00 goes through against p01 at 0–0 as the higher seed, after 4 drawn games"),
        ("10----", "p00 goes through against p01 at 1–1 as the higher seed"),
        ("1----", "p01 goes through against p00 at 1–0 as the leader"),
    ],
)
def test_a_drawn_game_is_played_again_until_the_limit(script, outcome):
    winners = {"0": "p00", "1": "p01", "-": None}
    [match] = played_out(plan_for(2), lambda match: winners[script[len(match.games)]])
    assert len(match.games) == len(script) and outcome_of(match).startswith(outcome)


@pytest.fixture
def folder(tmp_path):
    return hand_in(tmp_path / "class", ada=QUICK, bob=f"{IDLE}# bob", cy=f"{IDLE}# cy")


@pytest.fixture
def db(tmp_path):
    return tmp_path / "r.db"


def test_a_knockout_is_added_to_a_finished_tournament_and_changes_no_standing(folder, db, tmp_path):
    command = ["tournament", folder, *toy_flags(tmp_path), "--isolation", "thread", "--db", db]
    before = json.loads(run(*command, "--games", 4, "--json").stdout)
    after = json.loads(run(*command, "--knockout", 3, "--best-of", 3, "--json").stdout)
    knockout = after["knockout"]
    assert before == after | {"knockout": None}
    assert (knockout["winner"], knockout["byes"]) == ("ada", ["ada"])
    assert [(m["players"], m["decided_by"], len(m["games"])) for m in knockout["matches"]] == [
        (["bob", "cy"], "seed", REPLAYS + 1),
        (["ada", "bob"], "wins", 2),
    ]
    stored = scrabble_ref.load(db)
    seeds = [game.seed for game in [*stored.games(), *stored.games(knockout=True)]]
    assert len(set(seeds)) == len(seeds) == 12 + 6 and stored.verify() == []
    shown = run(*command, "--knockout", 3).stdout
    assert "as the higher seed" in shown and "ada wins the knockout." in shown
    assert sql(db, "SELECT count(*) FROM games") == [(18,)]


@pytest.mark.parametrize("limit", [{"games": 2}, {"budget": "6games"}, {"budget": "0.5s"}])
def test_a_stopped_knockout_resumes_and_plays_nothing_else(folder, db, limit):
    def stop_in_the_knockout(_):
        if sql(db, "SELECT count(*) FROM games WHERE knockout") == [(2,)]:
            raise KeyboardInterrupt

    keywords = {"games": 20, "db": db, "knockout": 3, "best_of": 3} | limit
    with pytest.raises(KeyboardInterrupt):
        tournament(folder, **keywords).run(stop_in_the_knockout)
    stopped = scrabble_ref.load(db).standings
    assert stopped.knockout.winner is None and "not finished" in stopped.warnings[-1]
    resumed = tournament(folder, **keywords).run()
    assert (resumed.games, resumed.knockout.winner) == (stopped.games, "ada")
    assert sql(db, "SELECT count(*) FROM games WHERE knockout") == [(6,)]
    assert scrabble_ref.load(db).verify() == []


def test_a_bracket_is_out_of_date_once_the_standings_change(folder, db):
    first = tournament(folder, db=db, knockout=2, best_of=1).run().knockout
    longer = tournament(folder, db=db, games=4).run()
    assert longer.knockout.out_of_date and "out of date" in longer.warnings[-1]
    assert longer.knockout.matches == first.matches

    # The same seeds do not get a second chance.
    assert tournament(folder, db=db, games=4, knockout=2).run().knockout == first

    hand_in(folder, ada=f"{QUICK}# mended")
    changed = tournament(folder, db=db, games=4, replay_changed=True).run().knockout
    assert changed.out_of_date and changed.matches == first.matches
    anew = tournament(folder, db=db, games=4, knockout=2).run().knockout
    assert not anew.out_of_date and anew.matches[0].games != first.matches[0].games
    assert anew.replaced == 1 and scrabble_ref.load(db).verify() == []


def test_everyone_is_told_of_a_knockout_that_was_held_again(folder, db):
    for best_of in (1, 3, 1):
        standings = tournament(folder, db=db, knockout=2, best_of=best_of).run()
    for text in (standings.warnings[-1], page_of(db), page_of(db, "bob")):
        assert "has taken the place of 1 other" in text


def test_a_spent_budget_is_not_spent_again_though_some_have_had_no_game(folder, db):
    tournament(folder, db=db, games=20, budget="1games").run()
    sql(db, "UPDATE settings SET value = replace(value, '1games', '1h')")
    assert tournament(folder, db=db, games=20, budget="1h", knockout=2).run().games == 1


def test_a_late_entry_plays_the_stored_schedule_before_a_knockout(folder, db, tmp_path):
    command = ["tournament", folder, *toy_flags(tmp_path), "--isolation", "thread", "--db", db]
    run(*command, "--games", 2)
    hand_in(folder, dee=f"{QUICK}# dee")
    assert json.loads(run(*command, "--knockout", 2, "--json").stdout)["games"] == 12
    sql(db, "DELETE FROM settings WHERE name = 'schedule'")  # as from an earlier release
    assert json.loads(run(*command, "--knockout", 2, "--json").stdout)["games"] == 12
    hand_in(folder, eve=f"{QUICK}# eve")
    assert "Add its --games" in run(*command, "--knockout", 2, status=2).stderr


def test_a_late_entry_gets_no_unasked_round_robin_before_a_knockout(folder, db, tmp_path):
    command = ["tournament", folder, *toy_flags(tmp_path), "--isolation", "thread", "--db", db]
    run(*command, "--budget", "6games")
    hand_in(folder, dee=f"{QUICK}# dee")
    for _ in range(2):
        assert "which was 6games" in run(*command, "--knockout", 2, status=2).stderr
    assert "dee" in run(*command, "--knockout", 4, "--budget", "12games").stdout.split("Knock")[1]


@pytest.mark.parametrize(
    "edit",
    [
        """UPDATE settings SET value = replace(value, '"bob","cy"', '"cy","bob"')""",
        "UPDATE games SET void = 1 WHERE id = 7",
        "UPDATE games SET knockout = '' WHERE id = 1",
        "UPDATE games SET knockout = 0, number = 9 WHERE id = 7",
        "UPDATE games SET summary = replace(summary, 'null', '\"cy\"') WHERE id = 7",
        "UPDATE games SET summary = '{' WHERE id = 7",
    ],
)
def test_verify_finds_an_altered_knockout(folder, db, edit):
    tournament(folder, db=db, knockout=3, best_of=1).run()
    sql(db, edit)
    assert (1 if edit.endswith("id = 1") else 7) in dict(scrabble_ref.load(db).verify())


def test_a_tournament_at_larger_tables_ends_in_matches_of_two(folder, db):
    assert tournament(folder, db=db, table=3, knockout=2).run().knockout.matches[0].wins == [3, 0]
    assert scrabble_ref.load(db).verify() == []


def test_an_entry_that_is_not_entered_is_not_seeded(folder, db, caplog):
    tournament(folder, db=db).run()
    (folder / "ada.py").unlink()
    assert tournament(folder, db=db, knockout=2).run().knockout.seeds == ["bob", "cy"]
    assert "not in the knockout: ada" in caplog.text


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"knockout": 1}, "2 or more"),
        ({"knockout": 4}, "only 3 can play"),
        ({"best_of": 3}, "Add --knockout"),
        ({"knockout": 2, "best_of": 4}, "odd number"),
        ({"knockout": 2, "best_of": 101}, "up to 99"),
    ],
)
def test_a_knockout_that_cannot_be_held_is_refused_before_any_game(folder, db, keywords, cause):
    with pytest.raises(ScrabbleError, match=cause):
        tournament(folder, db=db, **keywords).run()
    assert not db.exists()


@pytest.mark.parametrize(
    "edit",
    [
        "games SET void = 'x' WHERE id",
        "records SET events = replace(events, 'ada', 'x') WHERE game",
    ],
)
def test_a_damaged_game_of_a_knockout_is_named_as_damage(folder, db, tmp_path, edit):
    tournament(folder, db=db, knockout=2, best_of=1).run()
    sql(db, f"UPDATE {edit} = 7")
    assert "is damaged" in run("report", db, "-o", tmp_path / "r.html", status=2).stderr
