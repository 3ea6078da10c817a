"""A file of each format version, written by the release that had it. They are never made again."""

import json
import shutil
from pathlib import Path

import pytest

from tests.commands import run

HERE = Path(__file__).parent


@pytest.fixture
def database(tmp_path):
    return shutil.copy(HERE / "tournament-1.db", tmp_path)


def test_a_version_1_database_opens_whole(database):
    standings = json.loads(run("standings", database, "--json").stdout)
    stored = json.loads((HERE / "tournament-1.json").read_text(encoding="utf-8"))
    for key in ("name", "games", "wins", "faults", "no_winner"):
        assert [row[key] for row in standings["standings"]] == [
            row[key] for row in stored["standings"]
        ]
    for key in ("games", "seed", "set_aside"):
        assert standings[key] == stored[key]
    assert len(standings["fault_reports"]) == len(stored["fault_reports"]) > 0


def test_a_version_1_database_passes_its_audit_and_can_be_shown(database, tmp_path):
    assert json.loads(run("verify", database, "--json").stdout)["problems"] == []
    assert "calls go" in run("replay", database, 1).stdout
    run("report", database, "-o", tmp_path / "report.html")
    assert "Zoë" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_version_1_database_can_be_resumed(database):
    flags = ["--dictionary", database, "--games", 2, "--blanks", "--deal", "shared", "--json"]
    standings = json.loads(
        run("tournament", "greedy", "incremental", "--db", database, *flags).stdout
    )
    assert standings["games"] > json.loads((HERE / "tournament-1.json").read_bytes())["games"]


def test_a_version_1_game_log_opens_whole():
    lines = (HERE / "game-1.jsonl").read_text(encoding="utf-8").splitlines()
    shown = json.loads(run("replay", HERE / "game-1.jsonl", "--json").stdout)["events"]
    stored = [json.loads(line) for line in lines[1:]]
    assert len(shown) == len(stored)
    assert all(old.items() <= new.items() for old, new in zip(stored, shown, strict=True))
