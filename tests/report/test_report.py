import shlex
from dataclasses import replace

import pytest

from scrabble_ref import Board, ScrabbleError
from scrabble_ref.game import events as e
from scrabble_ref.report import players, render
from scrabble_ref.report.packing import packed
from scrabble_ref.store.database import open_store
from tests.classroom import sql
from tests.reports import (
    CAT,
    FOLDER,
    GAMES,
    HOSTILE,
    RULES,
    SEED,
    crash,
    data_in,
    dealt,
    page_of,
    player_in,
    store_games,
    won_by_ada,
)

SECRETS = {
    "bob": ["bob-message", "bob-traceback", "bob-output"],
    HOSTILE: ["eve-message", "eve-traceback", "eve-output", "eve-object"],
    "cy": ["cy-secret"],
}
REFUSED = e.Illegal(1, "bob", 1, Board().across("TCA"), "not_a_word", (), "TCA is not a word.")


@pytest.fixture
def db(tmp_path):
    return store_games(tmp_path / "class.db", GAMES)


@pytest.mark.parametrize("author", [None, "ada", *SECRETS], ids=lambda name: str(name)[:4])
def test_a_report_holds_only_its_authors_words_and_no_path(db, author):
    page = page_of(db, author)
    for name, secrets in SECRETS.items():
        assert [secret in page for secret in secrets] == [name == author] * len(secrets)
    for part in ("/srv", "Spring", "all entries", "teacher", "my env", str(db.parent)):
        assert part not in page


def test_the_public_sees_a_faults_kind_and_its_command(db):
    [fault] = player_in(page_of(db), "bob")["faults"]
    assert (fault["game"], fault["message"]) == (2, "raised KeyError")
    assert fault["command"].startswith("scrabble-ref play bob.py --seed ")
    assert fault["rerun"] == "scrabble-ref replay class.db 2 --rerun"


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("greedy", "greedy"),
        ("/srv/in/greedy", "./greedy"),
        ("/srv/in/-b.py:Mine", "./-b.py:Mine"),
        (r"C:\Users\me\bob.py", "bob.py"),
        ("exec:/opt/bin/node '/srv/a b/p.js' --in=/srv/w.txt", "exec:node p.js --in=w.txt"),
    ],
)
def test_commands_name_entries_without_their_folders(db, source, shown):
    sql(db, "UPDATE entries SET source = ? WHERE name = 'bob'", source)
    assert shlex.split(data_in(page_of(db, "bob"))["games"][0]["command"])[2] == shown


def test_a_private_report_has_only_its_authors_page_and_games(db):
    data = data_in(page_of(db, "bob"))
    assert [player["name"] for player in data["players"] if player["page"]] == ["bob"]
    assert [game["id"] for game in data["games"]] == [1, 2]


def test_times_are_by_rack_size(db):
    assert player_in(page_of(db), "ada")["times"] == [[3, 3, 2000, 2000], [4, 3, 4000, 4000]]


def bob_after(tmp_path, *middle, rules=RULES):
    db = store_games(tmp_path / "one.db", [(("ada", "bob"), None, middle)], rules)
    return player_in(page_of(db), "bob")


@pytest.mark.parametrize(
    ("middle", "expected"),
    [
        ([e.Passed(1, "bob", 1)], [(1, "pass")]),
        ([e.Stalled(1, 1, "timeout")], [(1, "timeout")]),
        ([REFUSED, e.Passed(1, "bob", 1)], [(1, "illegal")]),
        ([REFUSED, e.Stalled(1, 1, "timeout")], [(1, "illegal")]),
        ([e.Left(1, "bob")], [(1, "leave"), (2, "leave")]),
        ([e.Go(1, "ada", 1, CAT, 0.1)], []),
        ([e.Passed(1, "bob", 1), e.Go(1, "bob", 1, CAT, 0.1)], []),
        ([*crash("bob", "bob"), e.Stalled(1, 1, "timeout")], []),
    ],
)
def test_what_counts_as_giving_up(tmp_path, middle, expected):
    found = bob_after(tmp_path, dealt(1, "TCA"), *middle, dealt(2, "TCAS"))["missed"]
    assert [(miss["round"], miss["how"]) for miss in found] == expected
    assert all(miss["board"].replace("/", "") in ("CAT", "CATS") for miss in found)


@pytest.mark.parametrize(
    ("before", "after", "behind", "unfinished"),
    [
        ([], [], (0, None), (1, 100_000)),
        ([], [e.Late(1.25, "bob", 1, CAT, 0.35)], (1, 250_000), (0, None)),
        ([], [e.Left(1.1, "bob")], (0, None), (1, 100_000)),
        ([], [REFUSED], (0, None), (0, None)),
        ([e.Passed(1, "bob", 1)], [], (0, None), (0, None)),
        (crash("bob", "bob"), [], (0, None), (0, None)),
    ],
)
def test_what_counts_as_being_outrun(tmp_path, before, after, behind, unfinished):
    go = e.Go(1, "ada", 1, CAT, 0.1)
    outrun = bob_after(tmp_path, dealt(1, "TCA"), *before, go, dealt(2, "TCAS"), *after)["outrun"]
    assert tuple(outrun["behind"].values()) == behind
    assert tuple(outrun["unfinished"].values()) == unfinished


def test_only_paths_are_cut_from_output(tmp_path):
    kept = [
        "score 3 /4/5",
        "'/CAT/A/' and \"/1/2/\"",
        "~/\\/~",
        "A:\\B\\ a/home/b",
        "http://x/usr/y",
    ]
    cut = [
        f"{FOLDER}/ada/x.txt",
        "/home/teacher/x.txt",
        f"{tmp_path}/x.txt",
        r"C:\Users\teacher\x.txt",
        r"C:\\Users\\teacher\\x.txt",
    ]
    text = "\r\n".join([*kept, *cut, 'File "/odd place/lib/x.py"'])
    db = store_games(tmp_path / "class.db", [won_by_ada("bob", e.Printed(1, "bob", text))])
    [printed] = player_in(page_of(db, "bob"), "bob")["printed"]
    assert printed["text"].split("\n") == [*kept, *["x.txt"] * len(cut), 'File "x.py"']


def test_a_private_report_does_not_give_away_the_deals_to_come(db):
    assert str(SEED) not in page_of(db, "bob")


def test_an_author_is_told_that_the_organiser_struck_out_their_games(db):
    with open_store(db, writing=True) as store:
        store.enter(store.entries().values(), ["bob"])
    assert "struck out the earlier games of bob" in page_of(db, "bob")


def test_a_rack_with_no_board_under_the_rules_is_not_held_against_a_player(tmp_path):
    rules = replace(RULES, min_word_length=3)  # else CAT and AT could cross
    bob = bob_after(tmp_path, dealt(1, "TCAT"), e.Passed(1, "bob", 1), rules=rules)
    assert (bob["missed"], bob["totals"]["impossible"]) == ([], 1)


def test_a_rack_that_the_solver_has_no_time_for_is_left_unsettled(db, monkeypatch):
    monkeypatch.setattr(players, "STEPS_IN_ALL", 0)
    totals = player_in(page_of(db), "bob")["totals"]
    assert (totals["givenUp"], totals["solvable"], totals["impossible"]) == (1, 0, 0)


def test_a_large_tournament_fits_and_everyone_gets_games(tmp_path, monkeypatch):
    rivals = [f"{'é<' * 20}{n}" for n in range(10)]
    games = [won_by_ada(rival, *crash(rival, "x")) for rival in rivals for _ in range(20)]
    monkeypatch.setattr(render, "LARGEST", 115_000)
    page = page_of(store_games(tmp_path / "large.db", games))
    data = data_in(page)
    assert len(page.encode()) <= 115_000
    assert len(data["games"]) < data["played"] == 200
    assert {place for game in data["games"] for place in game["players"]} == set(range(11))
    assert [player["page"]["totals"]["faults"] for player in data["players"]] == [0] + [20] * 10


def test_a_grid_that_is_cut_short_says_so(db, monkeypatch):
    monkeypatch.setattr(render, "LARGEST_GRID", 2)
    assert "The grid shows 2 of the 3 players" in page_of(db)


def test_far_apart_tiles_take_little_room():
    board = Board({(-5, 0): "A", (-5, 10**200): "b", (10**200, 0): "C"})
    assert packed(board, [(10**200, 0)]) == "A3b////!C -5,,,,100…0000 0,,,,100…0000"


def test_unknown_events_are_ignored_and_void_games_left_out(db):
    sql(db, """UPDATE records SET events = '[{"kind":"new"},' || substr(events, 2)""")
    sql(db, "UPDATE games SET void = 1 WHERE id = 2")
    page = page_of(db)
    assert [game["id"] for game in data_in(page)["games"]] == [1, 3]
    assert player_in(page, "bob")["faults"] == []


def test_a_tournament_with_no_games_has_a_report(tmp_path):
    assert "0 games" in page_of(store_games(tmp_path / "none.db", []))


def test_a_damaged_game_is_named(db):
    sql(db, "UPDATE records SET events = '[7]' WHERE game = 2")
    with pytest.raises(ScrabbleError, match="damaged: game 2"):
        page_of(db)


def test_a_workers_exception_is_in_its_authors_report_however_much_was_printed(tmp_path):
    talk = e.Printed(1, "bob", "chatter\n" * 2000)
    failure = e.Printed(1, "bob", "KeyError: bob-secret\nTraceback", e.Fault("exception", ""))
    games = [won_by_ada("bob", talk)] * 8 + [won_by_ada("bob", failure, talk)]
    db = store_games(tmp_path / "class.db", games)
    [shown] = player_in(page_of(db, "bob"), "bob")["threads"]
    assert (shown["game"], shown["text"]) == (9, failure.text)
    assert shown["command"].startswith("scrabble-ref play")
    assert "bob-secret" not in page_of(db) + page_of(db, "ada")
