import csv

import pytest

from scrabble_ref.spreadsheets import csv_of
from tests.views.samples import row, standings


def cells(row):
    [found] = csv.DictReader(csv_of(standings(row).rows()).decode("utf-8-sig").splitlines())
    return found


def test_it_has_the_mark_and_line_ends_that_excel_expects():
    data = csv_of(standings(row("Zoë")).rows())
    assert data.startswith(b"\xef\xbb\xbfrank,name,") and data.count(b"\r\n") == 2


def test_numbers_stay_numbers():
    found = cells(row("ada", rating=0.0, median_time=0.00002))
    assert [found[key] for key in ("rating", "low", "high")] == ["0", "-20.5", "210"]
    assert found["median_time"] == "0.00002"
    assert cells(row("ada", median_time=None))["median_time"] == ""


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1"])
def test_a_name_never_becomes_a_formula(name):
    assert cells(row(name))["name"] == f"'{name}"


def test_a_name_stays_in_its_cell():
    assert cells(row('\ta, "b"\n'))["name"] == '\\ta, "b"\\n'
