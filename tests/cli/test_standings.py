import csv
import json
import os

import pytest

from tests.classroom import FAULTY, QUICK, hand_in, tournament
from tests.commands import run


@pytest.fixture(scope="module")
def standings(tmp_path_factory):
    folder = hand_in(tmp_path_factory.mktemp("class"), {"=Zoë.py": QUICK}, bob=FAULTY, cy="def f(:")
    return tournament(folder, db=folder / "r.db").run()


def test_the_json_is_what_the_tournament_returned(standings):
    assert json.loads(run("standings", standings.db, "--json").stdout) == standings.to_dict()


def test_the_table_is_a_result_and_warnings_are_not(standings):
    done = run("standings", standings.db, "--faults")
    assert "cy: SyntaxError" in done.stdout
    assert done.stdout.count("scrabble-ref play ") == 2
    assert "Warning" in done.stderr and "Warning" not in done.stdout


def test_csv_is_utf_8_whatever_the_terminal_is(standings):
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    text = run("standings", standings.db, "--csv", env=ascii_only, encoding="utf-8-sig").stdout
    rows = [(row["rank"], row["name"], row["wins"]) for row in csv.DictReader(text.splitlines())]
    assert rows == [("1", "'=Zoë", "2"), ("2", "bob", "0")]


def test_csv_and_json_exclude_each_other(standings):
    assert "either" in run("standings", standings.db, "--csv", "--json", status=2).stderr


def test_csv_does_not_pass_over_a_request_for_faults(standings):
    assert "leave out --csv" in run("standings", standings.db, "--csv", "--faults", status=2).stderr


def test_the_entries_that_the_csv_lacks_are_named(standings):
    done = run("standings", standings.db, "--csv", encoding="utf-8-sig")
    assert "Set aside, so not in the CSV: cy." in done.stderr
