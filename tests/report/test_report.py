import shlex
from dataclasses import replace

import pytest

from scrabble_ref import Board, ScrabbleError
from scrabble_ref.game import events as e
from scrabble_ref.report import players, render
from scrabble_ref.report.packing import packed
from scrabble_ref.report.privacy import OUTSIDE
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
        r"C:\Users\Ann O'Hara\hw\x.txt",
        "/mnt/c/Users/teacher/x.txt",
    ]
    text = "\r\n".join([*kept, *cut, 'File "/odd place/lib/x.py"'])
    db = store_games(tmp_path / "class.db", [won_by_ada("bob", e.Printed(1, "bob", text))])
    [printed] = player_in(page_of(db, "bob"), "bob")["printed"]
    lines = printed["text"].split("\n")
    assert lines == [*kept, *["…/x.txt"] * len(cut), 'File "…/x.py"', OUTSIDE]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('chdir("/home/teacher")', f'chdir("…/")\n{OUTSIDE}'),
        (r"in 'C:\Users\Ann Hara'", f"in '…/'\n{OUTSIDE}"),
        ("'/home/ann/scrabble-ref-homework/x.txt'", f"'…/x.txt'\n{OUTSIDE}"),
        ('File "/usr/lib/json.py"', 'File "…/json.py"'),
        ('File "/tmp/scrabble-ref-a1b2c3d4/bob/player.py"', 'File "player.py"'),
        ("'/tmp/scrabble-ref-a1b2c3d4/bob/data/x.txt'", "'data/x.txt'"),
    ],
)
def test_only_a_path_outside_the_entry_is_said_to_be(tmp_path, text, shown):
    db = store_games(tmp_path / "class.db", [won_by_ada("bob", e.Printed(1, "bob", text))])
    assert player_in(page_of(db, "bob"), "bob")["printed"][0]["text"] == shown


def three_timeouts(*, before=(), after=()):
    """Each round lasts 2 seconds."""
    rounds = (
        [e.Dealt(2 * n, n + 1, (rack, rack)), e.Stalled(2 * n + 2, n + 1, "timeout")]
        for n, rack in enumerate(["AT", "TCA", "TCAS"])
    )
    return [*before, *(event for round in rounds for event in round), *after]


@pytest.mark.parametrize(
    ("late", "lag", "hows", "words"),
    [
        (0, 0.1, ["timeout"] * 3, []),
        (0.1, 0.1, ["timeout"] * 3, []),
        (4, 2, ["late_start", "late_start", "timeout"], ["It starts 1 of 1 game 4.0 s late."]),
        (0, 4, ["timeout", "untaken", "untaken"], ["not notice a new tile for up to 4.0 s."]),
        (2, 4, ["late_start", "untaken", "untaken"], ["out of 1 round", "at least 2 rounds"]),
    ],
)
def test_a_late_start_or_an_untaken_draw_is_given_as_the_cause(tmp_path, late, lag, hows, words):
    set_up, lagged = e.SetUp(0, "bob", RULES.setup_time + late), e.Lagged(6, "bob", 2, lag)
    bob = bob_after(tmp_path, *three_timeouts(before=[set_up], after=[lagged]))
    assert [miss["how"] for miss in bob["missed"]] == hows
    front = page_of(tmp_path / "one.db", "bob").partition("<script")[0]
    assert all(w in cause and w in front for w, cause in zip(words, bob["causes"], strict=True))


def test_a_player_that_is_still_setting_up_is_not_outrun(tmp_path):
    set_up = e.SetUp(0, "bob", RULES.setup_time + 3)
    bob = bob_after(tmp_path, set_up, dealt(1, "TCA"), e.Go(2, "ada", 1, CAT, 0.1))
    assert bob["outrun"]["unfinished"]["rounds"] == 0
    assert "kept it out of 1 round" in bob["causes"][0]


@pytest.mark.parametrize(
    ("after", "time", "place"), [(1, 0, (0, "")), (3, 3, (2, "TCA")), (6, 6, (None, ""))]
)
def test_a_fault_has_its_round_and_rack(tmp_path, after, time, place):
    middle = three_timeouts()
    middle.insert(after, e.Faulted(time, "bob", e.Fault("exception", "KeyError")))
    [fault] = bob_after(tmp_path, *middle)["faults"]
    assert (fault["round"], fault["rack"]) == place


def test_an_author_is_not_told_what_only_the_organiser_can_do(tmp_path):
    db = store_games(tmp_path / "class.db", [(("ada", "bob"), None, three_timeouts())])
    sql(db, "UPDATE progress SET scheduled = 5")
    public, private = (page_of(db, who).partition("<script")[0] for who in (None, "bob"))
    for advice in ("--round-timeout", "Run its command again", "Play more games"):
        assert advice in public and advice not in private
    assert "This tournament is not finished" in private
    assert "<code>scrabble-ref check</code>" in public


def test_an_author_is_told_what_to_name_in_place_of_an_alias(db):
    sql(db, "UPDATE entries SET source = '/srv/entries/merry-comet' WHERE name = 'bob'")
    naming = data_in(page_of(db, "bob"))["naming"]
    assert naming.startswith("merry-comet is the contest's name for your entry. In its place")
    assert "student.py" in naming and "student.py" not in data_in(page_of(db, "ada"))["naming"]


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
