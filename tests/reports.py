"""A small stored tournament, scripted event by event, with all that a report must show or hide."""

import json
import re

from scrabble_ref import Board, Dictionary, Rules
from scrabble_ref.contest.knockout import next_games
from scrabble_ref.entries.refusal import Refusal
from scrabble_ref.game import events as e
from scrabble_ref.game.result import result_of
from scrabble_ref.report.render import Reports
from scrabble_ref.running.mode import DEFAULT_MEMORY
from scrabble_ref.store.bracket import KnockoutPlan
from scrabble_ref.store.database import StoredEntry, open_store
from scrabble_ref.store.fixture import Fixture
from scrabble_ref.store.record import Record
from scrabble_ref.store.settings import Settings

# In English, each report would load the bundled word list to compare it with this one.
WORDS = Dictionary(["AT", "CAT", "CATS"], language="fr")
RULES = Rules(start_tiles=3, final_tiles=4, deal="mirrored")
SEED = 2**127 + 1
FOLDER = "/srv/Spring Term/all entries"
MARKUP = '</script><img src=x onerror="window.ran=1"><!--\'{{7*7}}'
HOSTILE = f"{MARKUP}\x1b[2J{'w' * 120}"
CAT, CATS = Board().across("CAT"), Board().across("CATS")


def store_games(db, games, rules=RULES):
    """A game is its players, its winner, and the events between its start and its end."""
    names = sorted({name for players, _, _ in games for name in players})
    entries = [StoredEntry(name, "", f"{FOLDER}/{name.replace('/', '')}.py") for name in names]
    entries.append(
        StoredEntry(
            "cy",
            "",
            f"{FOLDER}/cy.py",
            set_aside=Refusal("import", f"OSError: cy-secret {FOLDER}/x", error="OSError"),
        )
    )
    table = len(games[0][0]) if games else 2
    settings = Settings(
        "tournament", rules, WORDS.digest, "fr", "process", "cpu", DEFAULT_MEMORY, None, table, SEED
    )
    with open_store(db, writing=True) as store:
        store.create(settings, WORDS)
        store.enter(entries, ())
        store.schedule(len(games), ())
        for number, (players, winner, middle) in enumerate(games):
            fixture = Fixture(tuple(sorted(players)), number)
            start = e.Started(0, players, fixture.seed(settings), rules, "cpu")
            store.add([Record.of(fixture, result_of([start, *middle, e.Ended(9, winner)]))])
    return db


def dealt(number, rack):
    return e.Dealt(number, number, (rack, rack))


def won_by_ada(rival, *in_round_one):
    first = [dealt(1, "TCA"), *in_round_one, e.Go(2, "ada", 1, CAT, 0.002)]
    return ("ada", rival), "ada", [*first, dealt(2, "TCAS"), e.Go(3, "ada", 2, CATS, 0.004)]


def crash(name, tag):
    trace = f'File "{FOLDER}/{tag}.py"\nFile "/opt/my env/lib/json.py"\n{tag}-traceback {MARKUP}'
    fault = e.Fault(
        "exception", f"KeyError: {tag}-message in /home/teacher/x.txt", trace, "KeyError"
    )
    return [e.Faulted(1, name, fault), e.Printed(1, name, f"{tag}-output {MARKUP}")]


WRONG = Board().across("AT").down("TC", at=(0, 1))
GAMES = [
    won_by_ada(
        "bob",
        e.Illegal(1, "bob", 1, WRONG, "not_a_word", ((0, 1), (1, 1)), "TC is not a word."),
        e.Passed(1, "bob", 1),
    ),
    won_by_ada("bob", *crash("bob", "bob")),
    won_by_ada(
        HOSTILE,
        e.Illegal(1, HOSTILE, 1, Board(), "malformed", (), "'eve-object' is not a board."),
        *crash(HOSTILE, "eve"),
    ),
]


def add_knockout(db, seeds, winners, best_of=3):
    """`winners` are those of its games, match by match."""
    with open_store(db, writing=True) as store:
        plan = KnockoutPlan(seeds, [1] * len(seeds), best_of, store.counted())
        store.set_plan("knockouts", [plan])
        for winner in winners:
            fixture = next_games(plan, store.matches(plan))[0]
            start = e.Started(0, fixture.seating(), fixture.seed(store.settings), RULES, "cpu")
            go = [e.Go(2, winner, 1, CAT, 0.002)] if winner else []
            game = result_of([start, dealt(1, "TCA"), *go, e.Ended(9, winner)])
            store.add([Record.of(fixture, game)])
    return db


def page_of(db, author=None, live=False):
    with open_store(db) as store:
        return Reports(store).render(author, live=live)


def data_in(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page, re.DOTALL)[1])


def player_in(page, name):
    return next(player["page"] for player in data_in(page)["players"] if player["name"] == name)
