"""A report is written again during a run, and says what kind of run it was."""

from types import SimpleNamespace

import pytest

from scrabble_ref import LiveReport
from scrabble_ref.report import live
from scrabble_ref.report.render import Reports
from tests.classroom import IDLE, QUICK, hand_in, tournament, toy_flags
from tests.commands import run
from tests.reports import GAMES, add_knockout, data_in, page_of, store_games, won_by_ada

pytestmark = pytest.mark.usefixtures("no_workers")


@pytest.fixture
def folder(tmp_path):
    return hand_in(tmp_path / "class", ada=QUICK, bob=IDLE)


@pytest.fixture
def pages(monkeypatch):
    """Each live page as it lies on the disk, with one due after every game."""
    written, save_whole = [], live.save_whole

    def keep(path, content):
        save_whole(path, content)
        written.append(path.read_text(encoding="utf-8"))

    monkeypatch.setattr(live, "save_whole", keep)
    monkeypatch.setattr(live, "LEAST_INTERVAL", 0)
    monkeypatch.setattr(live, "MOST_SHARE", 1e9)
    monkeypatch.setattr("scrabble_ref.contest.run.SAVE_INTERVAL", -1)
    return written


@pytest.mark.parametrize("command", ["tournament", "grade"])
def test_a_run_rewrites_its_report_and_ends_with_the_full_one(command, folder, pages, tmp_path):
    db, path = tmp_path / "r.db", tmp_path / "r.html"
    flags = [*toy_flags(tmp_path), "--isolation", "thread", "--db", db, "--report", path]
    run(command, folder, *flags, "--games", 4 if command == "tournament" else 2)
    assert [data_in(page)["played"] for page in pages] == [0, 1, 2, 3]
    assert all("under way" in page and "resume" not in page for page in pages)
    assert path.read_text(encoding="utf-8") == page_of(db)


def test_ctrl_c_leaves_a_report_that_no_longer_waits(folder, pages, tmp_path, monkeypatch):
    def stop(progress, result):
        if len(pages) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr("scrabble_ref.views.progress.TournamentProgress.__call__", stop)
    db, path = tmp_path / "r.db", tmp_path / "r.html"
    flags = [*toy_flags(tmp_path), "--isolation", "thread", "--db", db, "--report", path]
    run("tournament", folder, *flags, status=130)
    page = path.read_text(encoding="utf-8")
    assert "with 19 games to play" in pages[-1]
    assert data_in(page)["live"] is None and "17 of its games are still to be played" in page


def test_games_that_are_struck_out_leave_a_report_that_has_seen_them(folder, pages, tmp_path):
    db, path = tmp_path / "r.db", tmp_path / "r.html"
    report = LiveReport(db, path)
    tournament(folder, db=db).run(report)
    tournament(folder, db=db, replay=["bob"]).run(report)
    report.finish()
    assert path.read_text(encoding="utf-8") == page_of(db)


def test_a_report_that_cannot_be_written_does_not_stop_the_games(folder, pages, tmp_path, caplog):
    (tmp_path / "out").mkdir()
    report = LiveReport(tmp_path / "r.db", tmp_path / "out" / "r.html")
    (tmp_path / "out").rmdir()
    assert tournament(folder, db=tmp_path / "r.db").run(report).games == 2
    assert caplog.text.count("not kept up to date") == 1


@pytest.mark.parametrize("growth", [0, 0.001, 0.01, 0.03])
def test_writing_takes_a_small_share_of_a_run_as_it_gets_slower(growth, tmp_path, monkeypatch):
    clock = SimpleNamespace(now=0.0, spent=0.0, pages=0)

    def render(self, author, live):
        took = 0.1 + growth * clock.now
        clock.now, clock.spent, clock.pages = clock.now + took, clock.spent + took, clock.pages + 1
        return ""

    readings = SimpleNamespace(monotonic=lambda: clock.now, thread_time=lambda: clock.spent)
    monkeypatch.setattr(live, "time", readings)
    monkeypatch.setattr(Reports, "render", render)
    report = LiveReport(store_games(tmp_path / "r.db", GAMES), tmp_path / "r.html")
    while clock.now < 200:
        clock.now += 1
        report(None)
        assert clock.now < 60 or clock.spent <= 0.05 * clock.now
    assert clock.pages >= (20 if growth < 0.01 else 3)


def test_a_report_says_how_a_budget_paired_the_entries_and_why_it_stopped(folder, tmp_path):
    db = tmp_path / "r.db"
    tournament(folder, db=db, games=20, budget="4games").run()
    for page in (page_of(db), page_of(db, "bob")):
        assert "budget of 4 games, each entry was paired" in page and "budget is spent" in page
    tournament(folder, db=db, games=6).run()
    assert "budget" not in page_of(db)


def test_a_private_report_replays_only_its_authors_games_of_a_knockout(tmp_path):
    db = store_games(tmp_path / "r.db", [*GAMES, won_by_ada("eve")])
    add_knockout(db, ["ada", "bob", "eve"], ["bob", "ada"], best_of=1)
    replays = {who: data_in(page_of(db, who))["knockout"]["replays"] for who in (None, "eve", "cy")}
    assert [[game["id"] for game in games] for games in replays.values()] == [[5, 6], [5], []]
