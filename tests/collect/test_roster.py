"""The roster is the teacher's: it keeps its bytes, or is refused and left as it is."""

import os
import random
from pathlib import Path

import pytest

from scrabble_ref.collect.aliases import ADJECTIVES, NOUNS, new_alias
from scrabble_ref.sheets import Sheet, has_headings
from tests.classroom import toy_flags
from tests.collect.kit import (
    PLAYER,
    ada,
    aliases,
    collect,
    gradescope,
    moodle,
    roster,
    save,
    write,
)
from tests.commands import run

CANVAS = ada({"player.py": PLAYER}) | {"birchbo_LATE_1002_60000_player.py": PLAYER}
SIGNS = ",;\t\"' é"


def test_an_alias_is_drawn_at_random():
    assert len({new_alias("Ada Ashgrove", ()) for _ in range(10)}) > 1


def test_an_alias_is_never_taken_and_never_part_of_the_name():
    taken = {f"{a}-{b}" for a in ADJECTIVES for b in NOUNS if a != "merry"}
    for alias in (new_alias("Merry Brandy", taken) for _ in range(20)):
        assert alias not in taken
        assert "merry" not in alias


def test_somebody_who_misses_a_week_keeps_their_alias():
    collect(CANVAS, output="week1")
    first = aliases()
    assert first["1002"] in collect(ada({"player.py": PLAYER}), output="week2").stdout
    assert os.listdir("week2") == [first["1001"]]
    assert [row["late"] for row in roster()] == ["no", ""]
    collect(CANVAS, output="week3")
    assert aliases() == first


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "windows-1252", "utf-16"])
@pytest.mark.parametrize(("separator", "end"), [(",", "\r\n"), (";", "\n"), ("\t", "\r")])
def test_a_roster_keeps_every_byte_of_the_teachers(separator, end, encoding):
    lines = [
        ("Class 2b", ""),
        ('Mark|"Name"|ID|Entry|Late', "|moodle_participant|moodle_name"),
        ('=1+1|Éva Elm|0042| Équipe 2 |"ill,\n""excused"""', "|12"),
        ("||||", ""),
        ('9|"düne di"|11|first', "||11|Dí Düne"),
        ("|Cy Cedar|44", ""),
    ]
    before, after = (end.join("".join(line[:n]) for line in lines) for n in (1, 2))
    save(before.replace("|", separator), encoding)
    collect(moodle({11: "Dí Düne", 12: "Éva Elm"}))
    assert Path("roster.csv").read_bytes() == after.replace("|", separator).encode(encoding)


def test_any_cell_is_read_back_as_it_was_written():
    rng = random.Random(1)
    for separator in ",;\t":
        sheet = Sheet(f"a{separator}b".encode(), "sheet", has_headings("a", "b"))
        values = [f"{rng.choice('x=@')}{''.join(rng.choices(SIGNS, k=4))}y" for _ in range(100)]
        for value in values:
            sheet.put(sheet.add_row(), "c", value)
        again = Sheet(sheet.to_bytes(), "sheet", has_headings("a", "b"))
        assert [again.get(row, "c") for row in again.rows] == values


@pytest.mark.parametrize(
    ("ids", "saved_as"),
    [
        (["007", "0012"], ["7", "12"]),
        (["007", "7"], ["7", "7"]),
        (["1001", "1002"], ["1001.0", '"1,002"']),
        (["123456789012", "123456789013"], ["1.23457E+11", '"1,23457E+11"']),
        (["1", "2"], ["", ""]),
    ],
)
def test_a_sites_id_that_a_spreadsheet_took_for_a_number_is_put_right(ids, saved_as):
    save(f"entry,id,name\ntwo,{saved_as[1]},Bo Birch\none,{saved_as[0]},Ada Ashgrove\n")
    done = collect(gradescope({ids[0]: "Ada Ashgrove", ids[1]: "Bo Birch"}))
    assert aliases() == {ids[0]: "one", ids[1]: "two"}
    assert ("a spreadsheet had rounded" in done.stderr) == bool(saved_as[0])


@pytest.mark.parametrize(
    ("id", "said"), [("2.02612E+11", "rounded the id"), ("41", "repeats the id")]
)
def test_rounded_or_repeated_ids_are_named_wherever_the_roster_is_used(id, said, tmp_path):
    save(f"entry,id,name\nred,{id},Ann Alder\nblue,{id},Bo Birch\n")
    collected = collect(moodle({1: "Ann Alder", 2: "Bo Birch"}))
    flags = [*toy_flags(tmp_path), "--games", 1, "--workers", 1, "--isolation", "thread"]
    write({"red.py": PLAYER}, ".")
    graded = run("grade", "red.py", *flags, "--db", "g.db", "--roster", "roster.csv")
    for done in (collected, graded, run("standings", "g.db", "--roster", "roster.csv", "--csv")):
        [warning] = [line for line in done.stderr.splitlines() if said in line]
        assert "rows 2, 3" in warning
    assert [row["id"] for row in roster()] == [id, id]


def test_a_name_that_looks_like_a_formula_stays_text():
    collect(moodle({1: "=SUM(A1)", 2: "@bo"}), output="week1")
    first = [row["entry"] for row in roster()]
    collect(moodle({3: "=SUM(A1)", 4: "@bo"}), output="week2")
    assert [(row["entry"], row["name"]) for row in roster()] == [
        (first[0], "'=SUM(A1)"),
        (first[1], "'@bo"),
    ]


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        ("one,1,a\ntwo,2,Lucie Dvořáková\n", "windows-1250", "row 3: the encoding"),
        ("one,1,Иван\n", "windows-1251", "row 2: the encoding"),
        ("one,1,José\n", "mac-roman", "row 2: the encoding"),
        ("one,1,山田\n", "shift-jis", "row 2: the encoding"),
        ("one,1,a\n", "utf-16-le", "no known encoding"),
        ('one,1,a\ntwo,2,"b\nthree,3,c\n', "ascii", "row 3: a quote"),
        ('one,1,"a\ntwo,2,"b"\n', "ascii", "row 2: a quote"),
        ('one,1,a,"late\ntwo,2,b,later"\n', "ascii", "row 2: a quote"),
        ("one,1,Alder, Ann,note\n", "ascii", "row 2 has more cells"),
        ("One,1001,a\none,1002,b\n", "ascii", "rows 2 and 3"),
        ("one,1001,a\ntwo,1001,b\n", "ascii", "rows 2, 3 have the id 1001"),
        *(
            (f"{name},1001,a\n", "ascii", "row 2")
            for name in ("../out", "/out", "a\\b", ".hidden", "NUL", "a.db", "a.", "a" * 61)
        ),
    ],
)
def test_a_bad_roster_is_refused_and_nothing_is_written(text, encoding, cause):
    save(text := f"entry,id,name,note\n{text}", encoding)
    assert cause in collect(CANVAS, status=2).stderr
    assert sorted(os.listdir()) == ["export.zip", "roster.csv"]
    assert Path("roster.csv").read_bytes() == text.encode(encoding)


def test_a_name_that_the_rosters_encoding_cannot_hold_is_not_garbled():
    save("entry,id,name\none,1,Éva Elm\n", "windows-1252")
    assert "CSV UTF-8" in collect(moodle({1: "Éva Elm", 2: "Łukasz Ash"}), status=2).stderr
    assert sorted(os.listdir()) == ["export.zip", "roster.csv"]


def test_another_table_is_not_taken_for_a_roster():
    save("student,mark\nAda,9\n")
    assert "not a roster" in collect(CANVAS, status=2).stderr


def test_the_roster_lies_beside_the_folder_and_never_in_it():
    collect(CANVAS, output=".", status=2)
    inside = ["collect", "export.zip", "-o", "entries", "--roster", "entries/roster.csv"]
    assert "real names" in run(*inside, status=2).stderr
    run("collect", "export.zip", "-o", "entries")
    assert list(roster()[0]) == ["entry", "id", "name", "late", "canvas_id"]


def test_the_roster_outranks_real_names_with_a_warning():
    collect(moodle({1: "Ada Ashgrove"}), "--real-names")
    assert "real names: Ada Ashgrove" in collect(moodle({1: "Ada Ashgrove", 2: "Bo Birch"})).stderr
    assert aliases()["2"] in collect("export.zip", "--real-names").stderr


def test_the_teachers_notes_may_have_several_lines_and_any_heading():
    text = 'entry,id,name,unsure,blind\none,1001,Ada Ashgrove,"Extensions:\nweeks 1, 2, and 3",x'
    save(text)
    collect(ada({"player.py": PLAYER}))
    assert roster()[0]["unsure"] == "Extensions:\nweeks 1, 2, and 3"
