"""Nobody is scored on tiles that it could have seen."""

import json
import shutil
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrabble_ref import Dictionary, Rules
from scrabble_ref.contest.executors.jobs import JobRunner
from scrabble_ref.entries.entry import entry_for
from scrabble_ref.entries.snapshot import take_snapshot
from scrabble_ref.running.mode import DEFAULT_MEMORY
from scrabble_ref.running.pauses import heartbeat
from scrabble_ref.store.database import open_store
from scrabble_ref.store.fixture import Fixture
from scrabble_ref.store.settings import Settings
from scrabble_ref.store.verify import findings
from tests.classroom import IDLE, QUICK, grading, hand_in, sql, tournament
from tests.commands import run
from tests.platforms import linux_only
from tests.reports import page_of

# With so many tiles, two equal racks are no accident. Nothing is a word, so every round stalls.
WORDS = Dictionary(["AA"])
RULES = Rules(start_tiles=30, final_tiles=30, deal="mirrored", round_timeout=60)
FORMATS = Path(__file__).parents[1] / "formats"


class Racks:
    """Pass it as `on_game`."""

    def __init__(self):
        self.of = defaultdict(list)

    def __call__(self, result):
        [deal] = [event for event in result.events if event.kind == "deal"]
        for name, rack in zip(result.players, deal.racks, strict=True):
            self.of[name].append(rack)

    def repeats(self, *names):
        return [n for n in names or self.of if len(set(self.of[n])) < len(self.of[n])]


def hold(folder, racks, **changes):
    keywords = {"dictionary": WORDS, "rules": RULES, "db": folder / "r.db", "seed": 1} | changes
    result = tournament(folder, **keywords).run(racks)
    assert_verifies(folder / "r.db")
    return result


def grade(folder, racks, **options):
    result = grading(
        folder, dictionary=WORDS, rules=RULES, games=2, seed=1, db=folder / "r.db", **options
    ).run(racks)
    assert_verifies(folder / "r.db")
    return result


def assert_verifies(db):
    with open_store(db) as store:
        assert list(findings(store)) == []


@pytest.fixture
def folder(tmp_path):
    return hand_in(tmp_path / "class", ada=IDLE, bob=IDLE, cy=IDLE)


@pytest.mark.parametrize(
    "changes", [{}, {"budget": "12games", "games": 20}, {"deal": "shared"}, {"opponents": 2}]
)
@pytest.mark.usefixtures("no_workers")
def test_no_entry_of_a_tournament_gets_a_rack_twice(folder, changes):
    hold(hand_in(folder, di=IDLE), racks := Racks(), **changes)
    assert min(map(len, racks.of.values())) >= 4
    assert racks.repeats() == []


@pytest.mark.usefixtures("no_workers")
def test_both_players_of_a_mirrored_game_get_the_same_tiles(tmp_path):
    hold(hand_in(tmp_path, ada=IDLE, bob=IDLE), racks := Racks())
    assert racks.of["ada"] == racks.of["bob"]


@pytest.mark.usefixtures("no_workers")
def test_games_that_are_struck_out_are_played_again_on_new_deals(folder):
    hold(folder, racks := Racks())
    hold(folder, racks, replay=["ada"])
    hold(hand_in(folder, ada=QUICK), racks, replay_changed=True)
    hold(hand_in(folder, ada=IDLE), racks, replay_changed=True)
    assert len(racks.of["ada"]) == 16
    assert racks.repeats() == []


@pytest.mark.parametrize("contest", [hold, grade])
@pytest.mark.usefixtures("no_workers")
def test_an_interrupted_run_resumes_on_the_deals_that_it_would_have_had(folder, tmp_path, contest):
    contest(shutil.copytree(folder, tmp_path / "copy"), whole := Racks())
    resumed = Racks()

    def interrupt(result):
        resumed(result)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        contest(folder, interrupt)
    contest(folder, resumed)
    assert resumed.of == whole.of


@pytest.mark.usefixtures("no_workers")
def test_a_gradings_entries_share_their_deals_and_meet_each_rival_on_others(folder, tmp_path):
    rivals = hand_in(tmp_path / "rivals", one=IDLE, two=IDLE)
    grade(folder, racks := Racks(), against=[str(path) for path in rivals.iterdir()])
    assert racks.of["ada"] == racks.of["bob"] == racks.of["cy"]
    assert len(set(racks.of["ada"])) == 6


@pytest.mark.usefixtures("no_workers")
def test_an_entry_that_is_late_mended_or_changed_gets_deals_that_no_feedback_has_shown(folder):
    grade(hand_in(folder, di="def f(:"), first := Racks())
    hand_in(folder, ada=QUICK, di=IDLE, late=IDLE)
    grade(folder, second := Racks(), replay_changed=True)
    assert second.of.keys() == {"ada", "di", "late"}
    assert second.of["ada"] == second.of["di"] == second.of["late"]
    grade(hand_in(folder, later=IDLE), third := Racks())
    assert len({*first.of["bob"], *second.of["late"], *third.of["later"]}) == 6


@pytest.mark.usefixtures("no_workers")
def test_an_entry_that_changes_before_its_first_game_gets_new_deals_too(folder):
    def interrupt(result):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        grade(folder, interrupt)
    grade(hand_in(folder, cy=QUICK), racks := Racks())
    assert set(racks.of["cy"]).isdisjoint(racks.of["bob"])


# Its memory is shared, so it outlives each game's fork.
FAILS_ON_A_KNOWN_RACK = """
import mmap
from scrabble_ref import player

seen = mmap.mmap(-1, 2**16)

@player
def remembers(turn):
    assert seen.find(turn.tiles.encode(), 0) < 0
    end = seen.find(b"\\0", 0)
    seen[end : end + len(turn.tiles)] = turn.tiles.encode()
"""


@linux_only
def test_an_entry_with_a_memory_never_knows_its_rack(folder):
    (folder / "cy.py").write_text(FAILS_ON_A_KNOWN_RACK)
    assert hold(folder, None, isolation="process").fault_reports == []


@pytest.mark.parametrize("isolation", ["thread", pytest.param("process", marks=linux_only)])
@pytest.mark.usefixtures("no_workers")
def test_nor_does_a_gradings_rival(folder, tmp_path, isolation):
    rival = hand_in(tmp_path / "rivals", rival=FAILS_ON_A_KNOWN_RACK) / "rival.py"
    grades = grading(
        folder, dictionary=WORDS, rules=RULES, games=2, isolation=isolation, against=[rival]
    ).run()
    assert (grades.games, grades.fault_reports) == (12, [])


ENDS_ITS_WORKER_ONCE = """
import os, pathlib
from scrabble_ref import player

@player
def mine(turn):
    mark = pathlib.Path({mark!r})
    if not mark.exists():
        mark.write_text(turn.tiles)
        os._exit(1)
"""


def test_a_game_that_is_lost_with_its_worker_is_played_again_on_a_new_deal(folder, tmp_path):
    mark = tmp_path / "rack"
    hold(hand_in(folder, ada=ENDS_ITS_WORKER_ONCE.format(mark=str(mark))), racks := Racks())
    assert len(racks.of["ada"]) == 4
    assert mark.read_text() not in racks.of["ada"]


def settings_for(table):
    return Settings(
        "tournament", RULES, WORDS.digest, "en", "thread", "wall", DEFAULT_MEMORY, None, table, 7
    )


def test_so_is_a_game_that_was_suspended(folder, monkeypatch):
    monkeypatch.setattr(heartbeat, "suspensions", iter([0, 1, 1, 1]).__next__)
    settings, fixture = settings_for(2), Fixture(("ada", "bob"), 0)
    snapshots = {name: take_snapshot(entry_for(folder / f"{name}.py")) for name in fixture.table}
    runner = JobRunner(settings, WORDS, snapshots)
    [record] = runner.run([fixture])
    runner.close()
    assert record.fixture.slot == fixture.slot
    assert record.result().seed == record.fixture.seed(settings) != fixture.seed(settings)


fixtures = st.builds(
    Fixture,
    st.lists(st.sampled_from(["a", "b", "a/b", "1", '", "']), min_size=2, max_size=2).map(tuple),
    st.integers(0, 11),
    st.integers(1, 11),
    st.lists(st.sampled_from(["killed", "lost", "suspended"]), max_size=2).map(tuple),
)


@given(st.sets(fixtures))
def test_games_that_differ_in_anything_differ_in_their_seeds(games):
    assert len({game.seed(settings_for(2)) for game in games}) == len(games)


@linux_only  # its games were timed by the CPU clocks of processes
@pytest.mark.usefixtures("no_workers")
def test_an_earlier_releases_tournament_resumes_on_deals_that_its_seed_does_not_tell(tmp_path):
    seeds = Counter()
    for copy in (tmp_path / "one.db", tmp_path / "two.db"):
        shutil.copy(FORMATS / "tournament-2.db", copy)
        flags = ["--dictionary", copy, "--games", 2, "--blanks", "--deal", "shared"]
        run("tournament", "greedy", "incremental", "--db", copy, *flags)
        assert_verifies(copy)
        games = sql(copy, "SELECT events FROM records ORDER BY game")
        seeds.update({str(json.loads(events)[0]["seed"]) for [events] in games})
    assert sorted(seeds.values()) == [1, 1, 2]  # only the stored games' deal is in both


@pytest.mark.parametrize("contest", [tournament, None], ids=["tournament", "grading"])
@pytest.mark.usefixtures("no_workers")
def test_no_report_or_table_shows_the_seed_and_in_json_it_is_a_string(folder, contest):
    db = folder / "r.db"
    if contest:
        seed = contest(folder, db=db).run().seed
    else:
        seed = grading(folder, dictionary=WORDS, rules=RULES, games=1, db=db).run().seed
    for text in (page_of(db), page_of(db, "ada"), run("standings", db).stdout):
        assert "ada" in text and str(seed) not in text
    assert json.loads(run("standings", db, "--json").stdout)["seed"] == str(seed)
    game = json.loads(run("replay", db, 1, "--json").stdout)
    assert game["seed"] == game["events"][0]["seed"] == str(int(game["seed"])) != str(seed)
