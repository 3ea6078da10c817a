import shutil

import pytest

from scrabble_ref import Dictionary, ScrabbleError, player
from scrabble_ref.contest.standings import standings_of
from scrabble_ref.entries.entry import entry_for
from scrabble_ref.entries.snapshot import take_snapshot
from scrabble_ref.store.database import open_store
from scrabble_ref.store.migrations import former_digest
from scrabble_ref.store.verify import findings
from tests.classroom import IDLE, QUICK, counted, games_of, hand_in, sql, tournament
from tests.toys import Idle, quick

pytestmark = pytest.mark.usefixtures("no_workers")


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("played")
    hand_in(folder, ada=QUICK, bob=QUICK, cy=IDLE, di="def f(:")
    tournament(folder, db=folder / "r.db").run()
    return folder


@pytest.fixture
def folder(played, tmp_path):
    return shutil.copytree(played, tmp_path / "moved", copy_function=shutil.copy)


def resume(folder, **changes):
    """The standings, and the tables of the games that this run played."""
    results = []
    standings = tournament(folder, db=folder / "r.db", **changes).run(results.append)
    with open_store(folder / "r.db") as store:
        assert list(findings(store)) == []
    assert not any("not finished" in warning for warning in standings.warnings)
    return standings, sorted(" ".join(sorted(result.players)) for result in results)


def test_a_finished_tournament_plays_nothing_more(folder):
    standings, tables = resume(folder)
    assert (standings.games, tables) == (6, [])


def test_a_late_or_mended_entry_plays_only_its_own_games(folder):
    standings, tables = resume(hand_in(folder, di=QUICK, ed=QUICK))
    assert len(tables) == 14 and all("di" in table or "ed" in table for table in tables)
    assert (standings.games, standings.set_aside) == (20, [])


def test_a_removed_entry_keeps_its_games(folder, caplog):
    (folder / "cy.py").unlink()
    standings, tables = resume(folder, games=4)
    assert tables == ["ada bob"] * 2
    assert games_of(standings) == {"ada": 6, "bob": 6, "cy": 4}
    assert "their games still count: cy" in caplog.text


def test_a_changed_entry_is_refused_until_its_games_are_played_again(folder):
    hand_in(folder, cy=QUICK)
    before = (folder / "r.db").read_bytes()
    with pytest.raises(ScrabbleError, match=r"played: cy\..*--replay-changed"):
        resume(folder)
    assert (folder / "r.db").read_bytes() == before
    standings, tables = resume(folder, replay_changed=True)
    assert tables == ["ada cy", "ada cy", "bob cy", "bob cy"]
    assert standings.games == 6
    assert sql(folder / "r.db", "SELECT count(*) FROM games WHERE void") == [(4,)]


def test_an_entry_that_a_change_broke_loses_its_games_until_it_is_mended(folder):
    standings, _ = resume(hand_in(folder, cy="def f(:"), replay_changed=True)
    assert games_of(standings) == {"ada": 2, "bob": 2}
    assert [entry.name for entry in standings.set_aside] == ["cy", "di"]
    assert resume(hand_in(folder, cy=QUICK))[0].games == 6


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"final_tiles": 5}, "--final-tiles was 4 and is now 5"),
        ({"table": 3}, "--table was 2 and is now 3"),
        ({"seed": 1}, r"--seed was \d+ and is now 1"),
        ({"isolation": "process"}, "--isolation was thread and is now process"),
        ({"memory": "2GB"}, "--memory was 1024MB and is now 2048MB"),
        ({"dictionary": Dictionary(["AA"])}, "word list"),
    ],
)
def test_changed_settings_are_named_and_refused(folder, changes, message):
    with pytest.raises(ScrabbleError, match=f"{message}.*another --db"):
        resume(folder, **changes)


def test_an_interrupted_run_keeps_its_games_and_resumes(folder):
    def interrupt(result):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tournament(folder, db=folder / "r.db", games=4).run(interrupt)
    with open_store(folder / "r.db") as store:
        assert "5 of its games are still to be played" in standings_of(store).warnings[0]
    assert len(resume(folder, games=4)[1]) == 5
    assert len(set(counted(folder / "r.db"))) == 12


def test_a_lost_word_list_is_offered_from_the_database(folder):
    with pytest.raises(ScrabbleError, match=r"`--dictionary \S+r\.db'?` gives its own word list"):
        resume(folder, dictionary=Dictionary(["AA"]))


def test_an_unchanged_entry_is_replayed_on_request_and_the_standings_say_so(folder):
    standings, tables = resume(folder, replay=["cy", "di"])
    assert tables == ["ada cy", "ada cy", "bob cy", "bob cy"]
    assert (standings.games, [entry.name for entry in standings.set_aside]) == (6, ["di"])
    assert sql(folder / "r.db", "SELECT count(*) FROM games WHERE void") == [(4,)]
    standings, _ = resume(hand_in(folder, ada=IDLE, cy=QUICK), replay_changed=True)
    assert any("earlier games of cy, with no change" in line for line in standings.warnings)


def test_replaying_one_entry_does_not_excuse_a_change_to_another(folder):
    with pytest.raises(ScrabbleError, match=r"played: ada\."):
        resume(hand_in(folder, ada=IDLE, cy=QUICK), replay=["cy"])


@pytest.mark.parametrize(
    ("replay", "message"), [(["cyy"], "cyy: no entry.*ada, bob, cy, di"), ("cy", "must be a list")]
)
def test_only_entries_can_be_replayed(folder, replay, message):
    with pytest.raises(ScrabbleError, match=message):
        resume(folder, replay=replay)


def test_a_change_inside_an_object_of_the_organisers_script_is_noticed(tmp_path):
    class Config:
        def __init__(self, depth):
            self.depth = depth

    def run(config):
        ada = player(lambda turn: None if config.depth else {})
        ada.__module__ = ada.function.__module__ = "__main__"
        tournament([ada, hand_in(tmp_path / "class", bob=QUICK)], db=tmp_path / "r.db").run()

    run(Config(1))
    run(Config(1))
    with pytest.raises(ScrabbleError, match="Changed since"):
        run(Config(9))


def test_a_scripts_player_is_known_by_the_digest_that_an_earlier_release_stored(tmp_path):
    tournament([quick, Idle], db=(db := tmp_path / "r.db")).run()
    former = former_digest(entry_for(quick), take_snapshot(entry_for(quick)))
    assert sql(
        db, "UPDATE entries SET digest = ?, format = 2 WHERE name = 'quick' RETURNING 1", former
    )
    assert tournament([quick, Idle], db=db, games=4).run().games == 4
    assert sql(db, "SELECT 1 FROM entries WHERE digest = ?", former) == []


def test_an_upgrade_that_changes_a_bundled_player_does_not_stop_a_tournament(tmp_path, caplog):
    players, db = ["champion", "novice"], tmp_path / "r.db"
    tournament(players, db=db).run()
    sql(db, "UPDATE entries SET digest = 'earlier' WHERE name = 'champion'")
    results = []
    assert tournament(players, db=db, games=4).run(results.append).games == 4
    assert len(results) == 2
    assert "--replay champion" in caplog.text
    sql(
        db,
        "UPDATE entries SET digest = 'edited', source = '/own/champion.py' WHERE name = 'champion'",
    )
    with pytest.raises(ScrabbleError, match="played: champion"):
        tournament(players, db=db).run()


def test_files_that_the_first_release_left_out_are_no_change_until_they_change(tmp_path):
    hand_in(tmp_path, {"ada/src/bot.py": QUICK, "ada/data/w.txt": "1"}, bob=QUICK)
    resume(tmp_path)
    resume(tmp_path, replay=["ada"])
    as_released = "dca50763e6a36c87d6db1fe39b63376daf7fae8cec7a5f5eb7f7ff91b9f669a6"
    sql(
        tmp_path / "r.db",
        "UPDATE entries SET digest = ?, format = 1 WHERE name = 'ada'",
        as_released,
    )
    sql(tmp_path / "r.db", "UPDATE changes SET old_digest = ?", as_released)
    assert resume(tmp_path)[1] == []
    with open_store(tmp_path / "r.db") as store:
        assert store.replayed() == ["ada"]
    hand_in(tmp_path, {"ada/data/w.txt": "2"})
    with pytest.raises(ScrabbleError, match="ada"):
        resume(tmp_path)


def test_a_new_database_does_not_take_an_earlier_digest_for_the_present_one(tmp_path):
    resume(hand_in(tmp_path, {"ada/bot.py": QUICK}, bob=QUICK))
    (tmp_path / "ada/bot.py").unlink()
    with pytest.raises(ScrabbleError, match="played: ada"):
        resume(hand_in(tmp_path, {"ada/src/bot.py": QUICK, "ada/w.txt": "1"}))


def test_the_organiser_is_told_which_of_several_players_plays(tmp_path, caplog):
    hand_in(tmp_path, {"zoe/player.py": QUICK, "zoe/old.py": IDLE}, bob=IDLE)
    assert resume(tmp_path)[0].standings[0].name == "zoe"
    assert "zoe: several files seem to hold a player: old.py, player.py." in caplog.text
